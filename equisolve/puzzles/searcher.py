"""Running networks, stages, tables and formulas on a batch of states."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import compress, groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from equisolve.cayley import Beam, Puzzle, Search, as_predictor
from equisolve.cayley.backends import Backend
from equisolve.cayley.predictors import PredictorSource, check_backend, placed
from equisolve.cayley.solver import check_memory, prepare, search_settings
from equisolve.errors import InputError, check_seed
from equisolve.models.files import NetworkSource
from equisolve.puzzles.chains import Chain, load_chain
from equisolve.puzzles.command_options import METHODS
from equisolve.puzzles.controls import Controls, Costs, Moves, MoveSet
from equisolve.puzzles.crossing import CrossingSearch
from equisolve.puzzles.domain import Instance, PermutationDomain
from equisolve.puzzles.learned import CHAIN, is_solver_folder, load_solver, stored_models
from equisolve.puzzles.named import choices, load_puzzle
from equisolve.puzzles.pipelines import StageSearch, search_stages
from equisolve.puzzles.plans import SHORT, ModelSource, Plan, Planner
from equisolve.puzzles.shortening import shorten
from equisolve.puzzles.steering import Steering
from equisolve.runtime.machine import resolve_device
from equisolve.runtime.paths import PathLike
from equisolve.solving import Attempt, BatchJob, BatchSolver

if TYPE_CHECKING:
    from equisolve.puzzles.formulas.method import FormulaMethod

BRIEF_SHARE = 0.03  # of a time budget, for a search that comes before a chain
TABLE_SHARE = 0.25  # for an exhaustive search that formulas may follow


class Searcher:
    """What the solvers of permutation puzzles share: networks, searches and stages. See `Solver`."""

    def __init__(
        self,
        puzzle: PathLike | Puzzle | None = None,
        model: ModelSource | Sequence[ModelSource] | None = None,
        *,
        chain: PathLike | Chain | None = None,
        beam: int | Beam | None = None,
        greedy: bool = False,
        plain: bool = False,
        max_moves: int | None = None,
        device: str | torch.device | None = None,
        network: NetworkSource | None = None,
        search: Search | None = None,
        seconds: float | None = None,
        table_depth: int | None = None,
        backend: Backend = "auto",
        across: bool = True,
        method: str | None = None,
        seed: int = 0,
        solutions: int | None = None,
        moves: Moves | None = None,
        costs: Costs | None = None,
        any_orientation: bool = False,
    ) -> None:
        chosen = (model, chain, beam, max_moves, network, search, table_depth, greedy or plain or None)
        self._chosen = any(option is not None for option in chosen)
        self.method, self.seed = _method(method, chosen=self._chosen), seed
        self.controls = Controls(solutions, moves, costs, any_orientation)
        self._move_sets = lru_cache(maxsize=4)(partial(MoveSet, controls=self.controls))
        self._steering = lru_cache(maxsize=2)(self._new_steering)
        check_seed(seed)
        models: list[Any] = (
            [] if model is None else list(model) if isinstance(model, list | tuple) else [model]
        )
        learned = load_solver(models[0]) if len(models) == 1 and is_solver_folder(models[0]) else None
        limits = {"max_moves": max_moves, "table_depth": table_depth}
        self.settings = search_settings(
            beam, greedy=greedy, plain=plain, search=search, seconds=seconds, **limits
        )
        if moves is not None and not isinstance(self.settings, Beam):
            raise InputError("only a beam can keep to some moves, so leave out greedy or the other search")
        self.seconds, self.backend, self._across = seconds, backend, across
        if learned:
            chain = load_chain(learned.folder / CHAIN if chain is None else chain)
            models = stored_models(learned, chain)
            if (
                isinstance(self.settings, Beam)
                and self.settings.max_moves == Beam.max_moves
                and not max_moves
            ):
                self.settings = replace(self.settings, max_moves=max(s.max_moves for s in learned.stages))
        if chain is None and (puzzle is None or len(models) > 1):
            raise InputError("give a puzzle and at most one model, or else a chain")
        loaded = None if chain is None else load_chain(chain)
        self._planner, self._device = Planner(self.settings, models, loaded, network), device
        self._plans = lru_cache(maxsize=8)(self._checked_plan)
        self._crossing = lru_cache(maxsize=2)(self._new_crossing)
        self._formulas: dict[Puzzle, FormulaMethod] = {}

        self.choices = choices(puzzle)
        source = next(iter(self.choices.values()), loaded.puzzle if puzzle is None and loaded else puzzle)
        assert source is not None
        self.puzzle = load_puzzle(source)
        if self.controls and not self.choices:
            self._move_sets(self.puzzle)
        self.network: Any = next(iter(self._networks()), None)
        self.device = resolve_device(device or "cpu") if self.network is None else placed(self.network, None)

    @cached_property
    def routes(self) -> list[list[StageSearch]]:
        """The pipelines that it tries, in order. Each has one search of the whole puzzle, or one a stage."""
        return [] if self.choices or self.method == "formulas" else self._plan(self.puzzle).routes

    def _plan(self, puzzle: Puzzle, *, part: bool = False) -> Plan:
        """A ``part`` of a larger puzzle, or of a solution, gets only a small share of the time."""
        return self._plans(puzzle, part or (self.seconds is not None and self.seconds < SHORT))

    def _checked_plan(self, puzzle: Puzzle, hurried: bool) -> Plan:
        plan = self._planner(puzzle, hurried=hurried)
        for stage in (stage for pipeline in plan.routes for stage in pipeline):
            if stage.network is not None:
                check_memory(stage.puzzle, stage.settings, placed(stage.network, self._device))
                check_backend(stage.network, self.backend)
        return plan

    def _crosses(self, pipeline: list[StageSearch]) -> bool:
        """Whether a pipeline is searched across its stages. That takes values and tables."""
        settings = self.settings
        return (
            self._across
            and len(pipeline) > 1
            and isinstance(settings, Beam)
            and settings.value
            and settings.table_depth != 0
        )

    def _new_crossing(self, plan: Plan) -> CrossingSearch:
        return CrossingSearch(plan.puzzle, plan.routes[-1], self.backend)

    def load(self) -> None:
        """Build or load the tables and compiled code now, and not when the first state needs them."""
        if self.routes:
            self._load(self._plan(self.puzzle))

    def _load(self, plan: Plan) -> None:
        for pipeline in plan.routes:
            for stage in pipeline:
                if stage.network is not None:
                    prepare(stage.puzzle, as_predictor(stage.network, self.backend), stage.settings)
            if self._crosses(pipeline):
                self._crossing(plan)

    def _networks(self) -> list[PredictorSource]:
        return [stage.network for pipeline in self.routes for stage in pipeline if stage.network is not None]

    @property
    def fingerprint(self) -> str:
        """Text that changes with the networks and the settings, so that a benchmark tells solvers apart."""
        words = [as_predictor(network, self.backend).fingerprint for network in self._networks()]
        words += [str(self.settings), *([] if self.seconds is None else [f"{self.seconds} s"])]
        words += [str(self.controls)] * bool(self.controls)
        words += ["across"] * any(map(self._crosses, self.routes))
        return " ".join(words + ([] if self.backend == "auto" else [self.backend]))

    @property
    def content_key(self) -> str:
        """Text that changes with what `fingerprint` leaves out: the puzzle, stages, method and seed."""
        stages = [stage for pipeline in self.routes for stage in pipeline]
        puzzles = [self.puzzle.content_key, *(stage.puzzle.content_key for stage in stages)]
        words = [dict(stage.projection.words) for stage in stages if stage.projection]
        return repr((puzzles, words, self.method, self.seed))

    def _batches(self, domain: PermutationDomain[Any]) -> BatchSolver[Any]:
        size = (
            1
            if self.network is None or self.controls
            else self.settings.batch_size(self._plan(self.puzzle).puzzle, self.device)
        )
        return BatchSolver(domain, partial(self._search, domain), batch_size=size, seconds=self.seconds)

    def _search(self, domain: PermutationDomain[Any], job: BatchJob[Any]) -> list[Attempt]:
        attempts: list[Attempt] = []
        for puzzle, alike in groupby(map(domain.instance, job.problems), lambda instance: instance.puzzle):
            instances = list(alike)
            try:
                plan = None if self.method == "formulas" else self._plan(puzzle)
                steering = self._steering(puzzle, plan) if self.controls or instances[0].goals else None
            except InputError as error:  # the puzzle of one row, which must not stop the others
                attempts += [Attempt(error=str(error))] * len(instances)
            else:
                attempts += (
                    [steering.solve(one, job) for one in instances]
                    if steering
                    else self._combine(plan, instances, job)
                )
        return [self._spelled(domain, *pair) for pair in zip(job.problems, attempts, strict=True)]

    def _spelled(self, domain: PermutationDomain[Any], problem: Any, attempt: Attempt) -> Attempt:
        """An attempt in the domain's terms. The batch solver checks one solution, and this the rest."""
        if attempt.solution is None:
            return attempt
        details = dict(attempt.details)
        paths, costs = details.pop("solutions", ()), details.pop("costs", None)
        if paths and self.controls.solutions:
            spelled = [domain.solution(problem, path) for path in paths]
            right = [domain.check(problem, one).status == "solved" for one in spelled]
            details["solutions"] = tuple(compress(spelled, right))
            details["costs"] = costs and tuple(compress(costs, right))
        return attempt._replace(solution=domain.solution(problem, attempt.solution), details=details)

    def _new_steering(self, puzzle: Puzzle, plan: Plan | None) -> Steering:
        network, first = None, plan.routes[0] if plan and not plan.translation else []
        if len(first) == 1 and first[0].network is not None and isinstance(first[0].settings, Beam):
            network = as_predictor(first[0].network, self.backend), first[0].settings
        return Steering(
            self._move_sets(puzzle),
            self.controls.solutions or 1,
            network,
            lambda one, job: self._combine(plan, [one], job)[0],
            self._by_formulas if self._may_use_formulas else None,
            exhaustive=plan is not None
            and isinstance(self.settings, Beam)
            and self.settings.table_depth != 0,
        )

    @property
    def _may_use_formulas(self) -> bool:
        return self.method != "network"

    def _by_formulas(self, instance: Instance, job: BatchJob[Any]) -> Attempt:
        return self._fall_back(instance, Attempt(seconds=0.0), job, alone=True)

    def _combine(self, plan: Plan | None, instances: list[Instance], job: BatchJob[Any]) -> list[Attempt]:
        """Networks and tables, and then formulas for what those leave, as far as the method allows."""
        attempts = [Attempt(seconds=0.0)] * len(instances)
        if plan is not None:
            exhaustive = self.method == "auto" and all(s.network is None for s in plan.routes[-1])
            seconds = job.seconds and job.seconds * (TABLE_SHARE if exhaustive else 1)
            attempts = self._follow(plan, instances, replace(job, seconds=seconds))
        return [
            attempt
            if self.method == "network" or attempt.solution is not None
            else self._fall_back(one, attempt, job)
            for one, attempt in zip(instances, attempts, strict=True)
        ]

    def _fall_back(
        self, instance: Instance, failed: Attempt, job: BatchJob[Any], *, alone: bool = False
    ) -> Attempt:
        from equisolve.puzzles.formulas.method import FormulaMethod

        if (formulas := self._formulas.get(puzzle := instance.puzzle)) is None:
            self._formulas = {puzzle: (formulas := FormulaMethod(puzzle, progress=job.progress))}
        helped = self.method == "auto" and not (
            alone or failed.nodes or self._planner.models or self._planner.chain
        )
        solve_part = None
        if helped and formulas.part:
            self._load(plan := self._plan(formulas.part.known, part=True))
            solve_part = partial(self._by_networks, plan, job)
        left = job.seconds and max(0, job.seconds - (failed.seconds or 0))
        found = formulas.attempt(instance, left, solve_part, self.seed, job.report)
        return found._replace(
            nodes=found.nodes + failed.nodes, seconds=(found.seconds or 0) + (failed.seconds or 0)
        )

    def _by_networks(
        self, plan: Plan, job: BatchJob[Any], instance: Instance, seconds: float | None
    ) -> Attempt:
        return self._follow(plan, [instance], replace(job, seconds=seconds))[0]

    def _follow(self, plan: Plan, instances: list[Instance], job: BatchJob[Any]) -> list[Attempt]:
        puzzle, pipelines, translation = plan.puzzle, plan.routes, plan.translation
        states = np.array([translation.state(one.state) if translation else one.state for one in instances])
        done = Attempt([], seconds=0.0, details={"method": "table"})
        attempts = [
            done if one.wildcards and one.is_solved(one.state) else Attempt(seconds=0.0) for one in instances
        ]
        for number, pipeline in enumerate(pipelines, start=1):
            if not (rows := [row for row, attempt in enumerate(attempts) if attempt.solution is None]):
                break
            if (seconds := job.seconds) is not None:
                seconds = (
                    seconds * BRIEF_SHARE if number < len(pipelines) else seconds - (attempts[0].seconds or 0)
                )
            if self._crosses(pipeline):
                crossing = self._crossing(plan)
                partials = [crossing.solve(state, seconds, progress=job.progress) for state in states[rows]]
            else:
                partials = search_stages(puzzle, pipeline, states[rows], job.progress, seconds, self.backend)
            for row, found in zip(rows, partials, strict=True):
                moves, details = None, dict[str, Any](beam=found.width)
                if not found.error:
                    moves = shorten(puzzle, found.moves) if pipeline[1:] else found.moves
                    moves = translation.moves(moves) if translation else moves
                    details["method"] = "stages" if pipeline[1:] else "network" if found.nodes else "table"
                    details |= {"stages": tuple(map(len, found.parts))} if pipeline[1:] else {}
                spent = (attempts[row].seconds or 0) + found.seconds
                attempts[row] = Attempt(
                    moves, attempts[row].nodes + found.nodes, spent, found.error, details=details
                )
        return attempts


def _method(method: str | None, *, chosen: bool) -> str:
    """Whoever chooses a model or a search wants to know what that can do."""
    if method not in (None, *METHODS):
        raise InputError(f"the method must be auto, network or formulas, not {method!r:.30}")
    if method == "formulas" and chosen:
        raise InputError("formulas need no model, chain or search, so leave those options out")
    return method or ("network" if chosen else "auto")
