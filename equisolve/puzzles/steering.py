"""Solving one state under a user's controls and goals, by whichever of three means can.

Exhaustive search comes first, where it is likely to reach. Then a beam follows the network from every
completion of the goal at once. Last, the usual solver runs from the state and from its neighbours.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice, product, zip_longest
from typing import Any

import numpy as np
from torch import Tensor

from equisolve.cayley import Beam, Found, Prediction, SearchJob, as_predictor
from equisolve.cayley.budgets import widening
from equisolve.cayley.harvest import harvest
from equisolve.cayley.predictors import CheckedPredictor
from equisolve.cayley.solver import prepare
from equisolve.puzzles.controls import MoveSet, Shortlist
from equisolve.puzzles.custom import CustomPuzzle
from equisolve.puzzles.domain import Instance
from equisolve.puzzles.goals import Goal, goals_of
from equisolve.puzzles.meeting import MAX_CHILDREN, Ball, meetings
from equisolve.puzzles.placing import from_colours
from equisolve.solving import Attempt, BatchJob
from equisolve.symmetry.colourings import Colourings, is_tractable
from equisolve.symmetry.membership import StabiliserChain

SMALL = 10**13  # states, of which exhaustive search reaches nearly all
BRIEF = 2**16  # children in a level of an exhaustive search that will seldom reach
_COMPLETIONS = 16  # of a partial goal, for each place in the beam
_MOST_COMPLETIONS = 2**16
_WITH_COSTS = 8  # solutions to choose the cheapest from, where each takes a whole solve

Solve = Callable[[Instance, BatchJob[Any]], Attempt]


class Steering:
    """The means of solving one puzzle's states with a `MoveSet`.

    Args:
        moves: The moves to use, with their costs.
        count: The number of solutions wanted.
        network: The predictor of the whole puzzle and its beam, if there is one that may be used.
        usual: Solves a state of the whole puzzle as if there were no controls.
        formulas: Solves a state of a puzzle with fewer moves, if that is allowed.
        exhaustive: Whether exhaustive search is allowed.
    """

    def __init__(
        self,
        moves: MoveSet,
        count: int,
        network: tuple[CheckedPredictor, Beam] | None,
        usual: Solve,
        formulas: Solve | None,
        *,
        exhaustive: bool,
    ) -> None:
        self.moves, self.puzzle, self.count, self.exhaustive = moves, moves.puzzle, count, exhaustive
        self.network, self.usual, self.formulas = network, usual, formulas
        if network and moves.restricted:
            self.network = (
                (_with_moves(network[0], moves.numbers), network[1]) if self.puzzle.invertible else None
            )
        self._plain_goals = lru_cache(maxsize=1)(partial(goals_of, any_orientation=False))
        self._colourings = lru_cache(maxsize=128)(self._new_colourings)
        self._completions = lru_cache(maxsize=32)(self._new_completions)
        self._balls = lru_cache(maxsize=2)(lambda goal: Ball(self.puzzle, goal.pattern[None]))
        self._derived = lru_cache(maxsize=2)(self._new_puzzle)

    def solve(self, instance: Instance, job: BatchJob[Any]) -> Attempt:
        """The best solution, with all that were found as the detail "solutions". They are not yet checked."""
        state, goals, seconds = (
            instance.state,
            instance.goals or self._plain_goals(instance.puzzle),
            job.seconds,
        )
        if self.moves.restricted:
            goals = tuple(goal for goal in goals if self._may_reach(goal, state))
            if not goals:
                names = " ".join(self.puzzle.move_names)
                return Attempt(error=f"the moves {names} cannot bring this state to the goal", invalid=True)
        small = self._is_small(goals[0])
        if self.network and not small:
            prepare(self.puzzle, *self.network)
        began, found = time.perf_counter(), Shortlist(self.moves, state, goals, self.count)
        deadline, nodes, error = math.inf if seconds is None else began + seconds, 0, None
        if self.exhaustive and (small or self.count > 1 or not goals[0].mask.all() or not self.network):
            self._exhaust(found, state, goals, deadline, MAX_CHILDREN if small else BRIEF)
        if not found.full and self.network and (len(found) == 0 or not small):
            nodes += self._follow_network(found, state, goals, deadline)
        if not found.full and (len(found) == 0 or not small):
            more, error = self._solve_neighbours(found, state, goals, deadline, job)
            nodes += more
        if not (best := found.best()):
            error = error or "the search found no solution with these moves"
            return Attempt(None, nodes, time.perf_counter() - began, error)
        paths = [self.moves.numbers[path].tolist() for _, _, path, _ in best]
        details = {"method": best[0][3], "solutions": paths} | (
            {} if self.moves.costs is None else {"cost": best[0][0], "costs": [kept[0] for kept in best]}
        )
        return Attempt(paths[0], nodes, time.perf_counter() - began, details=details)

    def _new_colourings(self, goal: Goal) -> Colourings | None:
        return Colourings(self.puzzle.moves, goal.pattern + 1) if is_tractable(self.puzzle.moves) else None

    def _may_reach(self, goal: Goal, state: np.ndarray) -> bool:
        return (colourings := self._colourings(goal)) is None or goal.shown(state) + 1 in colourings

    def _is_small(self, goal: Goal) -> bool:
        if goal.mask.all() and not self.moves.restricted and self.network:
            return False
        colourings = self._colourings(goal)
        return colourings is not None and (colourings.count or math.inf) <= SMALL

    def _exhaust(
        self, found: Shortlist, state: np.ndarray, goals: tuple[Goal, ...], deadline: float, most: int
    ) -> None:
        each = 1 if self.count == 1 and self.moves.costs is None else 200 + 20 * self.count
        searches = [
            meetings(self._balls(goal), goal.shown(state), deadline, each=each, most=most) for goal in goals
        ]
        for length, parts in enumerate(zip_longest(*searches, fillvalue=list[list[int]]())):
            for path in chain.from_iterable(parts):
                found.add(path, "table")
            if found.suffices(length + 1):
                return

    def _new_completions(self, goal: Goal, count: int) -> np.ndarray:
        """Up to ``count`` permutations that moves can make, and that leave the pattern as it is."""
        elements, rng = self.puzzle.no_move, np.random.default_rng(0)
        if goal.mask.all() or not is_tractable(self.puzzle.moves):
            return elements
        order = np.argsort(~goal.mask, kind="stable")  # the group settles the stickers that matter first
        group = StabiliserChain(np.argsort(order)[self.puzzle.moves[:, order]])
        labels = goal.pattern[order], np.where(goal.mask, np.arange(len(order)), -1)[order]
        tries = (group.random_keeping(label, rng) for _ in range(24) for label in labels)
        steps = np.array(
            [order[step][np.argsort(order)] for step in tries if step is not None], elements.dtype
        )
        for _ in range(count.bit_length() + 12):
            further = np.take_along_axis(
                steps[rng.integers(len(steps), size=len(elements))], elements, axis=1
            )
            elements = np.concatenate([elements, further])
            first = np.unique(elements.view(f"V{elements[0].nbytes}"), return_index=True)[1]
            elements = elements[np.sort(first)[:count]]
        return elements

    def _roots(self, state: np.ndarray, goals: tuple[Goal, ...], width: int) -> np.ndarray:
        """States whose whole solutions each meet one of the goals."""
        count, roots = max(1, min(_MOST_COMPLETIONS, _COMPLETIONS * width) // len(goals)), []
        for goal in goals:
            whole = goal.puzzle.permutation(goal.relative(state))
            colourings = self._colourings(goal) if self.moves.restricted else None
            if not self.moves.restricted or (colourings and whole in colourings.group):
                roots.append(whole[self._completions(goal, count)[:, self.puzzle.solved]])
        return np.concatenate(roots) if roots else self.puzzle.goals[:0]

    def _follow_network(
        self, found: Shortlist, state: np.ndarray, goals: tuple[Goal, ...], deadline: float
    ) -> int:
        assert self.network is not None
        predictor, beam = self.network

        def attempt(width: int) -> Found:
            width, nodes = min(width, max(beam.width, beam.max_width or 0)), 0
            settings, roots = replace(beam, width=width), self._roots(state, goals, width)
            if not len(roots) or not settings.batch_size(self.puzzle, predictor.device):
                return Found(None)
            job = SearchJob(puzzle=self.puzzle, predictor=predictor, states=roots, deadline=deadline)
            for crop in harvest(job, settings, self.moves.costs):
                nodes += crop.nodes
                for path in sorted(crop.paths, key=self.moves.cost)[: 50 + 10 * self.count]:
                    found.add(path, "network" if nodes else "table")
                if found.suffices(crop.later):
                    break
            return Found(None, nodes)

        if deadline < math.inf:
            return widening(attempt, min(64, beam.width), lambda: deadline - time.perf_counter()).nodes
        return sum(attempt(width).nodes for width in beam.widths() if width == beam.width or not len(found))

    def _new_puzzle(self, goal: Goal) -> CustomPuzzle:
        moves = dict(zip(self.puzzle.move_names, self.puzzle.moves, strict=True))
        return CustomPuzzle(self.puzzle.name, moves, goal=goal.pattern.tolist(), pieces="auto")

    def _starts(self, state: np.ndarray, goals: tuple[Goal, ...]) -> Iterator[tuple[list[int], Goal]]:
        """Ever longer first moves, each with every goal, of which the nearest looking come first."""
        nearest = sorted(goals, key=lambda goal: int((goal.shown(state) != goal.pattern).sum()))
        for length in range(4):
            for prefix, goal in product(product(range(len(self.puzzle.moves)), repeat=length), nearest):
                yield list(prefix), goal

    def _solve_neighbours(
        self,
        found: Shortlist,
        state: np.ndarray,
        goals: tuple[Goal, ...],
        deadline: float,
        job: BatchJob[Any],
    ) -> tuple[int, str | None]:
        """The nodes that it took, and what the last failure said."""
        if (solve := self.formulas if self.moves.restricted else self.usual) is None:
            return 0, None
        least = max(
            self.count - len(found), _WITH_COSTS if self.moves.costs is not None else min(3, len(goals))
        )
        nodes, error = 0, None
        for tried, (prefix, goal) in enumerate(islice(self._starts(state, goals), 4 * least + 8)):
            left = deadline - time.perf_counter()
            if (tried >= least and found.full) or (tried and (left <= 0 or not len(found))):
                break
            start = self.puzzle.play(state, prefix)
            instance = Instance(self.puzzle, goal.relative(start))
            if self.moves.restricted:
                derived = self._derived(goal)
                instance = Instance(derived, from_colours(derived, list(map(str, goal.shown(start)))))
            share = None if left == math.inf else max(left, 1e-3) / max(1, least - tried)
            attempt = solve(instance, replace(job, seconds=share))
            nodes, error = nodes + attempt.nodes, attempt.error
            if attempt.solution is not None:
                found.add([*prefix, *attempt.solution], attempt.details["method"])
        return nodes, error


def _with_moves(predictor: CheckedPredictor, numbers: np.ndarray) -> CheckedPredictor:
    """A predictor with the logits of some moves. A state is worth less as its other moves are more likely."""

    def narrowed(states: Tensor) -> Prediction:
        logits, values = predictor(states)
        if logits is None or logits.shape[1] == 1:
            return Prediction(logits, values)
        kept = logits[:, numbers.tolist()]
        return Prediction(kept, None if values is None else values + logits.logsumexp(1) - kept.logsumexp(1))

    vars(narrowed)["device"] = predictor.device
    return as_predictor(narrowed, "auto" if predictor.compiled_steps else "torch")
