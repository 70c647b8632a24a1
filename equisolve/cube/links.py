"""Links that open a cube and its solution in Twizzle."""

from equisolve.cube.domain import Result
from equisolve.cube.geometry import SOLVED
from equisolve.cube.notation import merge_turns
from equisolve.cube.solver import solve
from equisolve.cube.text import apply_moves
from equisolve.errors import InputError
from equisolve.puzzles.notation.viewer import twizzle_link


def viewer_link(result: Result, scramble: str | None = None) -> str:
    """Return the address at which Twizzle, the viewer of cubing.js, plays a solution.

    The viewer sets a cube up by a scramble. If none is given and the solution ends elsewhere than at the
    solved cube, the default solver finds one.

    Args:
        result: A solved `Result`.
        scramble: The cube as it was given. It is shown if it is plain face turns.

    Example:
        >>> viewer_link(solve("R U", greedy=True), "R U")
        'https://alpha.twizzle.net/edit/?puzzle=3x3x3&setup-alg=R+U&alg=U%27+R%27'
    """
    if result.solution is None or result.facelets is None:
        raise InputError(f"there is no solution to show: {result.error}")
    turns = (scramble or "").split()
    if (
        all(turn[0] in SOLVED and turn[1:] in ("", "'", "2") for turn in turns)
        and apply_moves(SOLVED, " ".join(turns)) == result.facelets
    ):
        return twizzle_link(3, turns, result.solution)
    whole = result if apply_moves(result.facelets, result.solution) == SOLVED else solve(result.facelets)
    if whole.solution is None:
        raise InputError(f"no scramble was found for the viewer: {whole.error}")
    undone = merge_turns(turn for turn in whole.solution.split()[::-1] for _ in range(3))
    return twizzle_link(3, undone, result.solution)
