"""Neural puzzle solvers that respect their puzzle's symmetry.

Subpackages load on first use, so importing this package does not import torch.
"""

from equisolve.exports import lazy_exports

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
__all__ += ["__version__"]
