"""Digests of content, by which stored work is matched to what it was made from."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any


def digest(value: Any) -> str:
    """A digest of plain data."""
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:24]


def file_digests(settings: Any, folder: Path = Path()) -> dict[str, str]:
    """A digest of each file that a value in the settings names. A folder stands for its model files."""
    if isinstance(settings, Mapping):
        return file_digests(list(settings.values()), folder)
    if isinstance(settings, list | tuple):
        return {name: found for part in settings for name, found in file_digests(part, folder).items()}
    if settings and isinstance(settings, str | os.PathLike):
        with suppress(OSError, ValueError):  # text that cannot be a path
            path = folder / settings
            files = [path] if path.is_file() else sorted(path.glob("*.safetensors"))
            if files:
                return {str(settings): digest([_file_digest(file) for file in files])}
    return {}


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
