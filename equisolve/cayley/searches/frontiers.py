"""The states in several beams, and one step of them: in torch for any device, or compiled for the CPU.

A child's rank is log π(move), plus its parent's rank or else a share of that rank less the parent's value.
Of the best 2 × width children that cancel no move, the beam keeps the best of each of its ``classes``, up to
its width. Duplicates come mostly from the two orders of commuting moves, so twice the width leaves enough.

Where moves have costs, time is counted in cost: a child waits for as many steps as its move costs. So the
states that compete in one step have all cost the same.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley.engine import Engine
from equisolve.cayley.searches.paths import Array, PathTree
from equisolve.cayley.tables.classes import Classes
from equisolve.cayley.tables.endgame import ABSENT, EndgameTable
from equisolve.kernels import Kernel
from equisolve.kernels.threads import on_threads

CANDIDATES = 2
_sort_codes, _keep_distinct = Kernel("beam.sort_codes"), Kernel("beam.keep_distinct")


class Layer(NamedTuple):
    """Arrays of shape [beam, place, ...]. A score of −∞ marks an empty place.

    A solution can grow at either end, so a state has two contexts of the automaton that forbids cancelling
    moves: one for the end that its moves add to, and one for the other. Its bar is its parent's distance in
    the table, which it must get below to count as a solution.
    """

    states: Array
    scores: Array
    contexts: Array
    other_contexts: Array
    nodes: Array
    bars: Array


class Hits(NamedTuple):
    """States that have reached the table: the beam of each, its node, itself, and its moves to the goal."""

    beams: np.ndarray
    nodes: np.ndarray
    states: np.ndarray
    distances: np.ndarray


class Frontier:
    """Beams that advance together. A subclass gives the arrays' library, and the three costly operations.

    Args:
        engine: The puzzle's tensor operations.
        table: A state leaves its beam when it reaches this table.
        classes: A beam keeps one state of each.
        roots: The number of states that may `join`.
        costs: The steps that each move takes, for a single beam. By default each takes one.
    """

    library: Any
    placement: dict[str, torch.device]

    def __init__(
        self, engine: Engine, table: EndgameTable, classes: Classes, roots: int, costs: np.ndarray | None
    ) -> None:
        self.engine, self.table, self.classes = engine, table, classes
        self.automaton, self._tree = self.native(engine.automaton), PathTree(roots, engine.move_count)
        self._costs = None if costs is None else self.array(costs)[:, None, None]
        self.longest_wait = 1 if costs is None else int(costs.max())
        self._layer: Any = None
        self._parents: list[tuple[Layer, Array]] = []  # with their children's ranks, the latest first

    def join(self, states: np.ndarray, nodes: np.ndarray, bars: np.ndarray) -> None:
        """Add roots [beam, n, pieces], with their numbers [beam, n], where −1 is no root, and their bars."""
        scores = self.array(np.where(nodes < 0, -np.inf, 0).astype(np.float32))
        start = self.array(np.zeros_like(nodes))
        roots = Layer(self.array(states), scores, start, start, self.array(nodes), self.array(bars))
        if self._layer is not None:  # a late root has no past, so it inherits the beam's mean
            alive = self.library.isfinite(self._layer.scores)
            total = self.library.where(alive, self._layer.scores, 0).sum(1)
            scores += (total / alive.sum(1).clip(min=1))[:, None]
            roots = self._joined([self._layer, roots])
        self._layer = roots

    def summary(self, *, ahead: bool) -> tuple[Array, Array]:
        """Return each place's distance, and each beam's number of states outside the table and inside."""
        alive = self.library.isfinite(self._layer.scores)
        distances = self.library.where(alive, self.distances(self._layer.states, ahead), ABSENT)
        inside = (distances < self._layer.bars).sum(1)
        return distances, self.library.stack([alive.sum(1) - inside, inside])

    def survey(self, *, ahead: bool) -> tuple[np.ndarray, Hits | None]:
        """Take out the states that have got below their bars, and return each beam's size with them.

        Looking ``ahead`` takes those with a child in the table, which saves a step's evaluations. This is
        the step's one wait for a device.
        """
        distances, counts = self.summary(ahead=ahead)
        sizes, inside = self.host(counts)
        layer, self._layer = self._layer, self._layer._replace(bars=distances)
        if not inside.any():
            return sizes, None
        near = distances < layer.bars
        self._layer = self._layer._replace(scores=self.library.where(near, -np.inf, layer.scores))
        nodes, states, distances = (self.host(part[near]) for part in (layer.nodes, layer.states, distances))
        return sizes, Hits(np.arange(len(sizes)).repeat(inside), nodes, states, distances.astype(int) + ahead)

    def keep(self, beams: np.ndarray) -> None:
        """Keep the beams with these indices, and drop the others."""
        kept = self.array(beams)
        self._layer = Layer(*(part[kept] for part in self._layer))

    def states(self, count: int) -> Tensor:
        """Return the states of all beams, beam by beam. ``count`` is their total number."""
        states = self._layer.states
        self._alive = self.occupied(self._layer.scores.reshape(-1), count)
        return torch.as_tensor(states.reshape(-1, states.shape[2])[self._alive])

    def advance(self, logits: Tensor, values: Tensor | None, width: int, history: float = 0) -> None:
        """Replace each beam by its best ``width`` children, given the predictions for `states`.

        With values, ``history`` is the share of its parent's rank that a child inherits.
        """
        parents, xp = self._layer, self.library
        scores = parents.scores.reshape(-1)
        base = scores[self._alive] if values is None else history * scores[self._alive] - self.native(values)
        ranks = self.ranks(self.native(logits), base)
        if len(base) < len(scores):
            ranks, known = self._full((len(ranks), len(scores)), -np.inf, scores.dtype), ranks
            ranks[:, self._alive] = known
        ranks = ranks.reshape(len(ranks), *parents.scores.shape)
        if self._costs is not None:
            self._parents = [(parents, ranks), *self._parents[: self.longest_wait - 1]]
            waits = enumerate(self._parents, start=1)
            due = [xp.where(self._costs == wait, early + wait, -np.inf) for wait, (_, early) in waits]
            parents, ranks = self._joined([layer for layer, _ in self._parents]), xp.concatenate(due, axis=2)
        states, scores, places, moves = self.select(parents, ranks, width)
        at = xp.arange(len(states), **self.placement)[:, None], places
        contexts = self.automaton[parents.contexts[at], moves].clip(min=0)
        nodes = self._new_nodes(parents.nodes[at], moves)
        self._layer = Layer(states, scores, contexts, parents.other_contexts[at], nodes, parents.bars[at])

    def switch(self, count: int) -> None:
        """Add to each beam the inverses of its best ``count`` states. It may follow each `advance`."""
        best = Layer(*(part[:, :count] for part in self._layer))
        states = self.native(self.engine.invert(torch.as_tensor(best.states)))
        nodes = self._new_nodes(best.nodes, self.engine.move_count)
        inverses = Layer(states, best.scores, best.other_contexts, best.contexts, nodes, best.bars)
        self._layer = self._joined([self._layer, inverses])

    def trace(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the root of each of some nodes, and the path from there."""
        traced = self.host(self.library.stack(self._tree.trace(self.array(nodes)), 1))
        return traced[:, 0], traced[:, 1:].astype(np.int16)

    def _new_nodes(self, parents: Array, steps: Array) -> Array:
        first = self._tree.size
        self._tree.add(parents, steps)
        return self.library.arange(first, self._tree.size, **self.placement).reshape(parents.shape)

    def _joined(self, layers: list[Layer]) -> Layer:
        return Layer(*(self.library.concatenate(parts, axis=1) for parts in zip(*layers, strict=True)))

    def _full(self, shape: tuple[int, ...], value: float, dtype: Any) -> Array:
        return self.library.full(shape, value, dtype=dtype, **self.placement)

    def array(self, array: np.ndarray) -> Array:
        """Return a NumPy array as this frontier's kind."""
        raise NotImplementedError

    def native(self, tensor: Tensor) -> Array:
        """Return a tensor as this frontier's kind."""
        raise NotImplementedError

    def host(self, array: Array) -> np.ndarray:
        """Return one of this frontier's arrays in NumPy."""
        raise NotImplementedError

    def occupied(self, scores: Array, count: int) -> Array:
        """Return an index of the ``count`` finite scores."""
        raise NotImplementedError

    def distances(self, states: Array, ahead: bool) -> Array:
        """Look up states [beam, place, pieces], or if ``ahead`` the nearest child of each."""
        raise NotImplementedError

    def ranks(self, logits: Array, base: Array) -> Array:
        """Return log π + ``base`` [n] for logits [n, moves], in the shape [moves, n]."""
        raise NotImplementedError

    def select(self, parents: Layer, ranks: Array, width: int) -> tuple[Array, Array, Array, Array]:
        """Given ranks [move, beam, place], return the best children, their ranks, parents and moves."""
        raise NotImplementedError


class TorchFrontier(Frontier):
    """A `Frontier` in torch, for any device. It is the reference."""

    library = torch

    @property
    def placement(self) -> dict[str, torch.device]:  # type: ignore[override]
        return {"device": self.engine.device}

    def array(self, array: np.ndarray) -> Tensor:
        return self.engine.tensor(array)

    def native(self, tensor: Tensor) -> Tensor:
        return tensor

    def host(self, array: Tensor) -> np.ndarray:
        return array.cpu().numpy()

    def occupied(self, scores: Tensor, count: int) -> Tensor:
        return scores.isinf().byte().argsort(stable=True)[:count]

    def distances(self, states: Tensor, ahead: bool) -> Tensor:
        return self.table.child_distances(states).amin(2) if ahead else self.table.distances(states)

    def ranks(self, logits: Tensor, base: Tensor) -> Tensor:
        return (logits.log_softmax(1) + base[:, None]).nan_to_num(*[-torch.inf] * 3).T

    def select(self, parents: Layer, ranks: Tensor, width: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        engine, beams = self.engine, torch.arange(ranks.shape[1], device=self.engine.device)[:, None]
        ranks = (
            ranks.permute(1, 2, 0).masked_fill(self.automaton[parents.contexts] < 0, -torch.inf).flatten(1)
        )
        ranks, choices = ranks.topk(min(CANDIDATES * width, ranks.shape[1]))
        places, moves = choices // engine.move_count, choices % engine.move_count
        children = engine.move(parents.states[beams, places], moves)
        keys, order = self.classes.keys(children).sort(stable=True)  # the best copy comes first
        repeated = torch.zeros_like(order, dtype=torch.bool)
        repeated.scatter_(1, order[:, 1:], keys[:, 1:] == keys[:, :-1])
        scores, best = ranks.masked_fill_(repeated, -torch.inf).topk(min(width, ranks.shape[1]))
        return children[beams, best], scores, places.gather(1, best), moves.gather(1, best)


class CompiledFrontier(Frontier):
    """A `Frontier` that uses compiled CPU kernels.

    Ties are broken by position, so results do not depend on the number of threads.
    """

    library, placement = np, {}

    def array(self, array: np.ndarray) -> np.ndarray:
        return array

    host = array

    def native(self, tensor: Tensor) -> np.ndarray:
        return tensor.numpy()

    def occupied(self, scores: np.ndarray, count: int) -> np.ndarray | slice:
        return slice(None) if count == len(scores) else np.flatnonzero(np.isfinite(scores))

    def distances(self, states: np.ndarray, ahead: bool) -> np.ndarray:
        moves = self.engine.puzzle.moves if ahead else self.engine.puzzle.no_move
        found = self.table.after_moves(states.reshape(-1, states.shape[2]), moves, compiled=True).ravel()
        nearest, hits = np.full(states.shape[:2], ABSENT, np.uint8), np.flatnonzero(found != ABSENT)
        if len(hits):
            np.minimum.at(nearest.reshape(-1), hits // len(moves), found[hits])
        return nearest

    def ranks(self, logits: np.ndarray, base: np.ndarray) -> np.ndarray:
        ranks = logits.T.copy()  # so that NumPy's loops are long
        with np.errstate(all="ignore"):
            ranks -= ranks.max(0)
            ranks += base - np.log(sum(np.exp(ranks)))
        return ranks

    def select(self, parents: Layer, ranks: np.ndarray, width: int) -> tuple[Array, Array, Array, Array]:
        puzzle, (count, beams, places) = self.engine.puzzle, ranks.shape
        ranks, starts = ranks.reshape(count, -1), places * np.arange(beams + 1)
        codes = np.empty((beams, places * count), np.uint64)
        _sort_codes(ranks.view(np.uint32), parents.contexts.ravel(), self.automaton, starts, codes)
        if CANDIDATES * width < codes.shape[1]:
            codes.partition(CANDIDATES * width)
        codes, width = np.sort(codes[:, : CANDIDATES * width]), min(width, codes.shape[1])

        states = np.ascontiguousarray(parents.states).reshape(-1, len(puzzle.pieces))
        children = np.empty((beams, width, states.shape[1]), states.dtype)
        choices, sizes = np.zeros((beams, width), np.int64), np.empty(beams, np.int64)
        seen = np.zeros((beams, 2 << width.bit_length()), np.int64)
        arrays = codes, starts, states, puzzle.moves, children, choices, sizes, seen
        on_threads(lambda counter: _keep_distinct(counter, *arrays, *self.classes.arguments()), beams)
        children, (rows, moves) = children[:, : sizes.max()], np.divmod(choices[:, : sizes.max()], count)
        scores = ranks[moves, rows]
        if beams > 1:
            empty = np.arange(sizes.max()) >= sizes[:, None]
            scores[empty], children[empty], rows = -np.inf, puzzle.solved, rows % max(1, places)
        return children, scores, rows, moves
