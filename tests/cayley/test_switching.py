"""A beam that switches between a state and its inverse, and so builds a solution from both ends."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, strategies as st

from equisolve import InputError
from equisolve.cayley import Beam, NodeBudget, search
from equisolve.cayley.engine import engine_for
from equisolve.cayley.searches.paths import unwound
from equisolve.cube import random_states
from equisolve.models import load_model
from equisolve.puzzles import load_puzzle
from tests.helpers import scrambled


@pytest.mark.parametrize("name", ["cube-htm", "megaminx"])
def test_the_engine_inverts_as_the_puzzle_does(name):
    puzzle, rng = load_puzzle(name), np.random.default_rng(0)
    states = np.array(
        [puzzle.play(puzzle.solved, rng.integers(len(puzzle.moves), size=60)) for _ in range(6)]
    )
    inverses = engine_for(puzzle).invert(torch.from_numpy(states).unflatten(0, (2, 3)))
    assert (inverses.flatten(0, 1).numpy() == puzzle.inverse(states)).all()


@given(st.lists(st.integers(0, 23), max_size=12), st.integers(0, 1))
def test_a_path_with_switches_unwinds_to_a_solution(cube, path, root):
    """The state is made by walking the path backwards from the goal."""
    state = cube.solved
    for step in reversed(path):
        state = cube.play(cube.inverse(state) if step >= 12 else state, [cube.inverse_moves[step % 12]])
    steps = [12] * root + [part for step in path for part in ([step - 12, 12] if step >= 12 else [step])]
    [solution] = unwound(cube, np.array([[-1, *steps]]))
    assert len(solution) == len(path)
    assert cube.is_solved(cube.play(cube.inverse(state) if root else state, solution))


@pytest.mark.parametrize("backend", ["auto", "torch"])
def test_a_solution_grows_at_whichever_end_the_network_knows(cube, backend):
    """This network knows the solution's first two moves, and then only the others from the last back."""
    names = ("R", "U", "F", "L", "D", "B", "R", "F")
    moves = cube.indices(names)
    start = cube.inverse(cube.play(cube.solved, moves))
    known, state = {}, start
    for step, move in enumerate([*moves[:2], *cube.inverse_moves[moves[:1:-1]]]):
        state = cube.inverse(state) if step == 2 else state
        known[state.tobytes()] = move
        state = cube.play(state, [move])

    def network(states):
        best = torch.tensor([known.get(state.numpy().tobytes(), -1) for state in states])
        return 20.0 * (best[:, None] == torch.arange(12)), 20.0 * (best < 0)

    settings = Beam(width=4, switching=0.25, table_depth=1, max_moves=8)
    assert search(cube, network, [start], settings, backend=backend)[0].moves == names
    assert not search(cube, network, [start], replace(settings, switching=0), backend=backend)[0].solved


def test_both_frontiers_take_the_same_steps(cube):
    predictor = load_model("cube-24").network
    states, settings = scrambled(6, 13), Beam(width=20, switching=0.3, table_depth=3, max_moves=20)
    compiled, reference = (
        search(cube, lambda states: predictor(states), states, settings, backend=backend)
        for backend in ("auto", "torch")
    )
    assert [(r.moves, r.nodes) for r in compiled] == [(r.moves, r.nodes) for r in reference]
    assert any(result.solved for result in compiled)


def test_a_beam_with_its_inverses_is_no_wider_than_its_width(cube):
    sizes = []

    def network(states):
        sizes.append(len(states))
        return torch.zeros(len(states), 12)

    search(cube, network, random_states(1, seed=0), Beam(width=50, switching=0.5, table_depth=1, max_moves=6))
    assert sizes == [2, 48, 50, 50, 50, 50]


def test_a_beam_spends_most_of_a_node_budget(cube):
    results = search(cube, load_model("cube-48").network, random_states(8, seed=0), NodeBudget(Beam(), 3000))
    assert 2950 < max(result.nodes for result in results) <= 3000


@pytest.mark.parametrize(
    "bad", [{"switching": 0.6}, {"switching": "some"}, {"history": -1}, {"history": np.nan}]
)
def test_bad_shares_are_refused(bad):
    with pytest.raises(InputError, match=f"{next(iter(bad))} must be a number from 0"):
        Beam(**bad)
