"""Many cubes in one text, CSV, TSV or JSON file."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from equisolve.cube.notation import is_turn, normalise
from equisolve.cube.text import NET_ROWS, is_facelets, resembles_cube, symbols
from equisolve.errors import InputError
from equisolve.puzzles.files import StateLayout
from equisolve.records import Record, read_records
from equisolve.records.record import Lines
from equisolve.runtime.paths import PathLike

_BLOCKS = ([9] * 6, NET_ROWS, [3] * 18)  # symbols on each line of a cube that takes several
_TALLEST, _MAX_AHEAD = 18, 10_000  # lines with symbols, and all lines, within which such a cube must end


class CubeLayout(StateLayout):
    """A cube may also take several lines: one for each face, one for each row of a face, or a net."""

    def records(self, lines: Lines, name: str) -> Iterator[Record]:
        blocks: dict[str, str] = {}
        for record in super().records(_joined(lines, blocks), name):
            yield replace(record, text=blocks.pop(record.place, record.text))

    def pick(self, cells: list[str]) -> str | None:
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
                f"{len(candidates)} fields could be the cube; "
                f"add a header that names one facelets or scramble"
            )
        return candidates[0] if candidates else None


def read_cube_file(path: PathLike) -> Iterator[Record]:
    """The file's records, not yet checked. "-" is standard input."""
    return read_records(path, CubeLayout())


def _joined(lines: Lines, blocks: dict[str, str]) -> Lines:
    """Puts a cube of several lines on the first of them, and keeps its own text in ``blocks``."""
    ahead: deque[tuple[int, str, list[str]]] = deque()
    rows: list[list[str]] = []  # the symbols of those lines ahead that have any
    while True:
        while len(rows) < _TALLEST and len(ahead) < _MAX_AHEAD and (line := next(lines, None)):
            ahead.append((*line, symbols(normalise(line[1][:200]))))
            rows += filter(None, [ahead[-1][2]])
        if not ahead:
            return
        number, text, first = ahead.popleft()
        if first and (
            shape := next((shape for shape in _BLOCKS if _is_block(rows[: len(shape)], shape)), None)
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


def _is_block(rows: list[list[str]], shape: list[int]) -> bool:
    if list(map(len, rows)) != shape:
        return False
    counts = Counter(symbol.upper() for symbol in chain(*rows))
    mixes_digits = len({symbol.isdigit() for symbol in counts}) > 1
    near = sum(abs(count - 9) for count in counts.values()) <= 4  # a mistyped cube is still one cube
    return len(counts) == 6 and "'" not in counts and not mixes_digits and near
