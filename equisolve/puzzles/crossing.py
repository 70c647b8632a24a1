"""Search across stages: many solutions of one stage compete in the next stage's beam.

Before each stage, every candidate is also turned by the symmetries that keep the current group, and inverted.
Each of those is as far from the goal, but may be nearer to the next subgroup.
"""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from equisolve.cayley import Beam, Puzzle, Symmetry, as_predictor, endgame_table
from equisolve.cayley.anytime import RESERVE, WIDENING
from equisolve.cayley.backends import Backend
from equisolve.cayley.classes import MAX_ORDER
from equisolve.cayley.joining import JoiningBeam, play_each
from equisolve.puzzles.pipelines import PartialSolution, StageSearch
from equisolve.puzzles.shortening import shorten
from equisolve.puzzles.stages import products
from equisolve.runtime.progress import progress_bar

FIRST_WIDTH = 64
MAX_WIDTH = 2**18
STARTS = 3  # that join a stage, for each place in its beam
TRIAL_SHARE = 0.07  # of the time left, for a pass that measures each stage's pace
_TAPER = 0.25  # of a stage's time, in which its beam narrows
_KICKS, _KICKED = 8, 256
_CHUNK, _TESTED = 2**14, 2**11


class _Handover(NamedTuple):
    """For each candidate after a stage: its source, how that was turned, and the stage's moves."""

    sources: np.ndarray
    turns: np.ndarray
    inverted: np.ndarray
    paths: np.ndarray


class _Pass(NamedTuple):
    """One run through the stages, with the seconds that each took for one place in its beam."""

    found: PartialSolution
    paces: list[float]


class _Stage:
    """A stage with its beam, and the symmetries that show it a candidate in different ways."""

    def __init__(self, search: StageSearch, symmetry: Symmetry, backend: Backend) -> None:
        assert search.projection is not None
        assert isinstance(search.settings, Beam)
        self.puzzle, self.projection, self.settings = search.puzzle, search.projection, search.settings
        predictor = None if search.network is None else as_predictor(search.network, backend)
        table = endgame_table(
            self.puzzle, self.settings.table_depth, predictor.device if predictor else "cpu"
        )
        self.beam, whole = JoiningBeam(self.puzzle, predictor, table), symmetry.puzzle
        self.words = [list(self.projection.words[name]) for name in self.puzzle.move_names]
        self.moves = products(whole, dict(zip(self.puzzle.move_names, self.words, strict=True)))

        def turned(moves: np.ndarray, image: np.ndarray) -> frozenset[bytes]:
            return frozenset(map(np.ndarray.tobytes, image[moves[:, np.argsort(image)]]))

        images, views = whole.symmetries[symmetry.group.order].permutations, dict[frozenset[bytes], int]()
        for g, image in enumerate(images):
            if turned(self.projection.group, image) == turned(self.projection.group, images[0]):
                views.setdefault(turned(self.projection.subgroup, np.argsort(image)), g)
        self.turns = list(views.values())
        self.sides = 1 + (self.settings.inverse and whole.invertible)


class CrossingSearch:
    """Solves states of a puzzle through a pipeline of stages whose settings are a `Beam`."""

    def __init__(self, puzzle: Puzzle, pipeline: Sequence[StageSearch], backend: Backend) -> None:
        self.puzzle = puzzle
        self._symmetry = Symmetry(puzzle, max(order for order in puzzle.symmetries if order <= MAX_ORDER))
        self._stages = [_Stage(search, self._symmetry, backend) for search in pipeline]
        self._weights = np.random.default_rng(0).integers(2**62, size=len(puzzle.pieces))
        for stage in self._stages:  # so that no state's time includes loading
            [start], _ = stage.projection.project_many(puzzle.solved[None])
            stage.beam.search(
                stage.puzzle.moves[:, start], np.zeros(len(stage.moves), int), lambda: 1, wanted=1, steps=1
            )

    def solve(self, state: np.ndarray, seconds: float | None, *, progress: bool = False) -> PartialSolution:
        """Return the first solution of ever wider passes, or with a time budget the shortest that it buys."""
        if self.puzzle.is_solved(state):
            return PartialSolution(([],) * len(self._stages))
        began, settings = time.perf_counter(), self._stages[0].settings
        deadline = math.inf if seconds is None else began + (1 - RESERVE) * seconds
        limit = min(MAX_WIDTH, max(settings.width, settings.max_width or 0))
        width = min(limit, settings.width if seconds is None else FIRST_WIDTH)
        best, paces, nodes, widest = None, list[float](), 0, 0
        with progress_bar("stages", None, show=progress, delay=3, leave=False, unit=" steps") as bar:
            while True:
                bar.set_postfix_str(f"beam {width:,}", refresh=False)
                bound = len(best.moves) if best else math.inf
                found, measured = self._pass(state, width, paces, bound, deadline, limit, bar.update)
                nodes, widest = nodes + found.nodes, max(widest, found.width or 0)
                best = found if not found.error and len(found.moves) < bound else best
                left = deadline - time.perf_counter()
                if left <= 0 or widest >= limit or (best and seconds is None):
                    break
                affordable, width, paces = left / sum(measured), widest, []
                if best is None:
                    width = min(WIDENING * width, limit)
                elif TRIAL_SHARE * affordable > 1.5 * width:
                    width = min(limit, int(1.5 * TRIAL_SHARE * affordable))
                elif affordable > 1.2 * width:
                    paces = measured
                else:
                    break
        outcome = best or found
        error = outcome.error and outcome.error + ("" if seconds is None else f" and {seconds:g} s") * (
            "steps" in outcome.error
        )
        return PartialSolution(
            outcome.parts, nodes, time.perf_counter() - began, widest, error, outcome.whole
        )

    def _pass(
        self,
        state: np.ndarray,
        width: int,
        paces: list[float],
        bound: float,
        deadline: float,
        limit: int,
        tick: Callable[[], object],
    ) -> _Pass:
        """With ``paces``, each stage gets its share of the time that is left, and a width to fill that."""
        states, lengths, history = state[None], np.zeros(1, int), list[_Handover]()
        nodes, widest, measured = 0, 0, list[float]()
        for number, stage in enumerate(self._stages):
            began, last, share = time.perf_counter(), stage is self._stages[-1], math.inf
            if paces:
                width = max(1, min(limit, int((deadline - began) / sum(paces[number:]))))
                share = width * paces[number] if width < limit else deadline - began

            def widths(width: int = width, end: float = began + share, share: float = share) -> int:
                tick()
                late = (end - time.perf_counter()) / (_TAPER * share) if 0 < share < math.inf else 1
                return max(min(width, FIRST_WIDTH), int(width * min(1, late)))

            following = None if last else self._stages[number + 1]
            wanted = max(8, STARTS * width // (len(following.turns) * following.sides)) if following else 1
            handover, states, lengths, spent = self._search(
                stage, states, lengths, widths, wanted, bound if last else math.inf, deadline
            )
            history.append(handover)
            nodes, widest = nodes + spent, max(widest, width)
            measured.append((time.perf_counter() - began) / width)
            if not len(states):
                steps = stage.settings.max_moves
                error = f"stage {number + 1}: a beam of {width:,} found no solution in {steps} steps"
                paces = measured + measured[-1:] * (len(self._stages) - len(measured))
                return _Pass(PartialSolution((), nodes, 0.0, widest, error), paces)
        parts, moves = self._unwind(history)
        return _Pass(PartialSolution(parts, nodes, 0.0, widest, None, shorten(self.puzzle, moves)), measured)

    def _search(
        self,
        stage: _Stage,
        states: np.ndarray,
        lengths: np.ndarray,
        widths: Callable[[], int],
        wanted: int,
        bound: float,
        deadline: float,
    ) -> tuple[_Handover, np.ndarray, np.ndarray, int]:
        """Take candidates through a stage. Return the way back, the new ones, their lengths and the nodes."""
        views = np.concatenate([self._symmetry.transform(g, states) for g in stage.turns])
        views = np.concatenate([views, self.puzzle.inverse(views)]) if stage.sides > 1 else views
        parts = (stage.projection.project_many(views[i : i + _CHUNK]) for i in range(0, len(views), _CHUNK))
        seen, valid = map(np.concatenate, zip(*parts, strict=True))
        rows, random, nodes = np.flatnonzero(valid), np.random.default_rng(0), 0
        kicks, precision = np.zeros((len(rows), 0), np.int16), stage.projection.precision
        costs = np.array([*map(len, stage.words), 0])
        for attempt in range(1, 2 + _KICKS * (precision < 1)) if len(rows) else ():
            found = stage.beam.search(
                _played(stage.puzzle.moves, kicks, seen[rows]),
                lengths[rows % len(states)] + costs[kicks].sum(axis=1),
                widths,
                wanted=math.ceil(wanted / precision),
                steps=stage.settings.max_moves * costs.max(),
                bound=bound,
                deadline=deadline,
            )
            nodes += found.nodes
            found = found._replace(
                starts=rows[found.starts], paths=np.hstack([kicks[found.starts], found.paths])
            )
            ends = _played(stage.moves, found.paths, views[found.starts])
            if len(kept := self._distinct(stage, ends, wanted, deadline)):
                side, rest = np.divmod(found.starts[kept], len(states) * len(stage.turns))
                turns, sources = np.divmod(rest, len(states))
                handover = _Handover(sources, np.array(stage.turns)[turns], side, found.paths[kept])
                return handover, ends[kept], found.totals[kept], nodes
            # Every solution missed the subgroup, so start again from a few random moves away.
            rows = np.resize(rows, _KICKED)
            kicks = random.integers(len(stage.moves), size=(_KICKED, attempt), dtype=np.int16)
        return _Handover(*[rows[:0]] * 4), states[:0], lengths[:0], nodes

    def _distinct(self, stage: _Stage, ends: np.ndarray, wanted: int, deadline: float) -> np.ndarray:
        """The first of each state, among those that are in the stage's subgroup."""
        first = np.sort(np.unique(ends @ self._weights, return_index=True)[1])
        if stage.projection.precision == 1:
            return first[:wanted]
        kept = first[:0]
        for rows in np.split(first, range(_TESTED, len(first), _TESTED)):
            kept = np.append(kept, rows[stage.projection.in_subgroup(ends[rows])])
            if len(kept) >= wanted or time.perf_counter() > deadline:
                break
        return kept[:wanted]

    def _unwind(self, history: list[_Handover]) -> tuple[tuple[list[int], ...], list[int]]:
        """The moves of each stage as it saw the puzzle, and the solution of the state as it was given."""
        row, parts, moves = 0, list[list[int]](), list[int]()
        for stage, (sources, turns, inverted, paths) in zip(self._stages[::-1], history[::-1], strict=True):
            parts.insert(0, [move for step in paths[row] if step >= 0 for move in stage.words[step]])
            moves = parts[0] + moves
            moves = self.puzzle.inverse_moves[moves[::-1]].tolist() if inverted[row] else moves
            moves = self._symmetry.moves.permutations[
                self._symmetry.group.inverse[turns[row]], moves
            ].tolist()
            row = sources[row]
        return tuple(parts), moves


def _played(moves: np.ndarray, paths: np.ndarray, states: np.ndarray) -> np.ndarray:
    for column in paths.T:
        states = play_each(moves, column, states)
    return states
