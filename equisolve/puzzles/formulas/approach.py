"""Plain moves that put many stickers right, before formulas do the rest at a higher price."""

import time

import numpy as np

from equisolve.cayley import Puzzle

_MAX_STEPS, _MAX_WIDTH, _MAX_STICKERS = 2000, 5000, 5 * 10**7  # the last in all children of one step
_PATIENCE = 4  # steps without a gain, for each move that a wrong sticker costs


def approach(
    puzzle: Puzzle, shown: np.ndarray, goal: np.ndarray, price: float, stickers: float, deadline: float
) -> list[int]:
    """Return the moves that a beam search finds to cost the least, with ``price`` for each wrong sticker.

    Each step looks at about so many ``stickers``.
    """
    sources, kind = puzzle.moves[puzzle.inverse_moves], np.min_scalar_type(goal.max())
    beam, goal, links = shown[None].astype(kind), goal.astype(kind), list[np.ndarray]()
    seen, best = {hash(beam.tobytes())}, (price * (shown != goal).sum(), 0)
    width = min(_MAX_WIDTH, max(1, int(min(stickers, _MAX_STICKERS) / sources.size)))
    while len(links) < min(_MAX_STEPS, best[1] + _PATIENCE * (1 + price)) and time.perf_counter() < deadline:
        children = beam.take(sources.ravel(), axis=1).reshape(-1, len(goal))
        wrong, kept = (children != goal).sum(axis=1, dtype=np.int16), list[int]()
        for index in np.argsort(wrong, kind="stable").tolist():
            if (key := hash(children[index].tobytes())) not in seen:
                seen.add(key)
                kept.append(index)
                if len(kept) == width:
                    break
        if not kept:
            break
        links.append(np.array(kept, np.int32))
        beam = children[kept]
        best = min(best, (len(links) + price * wrong[links[-1][0]], len(links)))
    moves, row = [], 0
    for layer in links[: best[1]][::-1]:
        row, move = divmod(int(layer[row]), len(sources))
        moves.append(move)
    return moves[::-1]
