"""Training with Lightning: the task, its loss and optimiser, and runs that survive interruption."""

from equisolve.training.blocks import BlocksTask
from equisolve.training.checkpoints import export_checkpoint
from equisolve.training.language import LanguageTask
from equisolve.training.launcher import train
from equisolve.training.losses import PolicyLoss
from equisolve.training.muon import Muon
from equisolve.training.policy import PolicyTask
from equisolve.training.sudoku import SudokuTask
from equisolve.training.sudoku_puzzles import SudokuPuzzles
from equisolve.training.sudoku_recurrent import RecurrentSudokuTask
from equisolve.training.supervisor import Interrupted
from equisolve.training.task import Task

__all__ = [
    "BlocksTask",
    "Interrupted",
    "LanguageTask",
    "Muon",
    "PolicyLoss",
    "PolicyTask",
    "RecurrentSudokuTask",
    "SudokuPuzzles",
    "SudokuTask",
    "Task",
    "export_checkpoint",
    "train",
]
