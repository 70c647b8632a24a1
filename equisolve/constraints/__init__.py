"""Uniqueness checks and minimal clues for any puzzle written as Z3 constraints. Needs the ``z3`` extra."""

from equisolve.constraints.examples import futoshiki_puzzle, sudoku_puzzle
from equisolve.constraints.puzzle import ConstraintPuzzle, MinimalClues, Uniqueness

__all__ = ["ConstraintPuzzle", "MinimalClues", "Uniqueness", "futoshiki_puzzle", "sudoku_puzzle"]
