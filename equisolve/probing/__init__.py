"""Interpretability tools, with hooks for any network, and probes and ablations for policy networks."""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
