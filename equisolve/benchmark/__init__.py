"""Comparing solvers on one test set, with every answer checked."""

from equisolve.benchmark.blocks import BlockGames, BlockPlayer
from equisolve.benchmark.clues import FullGrids, Minimizer
from equisolve.benchmark.config import run_config
from equisolve.benchmark.cube_sets import CubeFile, PublicCubes, RandomCubes, Scrambles
from equisolve.benchmark.cube_solvers import CubeNetwork
from equisolve.benchmark.external import ExternalSolver
from equisolve.benchmark.language import ArchiveSet, LanguageSolver
from equisolve.benchmark.maze_sets import GeneratedMazes
from equisolve.benchmark.protocols import Answer, Case, CaseSet, Entry, Solver, Verdict
from equisolve.benchmark.puzzles import PuzzleNetwork, PuzzleScrambles, PuzzleStates
from equisolve.benchmark.results import Results
from equisolve.benchmark.runner import run_benchmark
from equisolve.benchmark.sudoku_sets import GeneratedSudokus, PublicSudokus, SudokuFile
from equisolve.benchmark.sudoku_solvers import SudokuNetwork
from equisolve.io.tracking import WandbSettings

__all__ = [
    "Answer",
    "ArchiveSet",
    "BlockGames",
    "BlockPlayer",
    "Case",
    "CaseSet",
    "CubeFile",
    "CubeNetwork",
    "Entry",
    "ExternalSolver",
    "FullGrids",
    "GeneratedMazes",
    "GeneratedSudokus",
    "LanguageSolver",
    "Minimizer",
    "PublicCubes",
    "PublicSudokus",
    "PuzzleNetwork",
    "PuzzleScrambles",
    "PuzzleStates",
    "RandomCubes",
    "Results",
    "Scrambles",
    "Solver",
    "SudokuFile",
    "SudokuNetwork",
    "Verdict",
    "WandbSettings",
    "run_benchmark",
    "run_config",
]
