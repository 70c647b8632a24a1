"""Solving any exact-cover problem with the Sudoku network."""

import time
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from torch import nn

from equisolve.errors import InputError
from equisolve.models import Model
from equisolve.runtime.paths import PathLike
from equisolve.sudoku.board.cover import ExactCover
from equisolve.sudoku.networks import EquivariantSudoku
from equisolve.sudoku.networks.base import load_network
from equisolve.sudoku.search.guided import ALONE, Guide, GuidedSearch, SearchSettings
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
    seed: int = 0,
) -> CoverResult:
    """Solve an exact-cover problem by the network and its backtracking search.

    Args:
        problem: An `ExactCover`, or the items of each option.
        model: An equivariant Sudoku model, by default the shipped one. With "plain", the same search
            runs without a network.
        steps: The most network evaluations. By default 65,536, or no limit if ``seconds`` is given.
        seconds: A time budget.
        attempts: With 1, the network works alone and never guesses.
        seed: Draws the network's noise, and chooses among guesses that are equally good.

    Example:
        >>> solve_cover([{"a", "b"}, {"b", "c"}, {"c"}], model="plain").options
        (0, 2)
    """
    settings = SearchSettings(steps, attempts, seconds, seed)
    problem = problem if isinstance(problem, ExactCover) else ExactCover(problem)
    if model == PLAIN:
        if steps or attempts:
            raise InputError("the plain search takes no steps or attempts")
        guide = Guide()
    elif isinstance(network := load_network(model), EquivariantSudoku):
        guide = NetworkGuide(network, dense=np.ones(len(problem), bool))
        guide.load()
    else:
        name = type(network).__name__
        raise InputError(f"{name} takes only the plain 9×9; an equivariant model takes any cover")
    began = time.perf_counter()
    search = GuidedSearch(problem._links, np.zeros(0, np.int64), guide, settings)
    chosen = search.run(0 if model == PLAIN else ALONE)
    spent = search.steps, search.guesses, time.perf_counter() - began
    if chosen is not None and problem.is_solution(chosen.tolist()):
        return CoverResult("solved", tuple(chosen.tolist()), *spent)
    return CoverResult("invalid" if search.exhausted else "unsolved", None, *spent)
