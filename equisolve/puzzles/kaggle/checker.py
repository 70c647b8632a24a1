"""Replays solutions against the files of a Kaggle competition, with no code that the solver uses.

It imports nothing from this library, so that a fault in a reader or in the rules cannot pass its own check.
"""

import ast
import csv
import io
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

_FORMULA = re.compile(r"[=@]|[-+].*(\w\(|[|!])")  # a spreadsheet would run it, unlike the move -f1


class Table(NamedTuple):
    """A CSV file's cells, as they were written.

    Attributes:
        titles: Any text above the header.
        header: The columns' names.
        rows: Each row that is not blank, with its line. It has a cell for every column, at least.
    """

    titles: str
    header: list[str]
    rows: list[tuple[int, list[str]]]

    @property
    def columns(self) -> list[str]:
        """The names as Kaggle writes them."""
        return list(map(_column, self.header))


class Checker:
    """The rows of Santa 2023's ``puzzles.csv``, or of a ``test.csv`` of CayleyPy's competitions.

    In Santa's, ``-f1`` is the inverse of every move ``f1``. CayleyPy's have only the moves that they list.

    Args:
        info: The text of ``puzzle_info.csv`` or ``puzzle_info.json``, or None for the pancakes.
        states: The text of the table of states.
        id_column: The column of its ids.

    Attributes:
        rows: Each row's cells by column, by its id, in the file's order.

    Raises:
        ValueError: If the files are not as Kaggle has them.
    """

    def __init__(self, info: str | None, states: str, id_column: str) -> None:
        self._pancakes = info is None
        self._state_column = "permutation" if self._pancakes else "initial_state"
        self.rows = dict(_rows(states, id_column, self._state_column))
        self._moves: dict[str, dict[str, np.ndarray]] = {}
        self._literals: dict[str, str] = {}
        self._goal = ""
        if info and (start := re.search(r'^\s*\{\s*"', info, re.MULTILINE)) and "allowed_moves" not in info:
            document, _ = json.JSONDecoder().raw_decode(info[start.start() :].lstrip())
            goal = document.get("central_state", document.get("solved_state"))
            generators = document.get("generators", document.get("moves"))
            if not isinstance(goal, list) or not isinstance(generators, dict):
                raise ValueError("it needs a central_state, and generators by name")
            self._goal, self._moves[""] = ",".join(map(str, goal)), _arrays(generators)
        elif info:
            table = read_table(info, "puzzle_type", "allowed_moves")
            kind, moves = map(table.columns.index, ("puzzle_type", "allowed_moves"))
            self._literals = {cells[kind].strip(): cells[moves].strip() for _, cells in table.rows}

    def state(self, name: str) -> list[str]:
        """Return the colour at each position of the row with this id."""
        return _colours(self.rows[name][self._state_column])

    def length(self, name: str, solution: str) -> int | None:
        """Count moves with dots between them, if they solve the row with this id within its wildcards.

        Otherwise return None. So it does if the row or its puzzle is malformed.
        """
        try:
            return self._replay(name, solution)
        except (ValueError, SyntaxError, IndexError, AttributeError):
            return None

    def _replay(self, name: str, solution: str) -> int | None:
        row, state = self.rows[name], np.array(self.state(name))
        if self._pancakes:
            places = np.arange(len(state))
            goal = places.astype(str)
            moves = {f"R{k}": np.r_[places[k - 1 :: -1], places[k:]] for k in range(2, len(state) + 1)}
        else:
            goal = np.array(_colours(row.get("solution_state") or self._goal))
            moves = self._moves_of("" if self._goal else row.get("puzzle_type", ""))
        sources, length, word = np.arange(len(state)), 0, ""
        for part in solution.split(".") if solution else ():
            word += part
            if word not in moves:
                word += "."  # a name may hold dots, as R[0..2] does
            elif len(moves[word]) == len(state):
                sources, length, word = sources[moves[word]], length + 1, ""
            else:
                return None
        if word or len(state) != len(goal):
            return None
        wrong = (state[sources] != goal).sum()
        return length if wrong <= float(row.get("num_wildcards") or 0) else None

    def _moves_of(self, kind: str) -> dict[str, np.ndarray]:
        if kind not in self._moves:
            given = _arrays(ast.literal_eval(self._literals.get(kind, "{}")))
            self._moves[kind] = {f"-{name}": np.argsort(move) for name, move in given.items()} | given
        return self._moves[kind]


def read_table(text: str, *columns: str) -> Table:
    """Read the table whose header is the first line that names these columns."""
    lines = ["" if line.startswith("```") else line for line in text.split("\n")]
    for number, line in enumerate(lines):
        for delimiter in ",;\t|":
            if set(columns) <= set(map(_column, line.split(delimiter))):
                (_, header), *rows = _split("\n".join(lines[number:]), delimiter, number)
                padded = [(place, row + [""] * (len(header) - len(row))) for place, row in rows]
                return Table("\n".join(lines[:number]).strip(" \t\n,;|"), header, padded)
    raise ValueError(f"it has no columns {' and '.join(columns)}")


def row_id(cell: str) -> str:
    """An id as the competition has it. Spreadsheets and pandas save 12 as 12.0."""
    return re.sub(r"^(-?[0-9]+)[.,]0+$", r"\1", cell.strip())


def _split(text: str, delimiter: str, lines_above: int) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    usual = csv.field_size_limit(len(text))  # a solution may be longer than the usual limit
    try:
        return [(lines_above + reader.line_num, row) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise ValueError(f"line {lines_above + reader.line_num}: cannot split the row: {error}") from None
    finally:
        csv.field_size_limit(usual)


def _colours(cell: str) -> list[str]:
    return re.findall(r"[^\s,;\[\]]+", cell)


def _column(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip(' \t\xa0"').lower())


def _rows(states: str, id_column: str, state_column: str) -> Iterator[tuple[str, dict[str, str]]]:
    table, seen = read_table(states, id_column, state_column), set()
    columns = table.columns
    for line, cells in table.rows:
        row = dict(zip(columns, map(str.strip, cells), strict=False))
        name = row_id(row[id_column])
        if _column(name) == id_column or (name.startswith("#") and not row[state_column]):
            continue  # the header again, or a comment
        if not name:
            raise ValueError(f"line {line}: the row has no id")
        if name in seen:
            raise ValueError(f"line {line}: the id {name[:30]} is given twice")
        if re.match(r"[=+@-]", name) and not re.fullmatch(r"-[0-9]+", name):
            raise ValueError(
                f"line {line}: a spreadsheet would run the id {name[:30]!r} as a formula; rename it"
            )
        seen.add(name)
        yield name, row
    if not seen:
        raise ValueError("it has no rows")


def _arrays(moves: dict[str, list[int]]) -> dict[str, np.ndarray]:
    for name in moves:
        if _FORMULA.match(name):
            raise ValueError(f"a spreadsheet would run the move {name[:30]!r} as a formula; rename it")
        if any(name[: dot.start()] in moves for dot in re.finditer(r"\.", name)):
            raise ValueError(f"the dot in the move {name[:30]!r} clashes with the dots that part a solution")
    return {name: np.array(move) for name, move in moves.items()}
