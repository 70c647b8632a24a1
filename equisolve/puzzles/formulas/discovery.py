"""Finding pure 3-cycles: words that cycle three pieces of one family, and do nothing else.

A commutator [X, Y] = X Y X' Y' moves only what X and Y both disturb. The first round tries each short
syllable as X, and every short word as Y. Unless that finds a short pure 3-cycle, the commutators and powers
that moved the least become the next round's X.
"""

import math
from collections.abc import Iterator

import numpy as np

from equisolve.puzzles.formulas.families import Context
from equisolve.puzzles.shortening.syllables import BLOCKS, COMMUTES, effect, reduced
from equisolve.runtime.jit import kernel
from equisolve.symmetry.orbits import cycle_lengths

MAX_COST = 20_000  # moves in a formula
_PAIRS = 30_000_000  # of X and Y, in the first round
_ENOUGH, _KEPT, _MAX_DEPTH = 4000, 20_000, 24
_ROUNDS, _POOL, _SIMPLE, _POWERED = 6, 24, 400, 1500
_LONG = 8  # moves in a syllable, above which Y is also measured in syllables
_SHORT = 10  # moves in a formula that ends the search
_WORK = 10**8  # points that one call of the kernel may look at
_MAX_LETTERS = 1_500_000  # in all the formulas of a context


def discover(context: Context) -> list[np.ndarray]:
    """Return pure 3-cycles with their rotations and inverses, the cheapest first, or none."""
    letters = np.arange(len(context.costs), dtype=np.int16)
    pool = list(letters[(letters > 0) & (letters <= context.inverses) & (context.costs <= 2), None])
    pure, least, limit = list[np.ndarray](), math.inf, MAX_COST
    for number in range(_ROUNDS):
        found = _commutators(context, pool, _PAIRS // (1 + 5 * (number > 0)))
        if number == 1:
            found += _commutators(context, _simple_commutators(context), _PAIRS // 3)
        if number and context.costs.max() > _LONG:
            found += _commutators(context, pool, _PAIRS // 3, context.costs.clip(max=1))
            found = _touching(context, pool + _simple_commutators(context)[:_POOL]) + found
        if not (found and is_pure(context, found[0])):
            found += _powers(context, found[:_POOL] + (_random_words(context) if number == 0 else []))
        pure += [word for word in found if is_pure(context, word)]
        limit = min([limit, *(_cost(context, word) for word in pure)])
        # A commutator is more than twice as long as its X.
        ranked = [word for word in found if 2 * _cost(context, word) < limit]
        ranked.sort(key=lambda word: (_support(context, word), _cost(context, word)))
        if (
            limit <= _SHORT
            or (number and not ranked)
            or (number > 1 and _support(context, ranked[0]) >= least)
        ):
            break
        least = _support(context, ranked[0]) if ranked else least
        pool = ranked[: _POOL // 2] + ranked[_POOL // 2 :: 1 + 2 * len(ranked) // _POOL]
    return _rotations(context, pure)


def _simple_commutators(context: Context) -> list[np.ndarray]:
    """Some of those of two syllables, the cheapest first."""
    pairs = np.random.default_rng(0).permutation(np.argwhere(np.triu(context.merge == BLOCKS)))
    pairs = pairs[np.argsort(context.costs[pairs].sum(axis=1), kind="stable")[:_SIMPLE]]
    return list(np.hstack([pairs, context.inverses[pairs]]).astype(np.int16))


def _touching(context: Context, pool: list[np.ndarray]) -> list[np.ndarray]:
    """The pure commutators of one word and another's conjugate by a syllable, where they share one piece."""
    identity = context.permutations[0]
    moved = np.array([effect(word, context.permutations) != identity for word in pool], np.float32)
    moved = moved.reshape(len(pool), len(identity))
    found = list[np.ndarray]()
    for letter in np.argsort(context.costs, kind="stable").astype(np.int16):
        shared = moved @ moved[:, context.permutations[letter]].T
        for first, second in np.argwhere(shared == context.twists)[: _ENOUGH - len(found)]:
            conjugate = np.r_[letter, pool[second], context.inverses[letter]]
            found.append(_commutator(context, pool[first], conjugate))
    return [word for word in found if is_pure(context, word)]


def _commutator(context: Context, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return reduced(
        np.concatenate([x, y, context.inverses[x[::-1]], context.inverses[y[::-1]]]), context.merge
    )


def _cost(context: Context, word: np.ndarray) -> int:
    return int(context.costs[word].sum())


def is_pure(context: Context, word: np.ndarray) -> bool:
    permutation = effect(word, context.permutations)
    moved, twists = np.flatnonzero(permutation != context.permutations[0]), context.twists
    return bool(
        len(moved) == 3 * twists
        and moved[-1] < context.placements
        and permutation[first := moved[0]] // twists != first // twists
        and permutation[permutation[permutation[first]]] == first
    )


def _support(context: Context, word: np.ndarray) -> int:
    return int((effect(word, context.permutations) != context.permutations[0]).sum())


def _commutators(
    context: Context, pool: list[np.ndarray], pairs: int, costs: np.ndarray | None = None
) -> list[np.ndarray]:
    """Those that move the fewest points, and some of the family's pieces, with ever costlier Y."""
    costs = context.costs if costs is None else costs
    if not pool:
        return []
    xs = np.array([effect(word, context.permutations) for word in pool])
    rows, points = np.nonzero(xs != context.permutations[0])
    supports = points[np.lexsort((points < context.placements, rows))].astype(np.int16)
    starts = np.searchsorted(rows, np.arange(len(pool) + 1))
    single = np.array([word[0] if len(word) == 1 else 0 for word in pool], np.int16)
    follows = (context.merge == BLOCKS) | np.triu(context.merge == COMMUTES, 1)
    follows[0], follows[:, 0] = True, False
    found, least, ys = list[np.ndarray](), xs.shape[1], np.zeros((_KEPT, _MAX_DEPTH + 1), np.int16)
    letters, tried = (context.permutations, costs, context.merge, follows), (xs, supports, starts, single)
    tables = *letters, *tried, context.placements, context.twists
    for depth, count in enumerate(_word_counts(follows, costs), start=1):
        if depth > 1 and (count * (len(pool) + xs.shape[1] / 50) > pairs or len(found) >= _ENOUGH):
            break
        word, spent = np.zeros(depth + 2, np.int16), np.zeros(depth + 2, np.int64)
        stack = word, spent, np.tile(context.permutations[0], (depth + 2, 1))
        level, kept, size = 1, 0, least
        while level:
            level, kept, size = _search(*tables, depth, size, ys, stack, _WORK, level, kept)
        found, least = found if size == least else [], size
        found += [_commutator(context, pool[row[0]], row[1:]) for row in ys[:kept]]
    return [word for word in found if _cost(context, word) <= MAX_COST]


def _word_counts(follows: np.ndarray, costs: np.ndarray) -> Iterator[float]:
    """The number of words of each cost."""
    endings = np.zeros((_MAX_DEPTH + 1, len(costs)))
    endings[0, 0] = 1
    for depth in range(1, _MAX_DEPTH + 1):
        letters = np.flatnonzero(costs <= depth)
        endings[depth, letters] = (endings[depth - costs[letters]] * follows.T[letters]).sum(axis=1)
        yield endings[depth].sum()


@kernel
def _search(
    permutations: np.ndarray,
    costs: np.ndarray,
    merge: np.ndarray,
    follows: np.ndarray,
    xs: np.ndarray,
    supports: np.ndarray,
    starts: np.ndarray,
    single: np.ndarray,
    placements: int,
    twists: int,
    depth: int,
    least: int,
    found: np.ndarray,
    stack: tuple[np.ndarray, np.ndarray, np.ndarray],
    work: int,
    level: int,
    count: int,
) -> tuple[int, int, int]:
    """Fill ``found`` with X's index and Y, for each Y of this cost, from row ``count`` on.

    It pauses after ``work``, so that Ctrl-C is noticed. ``stack`` holds Y, its costs and its products so far.

    Returns:
        The level to go on from, or 0 at the end; the rows; and their support.
    """
    word, spent, products = stack
    while level and work > 0:
        word[level] += 1
        letter = word[level]
        if letter == len(costs):
            level -= 1
            continue
        spent[level] = spent[level - 1] + costs[letter]
        if spent[level] > depth or not follows[word[level - 1], letter]:
            continue
        work -= xs.shape[1] + len(supports)
        for point in range(xs.shape[1]):
            products[level, point] = permutations[letter, products[level - 1, point]]
        if spent[level] < depth:
            level += 1
            word[level] = 0
            continue
        for x in range(len(xs)):
            if single[x] and (merge[single[x], word[1]] != BLOCKS or merge[single[x], letter] != BLOCKS):
                continue  # a shorter Y gives the same commutator, or a conjugate
            size, moves_pieces = 0, False
            for index in range(starts[x], starts[x + 1]):
                point = supports[index]
                image = products[level, point]
                one_way, other_way = xs[x, image], products[level, xs[x, point]]
                size += (one_way != other_way) + (one_way == image)
                if size > least:
                    break
                if one_way != other_way and point < placements:
                    moves_pieces |= one_way // twists != other_way // twists
            if moves_pieces and size <= least:
                count, least = count * (size == least), size
                if count < len(found):
                    found[count] = 0
                    found[count, 0] = x
                    for place in range(1, level + 1):
                        found[count, place] = word[place]
                    count += 1
    return level, count, least


def _random_words(context: Context) -> list[np.ndarray]:
    random, moves = np.random.default_rng(0), np.flatnonzero(context.costs == 1).astype(np.int16)
    return [reduced(random.choice(moves, 1 + count // 60), context.merge) for count in range(_POWERED)]


def _powers(context: Context, words: list[np.ndarray]) -> list[np.ndarray]:
    """Each word's powers of prime order that move some of the family's pieces, and at most half of it."""
    found, slots = [], np.arange(context.placements) // context.twists
    for word in words:
        permutation = effect(word, context.permutations)
        [lengths] = cycle_lengths(permutation[None])
        order = math.lcm(*np.unique(lengths).tolist())
        for power in (order // prime for prime in (2, 3, 5) if order % prime == 0):
            if 1 < power <= MAX_COST // _cost(context, word) and (power % lengths > 0).mean() <= 0.6:
                repeated = reduced(np.tile(word, power), context.merge)
                if (slots[effect(repeated, context.permutations)[: len(slots)]] != slots).any():
                    found.append(repeated)
    return found


def _rotations(context: Context, words: list[np.ndarray]) -> list[np.ndarray]:
    """A word that starts elsewhere and wraps around is a conjugate, and so a pure 3-cycle too."""
    found, letters = dict[bytes, np.ndarray](), 0
    words = sorted(words, key=lambda word: _cost(context, word))
    for word in words:
        if letters > _MAX_LETTERS or _cost(context, word) > 2 * _cost(context, words[0]) + 8:
            break
        if word.tobytes() not in found:
            twice = np.tile(word, 2)
            for start in range(min(len(word), 64)):
                turned = reduced(twice[start : start + len(word)], context.merge)
                for variant in (turned, context.inverses[turned[::-1]]):
                    letters += len(found.setdefault(variant.tobytes(), variant))
    return sorted(found.values(), key=lambda word: _cost(context, word))
