"""Training with Lightning: the task, its loss and optimiser, and runs that survive interruption."""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
