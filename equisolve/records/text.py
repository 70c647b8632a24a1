"""Users' text files, in whatever encoding they were saved, and perhaps compressed by gzip."""

import gzip
import io
import math
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import chardet

from equisolve.errors import InputError
from equisolve.runtime.paths import PathLike

MAX_BYTES = 64 << 20
_SAMPLE = 1 << 20  # bytes from which the encoding is told
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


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
            source: Any = sys.stdin.buffer if str(path) == "-" else stack.enter_context(opener(path, "rb"))
            binary = io.BufferedReader(source, _SAMPLE)
            sample = binary.peek()
            encoding = chardet.detect(sample, max_bytes=_SAMPLE, include_encodings=_ENCODINGS)["encoding"]
            if encoding in ("ascii", None):  # None has control codes, and ASCII may end after the sample
                encoding = "utf-8"
            file = io.TextIOWrapper(binary, encoding, errors="replace")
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
