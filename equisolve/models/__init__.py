"""Networks fitted to a puzzle, their files, and the models that ship with the library."""

from equisolve.models.files import BLOCKS, SUDOKU, Model, load_model, save_model, shipped_models
from equisolve.models.policy import PuzzlePolicy
from equisolve.models.sudoku.cnn import SudokuCNN
from equisolve.models.sudoku.equivariant import EquivariantSudoku
from equisolve.models.sudoku.lstm import SudokuLSTM

__all__ = [
    "BLOCKS",
    "SUDOKU",
    "EquivariantSudoku",
    "Model",
    "PuzzlePolicy",
    "SudokuCNN",
    "SudokuLSTM",
    "load_model",
    "save_model",
    "shipped_models",
]
