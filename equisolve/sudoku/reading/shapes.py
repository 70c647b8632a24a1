"""Shapes by name, and from a user's file of regions."""

import json
import os
import re
from pathlib import Path
from statistics import mode

from equisolve.errors import InputError, errors_in
from equisolve.records.record import is_skipped
from equisolve.records.text import read_text
from equisolve.runtime.paths import PathLike
from equisolve.sudoku.board import shapes
from equisolve.sudoku.board.choice import ANY, NINE, ShapeChoice
from equisolve.sudoku.board.shapes import Regions, Shape, cell_name, check_size

NAMES = "a size such as 16x16, x, jigsaw, latin, samurai, or a file of regions"
MAX_FILE = 2**20
_NAME = re.compile(r"(?:(x|jigsaw|latin)(?:-|$))?(?:([0-9]{1,4})x\2(?::([0-9]{1,2})x([0-9]{1,2}))?)?")
_CELL = re.compile(r"r([0-9]{1,4})c([0-9]{1,4})", re.IGNORECASE)
_WORDS = ("rows", "columns", "boxes", "diagonals")


ShapeSource = PathLike | Shape | ShapeChoice | None


def choose_shape(source: ShapeSource) -> ShapeChoice:
    if isinstance(source, Shape):
        return NINE if source == shapes.CLASSIC else ShapeChoice(size=source.size, custom=source)
    if isinstance(source, ShapeChoice) or source is None:
        return source or ANY
    text = str(source).strip().lower().replace("×", "x").replace("diagonal", "x")
    if text == "samurai":
        return choose_shape(shapes.samurai())
    match = _NAME.fullmatch(text)
    if not text or not match:
        if not isinstance(source, str | os.PathLike) or not os.path.isfile(source):  # noqa: PTH113
            raise InputError(f"no shape or file is named {str(source)[:200]!r}: give {NAMES}")
        return choose_shape(read_shape(source))
    kind, (size, height, width) = match[1] or "", (int(number or 0) for number in match.groups()[1:])
    if match[2] is None:
        return ShapeChoice(kind)
    check_size(size)
    if match[3] and (height * width != size or kind in ("jigsaw", "latin")):
        raise InputError(f"{text.partition(':')[0]} cannot have boxes of {height}×{width}")
    if kind != "jigsaw":
        shapes.square(size, kind, height or None)  # to refuse a size that has no boxes
    return ShapeChoice(kind, size, height or None)


def load_shape(source: PathLike | Shape) -> Shape:
    """Return the shape with a name, or the one in a file of regions.

    Args:
        source: A size such as "16x16", or "6x6:3x2" for boxes of 3 rows and 2 columns; "x" for diagonal
            Sudoku or "latin" for no boxes, either perhaps with a size, as in "x-6x6"; "samurai"; or a file.

    Raises:
        InputError: If there is no such shape. "jigsaw" is none, since each jigsaw has its own regions.

    Example:
        >>> load_shape("samurai")
        Shape('samurai', size=9, cells=369, regions=131)
    """
    choice = choose_shape(source)
    if choice.kind == "jigsaw":
        raise InputError("each jigsaw has its own regions, so give a file of them")
    return choice.of_size(9)


def read_shape(path: PathLike) -> Shape:
    """A file has a square map of labels, or else lists regions as cells or by the words in `_WORDS`."""
    text = read_text(path, MAX_FILE)
    with errors_in(path):
        rows = _json_rows(text) if re.match(r"\s*[\[{]", text) else _text_rows(text)
        regions = _listed(rows) if _CELL.search(text) or not rows or _names_regions(rows) else _mapped(rows)
        return Shape(regions, Path(path).stem)


WordRows = list[tuple[str, list[str]]]
"""The place and the words of each line."""


def _text_rows(text: str) -> WordRows:
    numbered = ((number, line) for number, line in enumerate(text.splitlines(), 1) if not is_skipped(line))
    return [(f"line {number}", re.findall(r"\w+", line.partition("#")[0])) for number, line in numbered]


def _json_rows(text: str) -> WordRows:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from None
    listed = document.get("regions") if isinstance(document, dict) else document
    if not isinstance(listed, list):
        raise InputError("expected a list of regions, or an object with one under the key regions")
    return [(f"item {number}", re.findall(r"\w+", json.dumps(row))) for number, row in enumerate(listed, 1)]


def _names_regions(rows: WordRows) -> bool:
    return any(words and set(map(str.lower, words)) <= set(_WORDS) for _, words in rows)


def _mapped(rows: WordRows) -> Regions:
    """A jigsaw's map. Lines of words above it are titles."""
    cells = [
        (place, words if len(words) > 3 and max(map(len, words)) < 3 else list("".join(words)))
        for place, words in rows
    ]
    size = len(cells[-1][1])
    while len(cells) > size and len(cells[0][1]) != size:
        del cells[0]
    if wrong := [f"{place} has {len(row)}" for place, row in cells if len(row) != len(cells)]:
        raise InputError(
            f"a map of {len(cells)} rows needs {len(cells)} labels in each, but {wrong[0]}; "
            "or list cells such as r1c2"
        )
    check_size(size)
    return shapes.lines(size) | shapes.labelled([label.upper() for _, row in cells for label in row])


def _listed(rows: WordRows) -> Regions:
    own, words = Regions(), set[str]()
    for place, row in rows:
        matches = [_CELL.fullmatch(word) for word in row]
        if any(matches):
            first = next(i for i, match in enumerate(matches) if match)  # any words before it are a title
            if None in matches[first:]:
                raise InputError(
                    f"{place}: {row[matches.index(None, first)][:20]!r} is not a cell such as r1c2"
                )
            own[f"the region on {place}"] = [(int(m[1]) - 1, int(m[2]) - 1) for m in matches if m]
        elif unknown := set(map(str.lower, row)) - {*_WORDS, "and"}:
            raise InputError(
                f"{place}: expected cells such as r1c2, or {', '.join(_WORDS)}, "
                f"not {min(unknown)[:20]!r}; start a title with #"
            )
        else:
            words.update(map(str.lower, row))
    size = mode(map(len, own.values())) if own else 9
    check_size(size)
    regions = {name: cells for name, cells in shapes.lines(size).items() if f"{name.split()[0]}s" in words}
    if "boxes" in words:
        regions |= shapes.boxes(size)
    if "diagonals" in words:
        regions |= shapes.diagonals(size)
    if len(own) == size and "boxes" not in words:
        _check_partition(own, size)
    return regions | own


def _check_partition(regions: Regions, size: int) -> None:
    """As many regions as digits, which almost tile the square, are a jigsaw with a slip."""
    owners: dict[tuple[int, int], list[str]] = {}
    for name, cells in regions.items():
        for cell in dict.fromkeys(cells):
            owners.setdefault(cell, []).append(name)
    shared = [(cell, names) for cell, names in owners.items() if len(names) > 1]
    bare = [(r, c) for r in range(size) for c in range(size) if (r, c) not in owners]
    if shared and 0 < len(bare) < size:
        cell, names = shared[0]
        raise InputError(
            f"{names[0]} and {names[1]} overlap in {cell_name(cell)}, "
            f"and {cell_name(bare[0])} is in no region"
        )
