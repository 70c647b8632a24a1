"""Other people's methods, to compare with. Each is defined in its puzzle's package."""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
