"""The probing that needs the 3×3×3's geometry: whether solutions pass through the stages of human methods."""

from equisolve.cube.probing.milestones import Stages, stages

__all__ = ["Stages", "stages"]
