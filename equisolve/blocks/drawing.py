"""A round for the terminal."""

from equisolve.blocks.game import after
from equisolve.blocks.pieces import PIECES
from equisolve.blocks.playing import Round
from equisolve.blocks.text import piece_cells
from equisolve.drawing.boards import RULE, ruled, side_by_side


def draw_round(played: Round, *, colour: bool = False, width: int = 100) -> str:
    """A board for each placement, with the new piece as @ and cleared cells in brackets."""
    board, hand, blocks = played.board, played.hand, []
    for placement in played.placements:
        new, before = piece_cells(*placement), board
        board, hand, points = after(board, hand, placement)
        cells = [_cell(i in new, bool(before >> i & 1), bool(board >> i & 1), colour) for i in range(81)]
        title = PIECES[placement.piece] + (f"  +{points}" if points else "")
        blocks.append([title.ljust(len(RULE)), *ruled(cells)])
    if hand:
        cells = [" # " if board >> i & 1 else " . " for i in range(81)]
        blocks.append(["game over".ljust(len(RULE)), *ruled(cells)])
    left = [f"no room for {' or '.join(PIECES[piece] for piece in hand)}"] if hand else []
    return "\n".join(
        [f"round {played.number:,}, score {played.score:,}", *side_by_side(blocks, width), *left]
    )


def _cell(new: bool, before: bool, stays: bool, colour: bool) -> str:
    if not (new or before):
        return " . "
    mark = "@" if new else "#"
    text, code = (f" {mark} ", 36 if new else 0) if stays else (f"({mark})", 33)
    return f"\x1b[1;{code}m{text}\x1b[0m" if colour else text
