"""Atomic writes, versioned headers and the cache folder."""

import json
import os
import secrets
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from equisolve.errors import EquisolveError, InputError
from equisolve.runtime.paths import PathLike

PARTIAL = ".partial"

Stored = TypeVar("Stored")


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Report a full disk or a forbidden folder in one line."""
    try:
        yield
    except OSError as error:
        raise EquisolveError(f"cannot write {path}: {error.strerror or error}") from error


def write_atomically(path: PathLike, data: bytes | str) -> None:
    """Replace a file whole or not at all, even if the process is killed or the disk fills."""
    path = Path(path)
    partial = path.parent / f".{path.name}.{secrets.token_hex(4)}{PARTIAL}"
    with writing(path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("xb") as file:
                file.write(data.encode() if isinstance(data, str) else data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            with suppress(OSError):
                partial.unlink()


def write_json(path: PathLike, value: Any) -> None:
    write_atomically(path, json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def read_json(path: PathLike, kind: str, version: int) -> dict[str, Any]:
    """One of our own JSON files, checked by `check_header`."""
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path} is damaged: it is not valid JSON") from None
    return check_header(document, kind, version, path)


def write_fields(path: PathLike, head: dict[str, Any], stored: Any) -> None:
    """Write a `header` and a dataclass's fields as JSON, with each row of a list on a line of its own."""
    compact, parts = json.JSONEncoder(separators=(",", ":"), default=str).encode, []
    for key, value in (head | {field.name: getattr(stored, field.name) for field in fields(stored)}).items():
        text = "[\n" + ",\n".join(map(compact, value)) + "\n]" if isinstance(value, list) else compact(value)
        parts.append(f'"{key}": {text}')
    write_atomically(path, "{" + ",\n".join(parts) + "}\n")


def from_fields(kind: type[Stored], document: Mapping[str, Any], path: PathLike) -> Stored:
    """The dataclass that `write_fields` wrote to a file."""
    try:
        return kind(**{field.name: document[field.name] for field in fields(kind)})  # type: ignore[arg-type]
    except KeyError as error:
        raise InputError(f"{path} is damaged: it has no {error}") from None


def header(kind: str, version: int) -> dict[str, Any]:
    """The keys that begin every stored format."""
    return {"format": f"equisolve-{kind}", "version": version}


def check_header(document: Any, kind: str, version: int, path: PathLike) -> dict[str, Any]:
    """Refuse a document of another format, or of a version newer than this release reads."""
    if not isinstance(document, Mapping) or document.get("format") != f"equisolve-{kind}":
        raise InputError(f"{path} is not an equisolve {kind} file")
    if document.get("version") not in range(1, version + 1):
        raise InputError(
            f"{path} has {kind} format {document.get('version')}, and this release reads up to {version}: "
            "upgrade equisolve"
        )
    return dict(document)


def sealed(document: dict[str, Any]) -> dict[str, Any]:
    """A JSON object with a checksum of itself. A later version must keep it, or would look like damage."""
    return document | {"crc32": zlib.crc32(json.dumps(document).encode())}


def is_intact(document: dict[str, Any]) -> bool | None:
    """Whether a `sealed` object is as it was written. None if it has no checksum."""
    if "crc32" not in document:
        return None
    return sealed({key: value for key, value in document.items() if key != "crc32"}) == document


def append_line(path: Path, value: Any) -> None:
    """Add one object to a JSON Lines file. A line that a crash cut short spoils no other."""
    with writing(path), path.open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                file.write(b"\n")
        file.write(json.dumps(value).encode() + b"\n")


def read_lines(path: Path) -> Iterator[dict[str, Any]]:
    """The whole objects that `append_line` wrote."""
    if path.exists():
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, RecursionError):
                if isinstance(document := json.loads(line), dict):
                    yield document
