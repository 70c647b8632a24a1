"""Networks fitted to a puzzle, their files, and the models that ship with the library."""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
