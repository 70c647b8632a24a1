"""Users' text files, in whatever encoding they were saved."""

import codecs
import sys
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
    name = display_name(path)
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read(limit + 1)
        else:
            with Path(path).open("rb") as file:
                data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{name} is larger than the limit of {limit >> 20} MB")
    text = _decode(data)
    if "\0" in text:
        raise InputError(f"{name} is not a text file; save it as plain text, CSV or JSON")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").rstrip("\x1a")


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    for encoding, high_bytes in (("utf-16-le", data[1:200:2]), ("utf-16-be", data[0:200:2])):
        if high_bytes.count(0) > 0.8 * len(high_bytes):
            return data.decode(encoding, errors="replace")
    # Line by line, because files are joined from several sources.
    return "".join(map(_decode_line, data.splitlines(keepends=True)))


def _decode_line(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("cp1252", errors="replace")
