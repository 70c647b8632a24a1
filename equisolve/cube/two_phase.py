"""Kociemba's two-phase solver. The package is GPL-2.0, so it is an extra, imported here and nowhere else."""

from equisolve.cube import apply_moves, parse_cube, to_facelets
from equisolve.cube.geometry import SOLVED
from equisolve.errors import EquisolveError


class Kociemba:
    """Kociemba's two-phase algorithm, through the optional `kociemba` package at its default settings.

    It counts length in half turns, and stops at the first solution that it finds.

    Raises:
        EquisolveError: If the package is not installed.

    Example::

        Kociemba().solve("R U R' U'")
    """

    def __init__(self) -> None:
        try:
            import kociemba
        except ImportError:
            raise EquisolveError("Kociemba's solver is an extra: run `pip install kociemba`") from None
        self._solve = kociemba.solve
        self._solve(apply_moves(SOLVED, "R"))  # loads its tables, so that no cube's time includes that

    def solve(self, cube: str) -> str:
        """Solve a cube given as facelets or a scramble, and return face turns separated by spaces.

        Raises:
            InputError: If the cube is invalid.
        """
        # The package trusts its input: it answers wrongly for displaced centres and mirrored corners,
        # and takes 13 moves over the solved cube.
        facelets = to_facelets(parse_cube(cube))
        solution = "" if facelets == SOLVED else self._solve(facelets).strip()
        if apply_moves(facelets, solution) != SOLVED:
            raise EquisolveError(f"Kociemba's answer does not solve {facelets}")
        return solution
