"""A partial solution of an exact-cover problem, whose decisions can be undone.

A *single* is an item with one open option left, which must therefore be taken.
"""

from typing import NamedTuple

import numpy as np

from equisolve.runtime.jit import kernel
from equisolve.sudoku.board.cover import Links

RULED_OUT, OPEN, TAKEN = range(3)
COVERED = 1 << 30  # added to the count of an item that is covered
TRAIL, QUEUE = range(2)


class Partial(NamedTuple):
    """The arrays that the kernels work on. A decision is an option o to take, or ~o to rule that one out.

    Attributes:
        status: Whether each option is ruled out, open or taken.
        counts: The open options of each item.
        trail: The decisions so far, with the forced ones.
        queue: Items that may be singles, or have no option left.
        sizes: The lengths of the trail and the queue.
    """

    status: np.ndarray
    counts: np.ndarray
    trail: np.ndarray
    queue: np.ndarray
    sizes: np.ndarray


class Graph(NamedTuple):
    """What is still open, numbered afresh in ``links``, and the old numbers of the open and taken options."""

    options: np.ndarray
    links: Links
    taken: np.ndarray


@kernel
def start(links: Links, given: np.ndarray) -> tuple[Partial, bool]:
    """Make the given decisions, but no forced ones. The flag says whether they agree with each other."""
    options, items = len(links.starts) - 1, len(links.item_starts) - 1
    counts, queue = links.item_starts[1:] - links.item_starts[:-1], np.empty(3 * items, np.int32)
    partial = Partial(
        np.full(options, OPEN, np.int8), counts, np.empty(options, np.int32), queue, np.zeros(2, np.int64)
    )
    for item in np.flatnonzero(counts <= 1):
        queue[partial.sizes[QUEUE]] = item
        partial.sizes[QUEUE] += 1
    agree = True
    for decision in given:
        agree &= decide(links, partial, np.int64(decision))
    return partial, agree


@kernel
def decide(links: Links, partial: Partial, decision: int | np.int64) -> bool:
    """Take an option or rule one out. Return False if the opposite has been decided."""
    starts, items, item_starts, options = links
    status, counts, trail, queue, sizes = partial
    option = decision if decision >= 0 else ~decision
    if status[option] != OPEN:
        return bool((status[option] == TAKEN) == (decision >= 0))
    first = last = sizes[TRAIL]
    status[option], trail[last], last = TAKEN if decision >= 0 else RULED_OUT, decision, last + 1
    if decision >= 0:
        first += 1
        for i in range(starts[option], starts[option + 1]):
            counts[items[i]] += COVERED
            for j in range(item_starts[items[i]], item_starts[items[i] + 1]):
                if status[options[j]] == OPEN:
                    status[options[j]], trail[last], last = RULED_OUT, ~options[j], last + 1
    queued = sizes[QUEUE]
    for place in range(first, last):
        for i in range(starts[~trail[place]], starts[~trail[place] + 1]):
            counts[items[i]] -= 1
            if counts[items[i]] <= 1:
                queue[queued], queued = items[i], queued + 1
    sizes[TRAIL], sizes[QUEUE] = last, queued
    return True


@kernel
def take_singles(links: Links, partial: Partial) -> bool:
    """Take singles until none is left. Return False at an item that has no option."""
    status, counts, _, queue, sizes = partial
    while sizes[QUEUE]:
        sizes[QUEUE] -= 1
        item = queue[sizes[QUEUE]]
        if counts[item] == 0:
            return False
        if counts[item] == 1:
            j = links.item_starts[item]
            while status[links.options[j]] != OPEN:
                j += 1
            decide(links, partial, np.int64(links.options[j]))
    return True


@kernel
def undo(links: Links, partial: Partial, length: int) -> None:
    """Go back to when the trail had this length, which must be a moment at which no single was left."""
    starts, items = links.starts, links.items
    status, counts, trail, _, sizes = partial
    for place in range(length, sizes[TRAIL]):
        option, change = (trail[place], -COVERED) if trail[place] >= 0 else (~trail[place], 1)
        status[option] = OPEN
        for i in range(starts[option], starts[option + 1]):
            counts[items[i]] += change
    sizes[TRAIL], sizes[QUEUE] = length, 0


@kernel
def follow(links: Links, partial: Partial, length: int, decisions: np.ndarray) -> bool:
    """Go back as `undo` does, and make decisions with their singles. Return False at a contradiction."""
    undo(links, partial, length)
    agree = True
    for decision in decisions:
        agree = agree and decide(links, partial, np.int64(decision)) and take_singles(links, partial)
    return agree


@kernel
def scarcest(partial: Partial) -> int:
    """The first uncovered item with the fewest options, or −1 if all are covered. No single may be left."""
    best, least, counts = -1, COVERED // 2, partial.counts
    for item in range(len(counts)):
        if counts[item] < least:
            best, least = item, counts[item]
            if least <= 2:
                break
    return best


@kernel
def open_graph(links: Links, partial: Partial) -> Graph:
    """Return the open options and the uncovered items, both in their old order."""
    options, uncovered = np.flatnonzero(partial.status == OPEN), np.flatnonzero(partial.counts < COVERED // 2)
    numbers, item_starts = np.empty(len(partial.counts), np.int32), np.zeros(len(uncovered) + 1, np.int32)
    for new, old in enumerate(uncovered):
        numbers[old], item_starts[new + 1] = new, item_starts[new] + partial.counts[old]
    starts, free = np.zeros(len(options) + 1, np.int32), item_starts.copy()
    items, members = np.empty(item_starts[-1], np.int32), np.empty(item_starts[-1], np.int32)
    entry = 0
    for new, old in enumerate(options):
        for i in range(links.starts[old], links.starts[old + 1]):
            item = numbers[links.items[i]]
            items[entry], members[free[item]] = item, new
            entry, free[item] = entry + 1, free[item] + 1
        starts[new + 1] = entry
    return Graph(options, Links(starts, items, item_starts, members), taken(partial))


@kernel
def taken(partial: Partial) -> np.ndarray:
    return np.flatnonzero(partial.status == TAKEN)
