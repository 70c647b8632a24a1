"""Puzzles by name or by file."""

from functools import cache
from pathlib import Path
from pkgutil import resolve_name

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.kinds import registered
from equisolve.puzzles.custom import PuzzleFile
from equisolve.runtime.paths import PathLike

PUZZLES = tuple(registered("puzzles"))
"""The names of the built-in puzzles."""


def load_puzzle(source: PathLike | Puzzle) -> Puzzle:
    """One of `PUZZLES`, or a `PuzzleFile`. A puzzle is returned as it is."""
    if isinstance(source, Puzzle):
        return source
    if is_built_in(source):
        return _built_in(str(source))
    if not Path(source).exists():
        raise InputError(f"no puzzle file {source}; the built-in puzzles are {', '.join(PUZZLES)}")
    return PuzzleFile(str(source))


def is_built_in(source: object) -> bool:
    return source in PUZZLES


@cache
def _built_in(name: str) -> Puzzle:
    return resolve_name(registered("puzzles")[name])(name)
