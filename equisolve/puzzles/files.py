"""Many states of one puzzle in a text, CSV, TSV or JSON file."""

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.text import parse_state
from equisolve.records import Layout


class StateLayout(Layout):
    """Scrambles or colourings."""

    columns = ("facelets", "scramble", "input")
    missing = "no records: expected one on each line, or a column named facelets or scramble"


class PuzzleLayout(StateLayout):
    """A cell is a state if the puzzle can read it, or most of it."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle

    def pick(self, cells: list[str]) -> str | None:
        if self._reads(whole := " ".join(cells)):
            return whole
        if len(candidates := list(filter(self._resembles, cells))) > 1:
            raise InputError(
                f"{len(candidates)} fields could be the state; add a header that names one scramble"
            )
        return candidates[0] if candidates else None

    def _reads(self, text: str) -> bool:
        try:
            parse_state(self.puzzle, text)
        except InputError:
            return False
        return bool(text.strip())

    def _resembles(self, cell: str) -> bool:
        """A mistyped state is a bad record, and not a title."""
        words = cell.split()
        coloured = sum(symbol in self.puzzle.colour_names for symbol in cell) > 0.8 * self.puzzle.size
        return coloured or self._reads(cell) or 2 * sum(map(self._reads, words)) >= len(words) > 0
