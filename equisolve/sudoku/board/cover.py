"""Exact-cover problems, as arrays that list each option's items and each item's options."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from equisolve.errors import InputError

MAX_ENTRIES = 5_000_000


class Links(NamedTuple):
    """Option o covers ``items[starts[o]:starts[o + 1]]``, and ``options`` lists the reverse likewise."""

    starts: np.ndarray
    items: np.ndarray
    item_starts: np.ndarray
    options: np.ndarray


def linked(sizes: np.ndarray, items: np.ndarray, count: int) -> Links:
    """Return the links of options with so many items each, which ``items`` lists one option after another."""
    options = np.arange(len(sizes)).repeat(sizes)[items.argsort(kind="stable")]
    starts, item_starts = (np.append(0, n.cumsum()) for n in (sizes, np.bincount(items, minlength=count)))
    return Links(*(np.ascontiguousarray(array, np.int32) for array in (starts, items, item_starts, options)))


def covers_exactly(links: Links, chosen: Sequence[int] | np.ndarray) -> bool:
    """Whether the chosen options cover every item once."""
    times = np.bincount(np.asarray(chosen, int), minlength=len(links.starts) - 1)
    covered = np.bincount(links.items, times.repeat(np.diff(links.starts)), len(links.item_starts) - 1)
    return bool((covered == 1).all())


class ExactCover:
    """The problem of choosing options, which are sets of items, so that each item is in exactly one of them.

    In a Sudoku an option is a digit in a cell. Its items are that cell, and that digit in each of the cell's
    regions. In a tiling an option is a placed piece, and its items are the piece and the squares under it.

    Args:
        options: The items of each option. An item is any hashable value. There may be five million in all.
        items: Every item that must be covered. By default, those that occur in the options.

    Example:
        >>> problem = ExactCover([{"a", "b"}, {"b", "c"}, {"c"}])
        >>> problem.is_solution([0, 2]), problem.is_solution([0, 1])
        (True, False)
    """

    def __init__(
        self, options: Iterable[Iterable[Hashable]], items: Iterable[Hashable] | None = None
    ) -> None:
        numbers = {item: i for i, item in enumerate(dict.fromkeys(() if items is None else items))}
        sizes, entries = [], list[int]()
        for index, option in enumerate(options):
            try:
                named = list(islice(option, MAX_ENTRIES + 1 - len(entries)))
                distinct = set(named)
            except TypeError:
                raise InputError(f"option {index} must list hashable items, not {option!r:.40}") from None
            if len(entries) + len(named) > MAX_ENTRIES:
                raise InputError(f"the options hold more than the limit of {MAX_ENTRIES:,} items in all")
            if not 0 < len(named) == len(distinct):
                raise InputError(f"option {index} {'repeats an item' if named else 'has no items'}")
            if items is not None and (unknown := distinct - numbers.keys()):
                raise InputError(
                    f"option {index} has the item {unknown.pop()!r:.40}, which is not among the items"
                )
            entries += [numbers.setdefault(item, len(numbers)) for item in named]
            sizes.append(len(named))
        self.items = list(numbers)
        self._links = linked(np.array(sizes, int), np.array(entries, int), len(numbers))

    def __len__(self) -> int:
        """Return the number of options."""
        return len(self._links.starts) - 1

    def is_solution(self, chosen: Sequence[int]) -> bool:
        """Check whether some options cover every item exactly once.

        Args:
            chosen: The indices of the options.
        """
        return all(0 <= option < len(self) for option in chosen) and covers_exactly(self._links, chosen)

    def __repr__(self) -> str:
        return f"ExactCover(options={len(self)}, items={len(self.items)})"
