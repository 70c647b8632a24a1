"""What one line of text holds: a whole puzzle, a row of one, a ruled line, or prose."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

import numpy as np

from equisolve.sudoku.exact import solve_exactly

BLANKS = "0._*xX?-"
MAX_LINE = 10_000

_CELL = f"[1-9{re.escape(BLANKS)}]"
_CELLS, _OTHER = re.compile(f"{_CELL}+"), re.compile(f"[^1-9{re.escape(BLANKS)}]")
_TOKEN = re.compile(r"[^\s,;|:/\"'`=()\[\]{}+!#]+")
_ZEROS = str.maketrans(BLANKS, "0" * len(BLANKS))
_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("·•∙□", ".")
    | dict.fromkeys("–—−", "-")
    | dict.fromkeys(map(chr, range(0x2500, 0x2580)), "+")
    | dict.fromkeys("│┃║┆┊╎¦", "|")
)
_FIELD = re.compile(rf"({_CELL})(?:\.0+)?|nan|na|none|null|", re.IGNORECASE)
_LABEL = re.compile(r"\s*\|?\s*([A-Ja-j]|[Rr](ow)? ?\d)(?=[\s|:,;])\s*[:,;]?")
_FLOAT = re.compile(r"(?<![\w.])(\d)\.0*(?:[Ee][+-]?0+)?(?![\w.])")
_PLACED = re.compile(
    r"(?<![^:\s])(\+[1-9]|[0-9.]){81}(?![^:\s])"
)  # HoDoKu marks a digit that is no clue with +
_ROUNDED = re.compile(r"\d([.,]\d+)?[Ee]\+?[5-8]\d\b")


@dataclass(frozen=True)
class Line:
    """``readings`` are its cells as digits: two if a lone digit at either end could be a label or a rating.

    ``blanks`` are the symbols that it uses for them, with a space for an empty field. A "vague" line is a row
    of blanks if the rows around it use its symbol, and otherwise divides them.
    """

    kind: Literal["puzzle", "row", "vague", "rule", "prose"]
    readings: tuple[str, ...] = ()
    blanks: frozenset[str] = frozenset()
    spare: bool = False  # whether a reading leaves out a lone digit, which might be a cell too many
    padded: bool = False  # whether an empty field follows the cells of the first reading
    error: str | None = None


def read_line(text: str) -> Line:
    if len(text) > MAX_LINE:
        return Line("puzzle", error=f"longer than the limit of {MAX_LINE:,} characters")
    text = (
        _PLACED.sub(lambda found: found[0].replace("+", ""), plain_symbols(text))
        if "+" in text
        else plain_symbols(text)
    )
    if len(text) == 81 and re.fullmatch(r"[1-9 ]+", text) and text.strip():
        return Line("puzzle", (text.replace(" ", "0"),))
    text = re.split(r"\s(?:#|//)", text, maxsplit=1)[0]
    if not any(map(str.isalnum, text)) and (line := _without_digits(text)):
        return line
    if len(_FLOAT.findall(text)) >= 9:  # as numpy prints and saves arrays
        text = _FLOAT.sub(r"\1", text)
    if line := _in_one_field(_TOKEN.findall(text)):
        return line
    if rounded := _ROUNDED.search(text):
        return Line("puzzle", error=f"a spreadsheet rounded the puzzle to {rounded[0]}; store it as text")
    label = _LABEL.match(text)
    text = text[label.end() :] if label else text
    return _spread(_fields(text) or _TOKEN.findall(text))


def plain_symbols(text: str) -> str:
    """Replace typographic dots, dashes and ruling by their ASCII forms."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES)


def choose(readings: tuple[str, ...]) -> str | None:
    """Of several readings of a puzzle, the only one that is a proper puzzle, or else has any solution."""
    if len(set(readings)) == 1:
        return readings[0]
    grids = np.frombuffer("".join(readings).encode(), np.uint8).reshape(-1, 81) - ord("0")
    counts = solve_exactly(grids, threads=1).counts
    fitting = np.flatnonzero(counts == 1 if 1 in counts else counts)
    return readings[fitting[0]] if len(fitting) == 1 else None


def _without_digits(text: str) -> Line | None:
    """A rule or a vague line. None for dots and the like, which are always blanks."""
    marks = re.sub(r"[\s|,;\"]", "", text)
    if marks in ("-" * 9, "_" * 9):
        return Line("vague", ("0" * 9,), frozenset(marks))
    if not marks:
        return Line("vague", ("0" * 9,), frozenset(" ")) if _fields(text) else Line("rule")
    is_rule = re.search(r"[-+=~]|___", marks) or not _CELLS.search(marks)
    return Line("rule") if is_rule or (set(marks) == {"*"} and len(marks) != 9) else None


def _in_one_field(tokens: list[str]) -> Line | None:
    """A puzzle written without separators, among any other fields. Its solution is not taken for it."""
    long = [token for token in tokens if len(token) >= 20 and len(_OTHER.findall(token)) <= len(token) // 5]
    whole = [token.translate(_ZEROS) for token in long if len(token) == 81 and _CELLS.fullmatch(token)]
    puzzles = list(dict.fromkeys(cells for cells in whole if "0" in cells))
    if len(puzzles) > 1:
        return Line(
            "puzzle", error=f"{len(puzzles)} fields could be the puzzle; add a header that names one puzzle"
        )
    if puzzles or (whole and len(whole) == len(long)):
        return Line("puzzle", ((puzzles or whole)[0],))
    if not long or (len(long) == 3 and len("".join(long)) == 81):
        return None
    broken = max((token for token in long if token not in whole), key=len)
    return Line("puzzle", error=_fault(broken, 81))


def _fields(text: str) -> list[str] | None:
    """One token for each field, if there is a field for each cell. An empty one becomes a space."""
    text = re.sub(r"[\[\](){}\"']", "", re.sub(r"\]\s*,?\s*$", "", text))
    if "|" in text and not re.search(r"[,;\t]", text):
        fields = re.sub(r"^\s*\||\|\s*$", "", text.replace("||", "|")).split("|")
        width = len(fields[0])
        if len(fields) == 3 and width in (3, 7, 9) and {len(box) for box in fields} == {width}:
            step = {3: 1, 7: 2, 9: 3}[width]  # three boxes, perhaps with spaces for blanks
            cells = [box[step // 2 :: step] for box in fields]
            if "".join(cells).replace(" ", "") == "".join(fields).replace(" ", ""):
                return list("".join(cells))
    else:
        fields = text.split(max("\t;,", key=text.count))
    matches = [_FIELD.fullmatch(field.strip()) for field in fields]
    if sum(map(bool, matches)) < 8:
        return None
    return [(match[1] or " ") if match else f"'{field}" for match, field in zip(matches, fields, strict=True)]


def _spread(tokens: list[str]) -> Line:
    """A row or a puzzle whose cells are in several tokens, perhaps after an id and before a note."""
    runs: list[list[str]] = [[]]
    for token in tokens:
        if token == " " or _CELLS.fullmatch(token):
            runs[-1].append(token)
        else:
            runs.append([])
    run = max(runs, key=lambda run: len("".join(run)))
    cells, everything = "".join(run), "".join(tokens).replace("'", "")
    if everything.strip().startswith(("0123456789101112", "123456789101112")):
        return Line("prose")  # numbered columns
    size = 81 if len(cells) > 40 or len(_OTHER.sub("", everything)) > 60 else 9
    kind: Literal["puzzle", "row"] = "puzzle" if size == 81 else "row"
    titled = size == 9 and any(map(str.isalpha, "".join(tokens[: tokens.index(run[0])]) if run else ""))
    readings = [] if titled else _windows(run, size)
    if readings:
        blanks = frozenset("".join(readings)) - frozenset("123456789")
        digits = tuple(reading.replace(" ", "0").translate(_ZEROS) for reading in readings)
        spare = len(run) > size and len(cells.strip()) == size + 1
        return Line(kind, digits, blanks, spare, len(cells) > size and not cells[size:].strip())
    symbols = everything.replace(" ", "0")
    odd = [i for i, token in enumerate(tokens) if len(token) > 1 or _OTHER.match(token.strip())]
    if len(tokens) == size and len(odd) == 1:
        return Line(kind, error=_not_a_cell(tokens[odd[0]].strip("' "), odd[0]))
    if not everything.strip() or len(_OTHER.findall(symbols)) > 0.25 * len(symbols):
        return Line("prose")
    return Line(kind, error=_fault(symbols, size))


def _windows(run: list[str], size: int) -> list[str]:
    """The ways to take ``size`` cells from a run, leaving out its solution, padding, or one number."""
    if " " not in "".join(run).strip() and len("".join(run).strip()) >= size:
        run = [token for token in run if token != " "]
    cells = "".join(run)
    if len(cells) == size:
        return [cells]
    if len(cells) == 2 * size == 162:
        halves = [half for half in (cells[:81], cells[81:]) if set(half) - set("123456789")]
        return halves if len(halves) == 1 else []
    if len(cells) > size and not cells[size:].strip():
        return [cells[:size], *([cells[1 : size + 1]] if cells[0] == " " else [])]
    starts = (0, 1) if run and run[0].isdigit() else (0,)
    stops = (-1, len(run)) if run and re.fullmatch(r"\d+(\.\d+)?", run[-1]) else (len(run),)
    shorter = ("".join(run[start:stop]) for start in starts for stop in stops)
    return [reading for reading in shorter if len(reading) == size]


def _fault(symbols: str, size: int) -> str:
    if other := _OTHER.search(symbols):
        return _not_a_cell(other[0], other.start())
    problem = f"{len(symbols)} cell{'s' * (len(symbols) != 1)}, not {size}"
    if len(symbols) < size and symbols.isdigit() and symbols[0] != "0" and "0" in symbols:
        return f"{problem}; a spreadsheet may have lost leading zeros"
    return problem


def _not_a_cell(text: str, index: int) -> str:
    return f"{text[:20]!r} at cell {index + 1} is neither a digit nor a blank"
