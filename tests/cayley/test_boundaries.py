"""Predictors and searches of a user's own, and the two backends of ours."""

from dataclasses import dataclass

import numpy as np
import pytest
import torch

from equisolve import InputError, cube as cubes, puzzles
from equisolve.cayley import (
    Beam,
    Found,
    Greedy,
    Predictor,
    Search,
    as_predictor,
    backends,
    endgame_table,
    search,
)
from equisolve.cube import parse_cube, random_states
from equisolve.models import load_model
from tests.helpers import Indifferent, TwoMoves, scrambled, threads


@pytest.fixture(scope="module")
def network():
    return load_model("cube-48").network


def outcomes(results):
    return [(result.moves, result.nodes) for result in results]


def test_a_module_its_compiled_form_and_a_function_search_alike(cube, network):
    compiled, states, settings = (
        as_predictor(network, "compiled"),
        scrambled(4, 12),
        Beam(width=16, table_depth=3),
    )
    assert isinstance(compiled, Predictor)
    sources = [network, compiled, lambda s: compiled(s), lambda s: tuple(t.numpy() for t in compiled(s))]
    first, *others = (outcomes(search(cube, source, states, settings)) for source in sources)
    assert others == [first] * 3
    assert all(moves for moves, _ in first)


@pytest.mark.parametrize(
    "settings", [Beam.plain(24), Beam(width=24, table_depth=3), Beam(width=5, value=False)], ids=repr
)
def test_compiled_steps_are_torchs(cube, network, settings):
    """Both get the same predictions, so only ties can part them, and these are only between equal lengths."""
    compiled, states = as_predictor(network), np.concatenate([scrambled(6, 15), scrambled(2, 3)])
    ours, reference = (
        [
            (len(r.moves), r.nodes)
            for r in search(cube, lambda s: compiled(s), states, settings, backend=backend)
        ]
        for backend in ("auto", "torch")
    )
    assert ours == reference


def test_the_answer_does_not_depend_on_the_threads_or_the_batch(cube, network):
    states, settings = random_states(3, seed=3), Beam(width=700)
    alone = [outcomes(search(cube, network, [state], settings))[0] for state in states]
    for count in (2, 5):
        with threads(count):
            assert outcomes(search(cube, network, states, settings)) == alone


@pytest.mark.parametrize(
    "settings", [Greedy(), Beam(width=1, table_depth=0, inverse=False), Beam.plain(1)], ids=repr
)
@pytest.mark.parametrize(
    "form", [lambda v: v, lambda v: v[:, None], lambda v: (None, v), lambda v: v.tolist()]
)
def test_values_alone_are_enough(cube, settings, form):
    table, seen = endgame_table(cube, 5), []

    def distances(states):
        seen.append(len(states))
        return form(table.distances(states))

    [result] = search(cube, distances, [parse_cube("R U F' D")], settings)
    assert result.moves == ("D'", "F", "U'", "R'")
    assert sum(seen) - 1 <= result.nodes <= sum(seen) == 1 + 4 * 12


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda s: None, "not None"),
        (lambda s: "far", "tensors or arrays, not str"),
        (lambda s: torch.zeros(5, 12), r"logits \[1, moves\], not \[5, 12\]"),
        (lambda s: (torch.zeros(len(s), 12), torch.zeros(7)), r"shape \[1\], not \[7\]"),
        ("cube-48", "a module or a function of states, not str"),
    ],
)
def test_a_bad_predictor_is_named(cube, function, message):
    with pytest.raises(InputError, match=message):
        search(cube, function, [parse_cube("R")], Greedy())


def test_a_users_search_runs_in_every_solver(cube):
    [near, far] = search(cube, Indifferent(cube), [parse_cube("R U"), parse_cube("R U F")], TwoMoves())
    assert (near.moves, near.nodes, far.moves) == (("U'", "R'"), 0, None)
    assert cubes.solve("F D", search=TwoMoves()).solution == "D' F'"
    assert puzzles.solve("R U", "megaminx", search=TwoMoves(), seconds=1).solution == "U' R'"
    assert "TwoMoves found no solution" in cubes.solve("R U F", search=TwoMoves()).error
    with pytest.raises(InputError, match="its own settings"):
        cubes.Solver(search=TwoMoves(), beam=4)


@dataclass
class Fixed(Search):
    answers: object
    retry: Search | None = None

    def run(self, job):
        return self.answers

    def attempts(self, puzzle):
        return [self, self.retry] if self.retry else [self]


def test_a_wrong_answer_is_a_failure_and_the_next_attempt_follows(cube):
    state, wrong = [parse_cube("R")], [Found([0], nodes=3)]
    assert outcomes(search(cube, Indifferent(cube), state, Fixed(wrong))) == [(None, 3)]
    assert outcomes(search(cube, Indifferent(cube), state, Fixed(wrong, TwoMoves()))) == [(("R'",), 3)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (object(), "subclass of Search"),
        (TwoMoves, "an instance"),
        (Fixed([]), "one Found for each state"),
        (Fixed([[3]]), "one Found for each state"),
        (Fixed([Found([-1])]), "numbers from 0 to 11"),
        (Fixed([Found(["R'"])]), "numbers from 0 to 11"),
    ],
)
def test_a_bad_search_is_named_and_never_becomes_another(cube, settings, message):
    with pytest.raises(InputError, match=message):
        search(cube, Indifferent(cube), [parse_cube("R")], settings)


def test_in_bfloat16_the_heads_stay_in_float32(cube, network, monkeypatch):
    """The GPU's precision, on the CPU."""
    monkeypatch.setattr(backends, "_suits_bfloat16", lambda *_: True)
    monkeypatch.setattr(backends, "obstacle", lambda _: "as on a GPU")
    half, states = as_predictor(network), torch.from_numpy(random_states(40, seed=0))
    values, exact = half(states).values, as_predictor(network, "torch")(states).values
    assert half.backend == "torch, bfloat16"
    assert 1e-3 < (values - exact).abs().max() < 0.2
    assert len(values.unique()) == 40  # bfloat16 has only 32 numbers from 18 to 22
