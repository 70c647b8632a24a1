"""Kaggle's Santa 2023: ``puzzle_info.csv`` has each puzzle's moves, and ``puzzles.csv`` each row's goal.

A move p means ``new[i] = old[p[i]]``, and ``-f1`` is the inverse of ``f1``.
"""

import ast
import csv
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from equisolve.errors import InputError, errors_in
from equisolve.puzzles.definitions.formats.definition import (
    Definition,
    FormatNotation,
    check_size,
    from_sources,
    on_line,
)
from equisolve.records.record import is_skipped
from equisolve.records.tables import headers, split_row
from equisolve.records.text import read_text

SIGN = re.compile(
    r"(?=.{0,2000}?puzzle[ _-]type).{0,2000}?(allowed[ _-]moves|solution[ _-]state)", re.I | re.S
)
MAX_LITERAL = 16 << 20  # characters in one puzzle's moves; the 33×33×33's have 3.8 million

_COLUMNS = ("puzzle_type", "allowed_moves", "solution_state")


def puzzle_types(text: str) -> list[str]:
    """Return the names of the puzzles in a ``puzzle_info.csv``."""
    return [row.get("puzzle_type", "") for _, row in _rows(text) if "allowed_moves" in row]


def read_santa(text: str, path: Path, choice: str | None) -> Definition:
    """Read the puzzle of one type from ``puzzle_info.csv``, or that of one id from ``puzzles.csv``."""
    rows = list(_rows(text))
    if not rows:
        raise InputError("it has no rows")
    key = "puzzle_type" if "allowed_moves" in rows[0][1] else "id"
    chosen = [(number, row) for number, row in rows if choice in (None, row.get(key))]
    if not chosen or (choice is None and len(chosen) > 1):
        names = [row.get(key, "")[:30] for _, row in rows]
        some = ", ".join(names[:30]) + ", …" * (len(names) > 30)
        raise InputError(
            f"choose a puzzle by its {key}, as in {path.name}:{names[0]}; the choices are {some}"
        )
    (number, row), *others = chosen
    if others:
        raise InputError(f"line {others[0][0]}: the {key} {choice!r} is given twice")
    with on_line(number):
        return _with_usual_goal(_from_moves(row), path) if key == "puzzle_type" else _from_goal(row, path)


class SantaNotation(FormatNotation):
    """A row of ``puzzles.csv`` must be of this puzzle's type."""

    def row_colours(self, text: str, kind: str | None) -> list[str]:
        if kind not in (None, self.puzzle.name):
            raise InputError(f"the row is a {kind!s:.30}, and not a {self.puzzle.name}")
        return super().row_colours(text, kind)


def _rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The moves are cut out of a row before it is split, since they exceed the csv module's field limit."""
    header = None
    for number, line in enumerate(text.split("\n"), start=1):
        if is_skipped(line) or line.startswith("```"):
            continue
        if header is None:
            header = next(headers(number, line[:2000], _COLUMNS), None)
            continue
        start, end = line.find("{"), line.rfind("}") + 1
        moves = line[start:end].replace('""', '"') if 0 <= start < end else ""
        try:
            cells = split_row(line[:start] + "{}" + line[end:] if moves else line, header.delimiter)
        except csv.Error as error:
            raise InputError(f"line {number}: cannot split the row: {error}") from None
        cells = [moves if cell == "{}" else cell for cell in cells] + [""] * len(header.names)
        yield number, dict(zip(header.names, cells, strict=False))


def _from_moves(row: Mapping[str, str]) -> Definition:
    if len(row["allowed_moves"]) > MAX_LITERAL:
        raise InputError(f"allowed_moves is longer than the limit of {MAX_LITERAL >> 20} MB")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(row["allowed_moves"], mode="eval").body
        listed = ast.literal_eval(tree)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        listed = None
    if not isinstance(listed, dict) or not isinstance(tree, ast.Dict) or set(map(type, listed)) != {str}:
        raise InputError("allowed_moves must be a Python literal that maps names to lists")
    if len(tree.keys) > len(listed):
        raise InputError("a move is given twice")
    check_size(0, len(listed))
    moves, size = {}, None
    for name, move in listed.items():
        moves[name] = from_sources(move, f"move {name[:30]}", size)
        size = len(move)
    goal = [f"N{position}" for position in range(size or 0)]
    return Definition(
        name=row.get("puzzle_type"), moves=moves, goal=goal, inverse="-{}", notation=SantaNotation
    )


def _with_usual_goal(definition: Definition, path: Path) -> Definition:
    """The goal of the type's first row in a ``puzzles.csv`` beside the file. Else all stickers differ."""
    if (beside := path.with_name("puzzles.csv")).is_file():
        with suppress(InputError):  # that file's faults are reported when it is solved
            rows = (row for _, row in _rows(read_text(beside)) if row.get("puzzle_type") == definition.name)
            if len(goal := _goal(next(rows, {}))) == len(definition.goal or ()):
                return replace(definition, goal=goal)
    return definition


def _goal(row: Mapping[str, str]) -> list[str]:
    return re.findall(r"[^\s,;]+", row.get("solution_state", ""))


def _from_goal(row: Mapping[str, str], path: Path) -> Definition:
    beside = next(iter(sorted(path.parent.glob("puzzle_info.csv*"))), path)
    if beside == path:
        raise InputError("this file has no moves, and no puzzle_info.csv lies beside it")
    with errors_in(beside.name):
        text = read_text(beside)
        if not puzzle_types(text):
            raise InputError("it has no column allowed_moves")
        definition = read_santa(text, beside, row.get("puzzle_type", ""))
    return replace(definition, goal=_goal(row) or None)
