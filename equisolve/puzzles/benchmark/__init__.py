"""Test sets of any permutation puzzle, and its solver as a benchmark takes it."""

from equisolve.puzzles.benchmark.sets import PuzzleScrambles, PuzzleStates, RandomStates
from equisolve.puzzles.benchmark.solvers import NetworkSolver, PuzzleNetwork

__all__ = ["NetworkSolver", "PuzzleNetwork", "PuzzleScrambles", "PuzzleStates", "RandomStates"]
