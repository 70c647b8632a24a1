"""Unsolve, after Glickman, Aaronson and Narayan: remove clues for as long as the solution stays unique."""

from equisolve.sudoku.unsolve.game import Game
from equisolve.sudoku.unsolve.server import Server

__all__ = ["Game", "Server"]
