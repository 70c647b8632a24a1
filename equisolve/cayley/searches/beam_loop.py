"""The one beam loop: from many roots, each with a starting cost, to the solutions that it meets."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from equisolve.cayley.engine import engine_for
from equisolve.cayley.predictors import CheckedPredictor, judge_moves
from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.searches.budget import SpentError
from equisolve.cayley.searches.frontiers import CompiledFrontier, Frontier, Hits, TorchFrontier
from equisolve.cayley.searches.interface import Found
from equisolve.cayley.searches.paths import as_lists, unwound
from equisolve.cayley.tables.classes import Classes
from equisolve.cayley.tables.endgame import ABSENT, EndgameTable
from equisolve.kernels import available
from equisolve.runtime.progress import progress_bar

SLACK = 4
_LEAST_KEPT = 64  # solutions, among which the table's moves decide the cheapest

Widths = Callable[[int, int, float], int]
"""Chooses the next beam width, or 0 to give up.

It is given the step's index, the number of states evaluated in it, and the seconds that this took.
"""


class BeamSolutions(NamedTuple):
    """Paths to the goal, cheapest first.

    Attributes:
        roots: The index of each one's starting state [n].
        paths: Its moves [n, steps], followed by −1.
        totals: Its cost, with that of its root [n].
        nodes: The states that the network evaluated.
        steps: The steps that the beam took.
    """

    roots: np.ndarray
    paths: np.ndarray
    totals: np.ndarray
    nodes: int
    steps: int


class _Outcome(NamedTuple):
    """The states that reached the table and the cost of getting there, with each beam's evaluations."""

    hits: Hits
    spent: np.ndarray
    frontier: Frontier
    nodes: np.ndarray
    widest: int
    steps: int


@dataclass(frozen=True, kw_only=True)
class BeamLoop:
    """A beam's settings, bound to a puzzle. `Beam.loop` makes one, and `Beam` explains them.

    Attributes:
        predictor: Ranks the children. Without one, only roots that are in the table are solved.
        costs: A whole number of steps for each move, or None if each takes one.
        slack: The steps after a first solution, in which more are collected. If it is infinite, even a root
            that is in the table is expanded, for the solutions that do not go straight down.
    """

    puzzle: Puzzle
    predictor: CheckedPredictor | None
    table: EndgameTable
    classes: Classes
    value: bool
    inverse: bool
    switching: float
    history: float
    costs: np.ndarray | None = None
    slack: float = SLACK
    progress: bool = False

    def first_solutions(self, states: np.ndarray, widths: Widths, steps: int) -> list[Found]:
        """Run one beam for each of the states [n, pieces], and return the first solution of each."""
        roots, spent = self._with_inverses(states[:, None], np.zeros((len(states), 1), int))
        outcome = self._run(roots, spent, widths, steps, wanted=1, bound=math.inf)
        order = np.argsort(outcome.spent + outcome.hits.distances, kind="stable")
        beams, first = np.unique(outcome.hits.beams[order], return_index=True)
        paths = dict(zip(beams.tolist(), as_lists(self._finish(outcome, order[first], 1).paths), strict=True))
        return [
            Found(paths.get(row), nodes, outcome.widest) for row, nodes in enumerate(outcome.nodes.tolist())
        ]

    def cheapest_solutions(
        self,
        roots: np.ndarray,
        spent: np.ndarray,
        widths: Widths,
        steps: int,
        *,
        wanted: int,
        bound: float = math.inf,
    ) -> BeamSolutions:
        """Run one beam, which each root joins at the step that equals the cost already spent on it.

        Args:
            roots: States [n, pieces].
            spent: The cost of reaching each [n].
            widths: Is asked for the width of each step.
            steps: The steps after which it gives up.
            wanted: It stops once so many states have reached the table, or ``slack`` steps after the first.
            bound: Only totals below this are of use.
        """
        outcome = self._run(*self._with_inverses(roots[None], spent[None]), widths, steps, wanted, bound)
        found = self._finish(outcome, np.arange(len(outcome.spent)), len(roots), max(wanted, _LEAST_KEPT))
        useful = found.totals < bound
        return found._replace(
            roots=found.roots[useful], paths=found.paths[useful], totals=found.totals[useful]
        )

    def warm_up(self) -> None:
        """Load the compiled code before any timing, by one step from the goal."""
        frontier = self._frontier(1)
        frontier.join(self.puzzle.goals[None, :1], np.zeros((1, 1), int), np.zeros((1, 1), np.uint8))
        frontier.summary(ahead=False)
        logits = torch.zeros(len(frontier.states(1)), len(self.puzzle.moves), device=frontier.engine.device)
        frontier.advance(logits, None, 1)

    @property
    def _compiled(self) -> bool:
        return self.predictor.compiled_steps if self.predictor else available()

    def _frontier(self, roots: int) -> Frontier:
        engine = engine_for(self.puzzle, self.predictor.device if self.predictor else "cpu")
        kind = CompiledFrontier if self._compiled else TorchFrontier
        return kind(engine, self.table, self.classes, roots, self.costs)

    def _with_inverses(self, roots: np.ndarray, spent: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Roots [beam, n, pieces] and then their inverses. One that is its own inverse gets the cost −1."""
        if not self.inverse:
            return roots, spent
        inverses = self.puzzle.inverse(roots)
        new = (inverses != roots).any(axis=2)
        return np.hstack([roots, inverses]), np.hstack([spent, np.where(new, spent, -1)])

    def _run(
        self, roots: np.ndarray, spent: np.ndarray, widths: Widths, steps: int, wanted: int, bound: float
    ) -> _Outcome:
        frontier, ahead = self._frontier(spent.size), wanted == 1 and self.table.depth > 0
        flat = roots.reshape(spent.size, -1)
        distances = self.table.after_moves(flat, self.puzzle.no_move, compiled=self._compiled)[:, 0]
        near = np.flatnonzero((distances != ABSENT) & (spent.ravel() >= 0))
        collected = _Collection(len(roots), wanted, bound, self.slack)
        collected.add(Hits(near // spent.shape[1], near, flat[near], distances[near]), spent.ravel()[near])

        numbers = np.arange(spent.size).reshape(spent.shape)
        bars = distances.reshape(spent.shape)
        joining = spent if self.slack == math.inf else np.where(bars == ABSENT, spent, -1)
        arrivals = set(np.unique(joining[joining >= 0]).tolist()) if self.predictor else set()
        first, last = min(arrivals, default=0), max(arrivals, default=0)
        beams, nodes, widest, step = np.arange(len(roots)), np.zeros(len(roots), int), 0, 0
        latest = np.full(len(roots), last)  # the last step at which each beam had a state or gets a root
        with progress_bar("beam search", steps, show=self.progress, delay=3, leave=False, unit="step") as bar:
            for step, now in enumerate(range(first, first + steps + 1) if arrivals else ()):
                if now in arrivals:
                    due = joining[beams] == now
                    at = np.ix_(beams, due.any(axis=0))
                    frontier.join(roots[at], np.where(due[:, due.any(axis=0)], numbers[at], -1), bars[at])
                sizes, hits = frontier.survey(ahead=ahead)
                if hits:
                    collected.add(hits._replace(beams=beams[hits.beams]), now)
                latest[beams[sizes > 0]] = max(now, last)
                going = latest[beams] + frontier.longest_wait - 1 >= now
                going &= collected.open(now + 1 + self.table.depth + ahead)[beams]
                if step == steps or not going.any():
                    break
                if not going.all():
                    frontier.keep(np.flatnonzero(going))
                    beams, sizes = beams[going], sizes[going]
                try:
                    width, evaluations = self._step(frontier, sizes, widths, step)
                except SpentError:
                    break
                nodes[beams] += evaluations
                if not width:
                    break
                widest = max(widest, width)
                bar.update()
        return _Outcome(*collected.all(), frontier, nodes, widest, step)

    def _step(
        self, frontier: Frontier, sizes: np.ndarray, widths: Widths, step: int
    ) -> tuple[int, np.ndarray]:
        """Evaluate the beams and advance them. Return the width, and each beam's evaluations."""
        assert self.predictor is not None
        engine, count, began = frontier.engine, int(sizes.sum()), time.perf_counter()
        states = frontier.states(count)
        logits, values, asked = (
            torch.empty(0, engine.move_count, device=engine.device),
            None,
            np.zeros(0, int),
        )
        if count:
            logits, values, asked = judge_moves(engine, self.predictor, states)
        width = widths(step, count, time.perf_counter() - began)
        if width:
            # Where every child fits, inverses take only the places that are left.
            spare, inverses = width - int(sizes.max()) * engine.move_count, int(self.switching * width)
            inverses = inverses if spare < 0 else min(inverses, spare)
            frontier.advance(logits, values if self.value else None, width - inverses, self.history)
            if inverses:
                frontier.switch(inverses)
        return width, np.diff(np.append(0, asked).cumsum()[np.append(0, sizes).cumsum()])

    def _finish(
        self, outcome: _Outcome, chosen: np.ndarray, roots: int, limit: int | None = None
    ) -> BeamSolutions:
        """Follow some hits down the table, and back to their ``roots``, of which each beam has so many."""
        costs = np.ones(len(self.puzzle.moves), int) if self.costs is None else self.costs
        rows, tails, totals = self.table.descend(
            outcome.hits.states[chosen], outcome.spent[chosen], costs, limit, compiled=self._compiled
        )
        origins, heads = outcome.frontier.trace(outcome.hits.nodes[chosen[rows]])
        inverted = origins // roots % (1 + self.inverse) > 0
        switches = np.where(inverted, len(self.puzzle.moves), -1).astype(np.int16)
        paths = unwound(self.puzzle, np.column_stack([switches, heads, tails]))
        return BeamSolutions(origins % roots, paths, totals, int(outcome.nodes.sum()), outcome.steps)


class _Collection:
    """The hits of several beams, and whether each beam has enough."""

    def __init__(self, beams: int, wanted: int, bound: float, slack: float) -> None:
        self._wanted, self._slack, self._parts = wanted, slack, list[tuple[np.ndarray, ...]]()
        self._bounds = np.full(beams, bound, float)
        self._beams, self._totals = np.zeros(0, int), np.zeros(0, int)

    def add(self, hits: Hits, spent: np.ndarray | int) -> None:
        totals = spent + hits.distances.astype(int)
        self._parts.append((*hits, np.broadcast_to(spent, totals.shape)))
        self._beams, self._totals = np.append(self._beams, hits.beams), np.append(self._totals, totals)
        np.minimum.at(self._bounds, hits.beams, totals + self._slack + 1)

    def open(self, floor: int) -> np.ndarray:
        """Whether each beam should go on, if no later solution can cost less than ``floor``."""
        if not len(self._totals):
            return self._bounds > floor
        settled = np.bincount(self._beams[self._totals <= floor], minlength=len(self._bounds))
        return (self._bounds > floor) & (settled < self._wanted)

    def all(self) -> tuple[Hits, np.ndarray]:
        """Every hit, and the cost of reaching each."""
        *fields, spent = map(np.concatenate, zip(*self._parts, strict=True))
        return Hits(*fields), spent
