"""Neural puzzle solvers that respect their puzzle's symmetry.

Subpackages load on first use, so importing this package does not import torch.
"""

import importlib
from types import ModuleType

from equisolve.errors import EquisolveError, InputError

__version__ = "0.1.0"
__all__ = ["EquisolveError", "InputError", "__version__"]

_SUBPACKAGES = (
    "baselines",
    "benchmark",
    "blocks",
    "cayley",
    "constraints",
    "cube",
    "language",
    "maze",
    "models",
    "nn",
    "probing",
    "puzzles",
    "sudoku",
    "symmetry",
    "training",
)


def __getattr__(name: str) -> ModuleType:
    if name in _SUBPACKAGES:
        return importlib.import_module(f"equisolve.{name}")
    raise AttributeError(f"module 'equisolve' has no attribute {name!r}")
