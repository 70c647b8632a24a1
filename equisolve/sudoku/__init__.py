"""Sudoku: reading puzzles, solving them with networks or exactly, generating and minimising them."""

from equisolve.sudoku.clues.drawing import draw_sets_image, draw_sets_text
from equisolve.sudoku.clues.minimizer import Minimized, minimize, minimize_file
from equisolve.sudoku.clues.unavoidable import UnavoidableSet, unavoidable_sets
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
    "Minimized",
    "Puzzles",
    "Result",
    "Solutions",
    "Solver",
    "Symmetries",
    "UnavoidableSet",
    "count",
    "count_file",
    "count_many",
    "draw_image",
    "draw_sets_image",
    "draw_sets_text",
    "draw_text",
    "fill_singles",
    "generate",
    "is_solution",
    "minimize",
    "minimize_file",
    "parse_grid",
    "random_symmetries",
    "solve",
    "solve_exactly",
    "to_line",
    "unavoidable_sets",
]
