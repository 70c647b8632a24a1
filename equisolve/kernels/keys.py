"""Keys of symmetry classes, and finding them in a sorted table. `cayley.tables.classes` defines the keys."""

import numpy as np
from llvmlite import ir

from equisolve.kernels.arguments import ABSENT, Hashing, Index
from equisolve.kernels.atomics import call_rows
from equisolve.kernels.compiler import helper
from equisolve.kernels.vectors import SHORTS, WORD, Code, Value, fetch, prefetch, vectorised

_WIDTH = SHORTS.count
_AHEAD = 24  # look-ups between asking for a cache line and needing it


@vectorised
def _least_rank(code: Code, ranks: Value, length: Value, looks: Value, count: Value, sums: Value) -> Value:
    """Add the rows of ``ranks`` for the first ``count`` looks into ``sums``, and return the least sum."""
    least = code.variable(SHORTS([2**15 - 1] * _WIDTH))
    with code.loop(code.ir.udiv(length, WORD(_WIDTH))) as part:
        start, total = code.times(part, _WIDTH), code.variable(SHORTS(None))
        with code.loop(count) as piece:
            row = code.load(SHORTS, ranks, start, code.times(code.index(looks, piece), length))
            code.ir.store(code.ir.add(code.ir.load(total), row), total)
        new, old = code.ir.load(total), code.ir.load(least)
        code.store(new, sums, start)
        code.ir.store(code.ir.select(code.ir.icmp_signed("<", new, old), new, old), least)
    found = code.call(f"llvm.vector.reduce.smin.v{_WIDTH}i16", SHORTS.element, code.ir.load(least))
    return code.ir.sext(found, WORD)


@vectorised
def _next_equal(code: Code, sums: Value, length: Value, value: Value, after: Value) -> Value:
    """The first place after ``after`` that holds the value; or a place past the end. It takes no branch."""
    wanted, found = code.spread(code.ir.trunc(value, SHORTS.element), _WIDTH), code.variable(length)
    with code.loop(code.ir.udiv(length, WORD(_WIDTH))) as part:
        start = code.times(part, _WIDTH)
        equal = code.ir.icmp_signed("==", code.load(SHORTS, sums, start), wanted)
        bits = code.ir.zext(code.ir.bitcast(equal, ir.IntType(_WIDTH)), WORD)
        passed = code.call("llvm.smax.i64", WORD, code.ir.sub(code.ir.add(after, WORD(1)), start), WORD(0))
        bits = code.ir.and_(
            bits, code.ir.shl(WORD(-1), code.call("llvm.smin.i64", WORD, passed, WORD(_WIDTH)))
        )
        place = code.ir.add(start, code.ir.cttz(bits, ir.IntType(1)(0)))
        place = code.ir.select(code.ir.icmp_signed("==", bits, WORD(0)), length, place)
        code.ir.store(code.call("llvm.smin.i64", WORD, place, code.ir.load(found)), found)
    return code.ir.load(found)


@helper
def class_key(state: np.ndarray, move: np.ndarray, hashing: Hashing) -> tuple[int, int]:
    """The key of the state after a move, and how many symmetries leave that state as it is."""
    order, images, looks, sums = hashing.order, hashing.images, hashing.looks, hashing.sums
    look_of, numbers = hashing.look_of, hashing.numbers
    for i in range(len(order)):
        looks[i] = look_of[i, move[state[fetch(order, i)]]]
    least = _least_rank(hashing.ranks, len(sums), looks, hashing.ranked, sums)
    best, copies, element = 0, 0, _next_equal(sums, len(sums), least, -1)
    while element < len(images):
        image, key = images[np.uint64(element)], 0
        for i in range(len(order)):
            key += numbers[image[fetch(looks, i)]]
        if copies == 0 or key < best:
            best, copies = key, 0
        copies += key == best
        element = _next_equal(sums, len(sums), least, element)
    return best, copies


def after_moves(states: np.ndarray, outputs: np.ndarray, moves: np.ndarray, hashing: Hashing) -> None:
    """Each child's key. If the outputs have room, the sizes of their stabilisers follow in each row."""
    for i in range(len(states)):
        for move in range(len(moves)):
            outputs[i, move], copies = class_key(states[i], moves[move], hashing)
            if outputs.shape[1] > len(moves):
                outputs[i, len(moves) + move] = copies


@helper
def _bucket(key: int, shift: int) -> np.uint64:
    """The top bits of a key, in the order of signed keys."""
    return (np.uint64(key) ^ np.uint64(2**63)) >> np.uint64(shift)


def index_keys(known: np.ndarray, shift: int, starts: np.ndarray) -> None:
    """Fill the zeros of ``starts`` with the place of each bucket's first key, and then the end."""
    for i in range(len(known)):
        starts[_bucket(known[i], shift) + np.uint64(1)] = i + 1
    for bucket in range(1, len(starts)):
        starts[bucket] = max(starts[bucket], starts[bucket - 1])


def look_up(
    states: np.ndarray, found: np.ndarray, keying: np.ndarray, keys: np.ndarray, index: Index
) -> None:
    """Each child's distance. ``keying`` is a call of `after_moves`, and ``keys`` has room for some rows.

    A look-up misses the cache twice, so both lines are fetched ahead.
    """
    known, distances, starts, shift = index.keys, index.distances, index.starts, index.shift
    for batch in range(-(-len(states) // len(keys))):
        first = batch * len(keys)
        rows = min(len(keys), len(states) - first)
        call_rows(keying, states[first:], keys, rows)
        wanted, results, last = keys.flat, found[first:].flat, rows * keys.shape[1] - 1
        for i in range(-2 * _AHEAD, last + 1):
            prefetch(starts, _bucket(wanted[min(i + 2 * _AHEAD, last)], shift))
            if i >= -_AHEAD:
                soon = _bucket(wanted[min(i + _AHEAD, last)], shift)
                prefetch(known, starts[soon])
                prefetch(known, starts[soon + np.uint64(1)])
            if i >= 0:
                bucket, distance = _bucket(wanted[i], shift), ABSENT
                for place in range(starts[bucket], starts[bucket + np.uint64(1)]):
                    if known[place] == wanted[i]:
                        distance = distances[place]
                results[i] = distance
