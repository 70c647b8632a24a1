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
from equisolve.puzzles.solver import Searcher
from equisolve.runtime.paths import PathLike


class Solver(Searcher):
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
        if metric is None and isinstance(model, str | os.PathLike | Model):
            metric = "htm" if trained_on(model) == "cube-htm" else "qtm"
        self.cube = shared_cube(metric or "qtm")
        options: dict[str, Any] = {"beam": beam, "greedy": greedy, "plain": plain, "search": search}
        options |= {"seconds": seconds, "table_depth": table_depth, "backend": backend}
        super().__init__(self.cube, model, device=device, network=network, **options)

    def solve(self, cube: str, *, goal: str | None = None) -> Result:
        """Solve one cube, given as facelets or a scramble, or bring it to a goal pattern."""
        return next(self.solve_many([cube], goal=goal))

    def solve_many(
        self, cubes: Iterable[str], *, goal: str | None = None, progress: bool = False
    ) -> Iterator[Result]:
        """One result for each cube, in order. Cubes are searched in batches, and a bad one stops nothing."""
        return self._batches(CubeDomain(self.cube.metric, goal)).solve_many(cubes, progress=progress)

    def solve_file(
        self, path: PathLike, *, goal: str | None = None, progress: bool = False
    ) -> Iterator[Result]:
        """The same for each record of a text, CSV, TSV or JSON file. "-" is standard input."""
        return self._batches(CubeDomain(self.cube.metric, goal)).solve_file(path, progress=progress)


def solve(cube: str, *, goal: str | None = None, **options: Any) -> Result:
    """Solve one cube. The options are those of `Solver`. A bad cube is an "invalid" result, not an exception.

    >>> solve("R U R' U'", plain=True).solution
    "U R U' R'"
    """
    return Solver(**options).solve(cube, goal=goal)
