"""The states in several beams, and one step of them, in torch for any device.

A child's rank is log π(move), plus its parent's rank or else a share of that rank less the parent's value.
Of the best 2 × width children that cancel no move, the beam keeps the best of each class, up to its width.
Duplicates come mostly from the two orders of commuting moves, so twice the width leaves enough.

Where moves have costs, time is counted in cost: a child waits for as many steps as its move costs. So the
states that compete in one step have all cost the same.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley.engine import upload
from equisolve.cayley.searches.paths import PathTree
from equisolve.cayley.tables.classes import Ties
from equisolve.cayley.tables.endgame import ABSENT, EndgameTable

CANDIDATES = 2

Transform = Callable[[Tensor], Tensor]


class Mover(Protocol):
    """What a beam needs of a puzzle's rules. An `Engine` is one."""

    automaton: Tensor

    def move(self, states: Tensor, moves: Tensor) -> Tensor: ...


class Layer(NamedTuple):
    """Tensors of shape [beam, place, ...]. A score of −∞ marks an empty place.

    A solution can grow at either end, so a state has two contexts of the automaton that forbids cancelling
    moves: one for the end that its moves add to, and one for the other. Its bar is its parent's distance in
    the table, which it must get below to count as a solution.
    """

    states: Tensor
    scores: Tensor
    contexts: Tensor
    other_contexts: Tensor
    nodes: Tensor
    bars: Tensor


class Frontier:
    """Beams that advance together. No method waits for the device, except `survey` and `trace`.

    Args:
        mover: Applies moves.
        keys: Gives the class of each state. A beam keeps one state of each.
        roots: The number of states that may `join`.
        costs: The steps that each move takes, for a single beam. By default each takes one.

    Attributes:
        layer: The states of this step. After `advance`, the best come first.
    """

    layer: Layer

    def __init__(self, mover: Mover, keys: Transform, roots: int, costs: np.ndarray | None = None) -> None:
        self._mover, self._keys, self._moves = mover, keys, mover.automaton.shape[1]
        self._tree = PathTree(roots, self._moves)
        self._costs = None if costs is None else self._tensor(costs)
        self.longest_wait = 1 if costs is None else int(costs.max())
        self._parents: list[tuple[Layer, Tensor]] = []  # with their children's ranks, the latest first

    def join(self, states: np.ndarray, nodes: np.ndarray, bars: np.ndarray) -> None:
        """Add roots [beam, n, pieces], with their numbers [beam, n], where −1 is no root, and their bars."""
        scores = np.where(nodes < 0, -np.inf, 0).astype(np.float32)
        roots = Layer(*map(self._tensor, (states, scores, 0 * nodes, 0 * nodes, nodes, bars)))
        if hasattr(self, "layer"):  # a late root has no past, so it inherits the beam's mean
            known = self.layer.scores.nan_to_num(neginf=torch.nan)
            roots.scores.add_(known.nanmean(1, keepdim=True).nan_to_num())
            roots = _joined([self.layer, roots])
        self.layer = roots

    def survey(self, table: EndgameTable, ties: Ties, *, ahead: bool) -> tuple[Tensor, np.ndarray]:
        """Empty the places of the *hits*, which are the states that have got below their bars.

        Looking ``ahead`` takes each state's nearest child, which saves a step's evaluations. If ``ties``
        has missed any, it is made exact, and the table is asked again.

        Returns:
            The hits as booleans [beam, place]; and each beam's number of other states, number of hits, and
            least distance of a hit [3, beam].
        """
        states, empty = self.layer.states, self.layer.scores.isinf()
        distances = table.child_distances(states, ties).amin(2) if ahead else table.distances(states, ties)
        hits = distances.masked_fill_(empty, ABSENT) < self.layer.bars
        nearest = distances.masked_fill(~hits, ABSENT).amin(1)
        parts = (~(empty | hits)).sum(1), hits.sum(1), nearest, ties.missed.expand(len(hits))
        summary = torch.stack([part.long() for part in parts]).cpu().numpy()
        if summary[3].any() and not ties.exact:
            ties.exact = True
            return self.survey(table, ties, ahead=ahead)
        self.layer = self.layer._replace(
            scores=self.layer.scores.masked_fill(hits, -torch.inf), bars=distances
        )
        return hits, summary[:3]

    def pick(self, chosen: Tensor, count: int) -> Layer:
        """Return the ``count`` places at which ``chosen`` [beam, place] is true, in one row."""
        places = _places(chosen, count)
        return Layer(*(part.flatten(0, 1)[places] for part in self.layer))

    def keep(self, beams: np.ndarray) -> None:
        """Keep the beams with these indices, and drop the others."""
        kept = self._tensor(beams)
        self.layer = Layer(*(part[kept] for part in self.layer))

    def states(self, count: int) -> Tensor:
        """Return the states of all beams, beam by beam. ``count`` is their total number."""
        self._alive = _places(self.layer.scores.isfinite(), count)
        return self.layer.states.flatten(0, 1)[self._alive]

    def advance(self, logits: Tensor, values: Tensor | None, width: int, history: float = 0) -> None:
        """Replace each beam by its best ``width`` children, given the predictions for `states`.

        With values, ``history`` is the share of its parent's rank that a child inherits.
        """
        parents, ranks = self._due(self._ranks(logits, values, history))
        beams, ranks = torch.arange(len(ranks), device=ranks.device)[:, None], ranks.flatten(1)
        ranks, choices = ranks.topk(min(CANDIDATES * width, ranks.shape[1]))
        children = self._mover.move(parents.states[beams, choices // self._moves], choices % self._moves)
        keys, order = self._keys(children).sort(stable=True)  # the best copy comes first
        repeated = torch.zeros_like(order, dtype=torch.bool)
        repeated.scatter_(1, order[:, 1:], keys[:, 1:] == keys[:, :-1])
        scores, best = ranks.masked_fill_(repeated, -torch.inf).topk(min(width, ranks.shape[1]))
        choices = choices.gather(1, best)
        contexts, others, nodes, bars = (part[beams, choices // self._moves] for part in parents[2:])
        contexts = self._mover.automaton[contexts, choices % self._moves].clamp_(min=0)
        nodes = self._tree.add(nodes, choices % self._moves)
        self.layer = Layer(children[beams, best], scores, contexts, others, nodes, bars)

    def switch(self, count: int, invert: Transform) -> None:
        """Add to each beam the inverses of its best ``count`` states. It may follow each `advance`."""
        states, scores, contexts, others, nodes, bars = (part[:, :count] for part in self.layer)
        inverses = Layer(invert(states), scores, others, contexts, self._tree.add(nodes, self._moves), bars)
        self.layer = _joined([self.layer, inverses])

    def trace(self, nodes: Tensor) -> tuple[np.ndarray, np.ndarray]:
        """Return the root of each of some nodes, and the path from there."""
        traced = self._tree.trace(nodes).cpu().numpy()
        return traced[:, 0], traced[:, 1:].astype(np.int16)

    def _ranks(self, logits: Tensor, values: Tensor | None, history: float) -> Tensor:
        """Each child's rank [beam, place, move], which is −∞ if its move cancels."""
        scores = self.layer.scores
        base = scores.flatten()[self._alive]
        base = base if values is None else history * base - values
        ranks = scores.new_full((scores.numel(), self._moves), -torch.inf)
        ranks[self._alive] = (logits.log_softmax(1) + base[:, None]).nan_to_num(*[-torch.inf] * 3)
        cancelling = self._mover.automaton[self.layer.contexts] < 0
        return ranks.view(cancelling.shape).masked_fill_(cancelling, -torch.inf)

    def _due(self, ranks: Tensor) -> tuple[Layer, Tensor]:
        """The parents that have children to arrive at the next step, and those children's ranks."""
        if self._costs is None:
            return self.layer, ranks
        self._parents = [(self.layer, ranks + self._costs), *self._parents[: self.longest_wait - 1]]
        waits = enumerate(self._parents, start=1)
        due = [early.masked_fill(self._costs != wait, -torch.inf) for wait, (_, early) in waits]
        return _joined([layer for layer, _ in self._parents]), torch.cat(due, 1)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return upload(array, self._mover.automaton.device)


def _places(chosen: Tensor, count: int) -> Tensor:
    """The flat indices of the true entries. Knowing their count, it need not wait as `nonzero` does."""
    return (~chosen).flatten().byte().argsort(stable=True)[:count]


def _joined(layers: list[Layer]) -> Layer:
    return Layer(*(torch.cat(parts, 1) for parts in zip(*layers, strict=True)))
