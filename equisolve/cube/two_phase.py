"""Kociemba's two-phase solver. The package is GPL-2.0, so it is an extra, imported here and nowhere else."""

from equisolve.cube import apply_moves, parse_cube, to_facelets
from equisolve.cube.geometry import SOLVED
from equisolve.errors import EquisolveError


class Kociemba:
    """The `kociemba` package at its defaults: it minimises half turns, and stops at its first solution."""

    def __init__(self) -> None:
        try:
            import kociemba
        except ImportError:
            raise EquisolveError("Kociemba's solver is an extra: run `pip install kociemba`") from None
        self._solve = kociemba.solve
        self._solve(apply_moves(SOLVED, "R"))  # loads its tables, so that no cube's time includes that

    def solve(self, cube: str) -> str:
        """Face turns that solve a cube given as facelets or a scramble."""
        # The package trusts its input: it answers wrongly for displaced centres and mirrored corners,
        # and takes 13 moves over the solved cube.
        facelets = to_facelets(parse_cube(cube))
        solution = "" if facelets == SOLVED else self._solve(facelets).strip()
        if apply_moves(facelets, solution) != SOLVED:
            raise EquisolveError(f"Kociemba's answer does not solve {facelets}")
        return solution
