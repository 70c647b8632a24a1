"""Many cubes in one text, CSV, TSV or JSON file."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from equisolve.cube.notation import is_turn, normalise
from equisolve.cube.text import is_facelets, net_rows, resembles_cube, symbols, tolerance
from equisolve.errors import InputError
from equisolve.puzzles.files import StateLayout
from equisolve.records import Record, read_records
from equisolve.records.record import Lines
from equisolve.runtime.paths import PathLike

_MAX_AHEAD = 10_000  # lines within which a cube that takes several must end


class CubeLayout(StateLayout):
    """A cube may also take several lines: one for each face, one for each row of a face, or a net."""

    def __init__(self, size: int = 3) -> None:
        self.size = size

    def records(self, lines: Lines, name: str) -> Iterator[Record]:
        blocks: dict[str, str] = {}
        for record in super().records(_joined(lines, blocks, self.size), name):
            yield replace(record, text=blocks.pop(record.place, record.text))

    def pick(self, cells: list[str]) -> str | None:
        """The cube among a row's cells: its facelets, or else its one scramble."""
        whole, size = " ".join(cells), self.size
        if len(cells) == 1 and any(
            len(word) == 6 * size**2 and is_facelets(word, size) for word in whole.split()
        ):
            cells = whole.split()  # fields that only spaces divide
        facelets = [
            cell
            for cell in cells
            if len(symbols(cell, size)) > 3 * size**2 and is_facelets(normalise(cell), size)
        ]
        spread = all(is_turn(normalise(cell), size) for cell in cells) or (
            not facelets and is_facelets(normalise(whole), size)
        )
        if cells and spread:
            return whole
        candidates = facelets or [cell for cell in cells if resembles_cube(cell, size)]
        if len(candidates) > 1:
            raise InputError(
                f"{len(candidates)} fields could be the cube; "
                f"add a header that names one facelets or scramble"
            )
        return candidates[0] if candidates else None


def read_cube_file(path: PathLike) -> Iterator[Record]:
    """The file's records, not yet checked. "-" is standard input."""
    return read_records(path, CubeLayout())


def _joined(lines: Lines, blocks: dict[str, str], size: int) -> Lines:
    """Puts a cube of several lines on the first of them, and keeps its own text in ``blocks``."""
    shapes = [size**2] * 6, net_rows(size), [size] * (6 * size)  # the symbols on each of its lines
    ahead: deque[tuple[int, str, list[str]]] = deque()
    rows: list[list[str]] = []  # the symbols of those lines ahead that have any
    while True:
        while len(rows) < 6 * size and len(ahead) < _MAX_AHEAD and (line := next(lines, None)):
            ahead.append((*line, symbols(normalise(line[1][: 200 + 8 * size**2]), size)))
            rows += filter(None, [ahead[-1][2]])
        if not ahead:
            return
        number, text, first = ahead.popleft()
        if first and (
            shape := next((shape for shape in shapes if _is_block(rows[: len(shape)], shape, size)), None)
        ):
            block, left = [text], len(shape) - 1
            while left:
                _, more, found = ahead.popleft()
                block, left = [*block, more], left - bool(found)
            blocks[f"line {number}"] = "\n".join(block)
            text, rows = "".join(chain(*rows[: len(shape)])), rows[len(shape) :]
            ahead.extendleft((number + i, "", []) for i in range(len(block) - 1, 0, -1))
        elif first:
            del rows[0]
        yield number, text


def _is_block(rows: list[list[str]], shape: list[int], size: int) -> bool:
    """A cube with a few stickers wrong, missing or spare is still one cube, not a scramble on each line."""
    if (
        len(rows) != len(shape)
        or sum(abs(len(row) - count) for row, count in zip(rows, shape, strict=True)) > 1
    ):
        return False
    counts = Counter(symbol.upper() for symbol in chain(*rows))
    colours = dict(counts.most_common(6))
    mixes_digits = len({symbol.isdigit() for symbol in colours}) > 1
    faults = sum(abs(count - size**2 * (symbol in colours)) for symbol, count in counts.items())
    return len(colours) == 6 and "'" not in counts and not mixes_digits and faults <= tolerance(size)
