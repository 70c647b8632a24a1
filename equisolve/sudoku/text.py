"""Boards of any shape as text: the symbols of a line, the numbers that they stand for, and writing them."""

import math
import re
import string

import numpy as np

from equisolve.errors import InputError
from equisolve.sudoku.lines import plain_symbols
from equisolve.sudoku.shapes import Board, Shape

_BLANKS = frozenset(["", ".", "_", "*", "-", "?", "--", "..", "__"])
_SYMBOL = re.compile(r"[A-Za-z0-9._*?-]?|[0-9]{2}|--|\.\.|__")
_SEPARATORS = re.compile(r"[\s,;|:/!+\"'`()\[\]{}]+")
_WHOLE = re.compile(r"(?<![\w.])([0-9]{1,2})\.0?(?![\w.])")
_MISSING = re.compile(r"\b(nan|none|null)\b", re.IGNORECASE)


def readings(text: str) -> list[list[str]]:
    """The ways to split a line into symbols: as a table's fields, as words, and as single characters."""
    text = _MISSING.sub(".", re.split(r"\s(?:#|//)", plain_symbols(text), maxsplit=1)[0])
    words = list(filter(None, _SEPARATORS.split(text)))
    if all(_WHOLE.fullmatch(word) or word == "." for word in words):  # as numpy and pandas save arrays
        text, words = _WHOLE.sub(r"\1", text), [word.partition(".")[0] or "." for word in words]
    bare = re.sub(r"[\[\](){}\"']", "", re.sub(r"\]\s*,?\s*$", "", text))
    delimiter = max("\t;,|", key=bare.count)
    fields = [
        field.strip() for field in (bare.strip().strip("|") if delimiter == "|" else bare).split(delimiter)
    ]
    grouped = min(map(len, words), default=0) > 1  # or else 12 is one number, and not two cells
    found = [fields, fields[:-1] if not fields[-1] else [], words, list("".join(words)) if grouped else []]
    return [cells for cells in found if len(cells) > 1 and all(map(_SYMBOL.fullmatch, cells))]


def numbers_of(symbols: list[str], size: int) -> list[int]:
    """Return each symbol's number, or 0 for a blank.

    Above 9, letters go on from the digits (A is 10), or stand alone (A is 1). If 0 is used beside another
    blank, as in hexadecimal, then it is a digit, and every number is one more.
    """
    symbols = [symbol.upper() for symbol in symbols]
    letters = size > 9 and not any(symbol.strip("0").isdigit() for symbol in symbols)
    blanks = _BLANKS if letters and size > 23 else _BLANKS | {"X"}
    shifted = size > 9 and not letters and "0" in symbols and not blanks.isdisjoint(symbols)
    values = {letter: i + (1 if letters else 10) for i, letter in enumerate(string.ascii_uppercase)}
    numbers = [0 if s in blanks else (int(s) if s.isdigit() else values[s]) + shifted for s in symbols]
    if max(numbers) > size:
        cell = next(i for i, number in enumerate(numbers) if number > size)
        counted = ", which start at 0 here" * shifted
        raise InputError(f"{symbols[cell]!r} at cell {cell + 1} is not one of the {size} digits{counted}")
    return numbers


def needs_size_above_nine(symbols: list[str]) -> bool:
    return any(s.upper() != "X" if s.isalpha() else s.isdigit() and int(s) > 9 for s in symbols)


def is_compact(shape: Shape) -> bool:
    """Whether its boards are written with one character for each cell, and no spaces."""
    return shape.size <= 9 and len(shape.cells) <= 81


def write(board: Board) -> str:
    """The cells in reading order, with a dot for each blank."""
    return _joined(board.shape, board.numbers)


def write_puzzle(board: Board) -> str:
    """The same, and then a jigsaw's regions, so that the text can be read again."""
    shape = board.shape
    if shape.name != "jigsaw" or len(shape.regions) != 3 * math.isqrt(len(shape.cells)):
        return write(board)
    return f"{write(board)} {_joined(shape, shape._members[-shape.size :].argmax(0) + 1)}"


def shown_cells(shape: Shape, text: str) -> list[str]:
    """The symbol of each cell, in the text that `write` or `write_puzzle` gives."""
    return (list(text) if is_compact(shape) else text.split())[: len(shape.cells)]


def read_answer(shape: Shape, text: str) -> np.ndarray | None:
    """The numbers in the text that `write` gives, with any spacing. None if it is no such text."""
    words = text.split()
    symbols = words if len(words) == len(shape.cells) else list("".join(words))
    known = {str(number): number for number in range(shape.size + 1)} | {".": 0}
    fits = len(symbols) == len(shape.cells) and known.keys() >= set(symbols)
    return np.array([known[symbol] for symbol in symbols], np.uint8) if fits else None


def _joined(shape: Shape, numbers: np.ndarray) -> str:
    return ("" if is_compact(shape) else " ").join(str(number or ".") for number in numbers.tolist())
