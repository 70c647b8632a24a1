import numpy as np
import pytest
from hypothesis import given, strategies as st

from equisolve import InputError, sudoku
from tests.sudoku.references import PEERS, reference_count

seeds = st.integers(0, 2**32)


@given(seeds, st.integers(0, 4), st.integers(0, 1))
def test_counts_match_plain_backtracking(seed, dropped, changed):
    rng, puzzle = np.random.default_rng(seed), sudoku.generate(clues=34, seed=seed).puzzles[0]
    puzzle[rng.choice(np.flatnonzero(puzzle), dropped)] = 0
    puzzle[rng.integers(81, size=changed)] = rng.integers(1, 10)
    found = sudoku.solve_exactly(puzzle, limit=30)
    assert found.counts[0] == reference_count(puzzle, 30)
    assert sudoku.is_solution(puzzle, found.grids)[0] == (found.counts[0] > 0)


def test_a_large_count_is_the_sum_over_a_cells_digits():
    puzzle = sudoku.generate(seed=3).puzzles[0]
    puzzle[np.flatnonzero(puzzle)[:4]] = 0
    filled = np.tile(puzzle, (9, 1))
    filled[:, np.flatnonzero(puzzle == 0)[40]] = range(1, 10)
    whole = sudoku.solve_exactly(puzzle, limit=10**6).counts[0]
    assert 2000 < whole < 10**6
    assert sudoku.solve_exactly(filled, limit=10**6).counts.sum() == whole


@given(seeds)
def test_a_contradiction_in_a_sparse_grid_takes_few_guesses(seed):
    """Three digits have two cells left in a box. Only guesses in that box can show it."""
    rng, grid = np.random.default_rng(seed), np.zeros((9, 9), int)
    grid[0:3, 3], grid[3:6, 5], grid[6, 0:3] = (1, 2, 3), (1, 2, 3), (1, 2, 3)
    for _ in range(2):
        grid = grid[np.concatenate([3 * band + rng.permutation(3) for band in rng.permutation(3)])].T
    found = sudoku.solve_exactly(np.array([0, *rng.permutation(9) + 1])[grid])
    assert found.counts[0] == 0
    assert found.guesses[0] < 50_000


def test_singles_stop_only_when_none_is_left():
    for grid in sudoku.fill_singles(sudoku.generate(10, difficulty="hard", seed=0).puzzles):
        free = np.array([[not grid[a] and d not in grid[PEERS[a]] for d in range(1, 10)] for a in range(81)])
        cube, boxes = free.reshape(9, 9, 9), free.reshape(3, 3, 3, 3, 9).sum((1, 3))
        assert not any((places == 1).any() for places in (cube.sum(0), cube.sum(1), cube.sum(2), boxes))


@pytest.mark.parametrize("puzzles", [[10] * 81, [-1] * 81, [0.5] * 81, [0] * 80, [[0], [0, 0]], ["1"] * 81])
def test_bad_arrays_never_reach_the_kernel(puzzles):
    with pytest.raises(InputError):
        sudoku.solve_exactly(puzzles)
    assert sudoku.count(puzzles).status == "invalid"
