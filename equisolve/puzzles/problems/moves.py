"""The moves that a solution may use, and what each costs."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import combinations, groupby

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.notation.text import parse_moves
from equisolve.puzzles.problems.controls import Controls
from equisolve.symmetry.orbits import order_of

MAX_ORDER = 100_000  # of a move whose inverse must be spelt as its power
_MAX_STEPS = 16  # that one move takes in a beam


class MoveSet:
    """The moves of a puzzle that the controls allow. A named move brings its inverse and its other powers.

    A name may also be one word of the puzzle's notation, such as ``B2``, which then counts as one move.

    Attributes:
        whole: The puzzle with all its moves.
        puzzle: The puzzle with only these, in whose indices solutions are written.
        restricted: Whether the two differ.
        numbers: The index of each move in the whole puzzle, or None if one is none of its moves.
        listed: The indices of the moves that an answer may hold, which leave out made-up inverses.
        costs: The cost of each move, or None if none was given.
    """

    def __init__(self, whole: Puzzle, controls: Controls) -> None:
        moves, costs = dict(zip(whole.move_names, whole.moves, strict=True)), dict(controls.costs)
        named = {name: _add_word(whole, moves, name) for name in controls.moves or ()}
        if unknown := [name for name in costs if name not in moves and name not in named]:
            raise _unknown(whole, unknown[0])
        names, every = list(moves), np.array(list(moves.values()))
        powers = {name: powers_among(every, moves[named.get(name, name)]) for name in [*named, *costs]}
        chosen = np.unique(np.concatenate([powers[name] for name in named] or [np.arange(len(every))]))
        self.whole = self.puzzle = whole
        self.numbers = chosen if chosen.max() < len(whole.moves) else None
        self.restricted = self.numbers is None or len(chosen) < len(whole.moves)
        if self.restricted:
            self.puzzle = Puzzle(
                f"{whole.name} with {' '.join(named)}",
                {names[i]: every[i] for i in chosen},
                pieces=whole.pieces,
                colours=whole.colours.tolist(),
                goals=list(whole.permutation(whole.goals[1:])),
            )
        self.listed = np.flatnonzero([names[i] not in whole.unlisted_moves for i in chosen])
        prices = np.ones(len(every))
        for name in sorted(costs, key=lambda name: -len(powers[name])):
            prices[powers[name]] = costs[name]
        prices[[names.index(named.get(name, name)) for name in costs]] = list(costs.values())
        self.costs = prices[chosen] if costs else None

    @cached_property
    def steps(self) -> np.ndarray | None:
        """The costs as small whole numbers in about the same proportions, as a beam takes them."""
        if self.costs is None:
            return None
        least = max(self.costs.min(), np.median(self.costs) / 4)
        scaled = (self.costs * parts / least for parts in (1, 2, 4))
        fitting = next((s for s in scaled if np.allclose(s, s.round(), rtol=0.1)), self.costs / least)
        return np.asarray(fitting.round().clip(1, _MAX_STEPS).astype(int))

    def cost(self, path: Sequence[int]) -> float:
        """Return the summed cost of some moves."""
        return float(len(path) if self.costs is None else round(self.costs[list(path)].sum(), 9))

    def spelt(self, path: Sequence[int]) -> list[int] | None:
        """Write each made-up inverse as a power of its move. Return None if that would be far too long."""
        if len(self.listed) == len(self.puzzle.moves):
            return list(path)
        moves: list[int] = []
        for move, run in groupby(path):
            count = len(list(run))
            if move not in self.listed:
                order = order_of(self.puzzle.moves[move])
                if order > MAX_ORDER:
                    return None
                move, count = int(self.puzzle.inverse_moves[move]), -count % order
            moves += [move] * count
        return moves

    def normal_form(self, path: Sequence[int]) -> tuple[object, ...]:
        """The same for paths that differ only in the order of moves that commute (Foata's normal form)."""
        heights, placed = np.zeros(len(self.puzzle.moves), int), []
        for move in path:
            heights[move] = 1 + max(heights[move], heights[self._clashes[move]].max(initial=0))
            placed.append((int(heights[move]), move))
        return tuple(sorted(placed))

    @cached_property
    def _clashes(self) -> np.ndarray:
        moves = self.puzzle.moves
        return np.array([(moves[:, move] != move[moves]).any(axis=1) for move in moves])


@lru_cache(maxsize=8)
def move_set(puzzle: Puzzle, controls: Controls) -> MoveSet:
    """Return the one `MoveSet` of a puzzle and some controls, so that its tables are built once."""
    return MoveSet(puzzle, controls)


def powers_among(moves: np.ndarray, move: np.ndarray) -> np.ndarray:
    """Return the indices of the permutations that are powers of one, however high its order.

    A power shifts each cycle along itself, by amounts that some one exponent gives modulo each length.

    >>> powers_among(np.array([[1, 0, 2, 3], [0, 1, 3, 2], [1, 0, 3, 2]]), np.array([1, 0, 3, 2])).tolist()
    [2]
    """
    cycle, place, images = np.full(len(move), -1), np.zeros(len(move), int), move.tolist()
    for first in range(len(move)):
        point, count = first, 0
        while cycle[point] < 0:
            cycle[point], place[point], point, count = first, count, images[point], count + 1
    sizes, examples, kinds = np.unique(np.bincount(cycle)[cycle], return_index=True, return_inverse=True)
    shifts = (place[moves] - place) % sizes[kinds]
    fits = ((cycle[moves] == cycle) & (shifts == shifts[:, examples[kinds]])).all(axis=1)
    for a, b in combinations(range(len(sizes)), 2):
        fits &= (shifts[:, examples[a]] - shifts[:, examples[b]]) % math.gcd(sizes[a], sizes[b]) == 0
    return np.flatnonzero(fits)


def _add_word(whole: Puzzle, moves: dict[str, np.ndarray], name: str) -> str:
    """Put a word and its inverse among the moves unless they are there, and return its name among them."""
    if name in moves:
        return name
    try:
        word = whole.play(whole.no_move[0], parse_moves(whole, name))
    except InputError:
        raise _unknown(whole, name) from None
    if (word == whole.no_move).all():
        raise InputError(f"{name[:20]} does nothing to {whole.name}")
    back = name.removesuffix("'") if name.endswith("'") else f"{name}'"
    for label, effect in ((name, word), (back, np.argsort(word).astype(word.dtype))):
        if not any(np.array_equal(effect, move) for move in moves.values()):
            moves[label] = effect
    return next(label for label, move in moves.items() if np.array_equal(word, move))


def _unknown(puzzle: Puzzle, name: str) -> InputError:
    listed = [name for name in puzzle.move_names if name not in puzzle.unlisted_moves]
    some = " ".join(listed[:30]) + " …" * (len(listed) > 30)
    return InputError(
        f"{str(name)[:20]} is not a move of {puzzle.name}; name some of {some}, with spaces between"
    )
