"""Puzzles as text, for causal language models: the GPT-2 baseline of Noever and Burdick (2021)."""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
