"""One step of a chain of subgroups, as a puzzle that trains and searches like any other."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.cayley.puzzle import MAX_NETWORK_POSITIONS
from equisolve.errors import InputError
from equisolve.puzzles.cosets import Cosets, Point, image, orbit_of, permute
from equisolve.puzzles.text import place_pieces
from equisolve.symmetry import Action
from equisolve.symmetry.subgroups import restricted

Words = Mapping[str, Sequence[int]]
"""Named sequences of a puzzle's moves."""

_PAIRED, _EMPTY = -1, -2


def products(puzzle: Puzzle, words: Words) -> np.ndarray:
    """[words, stickers]: the permutation that each word makes."""
    identity = np.arange(puzzle.size, dtype=puzzle.dtype)
    return np.array([puzzle.play(identity, word) for word in words.values()]).reshape(-1, puzzle.size)


class CosetPuzzle(Puzzle):
    """Bringing a puzzle into a subgroup, with the moves of a larger one.

    Its positions are the stickers that matter, then the places where a pair of pieces can be, then the
    values of the parities. Its symmetries are those of the puzzle that keep its moves and its goal.
    """

    def __init__(self, name: str, puzzle: Puzzle, moves: Words, subgroup: Words) -> None:
        self.whole, group = puzzle, products(puzzle, moves)
        self._cosets = cosets = Cosets(puzzle, group, products(puzzle, subgroup))
        self._stickers = sorted(sticker for piece in cosets.pieces for sticker in piece)
        self._points = [*(Point([s]) for s in self._stickers), *orbit_of(cosets.pairs, group)]
        self._values = 2**cosets.parity_count if cosets.parity_count else 0
        size, first = len(self._points) + self._values, len(self._stickers)
        if not size:
            raise InputError("the subgroup is no smaller in its orbits, pairs or parities")
        if size > MAX_NETWORK_POSITIONS:
            raise InputError(
                f"it needs {size} positions, {len(self._points) - first} of them for pairs, and the limit is "
                f"{MAX_NETWORK_POSITIONS}; put another subgroup in between"
            )
        self.words: dict[str, Sequence[int]] = {}
        steps, seen = {}, {tuple(range(size))}
        for key, move in zip(moves, group, strict=True):
            if (step := tuple(self._act(move))) not in seen:  # here, two moves may do the same, or nothing
                seen.add(step)
                steps[key], self.words[key] = step, moves[key]
        pairs, values = range(first, first + len(cosets.pairs)), range(len(self._points), size)
        self._labels = np.full(size, _EMPTY)
        self._labels[:first], self._labels[pairs] = cosets.colours[self._stickers], _PAIRED
        self._labels[values] = _EMPTY - 1 - np.arange(self._values)
        super().__init__(
            name,
            steps,
            pieces=[list(map(self._stickers.index, piece)) for piece in cosets.pieces]
            + [[point] for point in (*pairs, *values)],
            colours=self._labels.tolist(),
            goals=[self._act(goal) for goal in cosets.goals[1:]],
        )
        self.derives_symmetry, kept = puzzle.derives_symmetry, self._kept_symmetries(group)
        self.symmetries[kept.group.order] = kept

    @cached_property
    def invertible(self) -> bool:
        return not self._cosets.pairs and super().invertible

    def permutation(self, states: np.ndarray) -> np.ndarray:
        """The empty places of pairs are no pieces, so they take what is left, in order."""
        full = super().permutation(states)
        if (empty := self._labels == _EMPTY).any():
            taken = np.zeros(full.shape, bool)
            np.put_along_axis(taken, full[..., ~empty], True, axis=-1)
            full[..., empty] = np.argsort(taken, kind="stable")[..., : empty.sum()]
        return full

    def project(self, state: np.ndarray) -> np.ndarray | None:
        """What this stage sees of a state of the whole puzzle; None if that is outside its group."""
        permutation = self.whole.permutation(state)
        shown = np.full(self.size, _EMPTY)
        shown[: len(self._stickers)] = self._cosets.colours[np.argsort(permutation)[self._stickers]]
        pairs = {image(pair, permutation.tolist()) for pair in self._cosets.pairs}
        shown[[i for i, point in enumerate(self._points) if point in pairs]] = _PAIRED
        shown[self._flipped(permutation)] = self._labels[len(self._points) :]
        colours = dict(zip(self._labels.tolist(), self.colours.tolist(), strict=True))
        placed, missing = place_pieces(self, np.array([colours.get(label, -1) for label in shown.tolist()]))
        return placed if missing is None else None

    def _act(self, permutation: np.ndarray) -> np.ndarray:
        """What an element of the group does to this puzzle's positions."""
        return np.concatenate([permute(self._points, permutation), self._flipped(permutation)])

    def _flipped(self, permutation: np.ndarray) -> np.ndarray:
        return np.asarray(len(self._points) + (np.arange(self._values) ^ self._flips(permutation)))

    def _flips(self, permutation: np.ndarray) -> int:
        """The parities that an element changes, as the bits of one number."""
        return sum(bit << place for place, bit in enumerate(self._cosets.parity(permutation)[::-1].tolist()))

    def _kept_symmetries(self, group: np.ndarray) -> Action:
        whole = self.whole.symmetries[max(self.whole.symmetries)]
        group = np.unique(group, axis=0)
        flips, images = {tuple(move.tolist()): self._flips(move) for move in group}, {}
        for g, turn in enumerate(whole.permutations):
            turned = list(map(tuple, turn[group[:, np.argsort(turn)]].tolist()))
            if set(turned) != flips.keys():
                continue
            values = {0: 0}  # the parities of some moves go to those of the turned moves
            for flip, move in zip(flips.values(), turned, strict=True):
                values = {a ^ flip: b ^ flips[move] for a, b in values.items()} | values
            ends = [len(self._points) + values[value] for value in range(self._values)]
            points = np.array([*permute(self._points, turn), *ends])
            if set(points) == set(range(self.size)) and self.is_symmetry(points):
                images[g] = points
        return restricted(whole, np.array(list(images)), np.array(list(images.values())))
