"""The compiled beam against the one in torch."""

import _thread

import numpy as np
import pytest
import torch
from hypothesis import given, strategies as st

from equisolve.cayley import Beam, SearchJob, as_predictor, search
from equisolve.cayley.searches import compiled_loop
from equisolve.cube import random_states
from equisolve.models import load_model
from equisolve.puzzles import load_puzzle
from equisolve.sliding import SlidingPuzzle
from tests.helpers import necklace, threads, torus

PUZZLES = st.sampled_from([torus(), necklace(), load_puzzle("cube2"), SlidingPuzzle(3)])


def guess(puzzle, seed, *, valued=True):
    """Outputs that have no ties, and that lead vaguely to the goal."""
    random = torch.Generator().manual_seed(seed)
    table = torch.randn(len(puzzle.pieces), puzzle.size, len(puzzle.moves) + 1, generator=random)
    table[range(len(table)), puzzle.solved.tolist(), -1] -= 2

    def predict(states):
        outputs = table[range(len(table)), states.long()].double().sum(1).float()
        return (outputs[:, :-1], outputs[:, -1]) if valued else outputs[:, :-1]

    return predict


def walked(puzzle, count, seed, length=7):
    random, states = np.random.default_rng(seed), []
    for _ in range(count):
        states.append(puzzle.solved)
        for _ in range(length):
            legal = np.ones(len(puzzle.moves), bool)
            if puzzle.allowed is not None:
                legal = puzzle.allowed[range(len(puzzle.pieces)), states[-1]].all(0)
            states[-1] = puzzle.moves[random.choice(np.flatnonzero(legal)), states[-1]]
    return np.array(states, puzzle.dtype)


@given(PUZZLES, st.integers(1, 200), st.booleans(), st.booleans(), st.integers(0, 2), st.integers(0, 99))
def test_both_loops_keep_the_same_states(puzzle, width, valued, inverse, depth, seed):
    beam = Beam(width=width, inverse=inverse, table_depth=depth * (puzzle.allowed is None), max_moves=12)
    predictor, states = guess(puzzle, seed, valued=valued), walked(puzzle, 3, seed)
    compiled, reference = (
        search(puzzle, predictor, states, beam, backend=name) for name in ("auto", "torch")
    )
    assert [(r.nodes, r.moves and len(r.moves)) for r in compiled] == [
        (r.nodes, r.moves and len(r.moves)) for r in reference
    ]


@pytest.mark.parametrize("seed", range(4))
def test_both_loops_collect_the_same_solutions_where_moves_have_costs(seed):
    puzzle, beam = load_puzzle("cube2"), Beam(width=300, table_depth=2, max_moves=8)
    costs, found = np.random.default_rng(seed).integers(1, 4, len(puzzle.moves)), []
    for backend in ("auto", "torch"):
        predictor = as_predictor(guess(puzzle, seed), backend)
        job = SearchJob(puzzle=puzzle, predictor=predictor, states=walked(puzzle, 5, seed, length=5))
        found.append(sorted(beam.alternatives(job, 20, costs)[0]))
    assert found[0] == found[1] != []


def test_answers_depend_on_neither_the_threads_nor_the_batch_nor_the_pauses(cube, monkeypatch):
    network, states, beam = load_model("cube-48").network, random_states(3, seed=0), Beam(width=100)

    def answers(states):
        return [(result.moves, result.nodes) for result in search(cube, network, states, beam)]

    expected = answers(states)
    assert all(moves for moves, _ in expected)
    with threads(3):
        assert answers(states) == expected
        monkeypatch.setattr(compiled_loop, "_SLICE", 1e-3)
        assert answers(states[1:2]) == expected[1:2]


def test_ctrl_c_stops_a_pass_and_the_next_search_works(cube, monkeypatch):
    """The signal is noticed at the first pause, long before the pass ends."""
    network, enter, steps = load_model("cube-48").network, compiled_loop._Beam._enter, []

    def interrupted(beam, threads=0):
        enter(beam, threads)
        if threads and len(beam.space.links) > 10**6:
            steps.append(beam.status[compiled_loop.at.PHASE])
            _thread.interrupt_main()

    monkeypatch.setattr(compiled_loop._Beam, "_enter", interrupted)
    with threads(2):
        with pytest.raises(KeyboardInterrupt):
            search(cube, network, random_states(1, seed=0), Beam.plain(2**19))
        assert search(cube, network, random_states(1, seed=0), Beam(width=64))[0].solved
    assert len(steps) == 1
    assert steps[0] != compiled_loop.at.FINISHED
