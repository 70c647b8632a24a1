"""Training Sudoku networks."""

from equisolve.sudoku.training.cover import CoverTask
from equisolve.sudoku.training.puzzles import SudokuPuzzles
from equisolve.sudoku.training.recurrent import RecurrentSudokuTask
from equisolve.sudoku.training.task import SudokuTask

__all__ = ["CoverTask", "RecurrentSudokuTask", "SudokuPuzzles", "SudokuTask"]
