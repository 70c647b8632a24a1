"""The journal of a benchmark's answers, from which a rerun resumes. Each is keyed by its solver and case."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from equisolve.benchmark.protocols import Case
from equisolve.benchmark.results import Row
from equisolve.errors import InputError
from equisolve.runtime.progress import notice
from equisolve.storage.files import (
    append_line,
    check_header,
    header,
    is_intact,
    read_lines,
    sealed,
    write_atomically,
)
from equisolve.storage.migrations import spellings

FORMAT = ("journal", 2)
_FIELDS = {
    "key": str,
    "solution": str | None,
    "nodes": int | None,
    "seconds": float | int,
    "peak_mb": int,
    "error": str | None,
}


class Journal:
    """A header, and a line for each answer. Each line has a checksum, and a damaged one is left out.

    A line of version 1 has none, and its key was made when a fingerprint covered only a network's parameters.
    """

    def __init__(self, path: Path, test_set: str, *, restart: bool) -> None:
        self.path, lines = path, [] if restart else list(read_lines(path))
        if not lines:
            write_atomically(path, json.dumps(sealed(header(*FORMAT) | {"test_set": test_set})) + "\n")
        elif (
            _has_header(lines)
            and (earlier := check_header(lines[0], *FORMAT, path).get("test_set")) != test_set
        ):
            raise InputError(
                f"{path.parent} holds a benchmark on {earlier}: choose another folder, or use --restart"
            )
        unsealed = bool(lines) and _is_version_1(lines[0])
        answers = [line for line in lines if _is_answer(line, unsealed=unsealed)]
        if damaged := sum(not is_intact(line) for line in lines[1:]) - sum(
            "crc32" not in line for line in answers
        ):
            notice(f"note: {damaged} lines of {path} are damaged, so their cases run again")
        self._answers = {(line["key"], "crc32" in line): line for line in answers if line["error"] is None}
        self._warned = False

    def find(self, solver: Row, case: Case) -> Row | None:
        """The answer that a solver with this description gave, unless it failed with an error."""
        line = self._line(solver, case)
        unswitched = solver | {"fingerprint": _without_switching(solver["fingerprint"])}
        if not line and (line := self._line(unswitched, case)) and not self._warned:
            notice(f"note: {self.path} has answers of beams that never switched; --restart searches again")
            self._warned = True
        return line and {name: value for name, value in line.items() if name not in ("key", "crc32")}

    def _line(self, solver: Row, case: Case) -> Row | None:
        older = solver | {"fingerprint": parameters_only(solver["fingerprint"])}
        keys = [(key, True) for key in _keys(solver, case)] + [(key, False) for key in _keys(older, case)]
        return next((self._answers[key] for key in keys if key in self._answers), None)

    def add(self, solver: Row, case: Case, answer: Row) -> None:
        append_line(self.path, sealed({"key": _keys(solver, case)[0], **answer}))


def parameters_only(fingerprint: Any) -> Any:
    """A fingerprint as version 1 had it, without the second half of each `weights_checksum`."""
    return re.sub(r"\+[0-9a-f]{8}\b", "", fingerprint) if isinstance(fingerprint, str) else fingerprint


def _without_switching(fingerprint: Any) -> Any:
    """A fingerprint as it was before the default `Beam` had these two settings."""
    return (
        fingerprint.replace(", switching=0.1, history=None", "")
        if isinstance(fingerprint, str)
        else fingerprint
    )


def _keys(solver: Row, case: Case) -> list[str]:
    """The answer's key, and then those that it had under older class paths."""
    identities = spellings(json.dumps(solver, sort_keys=True, default=str))
    texts = (json.dumps([identity, case.id, case.problem]) for identity in identities)
    return [hashlib.sha256(text.encode()).hexdigest()[:24] for text in texts]


def _has_header(lines: list[Row]) -> bool:
    """False if damage took it. The answers still serve, since each key covers its problem."""
    return (
        bool(is_intact(lines[0]) and "format" in lines[0])
        or _is_version_1(lines[0])
        or not any(map(is_intact, lines))
    )


def _is_version_1(line: Row) -> bool:
    return line.get("version") == 1 and "crc32" not in line


def _is_answer(line: Row, *, unsealed: bool) -> bool:
    trusted = is_intact(line) or (unsealed and "crc32" not in line)
    return trusted and all(name in line and isinstance(line[name], kind) for name, kind in _FIELDS.items())
