"""Permutation puzzles in general: their definitions, notation, stages and solver."""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
