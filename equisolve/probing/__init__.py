"""Looking inside a network: hooks for any, and for a policy, tools that say what each neuron does."""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
