"""Solving any puzzle with a network, or with one for each stage."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import groupby
from typing import Any

import numpy as np
import torch

from equisolve.cayley import Beam, Puzzle, Search, as_predictor
from equisolve.cayley.backends import Backend
from equisolve.cayley.predictors import PredictorSource, check_backend, placed
from equisolve.cayley.solver import check_memory, prepare, search_settings
from equisolve.errors import InputError
from equisolve.models.catalogue import default_model as default_model
from equisolve.models.files import NetworkSource
from equisolve.puzzles.chains import Chain, load_chain
from equisolve.puzzles.crossing import CrossingSearch
from equisolve.puzzles.domain import Instance, PermutationDomain, PuzzleDomain, Result
from equisolve.puzzles.learned import CHAIN, is_solver_folder, load_solver, stored_models
from equisolve.puzzles.named import choices, load_puzzle
from equisolve.puzzles.pipelines import StageSearch, search_stages
from equisolve.puzzles.plans import ModelSource, Plan, Planner
from equisolve.puzzles.shortening import shorten
from equisolve.runtime.machine import resolve_device
from equisolve.runtime.paths import PathLike
from equisolve.solving import Attempt, BatchJob, BatchSolver

BRIEF_SHARE = 0.03  # of a time budget, for a search that comes before a chain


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
    ) -> None:
        models: list[Any] = (
            [] if model is None else list(model) if isinstance(model, list | tuple) else [model]
        )
        learned = load_solver(models[0]) if len(models) == 1 and is_solver_folder(models[0]) else None
        limits = {"max_moves": max_moves, "table_depth": table_depth}
        self.settings = search_settings(
            beam, greedy=greedy, plain=plain, search=search, seconds=seconds, **limits
        )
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
        self._plan = lru_cache(maxsize=8)(self._checked_plan)
        self._crossing = lru_cache(maxsize=2)(self._new_crossing)

        self.choices = choices(puzzle)
        source = next(iter(self.choices.values()), loaded.puzzle if puzzle is None and loaded else puzzle)
        assert source is not None
        self.puzzle = load_puzzle(source)
        self.network: Any = next(iter(self._networks()), None)
        self.device = resolve_device(device or "cpu") if self.network is None else placed(self.network, None)

    @cached_property
    def routes(self) -> list[list[StageSearch]]:
        """The pipelines that it tries, in order. Each has one search of the whole puzzle, or one a stage."""
        return [] if self.choices else self._plan(self.puzzle).routes

    def _checked_plan(self, puzzle: Puzzle) -> Plan:
        plan = self._planner(puzzle)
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

    def _new_crossing(self, puzzle: Puzzle) -> CrossingSearch:
        plan = self._plan(puzzle)
        return CrossingSearch(plan.puzzle, plan.routes[-1], self.backend)

    def load(self) -> None:
        """Build or load the tables and compiled code now, and not when the first state needs them."""
        for pipeline in self.routes:
            for stage in pipeline:
                if stage.network is not None:
                    prepare(stage.puzzle, as_predictor(stage.network, self.backend), stage.settings)
            if self._crosses(pipeline):
                self._crossing(self.puzzle)

    def _networks(self) -> list[PredictorSource]:
        return [stage.network for pipeline in self.routes for stage in pipeline if stage.network is not None]

    @property
    def fingerprint(self) -> str:
        """Text that changes with the networks and the settings, so that a benchmark tells solvers apart."""
        words = [as_predictor(network, self.backend).fingerprint for network in self._networks()]
        words += [str(self.settings), *([] if self.seconds is None else [f"{self.seconds} s"])]
        words += ["across"] * any(map(self._crosses, self.routes))
        return " ".join(words + ([] if self.backend == "auto" else [self.backend]))

    def _batches(self, domain: PermutationDomain[Any]) -> BatchSolver[Any]:
        size = (
            1
            if self.network is None
            else self.settings.batch_size(self._plan(self.puzzle).puzzle, self.device)
        )
        return BatchSolver(domain, partial(self._search, domain), batch_size=size, seconds=self.seconds)

    def _search(self, domain: PermutationDomain[Any], job: BatchJob[Any]) -> list[Attempt]:
        attempts: list[Attempt] = []
        for puzzle, alike in groupby(map(domain.instance, job.problems), lambda instance: instance.puzzle):
            instances = list(alike)
            try:
                plan = self._plan(puzzle)
            except InputError as error:  # the puzzle of one row, which must not stop the others
                attempts += [Attempt(error=str(error))] * len(instances)
            else:
                attempts += self._follow(plan, instances, job)
        return [
            attempt
            if attempt.solution is None
            else attempt._replace(solution=domain.solution(problem, attempt.solution))
            for problem, attempt in zip(job.problems, attempts, strict=True)
        ]

    def _follow(self, plan: Plan, instances: list[Instance], job: BatchJob[Any]) -> list[Attempt]:
        puzzle, pipelines, translation = plan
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
                crossing = self._crossing(instances[0].puzzle)
                partials = [crossing.solve(state, seconds, progress=job.progress) for state in states[rows]]
            else:
                partials = search_stages(puzzle, pipeline, states[rows], job.progress, seconds, self.backend)
            for row, found in zip(rows, partials, strict=True):
                moves, details = None, dict[str, Any](beam=found.width)
                if not found.error:
                    moves = found.moves if pipeline[-1].network is None else shorten(puzzle, found.moves)
                    moves = translation.moves(moves) if translation else moves
                    details["method"] = "stages" if pipeline[1:] else "network" if found.nodes else "table"
                    details |= {"stages": tuple(map(len, found.parts))} if pipeline[1:] else {}
                spent = (attempts[row].seconds or 0) + found.seconds
                attempts[row] = Attempt(
                    moves, attempts[row].nodes + found.nodes, spent, found.error, details=details
                )
        return attempts


class Solver(Searcher):
    """A puzzle, a network and a search, set up once for many states.

    A puzzle that is a built-in one in another numbering gets that one's models, and answers in its own move
    names. One without a model is solved by an exhaustive search, as far as that reaches.

    Args:
        puzzle: A built-in puzzle's name, a definition file, or a `Puzzle`. With Santa 2023's
            ``puzzle_info.csv``, each row that `solve_file` reads names its own puzzle.
        model: A folder that `learn` made, a model file, a run folder, a loaded `Model`, or any predictor: a
            module or a function of states. By default, the puzzle's shipped model. With a chain, a list with
            one for each stage.
        chain: Solve by stages: one of `CHAINS`, a chain file, or a `Chain`. It names its own puzzle. With no
            model or chain, a large built-in puzzle gets a brief search by one network, and then its chain.
        beam: The beam width, or a `Beam` with all of its settings. By default the search starts at 1,024, and
            widens after each failure up to 65,536.
        greedy: Play the policy's best move at each step, without a beam or an endgame table.
        plain: Use the published beam search, without the value, the inverse state or the endgame table.
        max_moves: Steps after which a search gives up. By default 60 for a beam, and 100 for greedy rollout.
        device: The device to search on. By default, the network's own.
        network: The class of a network of your own, to load ``model`` into.
        search: A `Search` of your own, which replaces ``beam``, ``greedy`` and ``plain``.
        seconds: A time budget for each state, not counting loading. The shortest solution found in that time
            is returned. The search then chooses its own widths, and ``beam`` is only their upper limit.
        table_depth: The depth of the endgame table, or 0 for no table. By default it is chosen by size.
        backend: How to run the network: "auto", "compiled" or "torch". See `equisolve.cayley.as_predictor`.
        across: Let many solutions of each stage compete in the next stage's beam. When false, or with another
            search than the default beam, each stage keeps its first solution.

    Raises:
        InputError: If the puzzle or a model cannot be loaded, they do not fit, or the options conflict.

    Example:
        >>> Solver("megaminx", greedy=True).solve("R U'").solution
        "U R'"
    """

    def solve(self, state: str) -> Result:
        """Solve one state. A bad one gives the status "invalid", and raises nothing.

        Args:
            state: A scramble, or the colour at each position.
        """
        return next(self.solve_many([state]))

    def solve_many(self, states: Iterable[str], *, progress: bool = False) -> Iterator[Result]:
        """Solve states in batches, and yield one `Result` for each, in order.

        Args:
            states: Scrambles or colourings.
            progress: Show a progress bar.
        """
        return self._batches(PuzzleDomain(self.puzzle, self.choices)).solve_many(states, progress=progress)

    def solve_file(self, path: PathLike, *, progress: bool = False) -> Iterator[Result]:
        """Solve every state in a file, and yield one `Result` for each, in order.

        Args:
            path: A text, CSV, TSV or JSON file, a file of states in the definition's own format, or "-" for
                standard input.
            progress: Show a progress bar.
        """
        return self._batches(PuzzleDomain(self.puzzle, self.choices)).solve_file(path, progress=progress)


def solve(state: str, puzzle: PathLike | Puzzle | None = None, **options: Any) -> Result:
    """Solve one state. Each call loads the model, so use a `Solver` for many states.

    Args:
        state: A scramble, or the colour at each position.
        puzzle: A built-in puzzle's name, a definition file, or a `Puzzle`.
        **options: Any other arguments of `Solver`.
    """
    return Solver(puzzle, **options).solve(state)
