"""One step of a chain of subgroups, as a puzzle that trains and searches like any other."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.cayley.puzzle import MAX_NETWORK_POSITIONS
from equisolve.cayley.tables.classes import MAX_LOOKS
from equisolve.errors import InputError
from equisolve.puzzles.notation.colourings import shown_colours
from equisolve.puzzles.stages.cosets import Cosets, Point, orbit_of, permute
from equisolve.symmetry import Action
from equisolve.symmetry.colourings import Colourings
from equisolve.symmetry.membership import StabiliserChain
from equisolve.symmetry.subgroups import restricted

Words = Mapping[str, Sequence[int]]
"""Named sequences of a puzzle's moves."""

_PAIRED, _EMPTY = -1, -2
_SAMPLE, _TRIES = 64, 3000


def products(puzzle: Puzzle, words: Words) -> np.ndarray:
    """[words, stickers]: the permutation that each word makes."""
    identity = np.arange(puzzle.size, dtype=puzzle.dtype)
    return np.array([puzzle.play(identity, word) for word in words.values()], puzzle.dtype).reshape(
        -1, puzzle.size
    )


class CosetPuzzle(Puzzle):
    """Bringing a puzzle into a subgroup, with the moves of a larger one.

    Its positions are the stickers that matter, then the places where a pair of pieces can be, then the
    values of the parities. Its symmetries are those of the puzzle that keep its moves and its goal. With
    ``target``, it watches the group that those permutations generate, which lies inside the subgroup.

    The parities share one position for each combination of their values, on which all those symmetries act.
    With ``apart``, each has two positions of its own, so that many fit, and a symmetry must fix them all.
    """

    def __init__(
        self,
        name: str,
        puzzle: Puzzle,
        moves: Words,
        subgroup: Words,
        target: np.ndarray | None = None,
        *,
        apart: bool = False,
    ) -> None:
        self.whole, group = puzzle, products(puzzle, moves)
        self.group, self.subgroup = group, products(puzzle, subgroup)
        watched = self.subgroup if target is None else target
        self._cosets = cosets = Cosets(puzzle, group, watched)
        self._stickers = sorted(sticker for piece in cosets.pieces for sticker in piece)
        self._points = [*(Point([s]) for s in self._stickers), *orbit_of(cosets.pairs, group)]
        combinations = 2**cosets.parity_count
        if combinations**2 >= MAX_LOOKS and len(self._points) + combinations <= MAX_NETWORK_POSITIONS:
            apart = True  # they would fit a network, but no beam or table
        self._apart = apart
        if not cosets.parity_count or (apart and (watched == puzzle.no_move).all()):
            self._values = 0  # pieces that are all home have no parity left to show
        else:
            self._values = 2 * cosets.parity_count if apart else combinations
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
            step = tuple(self.effect_of(move))
            if step not in seen:  # here, two moves may do the same, or nothing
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
            goals=[self.effect_of(goal) for goal in cosets.goals[1:]],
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

    @cached_property
    def costs(self) -> np.ndarray:
        """The number of the whole puzzle's moves that each move stands for, of shape [moves]."""
        return np.array([len(self.words[name]) for name in self.move_names])

    def project(self, state: np.ndarray) -> np.ndarray | None:
        """What this stage sees of a state of the whole puzzle; None if that is outside its group."""
        [seen], [valid] = self.project_many(state[None])
        return seen if valid else None

    def project_many(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Project states [n, the whole puzzle's pieces], and say which of them are inside the group.

        Returns:
            The stage's states [n, pieces], and booleans [n]. A row that is False holds no state.
        """
        count, permutations = len(self._cosets.pieces), self.whole.permutation(states)
        looks, kinds, positions = self._recognition
        # Pieces that look alike here may stand for each other, so each kind is matched up in any order.
        shown = looks[np.arange(len(self.whole.pieces)), states]
        shown = np.take_along_axis(shown, kinds[shown].argsort(axis=1)[:, :count], axis=1)
        own = kinds[self.looks[np.arange(count), self.solved[:count]]]
        placed = positions[np.arange(count), shown[:, own.argsort(kind="stable").argsort()]]
        pairs = [self._pair_places[tuple(permutations[:, list(ends)].T)] for ends in self._pair_ends]
        seen = np.column_stack([placed, *pairs, self._flipped(permutations)])
        return seen.clip(min=0).astype(self.dtype), np.asarray((seen >= 0).all(axis=1))

    @cached_property
    def _recognition(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Tables that end with an entry for −1, which is no look of this puzzle.

        They give our look of the whole puzzle's [piece, position], the kind of piece that has each look, and
        the position of our [piece, look].
        """
        count, whole, size = len(self._cosets.pieces), self.whole, self.looks.max() + 2
        kinds, positions, numbers = np.full(size, count), np.full((count, size), -1), {}
        for piece, position in np.argwhere(self.looks[:count] >= 0).tolist()[::-1]:
            look = self.looks[piece, position]
            kinds[look], positions[piece, look] = piece, position
            places = [self._stickers[place] for place in self.placements[piece, position]]
            numbers[frozenset(zip(places, self._labels[self.stickers[piece]].tolist(), strict=True))] = look
        looks, colours = np.full(whole.looks.shape, -1), self._cosets.colours[whole.stickers].tolist()
        for piece, position in np.argwhere(whole.looks >= 0).tolist():
            shown = zip(whole.placements[piece, position].tolist(), colours[piece], strict=True)
            looks[piece, position] = numbers.get(frozenset(shown), -1)
        return looks, kinds, positions

    @cached_property
    def _pair_ends(self) -> list[tuple[int, ...]]:
        """One sticker of each piece of each pair."""
        return [tuple(pair.intersection(self.whole.solved.tolist())) for pair in self._cosets.pairs]

    @cached_property
    def _pair_places(self) -> np.ndarray:
        """[sticker, sticker]: the position of the pair that covers both, or −1."""
        places = np.full((self.whole.size,) * 2, -1)
        for place in range(len(self._stickers), len(self._points)):
            stickers = list(self._points[place])
            places[np.ix_(stickers, stickers)] = place
        return places

    def in_subgroup(self, states: np.ndarray) -> np.ndarray:
        """Whether the subgroup's moves solve each of the whole puzzle's states [n, pieces]."""
        return self._subgroup_colourings.contains(shown_colours(self.whole, states))

    @cached_property
    def _subgroup_colourings(self) -> Colourings:
        return Colourings(np.array([self.whole.no_move[0], *self.subgroup]), self.whole.colours)

    @cached_property
    def precision(self) -> float:
        """The share of this puzzle's solutions that end in the subgroup, estimated from a sample.

        It is 1 unless the subgroup keeps more than the stage sees. ⟨R, U⟩ permutes the cube's corners in only
        a sixth of the ways that their orbits allow.
        """
        if not len(self.subgroup):
            return 1.0
        counts = np.bincount(self.colours)[self.colours]
        order = np.lexsort((self.colours, counts, self._labels != _PAIRED))
        acts = order.argsort()[np.array([self.effect_of(move) for move in self.group])[:, order]]
        group = StabiliserChain(np.concatenate([acts, self.size + self.group.astype(int)], axis=1))
        labels = np.concatenate([self.colours[order], np.full(self.whole.size, -1)])
        random = np.random.default_rng(0)
        tries = (group.random_keeping(labels, random) for _ in range(_TRIES))
        goals = [
            element[self.size :] - self.size
            for element in islice((found for found in tries if found is not None), _SAMPLE)
        ]
        return float(self.in_subgroup(np.array(goals)[:, self.whole.solved]).mean()) if goals else 0.0

    @cached_property
    def stands_for(self) -> list[tuple[int, ...]]:
        """The whole puzzle's positions behind each position: a sticker, a pair's, or none for a parity."""
        return [tuple(sorted(point)) for point in self._points] + [()] * self._values

    def effect_of(self, permutation: np.ndarray) -> np.ndarray:
        """Return what an element of the group, a permutation of the whole puzzle, does to our positions."""
        return np.concatenate([permute(self._points, permutation), self._flipped(permutation[None])[0]])

    def _flipped(self, permutations: np.ndarray) -> np.ndarray:
        """[n, values]: where elements [n, stickers] of the group take the parities' positions."""
        parities = self._cosets.parities(permutations)
        if self._apart:
            flips = parities.repeat(2, axis=1)[:, : self._values]
        else:
            flips = parities @ 2 ** np.arange(parities.shape[1])[::-1, None]
        return np.asarray(len(self._points) + (np.arange(self._values) ^ flips))

    def _kept_symmetries(self, group: np.ndarray) -> Action:
        whole = self.whole.symmetries[max(self.whole.symmetries)]
        group, images = np.unique(group, axis=0), {}
        for g, turn in enumerate(whole.permutations):
            turned = turn[group[:, np.argsort(turn)]]
            if not np.array_equal(np.unique(turned, axis=0), group):
                continue
            points = np.array([*permute(self._points, turn), *self._turned_values(group, turned)])
            if set(points) == set(range(self.size)) and self.is_symmetry(points):
                images[g] = points
        return restricted(whole, np.array(list(images)), np.array(list(images.values())))

    def _turned_values(self, moves: np.ndarray, turned: np.ndarray) -> list[int]:
        """Where a symmetry takes the parities' positions: those of some moves go to the turned moves'."""
        first = len(self._points)
        if self._apart or not self._values:
            return list(range(first, self.size))
        flips, images = ((self._flipped(some)[:, 0] - first).tolist() for some in (moves, turned))
        values = {0: 0}
        for flip, image in zip(flips, images, strict=True):
            values = {a ^ flip: b ^ image for a, b in values.items()} | values
        return [first + values[value] for value in range(self._values)]
