"""Sudoku: reading puzzles, solving them with networks or exactly, and generating them."""

from equisolve.sudoku.counting import Count, count, count_file, count_many
from equisolve.sudoku.drawing import draw_image, draw_text
from equisolve.sudoku.exact import Solutions, fill_singles, solve_exactly
from equisolve.sudoku.files import parse_grid
from equisolve.sudoku.generator import Puzzles, generate
from equisolve.sudoku.grids import Frame, is_solution, to_line
from equisolve.sudoku.solver import Result, Solver, solve
from equisolve.sudoku.symmetry import Symmetries, random_symmetries

__all__ = [
    "Count",
    "Frame",
    "Puzzles",
    "Result",
    "Solutions",
    "Solver",
    "Symmetries",
    "count",
    "count_file",
    "count_many",
    "draw_image",
    "draw_text",
    "fill_singles",
    "generate",
    "is_solution",
    "parse_grid",
    "random_symmetries",
    "solve",
    "solve_exactly",
    "to_line",
]
