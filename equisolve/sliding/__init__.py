"""Sliding puzzles, such as the 15-puzzle and the 24-puzzle.

`solve` and `Solver` take the tiles in reading order, with 0 for the blank. `SlidingPuzzle` holds the rules,
and trains with `equisolve.training.PolicyTask` and its relatives like any other puzzle.
"""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
