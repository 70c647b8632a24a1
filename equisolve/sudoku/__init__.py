"""Sudoku: reading puzzles, solving them with networks or exactly, generating and minimising them."""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
