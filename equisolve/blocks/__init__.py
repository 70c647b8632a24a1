"""Block Sudoku: place three pieces a round on a 9×9 board, and clear full rows, columns and boxes."""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
