"""Solving any puzzle with a network, or with one for each stage."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
import torch
from torch import nn

from equisolve.cayley import Beam, Puzzle, Search, as_predictor
from equisolve.cayley.backends import Backend
from equisolve.cayley.predictors import PredictorSource, check_backend, placed
from equisolve.cayley.solver import check_memory, search_settings
from equisolve.errors import InputError
from equisolve.models import Model, load_model
from equisolve.models.catalogue import default_model
from equisolve.models.files import NetworkSource
from equisolve.puzzles.chains import Chain, load_chain
from equisolve.puzzles.domain import PermutationDomain, PuzzleDomain, Result
from equisolve.puzzles.named import load_puzzle
from equisolve.puzzles.pipelines import Projection, StageSearch, search_stages
from equisolve.puzzles.shortening import shorten
from equisolve.runtime.paths import PathLike
from equisolve.solving import Attempt, BatchJob, BatchSolver

BRIEF = Beam(width=256, max_moves=16)  # comes before a default chain, which is wasteful near the goal
BRIEF_SHARE = 0.2  # of a time budget

ModelSource = PathLike | Model | PredictorSource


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
    ) -> None:
        limits = {"max_moves": max_moves, "table_depth": table_depth}
        self.settings = search_settings(
            beam, greedy=greedy, plain=plain, search=search, seconds=seconds, **limits
        )
        self.seconds, self.backend = seconds, backend
        models: list[Any] = (
            [] if model is None else list(model) if isinstance(model, list | tuple) else [model]
        )

        self.network: Any
        self._direct, self._stages = chain is None, list[StageSearch]()
        if chain is not None:
            chain = load_chain(chain)
            if puzzle is not None and load_puzzle(puzzle).fingerprint != chain.puzzle.fingerprint:
                raise InputError(f"{chain.name} solves {chain.puzzle.name}, not {load_puzzle(puzzle).name}")
            self.puzzle, self._stages = chain.puzzle, self._pipeline(chain, models, network)
            self.network = self._stages[0].network
        elif puzzle is None or len(models) > 1:
            raise InputError("give a puzzle and at most one model, or else a chain")
        else:
            self.puzzle = load_puzzle(puzzle)
            self.network = _network(self.puzzle, models[0] if models else None, network)
            if not models and isinstance(self.settings, Beam) and (then := default_model(self.puzzle).chain):
                self._stages = self._pipeline(load_chain(then), [], None)
        for stage in (stage for pipeline in self.routes for stage in pipeline):
            check_memory(stage.puzzle, stage.settings, placed(stage.network, device))
            check_backend(stage.network, backend)
        self.device = placed(self.network, None)

    def _pipeline(self, chain: Chain, models: list[Any], network: NetworkSource | None) -> list[StageSearch]:
        projections: list[tuple[Puzzle, Projection]] = [(stage, stage) for stage in chain.stages]
        projections += [(chain.finish.puzzle, chain.finish)] if chain.finish else []
        if models and len(models) not in (len(chain.stages), len(projections)):
            raise InputError(
                f"{chain.name} takes a model for each of {len(chain.stages)} stages, not {len(models)}"
            )
        return [
            StageSearch(stage, _network(stage, model, network), self.settings, projection)
            for (stage, projection), model in zip_longest(projections, models)
        ]

    @property
    def routes(self) -> list[list[StageSearch]]:
        """The pipelines to try, in order: one search of the whole puzzle, and one for each stage."""
        settings = self.settings
        if self._stages and isinstance(settings, Beam):
            width, steps = min(settings.width, BRIEF.width), min(settings.max_moves, BRIEF.max_moves)
            settings = replace(settings, width=width, max_width=None, max_moves=steps)
        direct = [StageSearch(self.puzzle, self.network, settings)] if self._direct else []
        return [pipeline for pipeline in (direct, self._stages) if pipeline]

    @property
    def fingerprint(self) -> str:
        """Text that changes with the networks and the settings, so that a benchmark tells solvers apart."""
        networks = (stage.network for pipeline in self.routes for stage in pipeline)
        words = [
            *(as_predictor(network, self.backend).fingerprint for network in networks),
            str(self.settings),
        ]
        words += [] if self.seconds is None else [f"{self.seconds} s"]
        return " ".join(words + ([] if self.backend == "auto" else [self.backend]))

    def _batches(self, domain: PermutationDomain[Any]) -> BatchSolver[Any]:
        size = self.settings.batch_size(self.puzzle, self.device)
        return BatchSolver(domain, partial(self._search, domain), batch_size=size, seconds=self.seconds)

    def _search(self, domain: PermutationDomain[Any], job: BatchJob[Any]) -> list[Attempt]:
        states, pipelines = np.array(list(map(domain.state, job.problems))), self.routes
        attempts = [Attempt(seconds=0.0)] * len(states)
        for number, pipeline in enumerate(pipelines, start=1):
            if not (rows := [row for row, attempt in enumerate(attempts) if attempt.solution is None]):
                break
            if (seconds := job.seconds) is not None:
                seconds = (
                    seconds * BRIEF_SHARE if number < len(pipelines) else seconds - (attempts[0].seconds or 0)
                )
            partials = search_stages(self.puzzle, pipeline, states[rows], job.progress, seconds, self.backend)
            for row, found in zip(rows, partials, strict=True):
                stages = {"stages": tuple(map(len, found.parts))} if pipeline[1:] and not found.error else {}
                attempts[row] = Attempt(
                    None if found.error else domain.solution(shorten(self.puzzle, found.moves)),
                    attempts[row].nodes + found.nodes,
                    (attempts[row].seconds or 0) + found.seconds,
                    found.error,
                    details={"beam": found.width, **stages},
                )
        return attempts


class Solver(Searcher):
    """A puzzle, a network and a search, set up once for many states.

    Args:
        puzzle: A built-in puzzle's name, a puzzle file, or a `Puzzle`.
        model: A model file, a run folder, a loaded `Model`, or any predictor: a module or a function of
            states. By default, the puzzle's shipped model. With a chain, a list with one for each stage.
        chain: Solve by stages: one of `CHAINS`, a chain file, or a `Chain`. It names its own puzzle. With no
            model or chain, the 4×4×4 gets a brief search by its model, and then the chain "reduction".
        beam: The beam's width, or a `Beam` for every setting. By default the search starts at 1,024,
            and retries as `Beam` describes, up to 65,536.
        greedy: Take the policy's best move at each step, with no other help.
        plain: The published beam search: no value, no inverse and no endgame table.
        max_moves: Steps after which a search gives up. By default 60 for a beam, and 100 for greedy rollout.
        device: Where to search. By default, where the network is.
        network: The class of a network of your own, to load ``model`` into.
        search: A `Search` of your own, in place of ``beam``, ``greedy`` and ``plain``.
        seconds: The time for each input, without loading. The best answer found in it is returned. The search
            then chooses its own widths, and ``beam`` is only their limit.
        table_depth: The endgame table's depth, in place of the default one.
        backend: "auto", "compiled" or "torch", as `cayley.as_predictor` describes.
    """

    def solve(self, state: str) -> Result:
        """Solve one scramble or colouring. A bad one is an "invalid" result, not an exception."""
        return next(self.solve_many([state]))

    def solve_many(self, states: Iterable[str], *, progress: bool = False) -> Iterator[Result]:
        """One result for each, in order. They are searched in batches."""
        return self._batches(PuzzleDomain(self.puzzle)).solve_many(states, progress=progress)

    def solve_file(self, path: PathLike, *, progress: bool = False) -> Iterator[Result]:
        """The same for each record of a text, CSV, TSV or JSON file. "-" is standard input."""
        return self._batches(PuzzleDomain(self.puzzle)).solve_file(path, progress=progress)


def _network(puzzle: Puzzle, model: ModelSource | None, network: NetworkSource | None) -> PredictorSource:
    if model is None:
        model, network = PuzzleDomain(puzzle).default_model, None
    if isinstance(model, nn.Module) or callable(model):
        return model
    if not isinstance(model, Model):
        model = load_model(model, network=network, puzzle=puzzle)
    model.check_puzzle(puzzle)
    return model.network


def solve(state: str, puzzle: PathLike | Puzzle | None = None, **options: Any) -> Result:
    """Solve one scramble or colouring. The options are those of `Solver`."""
    return Solver(puzzle, **options).solve(state)
