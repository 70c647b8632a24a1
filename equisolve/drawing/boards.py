"""Boards of 9×9 cells in boxes, for the terminal."""

from collections.abc import Sequence

RULE = "+" + "---------+" * 3


def ruled(cells: Sequence[str]) -> list[str]:
    """The lines of a board, from 81 cells that are each three columns wide."""
    lines = [RULE]
    for row in range(9):
        lines.append("|" + "".join("".join(cells[i : i + 3]) + "|" for i in range(9 * row, 9 * row + 9, 3)))
        lines += [RULE] * (row % 3 == 2)
    return lines


def side_by_side(blocks: Sequence[Sequence[str]], width: int) -> list[str]:
    """Blocks of lines of one width, with as many across as fit the width."""
    across = max(1, (width + 2) // (len(blocks[0][0]) + 2))
    return [
        "  ".join(parts).rstrip()
        for first in range(0, len(blocks), across)
        for parts in zip(*blocks[first : first + across], strict=True)
    ]
