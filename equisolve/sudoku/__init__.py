"""Sudoku: reading puzzles, counting their solutions exactly, and generating them."""

from equisolve.sudoku.counting import Count, count, count_file, count_many
from equisolve.sudoku.exact import Solutions, fill_singles, solve_exactly
from equisolve.sudoku.files import parse_grid
from equisolve.sudoku.generator import Puzzles, generate
from equisolve.sudoku.grids import is_solution, to_line

__all__ = [
    "Count",
    "Puzzles",
    "Solutions",
    "count",
    "count_file",
    "count_many",
    "fill_singles",
    "generate",
    "is_solution",
    "parse_grid",
    "solve_exactly",
    "to_line",
]
