"""What formulas do with time: weaving, and the beam over insertions."""

import math

import numpy as np
import pytest

from equisolve.puzzles import load_puzzle, random_states
from equisolve.puzzles.formulas import residues, weaving
from equisolve.puzzles.formulas.residues import Residue
from equisolve.puzzles.formulas.solver import FormulaSolver
from equisolve.runtime.splitmix import new_state
from tests.puzzles.formulas.test_formulas import random_puzzle, shown_after

AMPLE = 10**6  # seconds, so that counts end the work and the clock never does


@pytest.fixture(autouse=True)
def few_sweeps(monkeypatch):
    monkeypatch.setattr(weaving, "_MAX_SWEEPS", 30)
    monkeypatch.setattr(residues, "_MAX_WIDTH", 8)


@pytest.fixture(scope="module")
def six():
    puzzle = load_puzzle("cube6")
    return puzzle, random_states(puzzle, 3, seed=0), FormulaSolver(puzzle)


def wrong_pieces(puzzle, state, moves, families):
    wrong = shown_after(puzzle, state, moves) != puzzle.colours
    return sum(wrong[family.placements].any(axis=1).sum() // family.twists for family in families)


@pytest.mark.parametrize("places", [10**6, 7], ids=["whole", "in stretches"])
def test_weaving_pays_for_its_moves_and_keeps_what_it_must(six, places):
    puzzle, [state, *_], solver = six
    [goal], syllables = solver.goals, solver.syllables
    opening = solver.opening(state, [], np.random.default_rng(0))
    kept, *others = sorted(goal.cycled, key=lambda goal: -goal.family.twists)
    word, shown = opening.word, opening.shown.copy()
    residue = Residue(kept, solver.inserters[goal.cycled.index(kept)], shown)
    while residue.wrong:
        word = residue.improve(word, shown, new_state(0))
    weaver = weaving.Weaver(dict.fromkeys(others, 2.0), [kept], syllables)
    weaver._places = places
    before = syllables.moves(word)
    after = syllables.moves(weaver.weave(word, shown_after(puzzle, state, []), AMPLE, new_state(0)))

    def cost(moves):
        return len(moves) + 2 * wrong_pieces(puzzle, state, moves, [goal.family for goal in others])

    assert cost(after) < 0.9 * cost(before)
    assert wrong_pieces(puzzle, state, after, [kept.family]) == 0
    assert len(goal.opening(shown_after(puzzle, state, after), np.random.default_rng(0))) == 0


def test_a_beam_of_insertions_is_shorter_than_one_at_a_time(six):
    _, states, solver = six
    lengths = {0: 0, AMPLE: 0}
    for state in states:
        goal, opened, shown = solver.opening(state, [], np.random.default_rng(0))
        for seconds in lengths:
            word, left, random = opened, shown.copy(), new_state(0)
            for family, inserter in zip(goal.cycled, solver.inserters, strict=True):
                residue = Residue(family, inserter, left)
                while residue.wrong:
                    word = residue.improve(word, left, random, seconds, math.inf)
            moves = solver.syllables.moves(word)
            assert np.array_equal(shown_after(solver.puzzle, state, moves), left)
            assert np.array_equal(left, goal.colours)
            lengths[seconds] += len(moves)
    assert lengths[AMPLE] < 0.95 * lengths[0]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_careful_solutions_of_random_groups_keep_to_their_wildcards(seed):
    puzzle, random = random_puzzle(seed, 9, [None, 3][seed % 2]), np.random.default_rng(seed)
    state = puzzle.play(puzzle.solved, random.integers(len(puzzle.moves), size=201))
    solver = FormulaSolver(puzzle)
    for wildcards in (0, 5):
        word = solver._insert(solver.opening(state, [], random), wildcards, math.inf, random, len)
        shown = shown_after(puzzle, state, solver.syllables.moves(word))
        assert (shown != puzzle.colours).sum() <= wildcards
