"""Solving a board by the guided search, and keeping the grids that its guide predicts on the way."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.search.guided import Guide, GuidedSearch, SearchSettings, Visit


class Frame(NamedTuple):
    """A snapshot of a network's grid while it solves a puzzle.

    Attributes:
        step: The number of network evaluations so far.
        attempt: 1 while the network works alone, and 2 once the search has begun.
        grid: The network's digit for each cell, in the form of a `Result`'s solution.
        confidence: The probability that it gives each of those digits.
    """

    step: int
    attempt: int
    grid: str
    confidence: tuple[float, ...]


class Recording(NamedTuple):
    """A network's frames, of which the last is its unchecked answer, and what that took."""

    frames: list[Frame]
    guesses: int | None = None
    seconds: float | None = None


def search_board(
    board: Board,
    guide: Guide,
    settings: SearchSettings,
    *,
    spent: float,
    record: bool,
    report: Callable[[int], None],
) -> Recording:
    """A board that stays unsolved gets the last grid of the first attempt, which involves no guess."""
    began, frames, latest = time.perf_counter() - spent, list[Frame](), dict[bool, Visit]()

    def watch(visit: Visit) -> None:
        latest[visit.searching] = visit
        if record and (not frames or visit.step.bit_length() > frames[-1].step.bit_length()):
            frames.append(_frame(board, visit))
        report(visit.step)

    outcome = GuidedSearch(board.shape._links, board.options, guide, settings, spent=spent, watch=watch).run()
    shown = latest.get(outcome.searched and outcome.solution is not None)
    last = _frame(board, shown) if shown else Frame(0, 1, board.text(), (1.0,) * len(board.numbers))
    if outcome.solution is not None:
        last = last._replace(grid=Board.of_options(board.shape, outcome.solution).text())
    last = last._replace(step=outcome.steps, attempt=1 + outcome.searched)
    earlier = [frame for frame in frames if frame.step < last.step]
    return Recording([*earlier, last], outcome.guesses, time.perf_counter() - began)


def _frame(board: Board, visit: Visit) -> Frame:
    logits = np.full((len(board.numbers), board.shape.size), -1e4)
    logits.flat[visit.graph.taken] = 0
    logits.flat[visit.graph.options] = visit.evaluation.logits
    confidence = 1 / np.exp(logits - logits.max(1, keepdims=True)).sum(1)
    grid = Board(board.shape, logits.argmax(1) + 1)
    return Frame(visit.step, 1 + visit.searching, grid.text(), tuple(confidence.tolist()))
