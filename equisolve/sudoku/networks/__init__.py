"""The Sudoku networks."""

from equisolve.sudoku.networks.base import SUDOKU
from equisolve.sudoku.networks.cnn import SudokuCNN
from equisolve.sudoku.networks.cover import CoverNetwork
from equisolve.sudoku.networks.equivariant import EquivariantSudoku
from equisolve.sudoku.networks.lstm import SudokuLSTM

__all__ = ["SUDOKU", "CoverNetwork", "EquivariantSudoku", "SudokuCNN", "SudokuLSTM"]
