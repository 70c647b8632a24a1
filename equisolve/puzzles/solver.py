"""Solving any puzzle with a network, or with one for each stage."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from typing import Any, Literal

import numpy as np
import torch
from torch import nn

from equisolve.cayley import Beam, Puzzle, Search
from equisolve.cayley.predictors import Backend, PredictorSource, check_backend, placed
from equisolve.cayley.solver import batch_size, check_memory, search_settings
from equisolve.cube import Cube
from equisolve.cube.solver import DEFAULT_MODELS
from equisolve.errors import InputError
from equisolve.io.files import PathLike
from equisolve.io.progress import progress_bar
from equisolve.io.tables import Record
from equisolve.models import Model, load_model, shipped_models
from equisolve.models.files import NetworkSource
from equisolve.puzzles.chains import Chain, load_chain
from equisolve.puzzles.files import read_puzzle_states, record_state
from equisolve.puzzles.named import load_puzzle
from equisolve.puzzles.routes import Journey, Leg, View, shorten, travel

DEFAULT_CHAINS = {"cube4": "reduction"}
BRIEF = Beam(width=256, max_moves=16)  # comes before a default chain, which is wasteful near the goal
BRIEF_SHARE = 0.2  # of a time budget

ModelSource = PathLike | Model | PredictorSource


@dataclass(frozen=True, kw_only=True)
class Result:
    """``solution`` is ``moves`` names with spaces between them. ``nodes`` counts network evaluations.

    ``stages`` has each stage's moves, before any are merged where stages meet. It is None without a chain.
    """

    status: Literal["solved", "unsolved", "invalid"]
    solution: str | None = None
    moves: int | None = None
    nodes: int = 0
    seconds: float = 0.0
    error: str | None = None
    beam: int | None = None
    stages: tuple[int, ...] | None = None


class Solver:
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
        self._direct, self._stages = chain is None, list[Leg]()
        if chain is not None:
            chain = load_chain(chain)
            if puzzle is not None and load_puzzle(puzzle).fingerprint != chain.puzzle.fingerprint:
                raise InputError(f"{chain.name} solves {chain.puzzle.name}, not {load_puzzle(puzzle).name}")
            self.puzzle, self._stages = chain.puzzle, self._legs(chain, models, network)
            self.network = self._stages[0].network
        elif puzzle is None or len(models) > 1:
            raise InputError("give a puzzle and at most one model, or else a chain")
        else:
            self.puzzle = load_puzzle(puzzle)
            self.network = _network(self.puzzle, models[0] if models else None, network)
            if not models and self.puzzle.name in DEFAULT_CHAINS and isinstance(self.settings, Beam):
                self._stages = self._legs(load_chain(DEFAULT_CHAINS[self.puzzle.name]), [], None)
        for leg in (leg for legs in self.routes for leg in legs):
            check_memory(leg.puzzle, leg.settings, placed(leg.network, device))
            check_backend(leg.network, backend)
        self.device = placed(self.network, None)

    def _legs(self, chain: Chain, models: list[Any], network: NetworkSource | None) -> list[Leg]:
        views: list[tuple[Puzzle, View]] = [(stage, stage) for stage in chain.stages]
        views += [(chain.finish.puzzle, chain.finish)] if chain.finish else []
        if models and len(models) not in (len(chain.stages), len(views)):
            raise InputError(
                f"{chain.name} takes a model for each of {len(chain.stages)} stages, not {len(models)}"
            )
        return [
            Leg(stage, _network(stage, model, network), self.settings, view)
            for (stage, view), model in zip_longest(views, models)
        ]

    @property
    def routes(self) -> list[list[Leg]]:
        """What is tried, in order: one search of the whole puzzle, and one for each stage."""
        settings = self.settings
        if self._stages and isinstance(settings, Beam):
            width, steps = min(settings.width, BRIEF.width), min(settings.max_moves, BRIEF.max_moves)
            settings = replace(settings, width=width, max_width=None, max_moves=steps)
        direct = [Leg(self.puzzle, self.network, settings)] if self._direct else []
        return [legs for legs in (direct, self._stages) if legs]

    def solve(self, state: str) -> Result:
        """Solve one scramble or colouring. A bad one is an "invalid" result, not an exception."""
        return next(self.solve_many([state]))

    def solve_many(self, states: Iterable[str], *, progress: bool = False) -> Iterator[Result]:
        """One result for each, in order. They are searched in batches."""
        if isinstance(states, str):
            raise InputError("solve_many takes several states; use solve for one")
        return self._solve([Record("", text) for text in states], progress)

    def solve_file(self, path: PathLike, *, progress: bool = False) -> Iterator[Result]:
        """The same for each record of a text, CSV, TSV or JSON file. "-" is standard input."""
        return self._solve(read_puzzle_states(path, self.puzzle), progress)

    def _solve(self, records: list[Record], progress: bool) -> Iterator[Result]:
        remaining, size = (
            iter(records),
            max(1, batch_size(self.puzzle, self.settings, self.device, self.seconds)),
        )
        with progress_bar("solving", len(records), show=progress and len(records) > 1, delay=1) as bar:
            while batch := list(map(self._read, islice(remaining, size))):
                states = [state for state in batch if not isinstance(state, Result)]
                solved = self._search(np.array(states), progress)
                results = [state if isinstance(state, Result) else next(solved) for state in batch]
                bar.clear()
                yield from results
                bar.update(len(batch))

    def _read(self, record: Record) -> np.ndarray | Result:
        try:
            return record_state(self.puzzle, record)
        except InputError as error:
            return Result(status="invalid", error=str(error))

    def _search(self, states: np.ndarray, progress: bool) -> Iterator[Result]:
        results = [Result(status="unsolved")] * len(states)
        for number, legs in enumerate(self.routes, start=1):
            rows = [row for row, result in enumerate(results) if result.status == "unsolved"]
            if not rows:
                break
            seconds = self.seconds
            if seconds is not None:  # a batch then has one state
                seconds = seconds * BRIEF_SHARE if number < len(self.routes) else seconds - results[0].seconds
            journeys = travel(self.puzzle, legs, states[rows], progress, seconds, self.backend)
            for row, journey in zip(rows, journeys, strict=True):
                results[row] = self._result(states[row], journey, results[row], staged=len(legs) > 1)
        return iter(results)

    def _result(self, state: np.ndarray, journey: Journey, before: Result, *, staged: bool) -> Result:
        nodes, seconds = before.nodes + journey.nodes, before.seconds + journey.seconds
        result = Result(status="unsolved", nodes=nodes, seconds=seconds, beam=journey.width)
        moves = shorten(self.puzzle, journey.moves) if staged else journey.moves
        if journey.error or not self.puzzle.is_solved(self.puzzle.play(state, moves)):
            return replace(result, error=journey.error or "every stage succeeded, and the puzzle is unsolved")
        solution = " ".join(self.puzzle.move_names[move] for move in moves)
        stages = tuple(map(len, journey.parts)) if staged else None
        return replace(result, status="solved", solution=solution, moves=len(moves), stages=stages)


def default_model(puzzle: Puzzle) -> str:
    if isinstance(puzzle, Cube):
        return DEFAULT_MODELS[puzzle.metric]
    if not (names := shipped_models(puzzle.name)):
        raise InputError(f"no model of {puzzle.name} is shipped: train one, and name it with --model")
    return names[0]


def _network(puzzle: Puzzle, model: ModelSource | None, network: NetworkSource | None) -> PredictorSource:
    if model is None:
        model, network = default_model(puzzle), None
    if isinstance(model, nn.Module) or callable(model):
        return model
    if not isinstance(model, Model):
        model = load_model(model, network=network, puzzle=puzzle)
    model.check_puzzle(puzzle)
    return model.network


def solve(state: str, puzzle: PathLike | Puzzle | None = None, **options: Any) -> Result:
    """Solve one scramble or colouring. The options are those of `Solver`."""
    return Solver(puzzle, **options).solve(state)
