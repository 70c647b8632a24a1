"""Telling a definition's format from its content."""

import json
import os
import re
from pathlib import Path
from typing import Any

from equisolve.errors import InputError, errors_in
from equisolve.puzzles.definitions.formats import gap, santa, tws
from equisolve.puzzles.definitions.formats.cayleypy import is_cayleypy, read_cayleypy
from equisolve.puzzles.definitions.formats.definition import Definition
from equisolve.puzzles.definitions.formats.documents import parse_json
from equisolve.puzzles.definitions.formats.kpuzzle import read_kpuzzle
from equisolve.records.text import read_text
from equisolve.runtime.paths import PathLike
from equisolve.storage.configs import check_config_version, parse_config

_FENCE = re.compile(r"^```.*", re.MULTILINE)  # around a file that was copied from Markdown
_COMMENT = re.compile(r"^[ \t]*(#|//).*", re.MULTILINE)


def locate(source: PathLike) -> tuple[Path, str | None]:
    """Split ``FILE:NAME`` into the file and the puzzle chosen from it. A file's own name may hold a colon."""
    file, _, choice = str(source).rpartition(":")
    if os.path.exists(source) or not os.path.isfile(file):  # noqa: PTH110, PTH113 (pathlib raises on long names)
        return Path(source), None
    return Path(file), choice


def puzzles_in(source: PathLike) -> list[str]:
    """Return the names of the puzzles in a file that defines several, and otherwise an empty list."""
    path, choice = locate(source)
    if choice is not None or not {".csv", ".tsv"} & set(map(str.lower, path.suffixes)):
        return []
    text = read_text(path)
    with errors_in(path):
        names = santa.puzzle_types(text)
    return names if len(names) > 1 else []


def read_definition(path: Path, choice: str | None) -> Definition | dict[str, Any]:
    """Return another tool's definition, or else the keys of our own format."""
    text = _FENCE.sub("", read_text(path))
    try:
        found = _imported(text, path, choice)
    except InputError as error:
        raise InputError(f"{path}{',' if str(error).startswith('line ') else ':'} {error}") from None
    return parse_config(text, str(path), as_text=True) if found is None else found


def _imported(text: str, path: Path, choice: str | None) -> Definition | dict[str, Any] | None:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".csv", ".tsv") or (suffix not in (".yaml", ".yml", ".json") and santa.SIGN.match(text)):
        if not santa.SIGN.match(text):
            raise InputError("a table of definitions needs the columns puzzle_type and allowed_moves")
        return santa.read_santa(text, path, choice)
    if choice is not None:
        raise InputError(f"it defines one puzzle, so there is no {choice[:30]!r} to choose")
    uncommented = _COMMENT.sub("", text)
    if uncommented.lstrip().startswith("{"):
        try:
            document = parse_json(uncommented)
        except json.JSONDecodeError as error:
            if any(f'"{key}"' in text for key in ("orbits", "actions", "generators")):
                raise InputError(f"line {error.lineno}: bad JSON: {error.msg}") from None
            return None  # perhaps YAML
        if "orbits" in document:
            return read_kpuzzle(document)
        if is_cayleypy(document):
            return read_cayleypy(document)
        check_config_version(document.get("version", 1))
        return dict(document)
    if suffix in (".yaml", ".yml"):
        return None
    if suffix in (".tws", ".def") or tws.SIGN.search(text):
        return tws.read_tws(text)
    return gap.read_gap(text) if suffix in (".gap", ".g") or gap.SIGN.search(text) else None
