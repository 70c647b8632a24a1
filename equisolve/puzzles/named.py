"""Puzzles by name or by file."""

from functools import cache
from pathlib import Path

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.io.files import PathLike
from equisolve.puzzles.custom import PuzzleFile
from equisolve.puzzles.geometric import MAX_SIZE, Megaminx, NCube

PUZZLES = (*(f"cube{size}" for size in range(2, MAX_SIZE + 1)), "megaminx")


def load_puzzle(source: PathLike | Puzzle) -> Puzzle:
    """One of `PUZZLES`, or a `PuzzleFile`. A puzzle is returned as it is."""
    if isinstance(source, Puzzle):
        return source
    if source in PUZZLES:
        return _built_in(source)
    if not Path(source).exists():
        raise InputError(f"no puzzle file {source}; the built-in puzzles are {', '.join(PUZZLES)}")
    return PuzzleFile(str(source))


@cache
def _built_in(name: str) -> Puzzle:
    return Megaminx() if name == "megaminx" else NCube(int(name.removeprefix("cube")))
