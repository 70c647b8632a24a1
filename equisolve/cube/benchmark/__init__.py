"""Test sets of cubes, and the neural solver, for use with `equisolve.benchmark.run_benchmark`.

`RandomCubes`, `Scrambles`, `CubeFile` and `PublicCubes` are the test sets, and `CubeNetwork` is the solver.
Solvers are given facelets, and never a scramble that they could simply reverse.
"""

from equisolve.cube.benchmark.sets import CubeFile, PublicCubes, RandomCubes, Scrambles
from equisolve.cube.benchmark.solvers import CubeNetwork

__all__ = ["CubeFile", "CubeNetwork", "PublicCubes", "RandomCubes", "Scrambles"]
