"""Training Sudoku networks."""

from equisolve.sudoku.training.puzzles import SudokuPuzzles
from equisolve.sudoku.training.recurrent import RecurrentSudokuTask
from equisolve.sudoku.training.task import SudokuTask

__all__ = ["RecurrentSudokuTask", "SudokuPuzzles", "SudokuTask"]
