"""Sudoku test sets and solvers for `equisolve.benchmark.run_benchmark`."""

from equisolve.sudoku.benchmark.baselines import ExactSudoku, PlainSearch, Singles
from equisolve.sudoku.benchmark.clues import FullGrids, Minimizer
from equisolve.sudoku.benchmark.sets import GeneratedSudokus, PublicSudokus, SudokuFile
from equisolve.sudoku.benchmark.solvers import SudokuNetwork

__all__ = [
    "ExactSudoku",
    "FullGrids",
    "GeneratedSudokus",
    "Minimizer",
    "PlainSearch",
    "PublicSudokus",
    "Singles",
    "SudokuFile",
    "SudokuNetwork",
]
