"""Choosing by trial how the pair heuristic and formulas share a puzzle.

The trials use fixed beams on fixed states, so every machine makes the same choice. It is cached.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import lru_cache

import numpy as np

from equisolve.cayley import Beam, Budget, PairHeuristic, PairSettings, Puzzle, as_predictor
from equisolve.cayley.searches.batches import TIMED_WIDTH
from equisolve.errors import EquisolveError, InputError
from equisolve.puzzles.definitions.named import load_puzzle
from equisolve.puzzles.definitions.pieces import Pieces
from equisolve.puzzles.definitions.reach import colourings_of
from equisolve.puzzles.definitions.sampling import random_states
from equisolve.puzzles.formulas.skeletons import Skeleton, SkeletonSearch
from equisolve.puzzles.formulas.solver import FormulaSolver
from equisolve.runtime.paths import PathLike, cache_folder
from equisolve.runtime.progress import progress_bar
from equisolve.storage.files import header, is_intact, read_json, sealed, write_json
from equisolve.storage.folders import WRITERS_WAIT, lock_folder

FORMAT = ("pairs", 1)
MAX_STEPS = 1000
BEAM = Beam(width=512, max_width=TIMED_WIDTH, switching=0.3, history=0)
_TABLE_STATES = 10**28  # in a larger puzzle, the beam never comes near a table
_STATES, _SEED = 4, 7907
_WORK, _WIDTHS = 4e7, (6, 128)  # terms that a trial reads for one state, and its least and largest width
_FINAL_EFFORT = 12  # times that width, at which plans are compared, since they gain unequally from it
_NODE_WORK = 2000  # that a node costs besides its terms
_HORIZONS = (48, 192, 768, 3072)
_LEAST_TRIALS, _MOST_TRIALS, _PLAN_WORK = 4, 14, 3e9  # between those numbers, trials stop at this many terms
_DIFFUSION = 1e9  # additions that a heuristic may take to derive
_LONGEST = 0.7  # of a solution by formulas alone, that a trial's skeleton may be
_SHARES, _MORE_STEPS = (0.3, 0.8), 30
_SLACK = 1.05  # a wide beam gains more than a trial's, so skeletons are used even if they lost by this


@dataclass(frozen=True, kw_only=True)
class Plan:
    """One way to use the pair heuristic.

    Attributes:
        rounds: The beam sees only the pieces of so many rounds of formulas, or with None all pieces.
        pure: Whether pure formulas finish its skeletons.
        settings: The heuristic's.
        steps: The most steps that a beam needs.
        share: The beam's share of a time budget.
        length: The mean moves of the trial's solutions, as a share of those of formulas alone.
    """

    rounds: int | None = None
    pure: bool = False
    settings: PairSettings = PairSettings()  # noqa: RUF009 (it is frozen)
    steps: int = MAX_STEPS
    share: float = 1.0
    length: float = 1.0

    def search(self, formulas: FormulaSolver, *, effort: int | None = None) -> SkeletonSearch:
        """Return its search, given the puzzle's usual formulas. That of a trial has a limited ``effort``."""
        heuristic, beam = PairHeuristic(seen := _seen(formulas, self.rounds), self.settings), BEAM
        if effort:
            width = int(np.clip(_WORK / self.steps / (heuristic.work + _NODE_WORK), *_WIDTHS))
            beam = replace(BEAM, width=effort * width)
        colourings = colourings_of(seen) if not effort or (effort > 1 and self.rounds is None) else None
        if not (colourings and colourings.count and colourings.count <= _TABLE_STATES):
            beam = replace(beam, table_depth=0)
        return SkeletonSearch((self.pure and formulas.pure) or formulas, seen, as_predictor(heuristic), beam)


def pair_heuristic(puzzle: PathLike | Puzzle, *, progress: bool = False) -> PairHeuristic:
    """Return a puzzle's pair heuristic, with the settings that did best in trials.

    Args:
        puzzle: A built-in puzzle's name, a definition file, or a `Puzzle`.
        progress: Show the trials' progress on standard error. They take seconds, and their result is cached.

    Example::

        Solver("topspin.tws", pair_heuristic("topspin.tws"), beam=4096)
    """
    puzzle = load_puzzle(puzzle)
    plans = tuned_plans(FormulaSolver(puzzle, progress=progress), progress=progress)
    return PairHeuristic(puzzle, next(plan.settings for plan in plans if plan.rounds is None))


def best_plan(formulas: FormulaSolver, *, progress: bool) -> Plan | None:
    """Return the plan that did best, or None if formulas do better alone."""
    plan = tuned_plans(formulas, progress=progress)[0]
    return plan if plan.length < _SLACK else None


def tuned_plans(formulas: FormulaSolver, *, progress: bool) -> list[Plan]:
    """Return a puzzle's plans, the best first. A cache that fails costs only time."""
    path = cache_folder() / f"pairs-{FORMAT[1]}-{formulas.puzzle.content_key}.json"
    with suppress(InputError):
        if is_intact(document := read_json(path, *FORMAT)):
            return [
                Plan(**plan | {"settings": PairSettings(**plan["settings"])}) for plan in document["plans"]
            ]
    with progress_bar("tuning pairs", None, show=progress, delay=2, leave=False, unit=" trials") as bar:
        trials = _Trials(formulas, bar.update)
        plans = sorted(map(trials.tuned, trials.plans()), key=lambda plan: plan.length)
    with suppress(EquisolveError), lock_folder(path.parent, WRITERS_WAIT):
        write_json(path, sealed(header(*FORMAT) | {"plans": list(map(asdict, plans))}))
    return plans


@lru_cache(maxsize=8)
def _seen(formulas: FormulaSolver, rounds: int | None) -> Puzzle:
    if rounds is None:
        return formulas.puzzle
    families = formulas.chained + [one.family for inserters in formulas.rounds[:rounds] for one in inserters]
    return Pieces(formulas.puzzle, [int(family.placements[0, 0]) for family in families])


class _Trials:
    def __init__(self, formulas: FormulaSolver, tick: Callable[[], object]) -> None:
        self._formulas, self._tick = formulas, tick
        self._states = random_states(formulas.puzzle, _STATES, seed=_SEED)
        self._alone = max(1, float(np.mean([len(formulas.solve(state).moves) for state in self._states])))

    def plans(self) -> Iterator[Plan]:
        formulas, steps = self._formulas, min(MAX_STEPS, int(_LONGEST * self._alone) + 1)
        yield Plan(steps=steps)
        if formulas.pure:
            yield Plan(pure=True, steps=steps)
        if len(formulas.puzzle.goals) == 1:
            yield from (Plan(rounds=rounds, steps=steps) for rounds in range(1, len(formulas.rounds)))

    def tuned(self, plan: Plan) -> Plan:
        """Double or halve one setting at a time, for as long as that helps."""
        tried, seen = dict[PairSettings, list[list[Skeleton]]](), _seen(self._formulas, plan.rounds)

        heuristic = PairHeuristic(seen, plan.settings)
        work = _STATES * max(_WORK, _WIDTHS[0] * plan.steps * heuristic.work)
        trials = np.clip(_PLAN_WORK / work, _LEAST_TRIALS, _MOST_TRIALS)
        longest = min(_HORIZONS[-1], 2 * self._alone, _DIFFUSION / heuristic.step_work)

        def total(settings: PairSettings) -> float:
            if settings not in tried and len(tried) < trials:
                tried[settings] = self._skeletons(replace(plan, settings=settings), 1)
            return sum(found[0].total for found in tried.get(settings, [[Skeleton(np.inf, [])]]))

        ladder = [replace(plan.settings, horizon=horizon) for horizon in _HORIZONS if horizon <= longest]
        plan = replace(plan, settings=min([plan.settings, *ladder], key=total))
        for name, most in [("singles", 32), ("partners", 64), ("horizon", longest)]:
            for factor in (2, 0.5):
                while 1 <= (value := int(factor * getattr(plan.settings, name))) <= most:
                    if total(other := replace(plan.settings, **{name: value})) >= total(plan.settings):
                        break
                    plan = replace(plan, settings=other)
        found = self._skeletons(plan, _FINAL_EFFORT) if trials == _MOST_TRIALS else tried[plan.settings]
        solver = (plan.pure and self._formulas.pure) or self._formulas
        lengths = [
            len(solver.solve(state, starts=[skeleton.moves for skeleton in skeletons]).moves)
            for state, skeletons in zip(self._states, found, strict=True)
        ]
        length, longest = max(1, float(np.mean(lengths))), max(len(skeletons[0].moves) for skeletons in found)
        share = float(np.clip(2 * longest / length, *_SHARES))
        steps = min(MAX_STEPS, int(self._alone) + 1, 2 * longest + _MORE_STEPS)
        return replace(plan, steps=steps, share=round(share, 2), length=round(length / self._alone, 3))

    def _skeletons(self, plan: Plan, effort: int) -> list[list[Skeleton]]:
        search = plan.search(self._formulas, effort=effort)
        self._tick()
        return [search.run(state, plan.steps, Budget())[0] for state in self._states]
