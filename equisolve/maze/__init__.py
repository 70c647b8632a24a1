"""ASCII mazes: generating them, solving them by search, and judging answers."""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
