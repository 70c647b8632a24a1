"""Many cubes in one text, CSV, TSV or JSON file."""

from collections import Counter
from dataclasses import replace

from equisolve.cube.facelets import Stickers
from equisolve.cube.notation import is_turn, normalise
from equisolve.cube.text import NET_ROWS, is_facelets, read_stickers, resembles_cube, symbols
from equisolve.errors import InputError
from equisolve.io.files import PathLike
from equisolve.io.tables import Record, parse_records
from equisolve.io.text import display_name, read_text

COLUMNS = ("facelets", "scramble", "input")
_BLOCKS = ([9] * 6, NET_ROWS, [3] * 18)  # symbols on each line of a cube that takes several


def read_cube_file(path: PathLike) -> list[Record]:
    """The file's records, not yet checked. "-" is standard input."""
    lines, blocks = read_text(path).split("\n"), {}
    rows = [(i, found) for i, line in enumerate(lines) if (found := symbols(normalise(line[:200])))]
    at = 0
    while at < len(rows):
        block = next((rows[at : at + len(shape)] for shape in _BLOCKS if _is_block(rows, at, shape)), None)
        if block:  # put on its first line, so that later lines keep their numbers
            first, last = block[0][0], block[-1][0]
            blocks[f"line {first + 1}"] = "\n".join(lines[first : last + 1])
            lines[first : last + 1] = ["".join(s for _, row in block for s in row), *[""] * (last - first)]
        at += len(block) if block else 1
    records = parse_records("\n".join(lines), display_name(path), COLUMNS, _pick)
    return [replace(record, text=blocks.get(record.place, record.text)) for record in records]


def record_stickers(record: Record) -> Stickers:
    """The cube of one record. An error names the record's place."""
    try:
        if record.error:
            raise InputError(record.error)
        return read_stickers(record.text, facelets=record.column == "facelets")
    except InputError as error:
        raise InputError(f"{record.place}: {error}") from None


def _is_block(rows: list[tuple[int, list[str]]], at: int, shape: list[int]) -> bool:
    if len(rows[at][1]) != shape[0] or [len(row) for _, row in rows[at : at + len(shape)]] != shape:
        return False
    counts = Counter(symbol.upper() for _, row in rows[at : at + len(shape)] for symbol in row)
    mixes_digits = len({symbol.isdigit() for symbol in counts}) > 1
    near = sum(abs(count - 9) for count in counts.values()) <= 4  # a mistyped cube is still one cube
    return len(counts) == 6 and "'" not in counts and not mixes_digits and near


def _pick(cells: list[str]) -> str | None:
    """The cube among a row's cells: its facelets, or else its one scramble."""
    whole = " ".join(cells)
    if len(cells) == 1 and any(len(word) == 54 and is_facelets(word) for word in whole.split()):
        cells = whole.split()  # fields that only spaces divide
    facelets = [cell for cell in cells if len(symbols(cell)) > 27 and is_facelets(normalise(cell))]
    spread = all(is_turn(normalise(cell)) for cell in cells) or (
        not facelets and is_facelets(normalise(whole))
    )
    if cells and spread:
        return whole
    candidates = facelets or [cell for cell in cells if resembles_cube(cell)]
    if len(candidates) > 1:
        raise InputError(
            f"{len(candidates)} fields could be the cube; add a header that names one facelets or scramble"
        )
    return candidates[0] if candidates else None
