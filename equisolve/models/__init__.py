"""Networks for puzzles, model files, and the trained models that ship with the library.

Start with `load_model`, which loads a shipped model by name or a model file by path. `catalogue` lists the
shipped models. `PuzzlePolicy` builds an untrained network for any puzzle, and `save_model` writes a network
to a file.
"""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
