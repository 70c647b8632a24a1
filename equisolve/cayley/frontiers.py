"""The beams of several states, and one step of them: in torch for any device, or compiled for the CPU.

Both take the same step. A child's rank is log π(move), plus its parent's rank or else a share of that rank
less the parent's value. Of the best 2 × width children that cancel no move, the beam keeps the best of each
of its ``classes``, up to its width. Duplicates come mostly from the two orders of commuting moves, so twice
the width leaves enough.

A beam may also hold the inverses of its best states. A move on an inverse adds to the other end of the
solution, so each state has two contexts of the automaton that forbids cancelling moves: one for each end.
"""

from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley.classes import Classes
from equisolve.cayley.engine import Engine
from equisolve.cayley.table import ABSENT, EndgameTable
from equisolve.kernels import Kernel
from equisolve.kernels.threads import on_threads

CANDIDATES = 2
_sort_codes, _keep_distinct = Kernel("beam.sort_codes"), Kernel("beam.keep_distinct")


class Frontier(Protocol):
    """The beams of several searches that advance together. A place is an index within one beam.

    Beam i starts from the first ``sizes[i]`` states of ``roots`` [beam, root, pieces].
    """

    def __init__(
        self, engine: Engine, table: EndgameTable, classes: Classes, roots: np.ndarray, sizes: np.ndarray
    ) -> None: ...

    def survey(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each beam's size, and the place of its state nearest the goal (−1 if none is in the table).

        With a table this looks one move ahead, which needs no network evaluation. Without one it tests
        whether a state in the beam is a goal.
        """
        ...

    def trace(self, beams: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return, for each (beam, place), its root's index, the moves from that root, and its state.

        A move after which the state was inverted has the number of moves added to it.
        """
        ...

    def keep(self, beams: np.ndarray) -> None:
        """Keep the beams with these indices, and drop the others."""
        ...

    def states(self, count: int) -> Tensor:
        """Return the states of all beams, beam by beam. `count` is their total number."""
        ...

    def advance(self, logits: Tensor, values: Tensor | None, width: int, history: float = 0) -> None:
        """Replace each beam by its best `width` children, given the predictions for `states`.

        With values, `history` is the share of its parent's rank that a child inherits.
        """
        ...

    def switch(self, count: int) -> None:
        """Add to each beam the inverses of its best `count` states. It may follow each `advance`."""
        ...


class TorchFrontier:
    """A `Frontier` in torch, for any device.

    Tensors have shape [beam, place, ...], and a score of −∞ marks an empty place. Within a step, only
    `survey` synchronises with the device.
    """

    def __init__(
        self, engine: Engine, table: EndgameTable, classes: Classes, roots: np.ndarray, sizes: np.ndarray
    ) -> None:
        self._engine, self._table, self._classes, self._states = engine, table, classes, engine.tensor(roots)
        self._scores = engine.tensor(np.where(np.arange(roots.shape[1]) < sizes[:, None], 0, -np.inf)).float()
        self._contexts = torch.zeros(*roots.shape[:2], 2, dtype=torch.long, device=engine.device)
        self._rows = torch.arange(len(roots), device=engine.device)
        self._history: list[tuple[Tensor, Tensor]] = []  # each step's rows, and parent × 2 × moves + move

    def survey(self) -> tuple[np.ndarray, np.ndarray]:
        sizes, places = self.summary().cpu().numpy()
        return sizes, places

    def summary(self) -> Tensor:
        table, alive = self._table, self._scores.isfinite()
        near = table.child_distances(self._states).amin(2) if table.depth else table.distances(self._states)
        distance, place = near.masked_fill(~alive, ABSENT).min(1)
        return torch.stack([alive.sum(1), place.masked_fill(distance == ABSENT, -1)])

    def trace(self, beams: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        beam, place = map(self._engine.tensor, (beams, places))
        rows, ends, path = self._rows[beam], self._states[beam, place], []
        for then_active, choices in reversed(self._history):
            choice = choices[torch.searchsorted(then_active, rows), place]
            place = choice // (2 * self._engine.move_count)
            path.append(choice % (2 * self._engine.move_count))
        traced = torch.stack([place, *path[::-1]], 1).cpu().numpy()
        return traced[:, 0], traced[:, 1:], ends.cpu().numpy()

    def keep(self, beams: np.ndarray) -> None:
        kept = self._engine.tensor(beams)
        tensors = self._states, self._scores, self._contexts, self._rows
        self._states, self._scores, self._contexts, self._rows = (tensor[kept] for tensor in tensors)

    def states(self, count: int) -> Tensor:
        self._alive = self._scores.isinf().flatten().byte().argsort(stable=True)[:count]
        return self._states.flatten(0, 1)[self._alive]

    def advance(self, logits: Tensor, values: Tensor | None, width: int, history: float = 0) -> None:
        engine, beams = self._engine, torch.arange(len(self._rows), device=self._engine.device)[:, None]
        base = self._scores.flatten()[self._alive]
        base = base if values is None else history * base - values
        ranks = self._scores.new_full((self._scores.numel(), engine.move_count), -torch.inf)
        ranks[self._alive] = (logits.log_softmax(1) + base[:, None]).nan_to_num(*[-torch.inf] * 3)
        following = engine.automaton[self._contexts[..., 0]].flatten(1)
        ranks = ranks.view(following.shape).masked_fill_(following < 0, -torch.inf)
        ranks, choices = ranks.topk(min(CANDIDATES * width, ranks.shape[1]))
        children = engine.move(self._states[beams, choices // engine.move_count], choices % engine.move_count)
        keys, order = self._classes.keys(children).sort(stable=True)  # the best copy comes first
        repeated = torch.zeros_like(order, dtype=torch.bool).scatter_(
            1, order[:, 1:], keys[:, 1:] == keys[:, :-1]
        )
        self._scores, best = ranks.masked_fill_(repeated, -torch.inf).topk(min(width, ranks.shape[1]))
        self._states, choices = children[beams, best], choices.gather(1, best)
        parents = choices // engine.move_count
        ends = following.gather(1, choices).clamp_(min=0), self._contexts[beams, parents, 1]
        self._contexts = torch.stack(ends, 2)
        self._history.append((self._rows, choices + parents * engine.move_count))

    def switch(self, count: int) -> None:
        rows, links = self._history.pop()
        self._states = torch.cat([self._states, self._engine.invert(self._states[:, :count])], 1)
        self._scores = torch.cat([self._scores, self._scores[:, :count]], 1)
        self._contexts = torch.cat([self._contexts, self._contexts[:, :count].flip(2)], 1)
        self._history.append((rows, torch.cat([links, links[:, :count] + self._engine.move_count], 1)))


class CompiledFrontier:
    """A `Frontier` that uses compiled CPU kernels.

    Arrays list all states, beam by beam. Ties are broken by position, so results do not depend on the number
    of threads.
    """

    def __init__(
        self, engine: Engine, table: EndgameTable, classes: Classes, roots: np.ndarray, sizes: np.ndarray
    ) -> None:
        self._puzzle, self._automaton, self._table = engine.puzzle, engine.automaton.numpy(), table
        self._engine, present = engine, np.arange(roots.shape[1]) < sizes[:, None]
        self._classes, self._states, self._sizes = classes, roots[present], sizes
        self._scores: np.ndarray = np.zeros(len(self._states), np.float32)
        self._contexts: np.ndarray = np.zeros((len(self._states), 2), np.int64)
        # Each state's root; then, for each step, parent × 2 × moves + move.
        self._history: list[np.ndarray] = [present.nonzero()[1]]

    def survey(self) -> tuple[np.ndarray, np.ndarray]:
        moves = self._puzzle.moves if self._table.depth else self._puzzle.no_move
        distances = self._table._after_moves(self._states, moves, compiled=True).ravel()
        places, hits = np.full(len(self._sizes), -1), np.flatnonzero(distances != ABSENT)
        if len(hits):
            states, starts = hits[distances[hits].argsort(kind="stable")] // len(moves), self._starts()
            beams, first = np.unique(np.searchsorted(starts, states, "right") - 1, return_index=True)
            places[beams] = states[first] - starts[beams]
        return self._sizes, places

    def trace(self, beams: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        states = ends = self._starts()[beams] + places
        paths = np.empty((len(states), len(self._history) - 1), int)
        for step in reversed(range(paths.shape[1])):
            states, paths[:, step] = np.divmod(self._history[step + 1][states], 2 * len(self._puzzle.moves))
        return self._history[0][states], paths, self._states[ends]

    def keep(self, beams: np.ndarray) -> None:
        kept = np.isin(np.arange(len(self._sizes)), beams).repeat(self._sizes)
        arrays = self._states, self._scores, self._contexts, self._history[-1]
        self._states, self._scores, self._contexts, self._history[-1] = (array[kept] for array in arrays)
        self._sizes = self._sizes[beams]

    def states(self, count: int) -> Tensor:
        return torch.from_numpy(self._states)

    def advance(self, logits: Tensor, values: Tensor | None, width: int, history: float = 0) -> None:
        moves, starts, beams = self._puzzle.moves, self._starts(), len(self._sizes)
        ranks = logits.numpy().T.copy()  # [move, state], so that numpy's loops are long
        with np.errstate(all="ignore"):
            ranks -= ranks.max(0)
            base = self._scores if values is None else history * self._scores - values.numpy()
            ranks += base - np.log(sum(np.exp(ranks)))
        codes = np.empty((beams, self._sizes.max() * len(moves)), np.uint64)
        _sort_codes(ranks.view(np.uint32), self._contexts[:, 0].copy(), self._automaton, starts, codes)
        if CANDIDATES * width < codes.shape[1]:
            codes.partition(CANDIDATES * width)
        codes, width = np.sort(codes[:, : CANDIDATES * width]), min(width, codes.shape[1])

        children = np.empty((beams, width, self._states.shape[1]), self._states.dtype)
        choices, sizes = np.empty((beams, width), np.int64), np.empty(beams, np.int64)
        seen = np.zeros((beams, 2 << width.bit_length()), np.int64)
        arrays = codes, starts, self._states, moves, children, choices, sizes, seen
        on_threads(lambda counter: _keep_distinct(counter, *arrays, *self._classes.arguments()), beams)
        self._states = np.concatenate([rows[:size] for rows, size in zip(children, sizes, strict=True)])
        self._sizes, choices = sizes, choices[np.arange(width) < sizes[:, None]]
        parents, played = np.divmod(choices, len(moves))
        self._scores, self._contexts = ranks[played, parents], self._contexts[parents]
        self._contexts[:, 0] = self._automaton[self._contexts[:, 0], played]
        self._history.append(choices + parents * len(moves))

    def switch(self, count: int) -> None:
        sizes, starts = self._sizes + self._sizes.clip(max=count), self._starts()[:-1]
        places = np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes)
        inverted = places >= self._sizes.repeat(sizes)
        rows = starts.repeat(sizes) + places - inverted * self._sizes.repeat(sizes)
        self._states, self._scores, self._contexts = (
            self._states[rows],
            self._scores[rows],
            self._contexts[rows],
        )
        self._states[inverted] = self._engine.invert(torch.from_numpy(self._states[inverted])).numpy()
        self._contexts[inverted] = self._contexts[inverted, ::-1]
        self._sizes, self._history[-1] = sizes, self._history[-1][rows] + inverted * len(self._puzzle.moves)

    def _starts(self) -> np.ndarray:
        return np.concatenate([[0], self._sizes.cumsum()])
