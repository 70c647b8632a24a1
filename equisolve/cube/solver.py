"""Solving cubes with a network."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

import torch

from equisolve.cayley import Beam, Search
from equisolve.cayley.backends import Backend
from equisolve.cayley.predictors import PredictorSource
from equisolve.cube.domain import CubeDomain, Result
from equisolve.cube.puzzle import Metric, shared_cube
from equisolve.models import Model
from equisolve.models.files import NetworkSource, trained_on
from equisolve.puzzles.controls import Controls, Costs, Moves
from equisolve.puzzles.searcher import Searcher
from equisolve.runtime.paths import PathLike
from equisolve.solving import BatchSolver


class Solver(Searcher):
    """A network and a search, set up once to solve many cubes.

    Args:
        model: A shipped model's name, a model file, a run folder, a loaded `Model`, or any module or function
            that scores states. By default, the shipped model for the metric.
        metric: The moves that the network knows, "qtm" for quarter turns or "htm" for half turns too. By
            default it is the model's metric, or else "qtm".
        beam: The beam width, or a `Beam` with all of its settings. By default the search starts at 1,024, and
            widens after each failure up to 65,536.
        greedy: Play the policy's best move at each step, without a beam or an endgame table.
        plain: Use the published beam search, without the value, the inverse cube or the endgame table.
        device: The device to search on: "cpu", "cuda", "cuda:N" or "auto". By default, the network's own.
        network: The class of a network of your own, to load ``model`` into.
        search: A `Search` of your own, which replaces ``beam``, ``greedy`` and ``plain``.
        seconds: A time budget for each cube, not counting loading. The shortest solution found in that time
            is returned. The search then chooses its own widths, and ``beam`` is only their upper limit.
        table_depth: The depth of the endgame table, or 0 for no table. By default it is chosen by size.
        backend: How to run the network: "auto", "compiled" or "torch". See `equisolve.cayley.as_predictor`.
        solutions: Find this many distinct solutions, up to 1,000, and list them in each result.
        moves: The only turns to use, such as "R U". A cube that they cannot solve is "invalid". Naming a half
            turn, here or in ``costs``, makes the default metric "htm".
        costs: What turns cost, such as "F=2 B=3" or a dict, where the others cost 1. The search then looks
            for cheap solutions in place of short ones.
        any_orientation: Let a goal's pattern or mask be made on any side of the cube.

    Raises:
        InputError: If the model cannot be loaded or does not fit, or if the options conflict.

    Example:
        >>> solver = Solver(greedy=True)
        >>> [(result.status, result.solution) for result in solver.solve_many(["R U", "Q"])]
        [('solved', "U' R'"), ('invalid', None)]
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
        solutions: int | None = None,
        moves: Moves | None = None,
        costs: Costs | None = None,
        any_orientation: bool = False,
    ) -> None:
        if metric is None and isinstance(model, str | os.PathLike | Model):
            metric = "htm" if trained_on(model) == "cube-htm" else "qtm"
        controls = Controls(solutions, moves, costs, any_orientation)
        if any(name.endswith("2") for name in [*(controls.move_names or ()), *controls.named_costs]):
            metric = metric or "htm"
        self.cube = shared_cube(metric or "qtm")
        options: dict[str, Any] = {"beam": beam, "greedy": greedy, "plain": plain, "search": search}
        options |= {"seconds": seconds, "table_depth": table_depth, "backend": backend}
        options |= {
            "solutions": solutions,
            "moves": moves,
            "costs": costs,
            "any_orientation": any_orientation,
        }
        super().__init__(self.cube, model, device=device, network=network, method="network", **options)

    @property
    def _may_use_formulas(self) -> bool:
        """With fewer moves the network can fail, and whoever chose no model or search wants an answer."""
        return not self._chosen

    def _towards(self, goal: str | None) -> BatchSolver[Any]:
        return self._batches(
            CubeDomain(self.cube.metric, goal, any_orientation=self.controls.any_orientation)
        )

    def solve(self, cube: str, *, goal: str | None = None) -> Result:
        """Solve one cube.

        Args:
            cube: The cube, as facelets or a scramble.
            goal: What to reach instead of the solved cube: a pattern as facelets or a scramble, "cross",
                "f2l", or a mask, which is the solved cube's facelets with a dot for each one to ignore.

        Returns:
            The `Result`. An invalid cube gives the status "invalid", and raises nothing.

        Raises:
            InputError: If the goal is invalid.
        """
        return next(self.solve_many([cube], goal=goal))

    def solve_many(
        self, cubes: Iterable[str], *, goal: str | None = None, progress: bool = False
    ) -> Iterator[Result]:
        """Solve cubes in batches, and yield one `Result` for each, in order.

        An invalid cube gives an "invalid" result, and does not stop the others.

        Args:
            cubes: The cubes, each as facelets or a scramble.
            goal: As for `solve`.
            progress: Show a progress bar.
        """
        return self._towards(goal).solve_many(cubes, progress=progress)

    def solve_file(
        self, path: PathLike, *, goal: str | None = None, progress: bool = False
    ) -> Iterator[Result]:
        """Solve every cube in a file, and yield one `Result` for each, in order.

        Args:
            path: A text, CSV, TSV or JSON file, or "-" for standard input.
            goal: As for `solve`.
            progress: Show a progress bar.
        """
        return self._towards(goal).solve_file(path, progress=progress)


def solve(cube: str, *, goal: str | None = None, **options: Any) -> Result:
    """Solve one cube. Each call loads the model, so use a `Solver` for many cubes.

    Args:
        cube: The cube, as facelets or a scramble.
        goal: As for `Solver.solve`.
        **options: Any arguments of `Solver`.

    Returns:
        The `Result`. An invalid cube gives the status "invalid", and raises nothing.

    Example:
        >>> solve("R U R' U'", plain=True).solution
        "U R U' R'"
    """
    return Solver(**options).solve(cube, goal=goal)
