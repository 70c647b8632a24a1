"""Solving a board by the guided search, and keeping the grids that its guide predicts on the way."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from equisolve.solving import Attempt
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.exact.partial import Graph
from equisolve.sudoku.search.guided import Evaluation, Guide, GuidedSearch, SearchSettings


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


def as_attempt(frames: list[Frame], guesses: int | None = None, seconds: float | None = None) -> Attempt:
    """The last frame is a network's unchecked answer."""
    step, _, grid, _ = frames[-1]
    error = f"the network's grid breaks the rules at step {step:,}, its last"
    if guesses:
        error = f"the search found no solution in {step:,} steps and {guesses:,} guesses"
    return Attempt(grid, step, seconds, error, details={"frames": tuple(frames), "guesses": guesses})


def search_board(
    board: Board, guide: Guide, settings: SearchSettings, spent: float, report: Callable[[int], None]
) -> Attempt:
    """A board that stays unsolved gets the last grid of the first attempt, which involves no guess."""
    began, frames, latest = time.perf_counter() - spent, list[Frame](), dict[bool, tuple[Graph, Evaluation]]()
    search = GuidedSearch(board.shape._links, board.options, guide, settings)

    def frame(graph: Graph, evaluation: Evaluation) -> Frame:
        logits = np.full((len(board.numbers), board.shape.size), -1e4)
        logits.flat[graph.taken], logits.flat[graph.options] = 0, evaluation.logits
        confidence = 1 / np.exp(logits - logits.max(1, keepdims=True)).sum(1)
        grid = Board(board.shape, logits.argmax(1) + 1)
        return Frame(search.steps, 1 + search.searching, grid.text(), tuple(confidence.tolist()))

    def watch(graph: Graph, evaluation: Evaluation) -> None:
        latest[search.searching] = graph, evaluation
        if settings.record and (not frames or search.steps.bit_length() > frames[-1].step.bit_length()):
            frames.append(frame(graph, evaluation))
        report(search.steps)

    search.watch, search.deadline = watch, search.deadline - spent
    solution = search.run()
    shown = latest.get(search.searching and solution is not None)
    unseen = Frame(search.steps, 1 + search.searching, board.text(), (1.0,) * len(board.numbers))
    last = frame(*shown) if shown else unseen
    if solution is not None:
        last = last._replace(grid=Board.of_options(board.shape, solution).text())
    earlier = [kept for kept in frames if kept.step < last.step]
    return as_attempt([*earlier, last], search.guesses, time.perf_counter() - began)
