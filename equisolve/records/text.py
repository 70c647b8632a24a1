"""Users' text files, in whatever encoding they were saved, and perhaps compressed by gzip."""

import codecs
import gzip
import io
import json
import math
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from equisolve.errors import InputError
from equisolve.runtime.paths import PathLike

MAX_BYTES = 64 << 20
_WINDOWS = "equisolve-windows-1252"


def _as_windows_1252(error: Any) -> tuple[str, int]:
    """Excel saves CSV in this encoding, and files are joined from several sources."""
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WINDOWS, _as_windows_1252)


def display_name(path: PathLike) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_text(path: PathLike, limit: int = MAX_BYTES) -> str:
    """A file, or standard input for "-", with every line ending as a newline."""
    return "".join(_lines(path, limit))


def stream_lines(path: PathLike) -> Iterator[str]:
    """The same in flat memory: line by line, without the newlines. One line may have `MAX_BYTES`."""
    return (line.removesuffix("\n") for line in _lines(path, math.inf))


def _lines(path: PathLike, limit: float) -> Iterator[str]:
    name, size = display_name(path), 0
    try:
        with ExitStack() as stack:
            opener: Any = gzip.open if str(path).endswith(".gz") else open
            file = _decoded(sys.stdin.buffer if str(path) == "-" else stack.enter_context(opener(path, "rb")))
            stack.callback(lambda: file.closed or file.detach().detach())  # standard input stays open
            while line := file.readline(MAX_BYTES + 1):
                if "\0" in line:
                    raise InputError(f"{name} is not a text file; save it as plain text, CSV or JSON")
                if (size := size + len(line)) > limit:
                    raise InputError(f"{name} is larger than the limit of {limit / 2**20:g} MB")
                if len(line) > MAX_BYTES:
                    raise InputError(f"{name} has a line longer than the limit of {MAX_BYTES >> 20} MB")
                yield line.replace("\ufeff", "").rstrip("\x1a")
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None


def _decoded(binary: Any) -> "io.TextIOWrapper[io.BufferedReader]":
    """The standard library tells UTF-8, 16 and 32 apart, by a byte order mark or by any two ASCII letters."""
    buffered = io.BufferedReader(binary)
    head = buffered.peek()[:200]
    encoding = json.detect_encoding(head)
    return io.TextIOWrapper(
        buffered, json.detect_encoding(head[-4:]) if encoding == "utf-8" else encoding, _WINDOWS
    )
