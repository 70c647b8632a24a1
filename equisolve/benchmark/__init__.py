"""Comparing solvers on one test set, with every answer checked."""

from equisolve.benchmark.config import run_config
from equisolve.benchmark.cube_sets import CubeFile, PublicCubes, RandomCubes, Scrambles
from equisolve.benchmark.cube_solvers import CubeNetwork
from equisolve.benchmark.protocols import Answer, Case, CaseSet, Entry, Solver, Verdict
from equisolve.benchmark.results import Results
from equisolve.benchmark.runner import run_benchmark
from equisolve.io.tracking import WandbSettings

__all__ = [
    "Answer",
    "Case",
    "CaseSet",
    "CubeFile",
    "CubeNetwork",
    "Entry",
    "PublicCubes",
    "RandomCubes",
    "Results",
    "Scrambles",
    "Solver",
    "Verdict",
    "WandbSettings",
    "run_benchmark",
    "run_config",
]
