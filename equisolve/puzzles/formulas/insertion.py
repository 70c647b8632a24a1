"""Finding the place in a solution where a formula costs the least.

A pure 3-cycle can be played at any point of a solution. It then cycles whichever slots its three pieces are
in at that point, and its first and last moves may cancel with their neighbours.
"""

from typing import NamedTuple

import numpy as np

from equisolve.puzzles.formulas.cycles import UNKNOWN, Formulas, cheapest
from equisolve.puzzles.formulas.families import Context, PieceFamily
from equisolve.puzzles.shortening.syllables import BLOCKS, COMMUTES, Syllables, effect, reduced
from equisolve.runtime.jit import as_word, in_slices, inlined, kernel
from equisolve.runtime.splitmix import State, below

_RUN = 48  # letters that are searched for one to merge with
_SLICES, _SHARED = 8, 200_000  # look-ups above which threads share a search


class _Tables(NamedTuple):
    """What the search reads. Letters are the puzzle's own, and a mask has a bit for each generator."""

    merge: np.ndarray
    costs: np.ndarray
    bits: np.ndarray
    backwards: np.ndarray
    touches: np.ndarray
    letters: np.ndarray
    masks: np.ndarray
    group_masks: np.ndarray


class Insertion(NamedTuple):
    """A 3-cycle at a place in a word.

    Attributes:
        net: The moves that it adds, less its worth.
        place: The letters before it.
        cycle: The placements that its pieces have at the word's end.
        formula: The number of its formula, or −1 for a conjugate.
        worth: Its worth in moves.
    """

    net: float
    place: int
    cycle: list[int]
    formula: int
    worth: float


class Inserter:
    """The formulas of one family, in the puzzle's own syllables.

    Attributes:
        least: The moves in the shortest formula.
        mean: The moves in the best formula for a 3-cycle, on average over those of one placement.
    """

    def __init__(
        self, family: PieceFamily, context: Context, formulas: Formulas, syllables: Syllables
    ) -> None:
        self.family, self.context, self.formulas, self._syllables = family, context, formulas, syllables
        self.least = int(formulas.lengths.min())
        self.mean = float(formulas.costs[0][formulas.costs[0] != UNKNOWN].mean())
        bits, touches = np.zeros(len(syllables.costs), np.int64), np.zeros(len(syllables.costs), np.bool_)
        generators = np.unique(syllables.generators[family.letters], return_inverse=True)[1]
        bits[family.letters], touches[family.letters] = 1 << generators % 63, True
        masks = _masks(formulas.letters, formulas.starts, context.merge, bits[family.letters])
        groups = np.bitwise_or.reduceat(masks, formulas.firsts[:-1])
        backwards = family.action[syllables.inverses]
        self._tables = _Tables(
            syllables.merge, syllables.costs, bits, backwards, touches, family.letters, masks, groups
        )

    def insertions(
        self,
        word: np.ndarray,
        cycles: np.ndarray,
        worths: np.ndarray,
        slack: float,
        effort: float,
        random: State,
    ) -> list[Insertion]:
        """Return the 3-cycles whose cost is the furthest below their worth, each at its best place.

        Args:
            word: The solution so far.
            cycles: 3-cycles of the placements that the pieces have at its end.
            worths: Their worth in moves, in descending order.
            slack: The moves by which one may fall short of the best.
            effort: About how many pairs of a 3-cycle and a place to try.
            random: Picks the places, if there are too many.
        """
        places = min(len(word) + 1, max(16, int(effort / len(cycles))))
        first = below(random, len(word) + 2 - places)
        found = list[Insertion]()

        def search(part: slice) -> None:
            span = first + part.start, first + part.stop
            nets, where, numbers = _search(word, *span, cycles, worths, slack, self.formulas, self._tables)
            near = np.flatnonzero(nets <= nets.min() + slack)
            columns = (column[near].tolist() for column in (nets, where, cycles, numbers, worths))
            found.extend(map(Insertion, *columns))

        in_slices(search, places, 1 + places // (_SLICES if places * len(cycles) > _SHARED else 1), None)
        return sorted(found)

    def inserted(self, word: np.ndarray, insertion: Insertion) -> np.ndarray:
        place = insertion.place
        if insertion.formula < 0:
            back = effect(word[place:][::-1].copy(), self._tables.backwards)
            formula = cheapest(self.context, self.formulas, back[insertion.cycle])
        else:
            formula = self.formulas.formula(insertion.formula)
        longer = np.concatenate([word[:place], self.family.letters[formula], word[place:]])
        return reduced(longer, self._syllables.merge)

    def length(self, word: np.ndarray) -> int:
        return int(self._syllables.costs[word].sum())


@kernel
def _masks(letters: np.ndarray, starts: np.ndarray, merge: np.ndarray, bits: np.ndarray) -> np.ndarray:
    """The generators that each formula can begin with, and those that it can end with."""
    masks = np.zeros((len(starts) - 1, 2), np.int64)
    for number in range(len(masks)):
        first, last = starts[number], starts[number + 1] - 1
        masks[number, 0] = _mask(letters, first, 1, last - first + 1, merge, bits)
        masks[number, 1] = _mask(letters, last, -1, last - first + 1, merge, bits)
    return masks


@inlined
def _mask(word: np.ndarray, start: int, step: int, count: int, merge: np.ndarray, bits: np.ndarray) -> int:
    """The generators of the letters from ``start`` on that commute with all before them."""
    mask = 0
    for distance in range(min(count, _RUN)):
        letter = word[start + step * distance]
        for nearer in range(distance):
            if merge[word[start + step * nearer], letter] == BLOCKS:
                return mask
        mask |= bits[letter]
    return mask


@kernel
def _search(
    word: np.ndarray,
    first: int,
    stop: int,
    cycles: np.ndarray,
    worths: np.ndarray,
    slack: float,
    formulas: Formulas,
    tables: _Tables,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cycle's `Insertion.net`, place and formula. They are its best if it is within the slack."""
    merge, costs, bits, backwards, touches, letters, masks, group_masks = tables
    table, groups, firsts, starts, spelt, lengths = formulas
    bar, back, longest = np.inf, backwards[0].copy(), lengths.max()
    nets, places, numbers = np.full(len(cycles), np.inf), np.full(len(cycles), 0), np.full(len(cycles), -1)
    moved, before = True, (0, 0)
    for place in range(len(word), first - 1, -1):
        if place < len(word) and touches[word[place]]:
            moved = True
            for point in range(len(back)):
                back[point] = backwards[word[place], back[point]]
        if place >= stop:
            continue
        left = _mask(word, place - 1, -1, place, merge, bits)
        right = _mask(word, place, 1, len(word) - place, merge, bits)
        if not moved and not (left & ~before[0] or right & ~before[1]):
            continue
        moved, before = False, (left, right)
        for index in range(len(cycles)):
            if bar <= -worths[index] + (0 if left and right else 2):
                break
            a, b, c = back[cycles[index, 0]], back[cycles[index, 1]], back[cycles[index, 2]]
            cost, formula = as_word(table[a, b, c]), -1
            group = groups[a, b, c] if cost <= longest else 0
            cancels = group and (group_masks[group, 0] & left or group_masks[group, 1] & right)
            for number in range(firsts[group], firsts[group + 1] if cancels else 0):
                start, size, length = starts[number], starts[number + 1] - starts[number], lengths[number]
                if masks[number, 0] & left:
                    length -= _saving(word, place - 1, -1, place, spelt, start, size, letters, merge, costs)
                if masks[number, 1] & right:
                    end, after = start + size - 1, len(word) - place
                    length -= _saving(word, place, 1, after, spelt, end, size, letters, merge, costs)
                if length < cost:
                    cost, formula = length, number
            net = cost - worths[index]
            if net < bar and net < nets[index]:
                nets[index], places[index], numbers[index] = net, place, formula
                bar = min(bar, net + slack)
    return nets, places, numbers


@inlined
def _saving(
    word: np.ndarray,
    near: int,
    step: int,
    count: int,
    spelt: np.ndarray,
    start: int,
    size: int,
    letters: np.ndarray,
    merge: np.ndarray,
    costs: np.ndarray,
) -> int:
    """The moves that cancel where a formula meets one side of a word. The two are read away from there."""
    saved, used, kept = 0, 0, 0
    for index in range(min(size, _RUN)):
        letter = letters[spelt[start - step * index]]
        if kept and merge[kept, letter] != COMMUTES:
            break
        last, kept = kept, letter
        for distance in range(min(count, _RUN)):
            other = word[near + step * distance]
            merged = merge[other, letter]
            if merged == COMMUTES or used >> distance & 1:
                continue
            if merged != BLOCKS:
                saved += costs[other] + costs[letter] - costs[merged]
                used |= 1 << distance
            if merged == 0:
                kept = last
            break
    return saved
