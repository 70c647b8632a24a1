"""Networks fitted to a puzzle, their files, and the models that ship with the library."""

from equisolve.models.files import Model, load_model, save_model, shipped_models
from equisolve.models.policy import PuzzlePolicy

__all__ = ["Model", "PuzzlePolicy", "load_model", "save_model", "shipped_models"]
