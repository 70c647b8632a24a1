"""Solving cubes with a network."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

import torch
from torch import nn

from equisolve.cayley import Beam, Search, SearchResult, search
from equisolve.cayley.predictors import Backend, PredictorSource, check_backend, placed
from equisolve.cayley.solver import batch_size, check_memory, search_settings
from equisolve.cube.facelets import Stickers, name_by_centres, permute, to_state
from equisolve.cube.files import read_cube_file, record_stickers
from equisolve.cube.geometry import SOLVED
from equisolve.cube.notation import merge_turns, quarter_turns, scramble_permutation
from equisolve.cube.puzzle import Metric, shared_cube
from equisolve.cube.text import read_goal, read_stickers
from equisolve.errors import InputError
from equisolve.io.files import PathLike
from equisolve.io.progress import progress_bar
from equisolve.io.tables import Record
from equisolve.models import Model, load_model
from equisolve.models.files import NetworkSource, read_model

DEFAULT_MODELS = {"qtm": "cube-48", "htm": "cube-48-htm"}


@dataclass(frozen=True, kw_only=True)
class Result:
    """What came of one cube.

    ``solution`` is face turns for the cube as it is held, and ``qtm`` and ``htm`` are its lengths. ``nodes``
    counts network evaluations, ``beam`` is the last width tried, and ``facelets`` is the cube as it was
    read, with each colour named by its centre.
    """

    status: Literal["solved", "unsolved", "invalid"]
    solution: str | None = None
    qtm: int | None = None
    htm: int | None = None
    nodes: int = 0
    seconds: float = 0.0
    error: str | None = None
    beam: int | None = None
    facelets: str | None = field(default=None, repr=False)


class Solver:
    """A network and a search, set up once for many cubes.

    Args:
        model: A shipped model's name, a model file, a run folder, a loaded `Model`, or any predictor:
            a module or a function of states. By default, the shipped model for the metric.
        metric: "qtm" or "htm": the moves that the network knows. By default, the model's.
        beam: The beam's width, or a `Beam` for every setting. By default the search starts at 1,024,
            and retries as `Beam` describes, up to 65,536.
        greedy: Take the policy's best move at each step, with no other help.
        plain: The published beam search: no value, no inverse and no endgame table.
        device: Where to search: "cpu", "cuda", "cuda:N" or "auto". By default, where the network is.
        network: The class of a network of your own, to load ``model`` into.
        search: A `Search` of your own, in place of ``beam``, ``greedy`` and ``plain``.
        seconds: The time for each input, without loading. The best answer found in it is returned. The search
            then chooses its own widths, and ``beam`` is only their limit.
        table_depth: The endgame table's depth, in place of the default one.
        backend: "auto", "compiled" or "torch", as `cayley.as_predictor` describes.
    """

    def __init__(
        self,
        model: PathLike | Model | PredictorSource | None = None,
        *,
        metric: Metric | None = None,
        beam: int | Beam | None = None,
        greedy: bool = False,
        plain: bool = False,
        device: str | torch.device | None = None,
        network: NetworkSource | None = None,
        search: Search | None = None,
        seconds: float | None = None,
        table_depth: int | None = None,
        backend: Backend = "auto",
    ) -> None:
        self.settings = search_settings(
            beam, greedy=greedy, plain=plain, search=search, seconds=seconds, table_depth=table_depth
        )
        self.seconds, self.backend = seconds, backend
        self.network: Any
        if isinstance(model, nn.Module) or callable(model):
            self.cube, self.network = shared_cube(metric or "qtm"), model
        else:
            if model is None:
                model = DEFAULT_MODELS[shared_cube(metric or "qtm").metric]
            record = model.record if isinstance(model, Model) else read_model(model)[1]
            self.cube = shared_cube(metric or ("htm" if record["puzzle"]["name"] == "cube-htm" else "qtm"))
            if not isinstance(model, Model):
                model = load_model(model, network=network, puzzle=self.cube)
            model.check_puzzle(self.cube)
            self.network = model.network
        self.device = placed(self.network, device)
        check_backend(self.network, backend)
        check_memory(self.cube, self.settings, self.device)

    def solve(self, cube: str, *, goal: str | None = None) -> Result:
        """Solve one cube, given as facelets or a scramble, or bring it to a goal pattern."""
        return next(self.solve_many([cube], goal=goal))

    def solve_many(
        self, cubes: Iterable[str], *, goal: str | None = None, progress: bool = False
    ) -> Iterator[Result]:
        """One result for each cube, in order. Cubes are searched in batches, and a bad one stops nothing."""
        if isinstance(cubes, str):
            raise InputError("solve_many takes several cubes; use solve for one")
        return self._solve(list(cubes), goal, progress)

    def solve_file(
        self, path: PathLike, *, goal: str | None = None, progress: bool = False
    ) -> Iterator[Result]:
        """The same for each record of a text, CSV, TSV or JSON file. "-" is standard input."""
        return self._solve(list(read_cube_file(path)), goal, progress)

    def _solve(self, items: list[str | Record], goal: str | None, progress: bool) -> Iterator[Result]:
        if goal is not None:
            try:
                read_stickers(goal)
            except InputError as error:
                raise InputError(f"the goal is invalid: {error}") from None
        remaining, size = iter(items), max(1, batch_size(self.cube, self.settings, self.device, self.seconds))
        with progress_bar(
            "solving", len(items), show=progress and len(items) > 1, unit="cube", delay=1
        ) as bar:
            while batch := [_read(item) for item in islice(remaining, size)]:
                cubes = [cube for cube in batch if not isinstance(cube, Result)]
                solved = iter(self._search(cubes, goal, progress) if cubes else [])
                bar.clear()
                yield from (item if isinstance(item, Result) else next(solved) for item in batch)
                bar.update(len(batch))

    def _search(self, cubes: list[Stickers], goal: str | None, progress: bool) -> list[Result]:
        goals = [SOLVED if goal is None else name_by_centres(read_goal(goal, cube)) for cube in cubes]
        states = [
            self.cube.relative(to_state(cube), to_state(end)) for cube, end in zip(cubes, goals, strict=True)
        ]
        found = search(
            self.cube,
            self.network,
            states,
            self.settings,
            progress=progress,
            seconds=self.seconds,
            backend=self.backend,
        )
        return list(map(self._result, map(name_by_centres, cubes), goals, found))

    def _result(self, facelets: str, goal: str, found: SearchResult) -> Result:
        effort: dict[str, Any] = {
            "nodes": found.nodes,
            "seconds": found.seconds,
            "beam": found.width,
            "facelets": facelets,
        }
        if found.moves is not None:
            moves = merge_turns(found.moves)
            solution = " ".join(moves)
            # Replayed as the user will play it: the merged text, on the stickers.
            if "".join(permute(tuple(facelets), scramble_permutation(solution))) == goal:
                return Result(
                    status="solved", solution=solution, qtm=quarter_turns(moves), htm=len(moves), **effort
                )
        return Result(status="unsolved", error=found.failure(self.settings, self.seconds), **effort)


def solve(cube: str, *, goal: str | None = None, **options: Any) -> Result:
    """Solve one cube. The options are those of `Solver`. A bad cube is an "invalid" result, not an exception.

    >>> solve("R U R' U'", plain=True).solution
    "U R U' R'"
    """
    return Solver(**options).solve(cube, goal=goal)


def _read(item: str | Record) -> Stickers | Result:
    try:
        return record_stickers(item) if isinstance(item, Record) else read_stickers(item)
    except InputError as error:
        return Result(status="invalid", error=str(error))
