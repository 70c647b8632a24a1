"""ASCII mazes: generating them, solving them by search, and judging answers."""

from equisolve.maze.solver import Result, generate, judge, solve, solve_file

__all__ = ["Result", "generate", "judge", "solve", "solve_file"]
