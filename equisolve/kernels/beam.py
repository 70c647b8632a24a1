"""Choosing the next states of several beams. Beam b's states begin at ``starts[b]``."""

import numpy as np

from equisolve.kernels.keys import class_key
from equisolve.kernels.vectors import claim

_LAST = np.uint64(2**64 - 1)
_INFINITE = 0x7F800000  # a float32's exponent


def sort_codes(
    ranks: np.ndarray, contexts: np.ndarray, automaton: np.ndarray, starts: np.ndarray, codes: np.ndarray
) -> None:
    """A number for each child that sorts the best first, and equals by their place.

    ``ranks`` [move, state] holds the bits of float32 numbers. Children that cancel a move, or whose rank is
    not finite, sort last, like the places that a short beam leaves empty.
    """
    for beam in range(len(codes)):
        child = 0
        for state in range(starts[beam], starts[beam + 1]):
            for move in range(len(ranks)):
                bits = np.int64(ranks[move, state])
                falling = bits if bits >> 31 else bits ^ 0x7FFFFFFF
                usable = (automaton[contexts[state], move] >= 0) & (bits & _INFINITE != _INFINITE)
                codes[beam, child] = np.uint64(falling << 32 | child) if usable else _LAST
                child += 1
        for place in range(child, codes.shape[1]):
            codes[beam, place] = _LAST


def keep_distinct(
    counter: np.ndarray,
    codes: np.ndarray,
    starts: np.ndarray,
    states: np.ndarray,
    moves: np.ndarray,
    children: np.ndarray,
    choices: np.ndarray,
    sizes: np.ndarray,
    seen: np.ndarray,
    order: np.ndarray,
    look_of: np.ndarray,
    ranked: int,
    ranks: np.ndarray,
    images: np.ndarray,
    numbers: np.ndarray,
    looks: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Go down each beam's sorted codes, and keep the first child of each class until the beam is full.

    A choice is parent × moves + move. ``seen`` [beam, a power of two] is zeros, and becomes a hash set.
    """
    classes, mask = (order, look_of, ranked, ranks, images, numbers), seen.shape[1] - 1
    beam = claim(counter, 1)
    while beam < len(codes):
        size = 0
        for place in range(codes.shape[1]):
            if size == choices.shape[1] or codes[beam, place] == _LAST:
                break
            child = np.uint32(codes[beam, place])
            parent, move = starts[beam] + child // np.uint32(len(moves)), child % np.uint32(len(moves))
            key = class_key(states[parent], moves[move], classes, looks, sums)[0] | 1
            slot = key >> 1 & mask
            while seen[beam, slot] != 0 and seen[beam, slot] != key:
                slot = slot + 1 & mask
            if seen[beam, slot] == 0:
                seen[beam, slot], choices[beam, size] = key, parent * len(moves) + move
                for piece in range(states.shape[1]):
                    children[beam, size, piece] = moves[move, states[parent, piece]]
                size += 1
        sizes[beam] = size
        beam = claim(counter, 1)
