"""Many states of one puzzle in a text, CSV, TSV or JSON file."""

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.cube.files import COLUMNS
from equisolve.errors import InputError
from equisolve.io.files import PathLike
from equisolve.io.tables import Record, parse_records
from equisolve.io.text import display_name, read_text
from equisolve.puzzles.reach import may_be_solvable
from equisolve.puzzles.text import parse_state


def read_puzzle_states(path: PathLike, puzzle: Puzzle) -> list[Record]:
    """The file's records, not yet checked. "-" is standard input."""

    def reads(text: str) -> bool:
        try:
            parse_state(puzzle, text)
        except InputError:
            return False
        return bool(text.strip())

    def resembles(cell: str) -> bool:
        """A mistyped state is a bad record, and not a title."""
        words = cell.split()
        coloured = sum(symbol in puzzle.colour_names for symbol in cell) > 0.8 * puzzle.size
        return coloured or reads(cell) or 2 * sum(map(reads, words)) >= len(words) > 0

    def pick(cells: list[str]) -> str | None:
        if reads(whole := " ".join(cells)):
            return whole
        if len(candidates := list(filter(resembles, cells))) > 1:
            raise InputError(
                f"{len(candidates)} fields could be the state; add a header that names one scramble"
            )
        return candidates[0] if candidates else None

    return parse_records(read_text(path), display_name(path), COLUMNS, pick)


def record_state(puzzle: Puzzle, record: Record) -> np.ndarray:
    """The record's state, or an error that names its place."""
    try:
        if record.error:
            raise InputError(record.error)
        state = parse_state(puzzle, "=" * (record.column == "facelets") + record.text)
        if not may_be_solvable(puzzle, state):
            raise InputError("no moves solve this colouring: pieces are twisted, flipped or swapped")
        return state
    except InputError as error:
        raise InputError(f"{record.place}: {error}" if record.place else str(error)) from None
