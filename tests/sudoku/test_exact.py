import numpy as np
import pytest
from hypothesis import given, strategies as st

from equisolve import InputError, sudoku

PEERS = [
    [
        b
        for b in range(81)
        if b != a and (a // 9 == b // 9 or a % 9 == b % 9 or (a // 27, a % 9 // 3) == (b // 27, b % 9 // 3))
    ]
    for a in range(81)
]
seeds = st.integers(0, 2**32)


def reference_count(grid, limit):
    """Plain backtracking, which shares nothing with the solver."""
    grid = list(map(int, grid))
    if any(grid[a] and grid[a] == grid[b] for a in range(81) for b in PEERS[a]):
        return 0

    def count(limit):
        free = {a: set(range(1, 10)) - {grid[b] for b in PEERS[a]} for a in range(81) if not grid[a]}
        if not free:
            return 1
        cell, found = min(free, key=lambda a: len(free[a])), 0
        for digit in free[cell]:
            if found < limit:
                grid[cell] = digit
                found += count(limit - found)
        grid[cell] = 0
        return found

    return count(limit)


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


@given(seeds, st.sampled_from(["easy", "minimal", "hard"]))
def test_difficulties_mean_what_they_say(seed, difficulty):
    made = sudoku.generate(seed=seed, difficulty=difficulty)
    [puzzle], clues = made.puzzles, np.flatnonzero(made.puzzles)
    assert sudoku.count(puzzle).count == 1
    assert sudoku.is_solution(puzzle, made.solutions).all()
    singles = sudoku.fill_singles(puzzle)
    assert ((singles == 0) | (singles == made.solutions)).all()
    if difficulty == "easy":
        assert singles.all()
        assert 29 <= len(clues) <= 37
        return
    assert difficulty == "minimal" or not singles.all()
    assert (sudoku.solve_exactly(puzzle * (np.arange(81) != clues[:, None])).counts == 2).all()


def test_singles_stop_only_when_none_is_left():
    for grid in sudoku.fill_singles(sudoku.generate(10, difficulty="hard", seed=0).puzzles):
        free = np.array([[not grid[a] and d not in grid[PEERS[a]] for d in range(1, 10)] for a in range(81)])
        cube, boxes = free.reshape(9, 9, 9), free.reshape(3, 3, 3, 3, 9).sum((1, 3))
        assert not any((places == 1).any() for places in (cube.sum(0), cube.sum(1), cube.sum(2), boxes))


@pytest.mark.parametrize("clues", [21, 30, 81])
def test_clue_counts(clues):
    made = sudoku.generate(2, clues=clues, seed=0)
    assert np.count_nonzero(made.puzzles, axis=1).tolist() == [clues] * 2
    assert sudoku.solve_exactly(made.puzzles).counts.tolist() == [1, 1]


def test_a_puzzle_depends_on_its_seed_and_number_alone():
    many = sudoku.generate(40, seed=1, threads=2).puzzles
    assert (sudoku.generate(5, seed=1, start=30, threads=1).puzzles == many[30:35]).all()
    assert len(np.unique(np.concatenate([many, sudoku.generate(40, seed=2).puzzles]), axis=0)) == 80


def test_the_check_catches_each_kind_of_fault():
    made = sudoku.generate(seed=0)
    grid, blank = made.solutions.reshape(9, 9), np.zeros(81, int)
    latin = (np.arange(9)[:, None] + np.arange(9)) % 9 + 1
    swapped = grid.copy()
    swapped[0, :2] = grid[0, 1::-1]
    assert sudoku.is_solution(blank, [grid, latin, swapped, swapped.T, grid - 1]).tolist() == [1, 0, 0, 0, 0]
    assert not sudoku.is_solution(made.puzzles, grid % 9 + 1).any()


@pytest.mark.parametrize("puzzles", [[10] * 81, [-1] * 81, [0.5] * 81, [0] * 80, [[0], [0, 0]], ["1"] * 81])
def test_bad_arrays_never_reach_the_kernel(puzzles):
    with pytest.raises(InputError):
        sudoku.solve_exactly(puzzles)
    assert sudoku.count(puzzles).status == "invalid"
