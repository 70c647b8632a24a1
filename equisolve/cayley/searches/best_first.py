"""Batched weighted A* and Q*: searches that keep every state they meet, and expand the most promising.

Their tree, queue and table stay on the host, and only the network runs on a GPU.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import torch

from equisolve.cayley.engine import engine_for
from equisolve.cayley.predictors import CheckedPredictor, judge_moves
from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.searches.budget import Budget
from equisolve.cayley.searches.interface import Found, Search, SearchJob
from equisolve.cayley.searches.paths import as_lists, unwound
from equisolve.cayley.searches.queues import Queue, Tree
from equisolve.cayley.searches.widening import Widening, best_of_passes
from equisolve.cayley.tables.classes import beam_classes
from equisolve.cayley.tables.endgame import ABSENT, check_depth, endgame_table
from equisolve.errors import InputError
from equisolve.runtime.machine import free_memory
from equisolve.runtime.progress import progress_bar


@dataclass(frozen=True, kw_only=True)
class BestFirst(Search):
    """What `AStar` and `QStar` share."""

    width: int = 64
    weight: float = 0.6
    inverse: bool = True
    table_depth: int | None = None
    max_nodes: int = 1_000_000

    _queues_moves: ClassVar[bool]

    def __post_init__(self) -> None:
        check_depth(self.table_depth)
        if not all(isinstance(count, int) and count >= 1 for count in (self.width, self.max_nodes)):
            raise InputError(
                f"width and max_nodes must be whole numbers of at least 1, not {self.width} and "
                f"{self.max_nodes}"
            )
        if not 0 <= self.weight <= 1:
            raise InputError(f"the weight of the path must be from 0 to 1, not {self.weight}")

    def batch_size(self, puzzle: Puzzle, device: torch.device) -> int:
        """Return 1, as each state has its own search, or 0 if ``max_nodes`` would not fit in memory."""
        each = 200 + 4 * len(puzzle.pieces) + 32 * len(puzzle.moves) * self._queues_moves
        return int(each * self.max_nodes <= free_memory(torch.device("cpu")))

    def prepare(self, puzzle: Puzzle, predictor: CheckedPredictor) -> None:
        """Load the endgame table and the compiled code."""
        table = endgame_table(puzzle, self.table_depth)
        table.after_moves(puzzle.goals, puzzle.no_move, compiled=predictor.compiles)
        beam_classes(puzzle).after_moves(puzzle.goals, puzzle.no_move, compiled=predictor.compiles)

    def run(self, job: SearchJob) -> list[Found]:
        """Search once for the job's state, or under a time budget several times, ever wider."""
        budget = Budget(job.deadline, job.overtime)
        widening = Widening(budget, self.width, max(self.width, self.max_nodes * job.timed))
        return [
            best_of_passes(lambda width: _Pass(replace(self, width=width), job, widening).run(), widening)
        ]


@dataclass(frozen=True, kw_only=True)
class AStar(BestFirst):
    """Batched weighted A*, the search of DeepCubeA (Agostinelli and others, 2019).

    Each step expands the states with the least ``weight`` × moves so far + value, and evaluates all of their
    children. The search ends when no waiting state has a lower cost than the best solution. So with weight 1,
    and values that never overestimate, the solution is optimal. If the predictor gives no values, paths are
    ranked by their summed log-probability, and the first solution ends the search.

    Args:
        width: The number of states expanded at each step. Under a time budget it is the first width tried.
        weight: The weight of the moves so far, from 0 to 1. Less gives longer solutions sooner.
        inverse: Also search from the inverse state, if the puzzle has inverses.
        table_depth: Finish by the table of states this near the goal. None takes the default table.
        max_nodes: The number of network evaluations after which the search stops.

    Example:
        >>> from equisolve.cayley import search
        >>> ring = Puzzle("ring", {"turn": [1, 2, 3, 4, 0], "back": [4, 0, 1, 2, 3]})
        >>> blind = lambda states: torch.zeros(len(states))
        >>> search(ring, blind, [[2, 3, 4, 0, 1]], AStar(weight=1, table_depth=0), backend="torch")[0].moves
        ('back', 'back')
    """

    _queues_moves: ClassVar[bool] = False


@dataclass(frozen=True, kw_only=True)
class QStar(BestFirst):
    """Q* search (Agostinelli and others, 2021): weighted A* that ranks children without evaluating them.

    One evaluation of a state estimates the distance after each of its moves, as value − 1 + (best logit −
    the move's logit). `equisolve.training.QLearningTask` trains a network to mean just that. The queue holds
    moves, and a child is made and evaluated only when its move is taken. With values alone every child is
    evaluated, and with logits alone paths are ranked by their summed log-probability.

    Args:
        width: The number of moves taken at each step. Under a time budget it is the first width tried.
        weight: The weight of the moves so far, from 0 to 1. Less gives longer solutions sooner.
        inverse: Also search from the inverse state, if the puzzle has inverses.
        table_depth: Finish by the table of states this near the goal. None takes the default table.
        max_nodes: The number of network evaluations after which the search stops.
    """

    _queues_moves: ClassVar[bool] = True


class _Pass:
    """One search of one state. The queue holds node × (moves + 1) + move, where the last move means all."""

    def __init__(self, settings: BestFirst, job: SearchJob, widening: Widening) -> None:
        self.settings, self.job, self.puzzle, self.widening = settings, job, job.puzzle, widening
        self.engine = engine_for(job.puzzle, job.predictor.device)
        self.table = endgame_table(job.puzzle, settings.table_depth)
        self.classes, self.compiled = beam_classes(job.puzzle), job.predictor.compiles
        self.tree, self.queue, self.all = Tree(job.puzzle), Queue(), len(job.puzzle.moves)
        self.nodes, self.length, self.end = 0, math.inf, -1
        self.by_policy = False  # whether the predictor has turned out to give no values

    def run(self) -> Found:
        settings, starts = self.settings, self.job.states
        if settings.inverse and self.puzzle.invertible and not self.puzzle.directed:
            starts = np.concatenate([starts, self.puzzle.inverse(starts)])
        self._visit(
            self.tree.add(starts, self._keys(starts), np.full(len(starts), -1), np.arange(len(starts)))
        )
        name = type(settings).__name__
        with progress_bar(name, None, show=self.job.progress, delay=3, leave=False, unit=" nodes") as bar:
            while self.nodes < settings.max_nodes and self._has_time():
                solved_cost = -math.inf if self.by_policy else settings.weight * self.length
                entries = self.queue.pop(settings.width, below=math.inf if self.end < 0 else solved_cost)
                if not len(entries):
                    break
                self._visit(self._grow(*np.divmod(entries, self.all + 1)))
                bar.update(self.nodes - bar.n)
        if self.end < 0:
            return Found(None, self.nodes, settings.width)
        root, path = self.tree.path(self.end)
        end, costs = self.tree.states[[self.end]], np.ones(self.all, int)
        [ending] = self.table.descend(end, np.zeros(1, int), costs, compiled=self.compiled).paths
        switch = self.all if root else -1
        [moves] = as_lists(unwound(self.puzzle, np.array([[switch, *path, *ending]])))
        return Found(moves, self.nodes, settings.width)

    def _has_time(self) -> bool:
        return self.widening.budget.left(solved=self.widening.solved or self.end >= 0) > 0

    def _keys(self, states: np.ndarray) -> np.ndarray:
        return np.asarray(
            self.classes.after_moves(states, self.puzzle.no_move, compiled=self.compiled)[0].ravel()
        )

    def _grow(self, parents: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """Add the children that are new, or are reached in fewer moves than before."""
        if moves[0] == self.all:
            rows, moves = self.puzzle.legal(self.tree.states[parents]).nonzero()
            parents = parents[rows]
        children = self.puzzle.moves[moves[:, None], self.tree.states[parents]]
        return self.tree.add(children, self._keys(children), parents, moves)

    def _visit(self, nodes: np.ndarray) -> None:
        """Note any solution among new nodes, and evaluate and queue those that could give a shorter one."""
        if not len(nodes):
            return
        states, depths = self.tree.states[nodes], self.tree.depths[nodes]
        left = self.table.after_moves(states, self.puzzle.no_move, compiled=self.compiled)[:, 0].astype(int)
        if self.table.depth:  # one move beyond the table needs no evaluation either
            beyond = self.table.after_moves(states, self.puzzle.playable, compiled=self.compiled).min(1)
            left = np.minimum(left, beyond.astype(int) + 1)
        lengths = np.where(left < ABSENT, depths + left, math.inf)
        if lengths.min() < self.length:
            self.length, self.end = lengths.min(), int(nodes[lengths.argmin()])
        going = (left == ABSENT) & (depths + self.table.depth + 1 < self.length)
        if going.any():
            self._evaluate(nodes[going])

    def _evaluate(self, nodes: np.ndarray) -> None:
        predictor, states = self.job.predictor, self.engine.tensor(self.tree.states[nodes])
        spent = self.settings.weight * self.tree.depths[nodes]
        if not (self.settings._queues_moves or self.by_policy):
            logits, values = predictor(states)
            self.nodes += len(nodes)
            if values is not None or (logits is not None and logits.shape[1] == 1 < self.all):
                distances = (logits if values is None else values).flatten().cpu().numpy()  # type: ignore[union-attr]
                return self.queue.push(spent + distances.clip(0), nodes * (self.all + 1) + self.all)
        logits, values, cost = judge_moves(self.engine, predictor, states)
        self.nodes += int(cost.sum())
        if values is None:
            self.by_policy = True
            costs = self.tree.extend_surprises(nodes, -logits.log_softmax(1).cpu().numpy())
        else:
            after = (values + logits.amax(1) - 1)[:, None] - logits if predictor.has_logits else -logits
            costs = (spent + self.settings.weight)[:, None] + after.cpu().numpy().clip(0)
        return self.queue.push(costs.ravel(), (nodes[:, None] * (self.all + 1) + np.arange(self.all)).ravel())
