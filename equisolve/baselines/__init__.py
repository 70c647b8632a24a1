"""Other people's methods, to compare with."""

from equisolve.baselines.paper import KociembaExamples, split_examples
from equisolve.baselines.sudoku import ExactSudoku, Singles
from equisolve.baselines.two_phase import Kociemba

__all__ = ["ExactSudoku", "Kociemba", "KociembaExamples", "Singles", "split_examples"]
