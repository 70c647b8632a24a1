"""Our networks as benchmark solvers."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from equisolve.benchmark.protocols import Answer
from equisolve.cayley import Beam, Greedy, Puzzle, Search, as_predictor
from equisolve.cayley.predictors import Backend, PredictorSource
from equisolve.cayley.solver import TIMED_WIDTH, prepare
from equisolve.cube import Solver
from equisolve.errors import InputError
from equisolve.io.classes import import_class


class NetworkSolver:
    """Base of the solvers of permutation puzzles: it loads their searches, and says what runs them."""

    def _load(self, solver: Any, searches: Iterable[tuple[Puzzle, PredictorSource]], batch_size: int) -> None:
        predictors = []
        for puzzle, network in searches:
            predictors.append(as_predictor(network, solver.backend))
            prepare(puzzle, predictors[-1], solver.settings)  # before any timing
        self.batch_size, self.device, self.backend = batch_size, solver.device, predictors[0].backend
        words = [*(predictor.fingerprint for predictor in predictors), str(solver.settings)]
        words += [] if solver.seconds is None else [f"{solver.seconds} s"]
        self.fingerprint = " ".join(words + ([] if solver.backend == "auto" else [solver.backend]))

    def solve(self, problem: str) -> Answer:
        return self.solve_batch([problem])[0]

    def solve_batch(self, problems: list[str]) -> list[Answer]:
        raise NotImplementedError


class CubeNetwork(NetworkSolver):
    """A trained network and one search of a fixed width, with no retry; or a time budget.

    Args:
        model: A shipped model's name, a model file or a run folder. By default, the default model.
        beam: The beam's width; 1,024 by default.
        greedy: Greedy rollout instead of a beam.
        plain: The published beam search. The next three settings then default to off.
        value: Rank by the parent's value.
        inverse: Put the inverse cube in the beam.
        table_depth: Depth of the endgame table; 0 for none.
        device: Where to search.
        batch_size: Cubes searched together. They share their time equally.
        network: The class of a network of your own, as module.Class.
        seconds: A time budget for each case. The beam's width is then only a limit.
        backend: "auto", "compiled" or "torch".
        search: A search of your own, in place of the beam's settings.
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        beam: int | None = None,
        greedy: bool = False,
        plain: bool = False,
        value: bool | None = None,
        inverse: bool | None = None,
        table_depth: int | None = None,
        device: str = "cpu",
        batch_size: int = 1,
        network: str | None = None,
        seconds: float | None = None,
        backend: Backend = "auto",
        search: Search | None = None,
    ) -> None:
        settings = fixed_search(
            greedy, plain, seconds, search, width=beam, value=value, inverse=inverse, table_depth=table_depth
        )
        kind = import_class(network) if network else None
        self._solver = Solver(
            model, search=settings, device=device, network=kind, seconds=seconds, backend=backend
        )
        self._load(self._solver, [(self._solver.cube, self._solver.network)], batch_size)

    def solve_batch(self, problems: list[str]) -> list[Answer]:
        return [Answer(result.solution, result.nodes) for result in self._solver.solve_many(problems)]


def fixed_search(
    greedy: bool, plain: bool, seconds: float | None, search: Search | None, **given: Any
) -> Search:
    """The search with the settings that are not None. Unlike a solver's default, it does not retry."""
    changes = {name: setting for name, setting in given.items() if setting is not None}
    if search is not None:
        if greedy or plain or changes:
            raise InputError("a search brings its own settings, so it takes no beam settings")
        return search
    if greedy:
        if plain or changes.keys() - {"max_moves"}:
            raise InputError("greedy rollout has no beam, so it takes no beam settings")
        return Greedy(**changes)
    if seconds is not None and "width" not in changes:
        changes.setdefault("max_width", TIMED_WIDTH)
    return replace(Beam.plain() if plain else Beam(), **changes)
