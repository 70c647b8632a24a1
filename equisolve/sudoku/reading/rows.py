"""The cells that one line holds, if a puzzle is written in a given form."""

import re
import string
from functools import cache, lru_cache
from itertools import dropwhile, groupby
from typing import Literal, NamedTuple

import numpy as np

from equisolve.errors import InputError
from equisolve.sudoku.board.classic import Digits
from equisolve.sudoku.board.shapes import MAX_SIZE
from equisolve.sudoku.reading.lines import MAX_LINE, Line

BLANKS = frozenset(["", ".", "_", "*", "-", "?", "--", "..", "__", "X"])
_LABEL = re.compile(r"[A-J]|R(OW)? ?\d|ROW")
_ROUNDED = re.compile(r"\d([.,]\d+)?[Ee]\+?[1-8]\d\b")

Symbols = list[str]
"""One symbol for each cell, in capitals."""


class Form(NamedTuple):
    """How one puzzle lies in a file.

    Attributes:
        size: Its number of digits.
        height: Its number of lines.
        width: The number of cells on a line.
        jigsaw: Whether its second half holds the labels of its regions.
        inside: For a shape with gaps, which of the places [height, width] are cells. A line may leave out
            its gaps, or those at its end.
    """

    size: int
    height: int
    width: int
    jigsaw: bool = False
    inside: np.ndarray | None = None

    def lengths(self, row: int | None = None) -> list[int]:
        """The numbers of symbols that a row may have, or that any may."""
        if self.inside is None:
            return [self.width]
        masks = self.inside if row is None else self.inside[row : row + 1]
        return [self.width, *masks.sum(1).tolist(), *(self.width - masks[:, ::-1].argmax(1)).tolist()]

    def cells(self, token: str) -> Symbols | None:
        """The cells that a token stands for. None if it is a word."""
        return _cells(token, self.size, self.jigsaw)

    def foreign(self, text: str) -> list[re.Match[str]]:
        """The characters that are no symbol of a cell."""
        return list(_foreign(self.size, self.jigsaw).finditer(text))


class GridRow(NamedTuple):
    """A line, read as a part of a puzzle.

    Attributes:
        line: The line.
        kind: "cells", perhaps with an error; "vague" if it is either all blanks or a divider; "rule"; "gap";
            or "other" if it is prose, or a whole puzzle where a row is expected.
        readings: Its cells. There are several if a number at either end could be a label or a rating.
        spare: Whether its readings leave out a lone number, which might be a cell too many.
        error: Why it has no reading.
    """

    line: Line
    kind: Literal["cells", "vague", "rule", "gap", "other"]
    readings: tuple[Symbols, ...] = ()
    spare: bool = False
    error: str | None = None

    @property
    def blanks(self) -> frozenset[str]:
        return (BLANKS | {"0"}).intersection(self.readings[0]) if self.readings else frozenset()


def read_row(line: Line, form: Form) -> GridRow:
    if line.is_gap:
        return GridRow(line, "gap")
    if line.is_rule:
        cells = [cell for token in line.tokens for cell in form.cells(token) or [token]]
        fits = len(cells) in form.lengths() or (len(cells) > form.width and not any(cells))
        is_blank = fits and len(set(cells)) == 1 and not re.search("[+=]", line.plain)
        return GridRow(line, "vague", (cells[: form.width],)) if is_blank else GridRow(line, "rule")
    if form.height > 1 and symbol_count(line, form) > form.width * (1 + form.height) / 2:
        return GridRow(line, "other")
    try:
        return (form.height == 1 and _in_one_part(line, form)) or _spread(line, form)
    except InputError as error:
        return GridRow(line, "cells", error=str(error))


def symbol_count(line: Line, form: Form) -> int:
    """Roughly how many cells a line has. A number that a spreadsheet rounded was a whole puzzle."""
    if len(line.text) > MAX_LINE or _ROUNDED.search(line.plain):
        return form.width * form.height
    unpadded = dropwhile(lambda token: not token, reversed(line.tokens))
    return sum(len(form.cells(token) or re.findall(r"[0-9.]", token)) for token in unpadded)


def numbers_of(symbols: Symbols, size: int) -> Digits:
    """Return each symbol's number, or 0 for a blank.

    Above 9, letters go on from the digits (A is 10), or stand alone (A is 1). If 0 is used beside another
    blank, as in hexadecimal, then it is a digit, and every number is one more.
    """
    used = set(symbols)
    letters = size > 9 and not any(symbol.strip("0").isdigit() for symbol in used)
    blanks = BLANKS - {"X"} if letters and size > 23 else BLANKS
    shift = int(size > 9 and not letters and "0" in used and not blanks.isdisjoint(used))
    first = 1 if letters else 10
    values = dict.fromkeys(blanks, 0)
    for symbol in used - blanks:
        values[symbol] = shift + (int(symbol) if symbol.isdigit() else first + ord(symbol) - ord("A"))
    if max(values.values()) > size:
        cell = next(i for i, symbol in enumerate(symbols) if values[symbol] > size)
        counted = ", which start at 0 here" if shift else ""
        raise InputError(f"{symbols[cell]!r} at cell {cell + 1} is not one of the {size} digits{counted}")
    return np.array([values[symbol] for symbol in symbols], np.uint8)


@lru_cache(maxsize=1024)
def _cells(token: str, size: int, jigsaw: bool) -> Symbols | None:
    if size > 9 and re.fullmatch(r"[0-9]{2}|--|\.\.|__", token):
        return [token]
    if token not in (token.upper(), token.lower()) or _foreign(size, jigsaw).search(token):
        return None
    return list(token.upper()) or [""]


@cache
def _foreign(size: int, jigsaw: bool) -> re.Pattern[str]:
    letters = string.ascii_letters if jigsaw else string.ascii_uppercase[: size if size > 9 else 0]
    return re.compile(f"[^0-9{letters}{letters.lower()}xX._*?-]")


def _in_one_part(line: Line, form: Form) -> GridRow | None:
    """A whole puzzle in one word or field, among any others. Its solution is not taken for it."""
    if len(line.text) > MAX_LINE:
        raise InputError(f"longer than the limit of {MAX_LINE:,} characters")
    whole, broken = [], []
    for part in line.parts:
        groups = list(map(form.cells, part))
        cells = [cell for group in groups for cell in group or ()]
        if all(groups) and len(cells) in form.lengths():
            whole.append(cells)
        elif len(part[0]) >= max(form.width // 4, 5 * len(form.foreign(part[0]))):
            broken.append(part[0])
    puzzles = [cells for cells in whole if (BLANKS | {"0"}).intersection(cells)]
    distinct = {"".join(cells).replace("0", ".") for cells in puzzles}
    if len(distinct) > 1:
        raise InputError(f"{len(distinct)} fields could be the puzzle; add a header that names one puzzle")
    if puzzles or (whole and not broken):
        return GridRow(line, "cells", ((puzzles or whole)[0],))
    if len(broken) == 1 or (broken and len("".join(broken)) not in form.lengths()):
        raise InputError(_fault(max(broken, key=len), form))
    if rounded := _ROUNDED.search(line.text):
        raise InputError(f"a spreadsheet rounded the puzzle to {rounded[0]}; store it as text")
    return None


def _spread(line: Line, form: Form) -> GridRow:
    """Cells in several tokens, perhaps after a label and before a note."""
    tokens = line.tokens
    if tokens and _LABEL.fullmatch(tokens[0].upper()) and not form.cells(tokens[0]):
        tokens = tokens[2:] if tokens[0].upper() == "ROW" else tokens[1:]
    groups = [form.cells(token) or [] for token in tokens]
    if line.fields or (form.size > 9 and len(tokens) > form.width / 2):  # each token is one cell
        groups = [group if len(group) == 1 else [] for group in groups]
    if counts_up(tokens) and len(tokens) > MAX_SIZE + 1:
        return GridRow(line, "other")  # it numbers the columns of one-line puzzles
    if counts_up(tokens) and not tokens[0] and len(list(filter(None, tokens))) == form.width:
        return GridRow(line, "rule")  # it numbers those of a grid whose rows have labels
    runs = [list(run) for is_cells, run in groupby(groups, bool) if is_cells]
    run = max(runs, key=lambda run: sum(map(len, run)), default=[])
    before = "".join(tokens[: groups.index(run[0])]) if run and form.height > 1 else ""
    readings = [] if re.search("[A-Za-z]", before) else _readings(run, form)
    if readings:
        spare = sum(map(len, run)) == form.width + 1 and [""] not in (run[0], run[-1])
        return GridRow(line, "cells", tuple(readings), spare or before.isdigit())
    odd = [i for i, group in enumerate(groups) if len(group) != 1]
    if len(tokens) == form.width and len(odd) == 1:
        raise InputError(_not_a_cell(tokens[odd[0]], odd[0]))
    symbols = "".join(token or "." for token in tokens)
    words = re.findall("[A-Z][a-z]{2,}|[a-z]{3,}", symbols)
    if not any(tokens) or max(len(form.foreign(symbols)), len("".join(words))) > len(symbols) / 4:
        return GridRow(line, "other")
    raise InputError(_fault(symbols, form, sum(map(len, groups)) if all(groups) else None))


def _readings(run: list[Symbols], form: Form) -> list[Symbols]:
    """The ways to take a line's cells from a run, without its solution, padding, or a number at an end."""
    cells, width = [cell for group in run for cell in group], form.width
    if len(cells) in form.lengths():
        return [cells]
    if len(cells) < width or (form.inside is not None and any(cells[width:])):
        return []
    filled = [i for i, cell in enumerate(cells) if cell]
    if len(filled) >= width and filled[-1] - filled[0] == len(filled) - 1 and len(filled) < len(cells):
        return _readings([group for group in run if group != [""]], form)
    if len(cells) == 2 * width and form.height == 1 and not form.jigsaw:
        halves = [half for half in (cells[:width], cells[width:]) if (BLANKS | {"0"}).intersection(half)]
        return halves if len(halves) == 1 else []
    if not any(cells[width:]):
        return [cells[:width]] if cells[0] else [cells[:width], cells[1 : width + 1]]
    starts = (0, 1) if "".join(run[0]).isdigit() else (0,)
    stops = (-1, len(run)) if re.fullmatch(r"\d+(\.\d+)?", "".join(run[-1])) else (len(run),)
    shorter = ([cell for group in run[start:stop] for cell in group] for start in starts for stop in stops)
    return [reading for reading in shorter if len(reading) == width]


def counts_up(tokens: list[str]) -> bool:
    """Whether the tokens that are filled are 0, 1, 2 and so on, or start from 1."""
    filled = list(filter(None, tokens))
    return len(filled) > 3 and any(filled == [str(i + first) for i in range(len(filled))] for first in (0, 1))


def _fault(symbols: str, form: Form, count: int | None = None) -> str:
    if foreign := form.foreign(symbols):
        return _not_a_cell(foreign[0][0], foreign[0].start())
    count = count or len(symbols)
    problem = f"{count} {'cell' if count == 1 else 'cells'}, not {form.width}"
    if count < form.width and symbols.isdigit() and symbols[0] != "0" and "0" in symbols and form.size <= 9:
        return f"{problem}; a spreadsheet may have lost leading zeros"
    return problem


def _not_a_cell(text: str, index: int) -> str:
    return f"{text[:20]!r} at cell {index + 1} is neither a digit nor a blank"
