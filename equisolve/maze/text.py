"""Mazes as text. Each cell on a path shows the arrow that entered it::

    +--+--+
    |** >>|
    +--+  +
    |   vv|
    +--+--+

On one line, the rows are joined by "/".
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from equisolve.errors import InputError
from equisolve.maze.walls import ARROWS, MAX_SIDE, START, Cell, Walls, walk
from equisolve.records import Layout
from equisolve.records.record import Lines, Record

MAX_TEXT = (2 * MAX_SIDE + 1) * (8 * MAX_SIDE + 3)  # cells up to seven characters wide

_ROW = re.compile(r"[-+|*<>^vV\s]*[+|][-+|*<>^vV\s]*")
_BY_SYMBOL = {arrow[0]: arrow for arrow in ARROWS}


def to_text(walls: Walls, arrows: Sequence[str] = ()) -> str:
    """Draw a maze, with the path's arrows up to the first wall in their way."""
    marks = dict(zip(walk(walls, arrows)[1:], arrows, strict=False)) | {START: "**"}
    return "\n".join(
        "".join(
            marks.get((r, c), "--" if wall else "  ") if c % 2 else ("|" if wall else " ") if r % 2 else "+"
            for c, wall in enumerate(row)
        )
        for r, row in enumerate(walls.tolist())
    )


def parse_maze(text: str) -> tuple[Walls, dict[Cell, str]]:
    """The walls, and the arrows that are drawn in the cells."""
    if len(text) > MAX_TEXT:
        raise InputError(f"a maze may have {MAX_SIDE} cells a side, and this text is too long for that")
    lines = [line.rstrip() for line in re.split(r"/|\\n|\r\n?|\n", text.replace("\xa0", " ").strip("\ufeff"))]
    filled = [number for number, line in enumerate(lines) if line]
    lines = lines[filled[0] : filled[-1] + 1] if filled else [""]
    posts = [match.start() for match in re.finditer(r"\+", lines[0])]
    if len(posts) < 2 or len(lines) < 3 or len(lines) % 2 == 0:
        raise InputError("expected a maze: a row such as +--+--+ above and below each row of cells")
    if max(len(posts) - 1, len(lines) // 2) > MAX_SIDE:
        raise InputError(f"a maze may have {MAX_SIDE} cells a side, not {len(lines) // 2}×{len(posts) - 1}")
    edges = [at for post in posts for at in (post, post + 1)]
    walls, marks = np.zeros((len(lines), 2 * len(posts) - 1), bool), {}
    for r, line in enumerate(lines):
        if line[: posts[0]].strip() or line[edges[-1] :]:
            raise InputError(f"row {r + 1} of the drawing is wider than the first")
        for c, part in enumerate(line[start:end].strip().lower() for start, end in pairwise(edges)):
            allowed = (r"\+", "-*", r"\|?", r"\**|>+|<+|v+|\^+")[2 * (r % 2) + c % 2]
            if not re.fullmatch(allowed, part):
                found = repr(part[:9]) if part else "a gap"
                raise InputError(f"row {r + 1} of the drawing has {found} at column {edges[c] + 1}")
            if "*" in part and (r, c) != START:
                raise InputError(f"row {r + 1} of the drawing has a start, which must be the top left cell")
            walls[r, c] = part[:1] in ("+", "-", "|")
            if part[:1] in _BY_SYMBOL:
                marks[r, c] = _BY_SYMBOL[part[0]]
    return walls, marks


def parse_arrows(text: str) -> list[str] | None:
    """A path as arrows with spaces between them, doubled or not. None if it is anything else."""
    words = text.split()
    return [_BY_SYMBOL[w[0]] for w in words] if all(w in ARROWS or w in _BY_SYMBOL for w in words) else None


class MazeLayout(Layout):
    """Blank lines and prose, such as titles, stand between the drawings."""

    json = None
    missing = "no mazes: expected rows such as +--+--+"

    def scan(self, lines: Lines) -> Iterator[Record]:
        block: list[str] = []
        first = size = 0
        for number, line in chain(lines, [(0, "")]):
            line = re.sub(r'^\s*"(.*)"$', r"\1", line.rstrip(",;\t ")).expandtabs()  # from a spreadsheet
            whole = line.lstrip().startswith("+") and "/" in line
            row = not whole and (line.lstrip()[:1] in ("+", "|") or bool(_ROW.fullmatch(line[:2000])))
            if block and (not row or ("+" in line and "+" in block[-1])):
                yield Record(f"line {first}", "\n".join(block))
                block, size = [], 0
            if whole:
                yield Record(f"line {number}", line.strip())
            elif row and size <= MAX_TEXT:
                first, size = first if block else number, size + len(line) + 1
                block.append(line)
