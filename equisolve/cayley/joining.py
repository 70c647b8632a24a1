"""A beam that many starting states join, each at its own step, and that collects many solutions.

Time is counted in cost. A start joins at the cost already spent on it, and a child waits for as many steps as
its move costs. So the states that compete in one step have all cost the same.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch

from equisolve.cayley.classes import plain_classes
from equisolve.cayley.engine import engine_for
from equisolve.cayley.frontiers import CANDIDATES
from equisolve.cayley.predictors import CheckedPredictor, judge_moves
from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.table import ABSENT, EndgameTable
from equisolve.kernels import available

SLACK = 4  # steps after the first solution, in which more are collected
_BRANCHING = 3  # ways through the table that are kept, for each solution that is wanted


class Solutions(NamedTuple):
    """Paths to the goal, cheapest first.

    Attributes:
        starts: The index of each one's starting state [n].
        paths: Its moves [n, steps], among which −1 is no move.
        totals: Its cost, with that of its start [n].
        nodes: The states that the network evaluated.
    """

    starts: np.ndarray
    paths: np.ndarray
    totals: np.ndarray
    nodes: int


class _Waiting(NamedTuple):
    """Children that are not built yet."""

    ranks: np.ndarray
    parents: np.ndarray
    moves: np.ndarray
    states: np.ndarray  # of the parents
    contexts: np.ndarray


class JoiningBeam:
    """One puzzle's predictor and endgame table, ready for many searches.

    Args:
        puzzle: The puzzle. If it has ``costs``, those are its moves' costs, and otherwise each costs 1.
        predictor: Ranks the children. Without one, only starts that are in the table are solved.
        table: A path ends through this table.
    """

    def __init__(self, puzzle: Puzzle, predictor: CheckedPredictor | None, table: EndgameTable) -> None:
        self.puzzle, self.predictor, self.table = puzzle, predictor, table
        self._engine = engine_for(puzzle, predictor.device if predictor else "cpu")
        self._automaton, self._costs = self._engine.automaton.cpu().numpy(), self._engine.costs.cpu().numpy()
        self._classes = plain_classes(puzzle)
        self._compiled = predictor.compiled_steps if predictor else available()

    def search(
        self,
        starts: np.ndarray,
        spent: np.ndarray,
        widths: Callable[[], int],
        *,
        wanted: int,
        steps: int,
        bound: float = math.inf,
        deadline: float = math.inf,
    ) -> Solutions:
        """Return up to ``wanted`` of the cheapest solutions that the beam meets.

        Args:
            starts: States [n, pieces].
            spent: The cost of reaching each [n].
            widths: Is asked for the width of each step.
            wanted: The number of solutions.
            steps: The steps after which it gives up.
            bound: Only totals below this are of use.
            deadline: The value of `time.perf_counter` at which it stops.
        """
        # Every state has a number, its parent's and a move. The starts come first.
        parents, moves = [np.arange(len(starts))], [np.full(len(starts), -1)]
        distances = self._distances(starts)
        near, count, nodes, step = distances != ABSENT, len(starts), 0, 0
        hits = [(np.flatnonzero(near), starts[near], spent[near], distances[near])]
        waiting: defaultdict[int, list[_Waiting]] = defaultdict(list)
        first, last = int(spent.min()), int(spent.max(where=~near, initial=-1))
        while self.predictor and step <= steps and time.perf_counter() < deadline:
            now, totals = first + step, np.concatenate([cost + distance for *_, cost, distance in hits])
            best = now + self.table.depth  # no later solution can be cheaper
            if best >= min(bound, totals.min(initial=best) + SLACK + 1) or (totals <= best).sum() >= wanted:
                break
            if not waiting and now > last:
                break
            width, joining = widths(), np.flatnonzero((spent == now) & ~near)
            numbers, states, contexts = joining, starts[joining], np.zeros(len(joining), int)
            if now in waiting:
                born = self._best(waiting.pop(now), width)
                parents.append(born.parents)
                moves.append(born.moves)
                new, count = count + np.arange(len(born.moves)), count + len(born.moves)
                far = (distances := self._distances(born.states)) == ABSENT
                hits.append((new[~far], born.states[~far], np.full((~far).sum(), now), distances[~far]))
                numbers, states = np.append(numbers, new[far]), np.concatenate([states, born.states[far]])
                contexts = np.append(contexts, born.contexts[far])
            if len(states) and best + 1 < bound:
                nodes += self._expand(numbers, states, contexts, width, now, waiting)
            step += 1
        ends, states, costs, distances = map(np.concatenate, zip(*hits, strict=True))
        rows, tails, totals = self._descend(states, costs, distances.astype(int), max(wanted, 64))
        rows, tails, totals = (array[totals < bound][:wanted] for array in (rows, tails, totals))
        origins, heads = _trace(np.concatenate(parents), np.concatenate(moves), ends[rows])
        return Solutions(origins, np.concatenate([heads, tails], axis=1), totals, nodes)

    def _expand(
        self,
        numbers: np.ndarray,
        states: np.ndarray,
        contexts: np.ndarray,
        width: int,
        now: int,
        waiting: defaultdict[int, list[_Waiting]],
    ) -> int:
        """Rank the children, queue the best for the steps at which they arrive, and count the nodes."""
        assert self.predictor is not None
        logits, values, nodes = judge_moves(self._engine, self.predictor, self._engine.tensor(states))
        ranks, following = logits.cpu().numpy().T.copy(), self._automaton[contexts].T  # [move, state]
        with np.errstate(all="ignore"):
            ranks -= ranks.max(0)
            ranks -= np.log(sum(np.exp(ranks))) + (0 if values is None else values.cpu().numpy())
        ranks[(following < 0) | np.isnan(ranks)] = -np.inf
        for cost in np.unique(self._costs).tolist():
            flat = ranks[choices := np.flatnonzero(self._costs == cost)].ravel()
            if len(best := _largest(flat, CANDIDATES * width)):
                moves, rows = choices[best // len(states)], best % len(states)
                child = _Waiting(
                    flat[best] + cost, numbers[rows], moves, states[rows], following[moves, rows]
                )
                waiting[now + cost].append(child)
        return int(nodes.sum())

    def _best(self, queued: list[_Waiting], width: int) -> _Waiting:
        """The best distinct children, with their own states."""
        merged = _Waiting(*map(np.concatenate, zip(*queued, strict=True)))
        order = _largest(merged.ranks, CANDIDATES * width)
        order = order[np.argsort(-merged.ranks[order])]
        children = play_each(self.puzzle.moves, merged.moves[order], merged.states[order])
        keys = self._classes.after_moves(children, self.puzzle.no_move, compiled=self._compiled)[0]
        kept = np.sort(np.unique(keys, return_index=True)[1])[:width]
        return _Waiting(*(array[order[kept]] for array in merged))._replace(states=children[kept])

    def _distances(self, states: np.ndarray) -> np.ndarray:
        return self.table._after_moves(states, self.puzzle.no_move, compiled=self._compiled)[:, 0]

    def _descend(
        self, states: np.ndarray, costs: np.ndarray, distances: np.ndarray, limit: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Follow the table's shortest paths. Return the row, moves and total of the cheapest, in order."""
        rows, paths = np.arange(len(states)), np.zeros((len(states), 0), np.int16)
        while True:
            order = np.argsort(costs + distances, kind="stable")[: _BRANCHING * limit]
            rows, paths, states, costs = rows[order], paths[order], states[order], costs[order]
            if not (distances := distances[order]).any():
                return rows, paths, costs
            nearer = (
                self.table._after_moves(states, self.puzzle.moves, compiled=self._compiled)
                < distances[:, None]
            )
            # A path that has arrived stays as it is, by the last column.
            going, moves = np.nonzero(np.column_stack([nearer, distances == 0]))
            moves[moves == len(self._costs)] = -1
            rows, paths = rows[going], np.column_stack([paths[going], moves.astype(np.int16)])
            states = play_each(self.puzzle.moves, moves, states[going])
            costs, distances = (
                costs[going] + np.append(self._costs, 0)[moves],
                distances[going] - (moves >= 0),
            )


def play_each(moves: np.ndarray, played: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Apply one of the permutations ``moves`` to each of the states [n, pieces]. Index −1 applies none."""
    table = np.concatenate([moves, np.arange(moves.shape[1], dtype=moves.dtype)[None]]).ravel()
    offsets = (played % (len(moves) + 1) * moves.shape[1]).astype(np.int32)
    return (
        torch.from_numpy(table)
        .index_select(0, torch.from_numpy(offsets[:, None] + states).flatten())
        .view(states.shape)
        .numpy()
    )


def _largest(ranks: np.ndarray, count: int) -> np.ndarray:
    """The indices of the largest finite ranks, in any order."""
    best = np.argpartition(ranks, -count)[-count:] if count < len(ranks) else np.arange(len(ranks))
    return best[np.isfinite(ranks[best])]


def _trace(parents: np.ndarray, moves: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each end's start, and the moves from there, with −1 before a short path."""
    columns = [np.full(len(ends), -1)]
    while (moves[ends] >= 0).any():
        columns.append(moves[ends])
        ends = parents[ends]
    return ends, np.stack(columns[::-1], axis=1).astype(np.int16)
