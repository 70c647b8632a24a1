"""Studies: variants of a training config, each trained with several seeds and then benchmarked.

`run_study` runs or resumes the study that a config describes, and `StudyResults` holds what came of it.
"""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
