"""Solving any exact-cover problem with the Sudoku network."""

from __future__ import annotations

import time
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from torch import nn

from equisolve.errors import InputError
from equisolve.models import Model, default_model, load_model
from equisolve.runtime.paths import PathLike
from equisolve.sudoku.board.cover import ExactCover
from equisolve.sudoku.networks import SUDOKU, EquivariantSudoku
from equisolve.sudoku.search.guided import ALONE, Guide, GuidedSearch, NoNetwork, SearchSettings
from equisolve.sudoku.search.guides import NetworkGuide

PLAIN = "plain"


@dataclass(frozen=True)
class CoverResult:
    """The outcome of `solve_cover`.

    Attributes:
        status: "solved" if the answer passed the check, "invalid" if the search has shown that there is no
            solution, and otherwise "unsolved".
        options: The indices of the chosen options, or None.
        steps: The number of network evaluations.
        guesses: The number of guesses.
        seconds: The time that it took, without loading.
    """

    status: Literal["solved", "unsolved", "invalid"]
    options: tuple[int, ...] | None
    steps: int
    guesses: int
    seconds: float


def solve_cover(
    problem: ExactCover | Iterable[Iterable[Hashable]],
    *,
    model: PathLike | Model | nn.Module | None = None,
    steps: int | None = None,
    seconds: float | None = None,
    attempts: int | None = None,
) -> CoverResult:
    """Solve an exact-cover problem by the network and its backtracking search.

    Args:
        problem: An `ExactCover`, or the items of each option.
        model: An equivariant Sudoku model, by default the shipped one. With "plain", the same search
            runs without a network.
        steps: The most network evaluations. By default 65,536, or no limit if ``seconds`` is given.
        seconds: A time budget.
        attempts: With 1, the network works alone and never guesses.

    Example:
        >>> solve_cover([{"a", "b"}, {"b", "c"}, {"c"}], model="plain").options
        (0, 2)
    """
    settings = SearchSettings(steps, attempts, seconds)
    problem = problem if isinstance(problem, ExactCover) else ExactCover(problem)
    if model == PLAIN and (steps or attempts):
        raise InputError("the plain search takes no steps or attempts")
    guide, alone = (NoNetwork(), 0) if model == PLAIN else (_guide(model), ALONE)
    began = time.perf_counter()
    found = GuidedSearch(problem._links, np.zeros(0, np.int64), guide, settings).run(alone)
    chosen = None if found.solution is None else tuple(found.solution.tolist())
    spent = found.steps, found.guesses, time.perf_counter() - began
    if chosen is not None and problem.is_solution(chosen):
        return CoverResult("solved", chosen, *spent)
    return CoverResult("invalid" if found.exhausted else "unsolved", None, *spent)


def _guide(model: PathLike | Model | nn.Module | None) -> Guide:
    if not isinstance(model, Model | nn.Module):
        model = load_model(model or default_model(SUDOKU).name, puzzle=SUDOKU)
    if not isinstance(network := model.network if isinstance(model, Model) else model, EquivariantSudoku):
        raise InputError(
            f"{type(network).__name__} takes only the plain 9×9; an equivariant model takes any cover"
        )
    guide = NetworkGuide(network)
    guide.load()
    return guide
