"""Solving boards of any shape by a guided search, and recording what the guide thinks on the way."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from equisolve.errors import InputError
from equisolve.runtime.budgets import check_seconds
from equisolve.sudoku.cover.partial import Graph
from equisolve.sudoku.cover.search import ALONE, Guide, GuidedSearch, Outcome, Thought
from equisolve.sudoku.grids import Frame
from equisolve.sudoku.shapes import Board
from equisolve.sudoku.text import write

SEARCH_STEPS, MAX_STEPS = 65_536, 10_000_000


class Limits(NamedTuple):
    """`equisolve.sudoku.Solver` explains these."""

    steps: int | None = None
    attempts: int | None = None
    seconds: float | None = None

    def checked(self) -> "Limits":
        for name, limit in (("steps", self.steps), ("attempts", self.attempts)):
            if limit is not None and not 1 <= limit <= MAX_STEPS:
                raise InputError(f"{name} must be from 1 to {MAX_STEPS:,}, not {limit}")
        check_seconds(self.seconds)
        return self

    def run(self, search: Callable[..., GuidedSearch], *, alone: bool = True, spent: float = 0) -> Outcome:
        """Build a search with these limits, and run it. With ``alone``, its guide first tries no guess."""
        steps = self.steps or (math.inf if self.seconds else SEARCH_STEPS)
        built = search(steps=steps, deadline=time.perf_counter() - spent + (self.seconds or math.inf))
        return built.run(alone=steps if self.attempts == 1 else ALONE * alone, search=self.attempts != 1)


class Answer(NamedTuple):
    """A network's frames, of which the last is its unchecked answer, and what that took."""

    frames: list[Frame]
    guesses: int | None = None
    seconds: float | None = None


def backtrack(
    board: Board, spent: float, guide: Guide, limits: Limits, *, record: bool, report: Callable[[int], None]
) -> Answer:
    """A board that stays unsolved gets the last grid of the first attempt, which involves no guess."""
    began, frames, latest = time.perf_counter() - spent, list[Frame](), dict[bool, Callable[[], Frame]]()

    def watch(step: int, searching: bool, taken: np.ndarray, graph: Graph, thought: Thought) -> None:
        latest[searching] = lambda: _frame(board, step, 1 + searching, taken, graph, thought)
        if not frames or step.bit_length() > frames[-1].step.bit_length():
            frames.extend([latest[searching]()] if record else [])
        report(step)

    outcome = limits.run(
        lambda **given: GuidedSearch(board.shape._links, board.options, guide, watch=watch, **given),
        spent=spent,
    )
    shown = latest.get(outcome.searched and outcome.solution is not None)
    last = shown() if shown else Frame(0, 1, write(board), (1.0,) * len(board.numbers))
    if outcome.solution is not None:
        last = last._replace(grid=write(board.filled(outcome.solution)))
    last = last._replace(step=outcome.steps, attempt=1 + outcome.searched)
    earlier = [frame for frame in frames if frame.step < last.step]
    return Answer([*earlier, last], outcome.guesses, time.perf_counter() - began)


def _frame(board: Board, step: int, attempt: int, taken: np.ndarray, graph: Graph, thought: Thought) -> Frame:
    logits = np.full((len(board.numbers), board.shape.size), -1e4)
    logits.flat[taken], logits.flat[graph.options] = 0, thought.logits
    confidence = 1 / np.exp(logits - logits.max(1, keepdims=True)).sum(1)
    return Frame(step, attempt, write(Board(board.shape, logits.argmax(1) + 1)), tuple(confidence.tolist()))
