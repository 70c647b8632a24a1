"""Users' text files, in whatever encoding they were saved."""

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

from equisolve.errors import InputError
from equisolve.io.files import PathLike

MAX_BYTES = 64 << 20
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def display_name(path: PathLike) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_text(path: PathLike, limit: int = MAX_BYTES) -> str:
    """A file, or standard input for "-", with every line ending as a newline."""
    return "\n".join(stream_lines(path, limit))


def stream_lines(path: PathLike, limit: int | None = None) -> Iterator[str]:
    """The same, line by line and in flat memory. ``limit`` is in bytes; one line may have `MAX_BYTES`."""
    name, rest = display_name(path), ""
    blocks = _blocks(path, limit)
    head = next(blocks, b"")
    encoding = _wide_encoding(head)
    # Latin-1 keeps the bytes, to be decoded line by line: files are joined from several sources.
    decoder = io.IncrementalNewlineDecoder(
        codecs.getincrementaldecoder(encoding or "latin-1")(errors="replace"), translate=True
    )

    def clean(line: str) -> str:
        if "\0" in line:
            raise InputError(f"{name} is not a text file; save it as plain text, CSV or JSON")
        if not encoding and not line.isascii():
            line = _decode_line(line.encode("latin-1"))
        return line.replace("\ufeff", "")

    for block in chain([head], blocks):
        *lines, rest = (rest + decoder.decode(block)).split("\n")
        if len(rest) > MAX_BYTES:
            raise InputError(f"{name} has a line longer than the limit of {MAX_BYTES >> 20} MB")
        yield from map(clean, lines)
    yield from map(clean, (rest + decoder.decode(b"", final=True)).rstrip("\x1a").split("\n"))


def _blocks(path: PathLike, limit: int | None) -> Iterator[bytes]:
    name, size = display_name(path), 0
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb") as file:
            while block := file.read(1 << 20):
                size += len(block)
                if limit is not None and size > limit:
                    raise InputError(f"{name} is larger than the limit of {limit >> 20} MB")
                yield block
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None


def _wide_encoding(head: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    for encoding, high_bytes in (("utf-16-le", head[1:200:2]), ("utf-16-be", head[0:200:2])):
        if high_bytes.count(0) > 0.8 * len(high_bytes):
            return encoding
    return None


def _decode_line(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("cp1252", errors="replace")
