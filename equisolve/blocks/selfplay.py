"""Self-play for training, in a simplified game that deals one piece at a time."""

from collections.abc import Callable

import numpy as np

from equisolve.blocks.costs import TUNED, count_placements, weigh
from equisolve.blocks.rules import PIECE_COUNT, Words, children
from equisolve.runtime.jit import as_word, kernel

PIECES_TRIED, SHORTLIST, RESTART = 4, 6, 0.01


def look_ahead(
    boards: Words, chances: Callable[[Words, Words], np.ndarray], discount: float, random: np.random.Generator
) -> tuple[np.ndarray, Words]:
    """For boards [2, games]: each one's risk by one step of lookahead, and the boards that follow.

    The step averages a few pieces among those that fit. Even games go on with the first. Odd ones go on with
    the better of two, which keeps their boards as empty as those of a real search. A game starts again as
    often as it would be lost, and once in a while besides.
    """
    games = np.arange(boards.shape[1])
    counts = np.empty((PIECE_COUNT, len(games)), np.int64)
    count_placements(boards[0], boards[1], counts)
    pieces = (random.random((PIECES_TRIED, *counts.shape)) * (counts > 0)).argmax(1)  # one cell always fits
    nodes = _shortlists(boards, pieces)
    values = chances(nodes[0], nodes[1])
    best = np.lexsort((values, nodes[2]))[np.searchsorted(nodes[2], range(pieces.size))].reshape(pieces.shape)
    fitting = (counts > 0).mean(0)
    targets = 1 - fitting + discount * fitting * values[best].mean(0)
    following = nodes[:2, best[values[best[:2]].argmin(0) * (games % 2), games]]
    stuck = random.random(len(games)) > fitting * (1 - RESTART)
    return targets.astype(np.float32), np.ascontiguousarray(following * ~stuck)


@kernel
def _shortlists(boards: Words, pieces: Words) -> Words:
    """[3, n]: a next board's two words, and the place in ``pieces`` that led to it.

    The hand-made cost picks them, which saves most of the network's work. Every eighth game keeps them all,
    so that a bad board which the network likes gets played, and corrected.
    """
    nodes, costs, size = np.empty((3, 81 * pieces.size), np.int64), np.empty(81, np.int64), 0
    for place, piece in enumerate(pieces.ravel()):
        game = place % boards.shape[1]
        found = children(boards[0, game], boards[1, game], as_word(piece))
        count = found.shape[1]
        weigh(found[0], found[1], TUNED, costs)
        for _ in range(min(count, SHORTLIST) if game % 8 else count):
            i = costs[:count].argmin()
            nodes[0, size], nodes[1, size], nodes[2, size] = found[0, i], found[1, i], place
            costs[i] = 1 << 62
            size += 1
    return nodes[:, :size].copy()
