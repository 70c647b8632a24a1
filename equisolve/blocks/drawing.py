"""Drawing a round of Block Sudoku in the terminal."""

from equisolve.blocks.game import after
from equisolve.blocks.pieces import PIECES, mask
from equisolve.blocks.rounds import Round
from equisolve.drawing.boards import RULE, ruled, side_by_side


def draw_round(played: Round, *, colour: bool = False, width: int = 100) -> str:
    """Draw a round as text, with one board for each placement.

    The new piece is drawn as ``@``, other filled cells as ``#``, and cells that are cleared in brackets.

    Args:
        played: The round, as `play` passes it to ``watch``.
        colour: Colour the cells with ANSI escape codes.
        width: The width in characters that boards may fill side by side.
    """
    board, hand, blocks = played.board, played.hand, []
    for placement in played.placements:
        shape, before = PIECES[placement.piece], board
        board, hand, points = after(board, hand, placement)
        new = mask(shape, 9 * placement.row + placement.column)
        cells = [_cell(new >> i & 1, before >> i & 1, board >> i & 1, colour) for i in range(81)]
        title = shape + (f"  +{points}" if points else "")
        blocks.append([title.ljust(len(RULE)), *ruled(cells)])
    if hand:
        cells = [" # " if board >> i & 1 else " . " for i in range(81)]
        blocks.append(["game over".ljust(len(RULE)), *ruled(cells)])
    left = [f"no room for {' or '.join(PIECES[piece] for piece in hand)}"] if hand else []
    return "\n".join(
        [f"round {played.number:,}, score {played.score:,}", *side_by_side(blocks, width), *left]
    )


def _cell(new: int, before: int, stays: int, colour: bool) -> str:
    if not (new or before):
        return " . "
    mark = "@" if new else "#"
    text, code = (f" {mark} ", 36 if new else 0) if stays else (f"({mark})", 33)
    return f"\x1b[1;{code}m{text}\x1b[0m" if colour else text
