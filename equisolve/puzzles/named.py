"""Puzzles by name or by file."""

from functools import cache
from pathlib import Path

from equisolve.cayley import Puzzle
from equisolve.cube.puzzle import Metric, shared_cube
from equisolve.errors import InputError
from equisolve.io.files import PathLike
from equisolve.puzzles.custom import PuzzleFile
from equisolve.puzzles.geometric import MAX_SIZE, Megaminx, NCube

PUZZLES = (*(f"cube{size}" for size in range(2, MAX_SIZE + 1)), "megaminx")
_CUBES: dict[str, Metric] = {"cube-qtm": "qtm", "cube-htm": "htm"}


def load_puzzle(source: PathLike | Puzzle) -> Puzzle:
    """One of `PUZZLES`, "cube-qtm" or "cube-htm", or a `PuzzleFile`. A puzzle is returned as it is."""
    if isinstance(source, Puzzle):
        return source
    if is_built_in(source):
        return _built_in(str(source))
    if not Path(source).exists():
        raise InputError(
            f"no puzzle file {source}; the built-in puzzles are {', '.join([*PUZZLES, *_CUBES])}"
        )
    return PuzzleFile(str(source))


def is_built_in(source: object) -> bool:
    return source in (*PUZZLES, *_CUBES)


@cache
def _built_in(name: str) -> Puzzle:
    if name in _CUBES:
        return shared_cube(_CUBES[name])
    return Megaminx() if name == "megaminx" else NCube(int(name.removeprefix("cube")))
