"""Which 3-cycles bring a family nearer to its goal, and by how much.

Pieces that all have twins are judged by the slots that are wrong. Other pieces are judged by the cycles that
take them home: one 3-cycle shortens a cycle by two, and a cycle of odd length needs more if it is twisted.
Until a family is solved, some 3-cycle always gains. A gain of 4 is that of solving two pieces.
"""

import numpy as np

from equisolve.runtime.jit import inlined, kernel
from equisolve.runtime.splitmix import State, below

_JUDGED = 40  # 3-cycles, for each that is wanted


@kernel
def gaining_cycles(
    held: np.ndarray, wanted: np.ndarray, twists: int, by_colour: bool, count: int, random: State
) -> tuple[np.ndarray, np.ndarray]:
    """Return up to ``count`` 3-cycles of placements and their gains, the greatest first.

    ``held`` and ``wanted`` are the colour in each placement now and in the goal, or else the piece's home.
    """
    wrong = held != wanted
    places = np.flatnonzero(wrong)
    stride = 1 + len(places) ** 2 * len(held) // (3 * twists * _JUDGED * count * (1 + 8 * by_colour))
    room = 8 + 2 * len(places) ** 2 * (1 + len(held) // stride) // twists
    cycles, gains, found = np.empty((room, 3), np.int16), np.empty(room, np.float32), 0
    trial, slots = held.copy(), np.arange(len(held)) // twists
    potentials, firsts = np.zeros(len(held), np.int64), slots.copy()
    for place in places[: len(places) * (not by_colour)]:
        potentials[place], firsts[place] = _trace(held, slots, place)
    for a in places[places % twists == 0]:
        for b in places[places >= a + twists]:
            for c in range(below(random, stride) if stride > 1 else 0, len(held), stride):
                if slots[c] == slots[b] or (wrong[c] and slots[c] <= slots[a]):
                    continue
                for turn in range(2 - wrong[c]):  # a wrong c comes up as b too
                    x, y = (c, int(b)) if turn else (int(b), c)
                    if by_colour:
                        right = (held[a] == wanted[x]) + (held[x] == wanted[y]) + (held[y] == wanted[a])
                        gain = 2 * (right - (not wrong[c]))
                    else:
                        gain = _sum(
                            potentials[a], potentials[x], potentials[y], firsts[a], firsts[x], firsts[y]
                        )
                        cycle_pieces(trial, a, x, y, twists)
                        (p, i), (q, j), (r, k) = (
                            _trace(trial, slots, a),
                            _trace(trial, slots, x),
                            _trace(trial, slots, y),
                        )
                        gain -= _sum(p, q, r, i, j, k)
                        cycle_pieces(trial, a, y, x, twists)
                    if gain > 0 and found < room:
                        cycles[found, 0], cycles[found, 1], cycles[found, 2] = a, x, y
                        gains[found] = gain + below(random, 1000) / 2000
                        found += 1
    best = np.argsort(-gains[:found])[:count]
    return cycles[best], np.floor(gains[best])


@kernel
def cycle_pieces(held: np.ndarray, a: int, b: int, c: int, twists: int) -> None:
    """Take the piece at a to b, that at b to c, and that at c to a."""
    for _ in range(twists):
        held[b], held[c], held[a] = held[a], held[b], held[c]
        a, b, c = _turned(a, twists), _turned(b, twists), _turned(c, twists)


@inlined
def _turned(place: int, twists: int) -> int:
    return place + 1 - twists * ((place + 1) % twists == 0)


@kernel
def _trace(homes: np.ndarray, slots: np.ndarray, start: int) -> tuple[int, int]:
    """The potential of the cycle through a placement, and its first slot."""
    place, length, first = homes[start], 1, slots[start]
    while slots[place] != slots[start]:
        place, length, first = homes[place], length + 1, min(first, slots[place])
    return 2 * length + length % 2 * (3 * (place != start) - 2), first


@inlined
def _sum(p: int, q: int, r: int, i: int, j: int, k: int) -> int:
    """The potentials of three cycles, with each cycle counted once."""
    return p + q * (j != i) + r * (k != i and k != j)
