"""Shapes, and the rules that they impose."""

import numpy as np
import pytest

from equisolve import InputError, sudoku
from equisolve.sudoku import ExactCover, Shape
from tests.sudoku.references import numbers


@pytest.mark.parametrize(("name", "count"), [("4x4", 288), ("latin-4x4", 576), ("x-4x4", 48)])
def test_empty_grids_have_the_known_numbers_of_solutions(name, count):
    assert sudoku.count("." * 16, shape=name).count == count


def test_diagonals_and_samurai_have_the_regions_that_their_rules_name():
    grid = np.reshape(numbers(sudoku.generate(1, shape="x", seed=0).lines()[0][1]), (9, 9))
    assert sorted(grid.diagonal()) == sorted(grid[::-1].diagonal()) == list(range(1, 10))
    made, canvas = sudoku.generate(1, shape="samurai", seed=0), np.zeros((21, 21), int)
    canvas[tuple(made.shapes[0].cells.T)] = made.solutions[0]
    grids = [canvas[r : r + 9, c : c + 9] for r, c in ((0, 0), (0, 12), (6, 6), (12, 0), (12, 12))]
    assert sudoku.is_solution(grids, grids).all()


def test_a_shape_from_python_takes_arrays():
    rows = [[(r, c) for c in range(4)] for r in range(4)]
    latin = Shape([*rows, *zip(*rows, strict=True)])
    cyclic = (np.add.outer(range(4), range(4)) % 4 + 1) * (1 - np.eye(4, dtype=int))
    assert sudoku.solve(cyclic, shape=latin).solution == "1234234134124123"
    assert sudoku.solve(cyclic).error == "boxes 1, 2, 3 and 4 repeat a digit: r1c2 and r2c1 are both 2"


def test_upright_boxes_are_suggested():
    [(_, grid)] = sudoku.generate(1, shape="6x6:3x2", seed=0).lines()
    assert sudoku.count(grid).error.endswith("choose the shape 6x6:3x2")


def test_the_check_catches_each_kind_of_fault():
    made = sudoku.generate(seed=0)
    grid, blank = made.solutions.reshape(9, 9), np.zeros(81, int)
    latin = (np.arange(9)[:, None] + np.arange(9)) % 9 + 1
    swapped = grid.copy()
    swapped[0, :2] = grid[0, 1::-1]
    assert sudoku.is_solution(blank, [grid, latin, swapped, swapped.T, grid - 1]).tolist() == [1, 0, 0, 0, 0]
    assert not sudoku.is_solution(made.puzzles, grid % 9 + 1).any()


@pytest.mark.parametrize(
    ("options", "items", "message"),
    [
        ([[1], []], None, "option 1 has no items"),
        ([[1, 1]], None, "option 0 repeats an item"),
        ([[[1]]], None, "option 0 must list hashable items"),
        ([3], None, "option 0 must list hashable items"),
        ([[1, 2]], [1], "option 0 has the item 2"),
    ],
)
def test_bad_options_are_named(options, items, message):
    with pytest.raises(InputError, match=message):
        ExactCover(options, items)
