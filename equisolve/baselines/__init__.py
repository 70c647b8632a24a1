"""Other people's methods, to compare with."""

from equisolve.baselines.two_phase import Kociemba

__all__ = ["Kociemba"]
