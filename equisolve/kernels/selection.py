"""Choosing a beam's best children, in time that is linear in their number."""

import numpy as np

from equisolve.kernels.arguments import Workspace
from equisolve.kernels.compiler import helper

UNUSABLE = np.uint32(2**32 - 1)
_INFINITE = 0x7F800000  # a float32's exponent
_DIGIT = 8  # bits


@helper
def as_code(rank: float) -> np.uint32:
    """An integer that sorts the largest rank first. One that is not finite is `UNUSABLE`."""
    bits = np.int64(np.float32(rank).view(np.uint32))
    return UNUSABLE if bits & _INFINITE == _INFINITE else np.uint32(bits if bits >> 31 else bits ^ 0x7FFFFFFF)


@helper
def as_rank(code: int) -> np.float32:
    bits = np.int64(code)
    return np.uint32(bits if bits >> 31 else bits ^ 0x7FFFFFFF).view(np.float32)


@helper
def best_codes(step: int, costs: np.ndarray, wanted: int, space: Workspace) -> int:
    """Sort the best of the children that are due into ``space.codes[0]``, and return how many there are.

    A code is a child's rank, and then its number: (its parent's age × places + place) × moves + move.
    A histogram of the ranks shows which few children need sorting.
    """
    counts, codes, (layers, places, moves) = space.counts, space.codes, space.ranks.shape
    low, high, shift, size, last = np.int64(UNUSABLE), 0, 0, 0, 0
    for age in range(layers - 1):
        ranks = space.ranks[(step - age) % layers].flat
        for child in range(space.sizes[(step - age) % layers] * moves):
            rank = np.int64(ranks[child])
            low, high = min(low, rank), max(high, rank * (rank != UNUSABLE))
    while high - low >> shift >= len(counts) - 1:
        shift += 1
    for i in range(len(counts)):
        counts[i] = 0
    for collecting in (False, True):
        for age in range(layers - 1):
            layer = (step - age) % layers
            for place in range(space.sizes[layer]):
                for move in range(moves):
                    rank = np.int64(space.ranks[layer, place, move])
                    due = (costs[move] == age + 1) & (rank != UNUSABLE)
                    bucket = int(rank - low >> shift) if due else len(counts) - 1
                    if collecting:
                        codes[0, size] = np.uint64(rank << 32 | (age * places + place) * moves + move)
                        size += bucket <= last
                    else:
                        counts[np.uint64(bucket)] += 1
        total = counts[0]
        while not collecting and total < wanted and last < len(counts) - 2:
            last += 1
            total += counts[last]
    for digit in range(0, 32, 2 * _DIGIT):
        _sort_by_digit(codes[0, :size], codes[1], 32 + digit, counts)
        _sort_by_digit(codes[1, :size], codes[0], 32 + digit + _DIGIT, counts)
    return min(size, wanted)


@helper
def _sort_by_digit(source: np.ndarray, target: np.ndarray, shift: int, counts: np.ndarray) -> None:
    """One stable pass of a radix sort."""
    for digit in range(2**_DIGIT + 1):
        counts[digit] = 0
    for code in source:
        counts[np.uint8(code >> np.uint64(shift)) + np.uint64(1)] += 1
    for digit in range(2**_DIGIT):
        counts[digit + 1] += counts[digit]
    for code in source:
        bucket = np.uint8(code >> np.uint64(shift))
        target[counts[bucket]] = code
        counts[bucket] += 1
