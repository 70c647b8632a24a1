"""Replays solutions against the files of a Kaggle competition, with no code that the solver uses.

It imports nothing from this library, so that a fault in a reader or in the rules cannot pass its own check.
"""

import ast
import csv
import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np


class Checker:
    """The rows of Santa 2023's ``puzzles.csv``, or of a ``test.csv`` of CayleyPy's competitions.

    Attributes:
        rows: Each row's cells by column, by its id, in the file's order.

    Raises:
        ValueError, KeyError, SyntaxError, OSError: If the files are not as Kaggle has them.
    """

    def __init__(self, info: Path, states: Path) -> None:
        self.rows: dict[str, dict[str, str]] = {}
        for row in _table(_text(states)):
            if (name := row["id"] if "id" in row else row["initial_state_id"]) in self.rows:
                raise ValueError(f"the id {name[:30]} is given twice")
            self.rows[name] = row
        self._moves: dict[str, dict[str, np.ndarray]] = {}
        if ".json" in info.suffixes:
            document = json.loads(_text(info))
            self._goal, self._literals = (
                ",".join(map(str, document["central_state"])),
                {"": str(document["generators"])},
            )
        else:
            found = re.findall(r"^\W*([\w/]+)[^{\n]*(\{.*\})", _text(info), re.MULTILINE)
            self._goal, self._literals = "", {kind: moves.replace('""', '"') for kind, moves in found}

    def accepts(self, name: str, solution: str) -> bool:
        """Whether moves with dots between them solve the row with this id, within its wildcards."""
        row = self.rows[name]
        moves = self._moves_of(row.get("puzzle_type", "") if not self._goal else "")
        state, goal = (
            np.array(re.findall(r"[^\s,;]+", text))
            for text in (row["initial_state"], row.get("solution_state", self._goal))
        )
        sources = np.arange(len(state))
        for word in solution.split(".") if solution else ():
            if word not in moves or len(moves[word]) != len(state):
                return False
            sources = sources[moves[word]]
        return len(state) == len(goal) and bool(
            (state[sources] != goal).sum() <= float(row.get("num_wildcards") or 0)
        )

    def _moves_of(self, kind: str) -> dict[str, np.ndarray]:
        if kind not in self._moves:
            given = ast.literal_eval(self._literals.get(kind, "{}"))
            self._moves[kind] = {f"-{name}": np.argsort(move) for name, move in given.items()}
            self._moves[kind] |= {name: np.array(move) for name, move in given.items()}
        return self._moves[kind]


def _text(path: Path) -> str:
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode(
        "utf-8-sig"
    )


def _table(text: str) -> Iterator[dict[str, str]]:
    """The rows below the header, which is the first line that names initial_state."""
    lines = text.splitlines()
    headers = [
        number for number, line in enumerate(lines) if re.search(r"initial.state\b", line, re.IGNORECASE)
    ]
    if not headers or not (separator := re.search(r"[,;\t|]", lines[headers[0]])):
        raise ValueError("it has no columns for an id and initial_state")
    names, *rows = csv.reader(lines[headers[0] :], delimiter=separator[0], skipinitialspace=True)
    names = [re.sub(r"[ -]", "_", name.strip().lower()) for name in names]
    return (
        dict(zip(names, map(str.strip, row + [""] * len(names)), strict=False))
        for row in rows
        if "".join(row).strip()
    )
