"""Making puzzles harder."""

import numpy as np

from equisolve import sudoku
from equisolve.sudoku.exact.bitboards import decisive_guesses, new_stack
from equisolve.sudoku.generation.hardening import _swaps


def test_the_swaps_of_a_clue_are_all_those_that_leave_one_solution():
    [puzzle], tested = sudoku.generate(seed=0).puzzles, 0
    for cell in np.flatnonzero(puzzle)[:6]:
        rest = np.where(np.arange(81) == cell, 0, puzzle).astype(np.uint8)
        if sudoku.solve_exactly(rest, limit=512).counts.item() < 512:
            trials = np.array(
                [rest + d * (np.arange(81) == c) for c in np.flatnonzero(rest == 0) for d in range(1, 10)],
                np.uint8,
            )
            expected = {trial.tobytes() for trial in trials[sudoku.solve_exactly(trials).counts == 1]}
            assert {swap.tobytes() for swap in _swaps(new_stack(), puzzle, cell)} == expected
            tested += 1
    assert tested


def test_hardened_puzzles_are_proper_repeatable_and_harder_in_both_ways():
    before = sudoku.generate(3, difficulty="hard", seed=0).puzzles
    made = sudoku.harden(before, 40_000, threads=2)
    assert np.array_equal(made.puzzles, sudoku.harden(before, 40_000, threads=1).puzzles)
    assert (sudoku.solve_exactly(made.puzzles).counts == 1).all()
    assert sudoku.is_solution(made.puzzles, made.solutions).all()
    assert sudoku.solve_exactly(made.puzzles).guesses.sum() > 2 * sudoku.solve_exactly(before).guesses.sum()
    old, new = (sum(decisive_guesses(new_stack(), one) for one in side) for side in (before, made.puzzles))
    assert new < old
