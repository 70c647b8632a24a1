"""One round's tree: every order of the hand and every position, with equal states merged.

Nodes are the columns of an array [4, n]: a board's two words, its path and its cost. A path has a byte for
each move, the last lowest, which is 81·(the piece's place in the hand) + the corner.
"""

import numpy as np
from numba import uint64 as at

from equisolve.blocks.costs import Weights, count_placements, weigh
from equisolve.blocks.pieces import MASKS
from equisolve.blocks.rules import Words, add_children, clear_all
from equisolve.runtime.jit import as_word, count_ones, kernel

ALL = 1 << 20
MOBILITY = Weights()
"""All-zero weights select the mobility cost, which is minus the number of legal placements of all pieces."""
_BATCH = 512


@kernel
def best_leaves(
    low: int, high: int, hand: Words, weights: Weights, positions: int, width: int, keep: int
) -> tuple[Words, int]:
    """The ``keep`` cheapest distinct leaves, in order, of those that place the most pieces; and how many.

    A piece's first ``positions`` legal positions are tried, and the ``width`` cheapest states go on.
    """
    level = np.zeros((4, 1), np.int64)
    level[0, 0], level[1, 0] = low, high
    for depth in range(len(hand)):
        if depth == len(hand) - 1:
            # Without a clear, all orders give one board, so one order of the hand will do.
            whole = positions >= 81 and width >= ALL
            plain = count_ones(low) + count_ones(high) if whole else -1
            deeper = _leaves(level, hand, depth, weights, positions, keep, plain)
        else:
            deeper = _next_level(level, hand, depth, positions)
            if deeper.shape[1] > width:
                _evaluate(deeper, deeper.shape[1], weights)
                deeper = _cheapest(deeper, width)
        if deeper.shape[1] == 0:
            _evaluate(level, level.shape[1], weights)
            return _cheapest(level, as_word(1)), depth
        level = deeper
    return level, len(hand)


@kernel
def _evaluate(nodes: Words, size: int, weights: Weights) -> None:
    if weights == MOBILITY:
        count_placements(nodes[0, :size], nodes[1, :size], nodes[3, :size].reshape(1, size))
        nodes[3, :size] *= -1
    else:
        weigh(nodes[0, :size], nodes[1, :size], weights, nodes[3, :size])


@kernel
def _used(path: int, depth: int) -> int:
    used = 0
    for move in range(depth):
        used |= 1 << (path >> 8 * move & 255) // 81
    return used


@kernel
def _next_level(level: Words, hand: Words, depth: int, positions: int) -> Words:
    nodes, size = np.empty((4, level.shape[1] * (len(hand) - depth) * 81 + 1), np.int64), as_word(0)
    for i in range(level.shape[1]):
        for slot in range(len(hand)):
            if not _used(level[2, i], depth) >> slot & 1:
                path = (level[2, i] << 8) + 81 * slot
                end = min(
                    size + positions, add_children(level[0, i], level[1, i], hand[slot], path, nodes, size)
                )
                nodes[3, size:end], size = _used(path, depth + 1), end
    clear_all(nodes[0, :size], nodes[1, :size])
    bits = int(np.log2(size + 1)) + 2
    table, kept = np.full(1 << bits, -1, np.int32), 0
    for i in range(size):  # a collision only lets a copy through
        low, high, used = nodes[0, at(i)], nodes[1, at(i)], nodes[3, at(i)]
        slot = at((low + (high << 3 | used) * 0x2545F4914F6CDD1D) * 0x5851F42D4C957F2D) >> at(64 - bits)
        j = table[slot]
        if j < 0 or nodes[0, at(j)] != low or nodes[1, at(j)] != high or nodes[3, at(j)] != used:
            nodes[0, at(kept)], nodes[1, at(kept)], nodes[3, at(kept)] = low, high, used
            nodes[2, at(kept)], table[slot], kept = nodes[2, at(i)], kept, kept + 1
    return _first(nodes, kept)


@kernel
def _first(nodes: Words, count: int) -> Words:
    copy = np.empty((4, count), np.int64)
    for row in range(4):
        for i in range(count):
            copy[row, at(i)] = nodes[row, at(i)]
    return copy


@kernel
def _cheapest(nodes: Words, count: int) -> Words:
    """Select the ``count`` cheapest nodes, by bisection on the cost. Ties go to the earlier node."""
    costs = nodes[3]
    least, most = costs.min(), costs.max()
    while least < most:
        middle = (least + most) >> 1
        least, most = (least, middle) if _at_most(costs, middle) >= count else (middle + 1, most)
    chosen, size, ties = np.empty((4, count), np.int64), 0, count - _at_most(costs, least - 1)
    for i in range(len(costs)):
        if costs[i] < least or (costs[i] == least and ties > 0):
            ties -= costs[i] == least
            for row in range(4):
                chosen[row, size] = nodes[row, i]
            size += 1
    return chosen


@kernel
def _at_most(costs: Words, bound: int) -> int:
    count = 0
    for i in range(len(costs)):
        count += costs[at(i)] <= bound
    return count


@kernel
def _leaves(
    level: Words, hand: Words, depth: int, weights: Weights, positions: int, keep: int, plain: int
) -> Words:
    """``plain`` is the root's filled cells, to skip other orders of a path that clears nothing, or −1."""
    nodes, best = np.empty((4, _BATCH + 82), np.int64), np.empty((4, keep + 1), np.int64)
    size = kept = as_word(0)
    for piece in hand:
        plain += (plain >= 0) * count_ones(MASKS[piece, 0, 0])
    for i in range(level.shape[1]):
        slot = count_ones(_used(level[2, i], depth) ^ _used(level[2, i], depth) + 1) - 1  # the one left
        path, first = (level[2, i] << 8) + 81 * slot, size
        size = min(size + positions, add_children(level[0, i], level[1, i], hand[slot], path, nodes, size))
        clear_all(nodes[0, first:size], nodes[1, first:size])
        if plain >= 0 and slot != len(hand) - 1:
            end, size = size, first
            for j in range(first, end):
                if count_ones(nodes[0, at(j)]) + count_ones(nodes[1, at(j)]) != plain:
                    nodes[0, size], nodes[1, size], nodes[2, size] = nodes[0, j], nodes[1, j], nodes[2, j]
                    size += 1
        if size >= _BATCH or i == level.shape[1] - 1:
            _evaluate(nodes, size, weights)
            kept, size = _rank(nodes, size, best, kept), 0
    return _first(best, kept)


@kernel
def _rank(nodes: Words, size: int, best: Words, kept: int) -> int:
    """Insert nodes into the sorted ``best``, whose last column is spare. Returns its new size."""
    keep = best.shape[1] - 1
    for i in range(size):
        cost = nodes[3, at(i)]
        if kept == keep and cost >= best[3, at(keep - 1)]:
            continue
        place, new = kept, True
        while place and best[3, place - 1] > cost:
            place -= 1
        for j in range(place - 1, -1, -1):
            if best[3, j] < cost:
                break
            new &= best[0, j] != nodes[0, i] or best[1, j] != nodes[1, i]
        if new:
            for row in range(4):
                for j in range(kept, place, -1):
                    best[row, at(j)] = best[row, at(j - 1)]
                best[row, place] = nodes[row, i]
            kept = min(keep, kept + 1)
    return kept
