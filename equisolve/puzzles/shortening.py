"""Merging the moves of a solution."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

from equisolve.cayley import Puzzle


def shorten(puzzle: Puzzle, moves: Sequence[int]) -> list[int]:
    """The same effect, with moves merged where they cancel or add up, as they may where two stages meet."""
    commute, shorter = _relations(puzzle)
    kept, waiting = list[int](), list(reversed(moves))
    while waiting:
        move = waiting.pop()
        first = len(kept)  # the moves from here on commute with this one, and with each other
        while first and all(commute[kept[first - 1]][other] for other in (move, *kept[first:])):
            first -= 1
        for places in (c for count in (1, 2) for c in combinations(range(first, len(kept)), count)):
            merged = shorter.get(puzzle.play(puzzle.moves[move], [kept[place] for place in places]).tobytes())
            if merged is not None:
                kept = [earlier for place, earlier in enumerate(kept) if place not in places]
                waiting += merged
                break
        else:
            kept.append(move)
    return kept


@lru_cache(maxsize=16)
def _relations(puzzle: Puzzle) -> tuple[list[list[bool]], dict[bytes, list[int]]]:
    """Which two moves commute, and the permutations that take at most one move."""
    products = puzzle.moves[:, puzzle.moves]
    shorter = {move.tobytes(): [number] for number, move in enumerate(puzzle.moves)}
    return (products == products.swapaxes(0, 1)).all(axis=2).tolist(), {
        puzzle.no_move.tobytes(): [],
        **shorter,
    }
