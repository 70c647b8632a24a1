"""Sequences of moves as words whose letters are *syllables*: powers of one move, such as R, R2 or R'.

Two syllables merge if they are powers of the same move, and if all that lies between them commutes with it.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.runtime.jit import kernel
from equisolve.symmetry.orbits import order_of

COMMUTES, BLOCKS = -1, -2
_MAX_SYLLABLES, _MAX_POWER = 2048, 128


class Syllables:
    """The syllables of some moves, among which is each one's inverse. Syllable 0 does nothing.

    Attributes:
        permutations: What each syllable does, of shape [syllables, positions].
        spellings: The fewest moves that make each.
        costs: Their number.
        generators: The move that each is a power of, or −1 for syllable 0.
        merge: [a, b] is the syllable that a and then b make, or else `COMMUTES` or `BLOCKS`.
        inverses: The inverse of each.
    """

    def __init__(self, moves: np.ndarray) -> None:
        identity = np.arange(moves.shape[1], dtype=moves.dtype)
        orders = list(map(order_of, moves))
        reach = max(1, min(_MAX_POWER, _MAX_SYLLABLES // len(moves)))
        self._of_move = np.where(np.array(orders) == 1, 0, -1).astype(np.int16)
        permutations, generators, sums = [identity], [-1], []
        self.spellings: list[list[int]] = [[]]
        for move in sorted(range(len(moves)), key=lambda move: -orders[move]):
            if self._of_move[move] >= 0:
                continue
            order, powers = orders[move], _powers(moves[move], orders[move], reach)
            numbers = {0: 0} | {power: len(generators) + i for i, power in enumerate(powers)}
            by_effect = {permutation.tobytes(): power for power, permutation in powers.items()}
            steps = {
                other: by_effect[key]
                for other in np.flatnonzero(self._of_move < 0).tolist()
                if (key := moves[other].tobytes()) in by_effect
            }
            self._of_move[list(steps)] = [numbers[power] for power in steps.values()]
            spelt = _spellings(steps, order, set(powers))
            self.spellings += [spelt[power] for power in powers]
            permutations += powers.values()
            generators += [move] * len(powers)
            sums += [
                (numbers[a], numbers[b], numbers.get((a + b) % order, COMMUTES))
                for a in powers
                for b in powers
            ]
        self.permutations, self.generators = np.array(permutations), np.array(generators)
        self.costs = np.array(list(map(len, self.spellings)), np.int32)
        used, index = np.unique(self.generators, return_inverse=True)
        bases = np.array([identity, *moves[used[1:]]])
        commute = np.array([(bases[:, base] == base[bases]).all(axis=1) for base in bases])
        self.merge = np.where(commute[np.ix_(index, index)], COMMUTES, BLOCKS).astype(np.int16)
        self.merge[0] = self.merge[:, 0] = np.arange(len(index))
        first, second, merged = np.array(sums, int).reshape(-1, 3).T
        self.merge[first, second] = merged
        self.inverses = (self.merge == 0).argmax(axis=1).astype(np.int16)

    def word(self, moves: Sequence[int]) -> np.ndarray:
        """Return the word of some moves, with all merged that can be."""
        return reduced(self._of_move[np.array(moves, int)], self.merge)

    def moves(self, word: np.ndarray) -> list[int]:
        """Spell a word in moves."""
        return [move for syllable in word.tolist() for move in self.spellings[syllable]]


@lru_cache(maxsize=16)
def syllables_of(puzzle: Puzzle) -> Syllables:
    return Syllables(puzzle.moves)


def _powers(move: np.ndarray, order: int, reach: int) -> dict[int, np.ndarray]:
    """The powers up to ±reach, by their exponent modulo the order."""
    back, found = np.argsort(move).astype(move.dtype), dict[int, np.ndarray]()
    ahead, behind = move, back
    for power in range(1, 1 + min(reach, order // 2)):
        found |= {power: ahead, order - power: behind}
        ahead, behind = move[ahead], back[behind]
    return found


def _spellings(steps: dict[int, int], order: int, powers: set[int]) -> dict[int, list[int]]:
    found, queue = {0: list[int]()}, [0]
    for power in queue:
        for move, step in steps.items():
            if (further := (power + step) % order) in powers and further not in found:
                found[further] = [*found[power], move]
                queue.append(further)
    return found


@kernel
def reduced(word: np.ndarray, merge: np.ndarray) -> np.ndarray:
    """The word with all syllables merged that can be."""
    kept, count = np.empty(len(word), np.int16), 0
    for syllable in word:
        if syllable == 0:
            continue
        place = count - 1
        while place >= 0 and merge[kept[place], syllable] == COMMUTES:
            place -= 1
        merged = merge[kept[place], syllable] if place >= 0 else BLOCKS
        if merged == BLOCKS:
            kept[count] = syllable
            count += 1
        elif merged:
            kept[place] = merged
        else:
            count -= 1
            for later in range(place, count):
                kept[later] = kept[later + 1]
    return kept[:count]


@kernel
def effect(word: np.ndarray, permutations: np.ndarray) -> np.ndarray:
    """The permutation that a word makes."""
    product = permutations[0].copy()
    for syllable in word:
        for point in range(len(product)):
            product[point] = permutations[syllable, product[point]]
    return product
