"""Many states of one puzzle in a text, CSV, TSV or JSON file."""

import json
import re
from contextlib import suppress
from typing import Any

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.notation.grammar import ONLY_A_TIME, normalise
from equisolve.puzzles.notation.notation import notation_of
from equisolve.records import Layout
from equisolve.records.record import column_name


class StateLayout(Layout):
    """Scrambles or colourings, also as timers export them."""

    columns: tuple[str, ...] = ("facelets", "scramble", "input", "initial_state")
    missing = "no records: expected one on each line, or a column named facelets or scramble"
    remark = ONLY_A_TIME

    def unpack(self, value: dict[str, Any]) -> list[Any] | None:
        """csTimer's backup has a list for each session, of solves [[penalty, time], scramble, …]."""
        sessions = {key: solves for key, solves in value.items() if re.fullmatch(r"session[0-9]+", key)}
        if not sessions or not all(isinstance(solves, list) for solves in sessions.values()):
            return None
        items: list[Any] = []
        for key, solves in sessions.items():
            label = {}
            with suppress(LookupError, TypeError, ValueError):  # a session of the 3×3×3 has no type
                settings = json.loads(value["properties"]["sessionData"])[key.removeprefix("session")]
                label = {"event": settings["opt"]["scrType"]}
            items += [{"scramble": s[1], **label} if isinstance(s, list) and s[1:] else None for s in solves]
        return items


class PuzzleLayout(StateLayout):
    """A cell is a state if the puzzle can read it, or most of it."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle, self._colours = puzzle, set(puzzle.colour_names)

    def reads(self, text: str) -> bool:
        return notation_of(self.puzzle).reads(text)

    def pick(self, cells: list[str]) -> str | None:
        if self.reads(whole := " ".join(cells)):
            return whole
        if any(column_name(cell, self.columns) in self.columns for cell in cells):
            return None  # a header, whose letters may be a small puzzle's colours
        if len(candidates := list(filter(self._resembles, cells))) > 1:
            raise InputError(
                f"{len(candidates)} fields could be the state; add a header that names one scramble"
            )
        return candidates[0] if candidates else whole if self._coloured(whole) else None

    def _coloured(self, text: str) -> bool:
        splits = (text, re.split(r"[\s,;]+", text))
        return any(sum(s in self._colours for s in symbols) > 0.8 * self.puzzle.size for symbols in splits)

    def _resembles(self, cell: str) -> bool:
        """A mistyped state is a bad record, and not a title."""
        words = normalise(cell).split()[:50]
        return self._coloured(cell) or self.reads(cell) or 2 * sum(map(self.reads, words)) >= len(words) > 0


class SolutionLayout(PuzzleLayout):
    """Solutions, also as `puzzle solve --json` and Kaggle's submissions have them."""

    columns = ("solution", "moves", "path")
    missing = "no records: expected one on each line, or a column named solution, moves or path"

    def reads(self, text: str) -> bool:
        return super().reads(text.replace(".", " "))


def layout_of(puzzle: Puzzle) -> Layout:
    """How a puzzle's states lie in a file: by its attribute ``layout``, if it has one."""
    return getattr(puzzle, "layout", None) or PuzzleLayout(puzzle)
