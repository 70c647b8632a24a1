"""Sudoku test sets and solvers for `equisolve.benchmark.run_benchmark`."""

from equisolve.sudoku.benchmark.baselines import ExactSudoku, Singles
from equisolve.sudoku.benchmark.clues import FullGrids, Minimizer
from equisolve.sudoku.benchmark.sets import GeneratedSudokus, PublicSudokus, SudokuFile
from equisolve.sudoku.benchmark.solvers import SudokuNetwork

__all__ = [
    "ExactSudoku",
    "FullGrids",
    "GeneratedSudokus",
    "Minimizer",
    "PublicSudokus",
    "Singles",
    "SudokuFile",
    "SudokuNetwork",
]
