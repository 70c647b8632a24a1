"""The 3×3×3 cube: reading it, solving it and drawing it."""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
