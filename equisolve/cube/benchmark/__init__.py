"""The cube's test sets, and its solver as a benchmark takes it."""

from equisolve.cube.benchmark.sets import CubeFile, PublicCubes, RandomCubes, Scrambles
from equisolve.cube.benchmark.solvers import CubeNetwork

__all__ = ["CubeFile", "CubeNetwork", "PublicCubes", "RandomCubes", "Scrambles"]
