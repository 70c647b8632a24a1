"""Backtracking in which a guide, such as a network, chooses the guesses.

Singles are taken after every decision. A guess takes an option, and after a contradiction that option is
ruled out. A state that the guide thinks is a dead end is put aside, and is resumed if all else fails. So
the search misses no solution, however wrong its guide is.
"""

import heapq
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from equisolve.errors import InputError
from equisolve.runtime.budgets import check_seconds
from equisolve.sudoku.board.cover import Links
from equisolve.sudoku.exact.partial import TRAIL, Graph, follow, open_graph, start, take_singles
from equisolve.sudoku.search.guesses import best_guess

SEARCH_STEPS, MAX_STEPS = 65_536, 10_000_000
ALONE = 64  # steps before the search, or else before the noise, which would only delay an easy puzzle
ROUND = 16  # steps before each guess
GIVE_UP = -1.0  # the log-odds of a dead end above which a state is put aside
_WEARINESS = 0.03  # by which each such state raises that bar, or a wrong guide could block every path
_MOST_MEMORY = 2**28  # bytes held for the states put aside; further ones start from an empty memory
_SLICE = 2**14  # options × steps between looks at the clock


@dataclass(frozen=True)
class SearchSettings:
    """`equisolve.sudoku.Solver` explains these."""

    steps: int | None = None
    attempts: int | None = None
    seconds: float | None = None
    seed: int = 0
    record: bool = False
    backend: str = "auto"

    def __post_init__(self) -> None:
        for name, limit in (("steps", self.steps), ("attempts", self.attempts)):
            if limit is not None and not 1 <= limit <= MAX_STEPS:
                raise InputError(f"{name} must be from 1 to {MAX_STEPS:,}, not {limit}")
        check_seconds(self.seconds)
        if not 0 <= self.seed < 1 << 63:
            raise InputError(f"the seed must be from 0 to 2^63 − 1, not {self.seed}")
        if self.backend not in ("auto", "torch"):
            raise InputError(f"a Sudoku network's backend is auto or torch, not {self.backend!r:.40}")


class Memory(NamedTuple):
    """The options that were open, in increasing order, and a guide's array or tensor for them."""

    options: np.ndarray
    vectors: Any


class Evaluation(NamedTuple):
    """What a guide makes of a graph of open options.

    Attributes:
        steps: The network evaluations that it took.
        solution: A mask of the options that complete a solution, if it saw one.
        logits: A score for each option.
        doubt: The log-odds that the state has no solution.
        memory: What it wants back at a later state.
    """

    steps: int
    solution: np.ndarray | None
    logits: np.ndarray
    doubt: float = -math.inf
    memory: Memory | None = None


class Noise(NamedTuple):
    """The seed of a guide's noise, and the steps of it that have been read. A negative seed gives none."""

    seed: int
    age: int


QUIET = Noise(-1, 0)


class Guide:
    """The plain guide finds all of an item's options equally likely, and no state a dead end."""

    noisy = False

    def predict(self, graph: Graph, memory: Memory | None, steps: int, noise: Noise = QUIET) -> Evaluation:
        """Run up to so many steps, from the memory of a state that had these options open, and more."""
        return Evaluation(0, None, np.zeros(len(graph.options), np.float32))


class _Node(NamedTuple):
    decisions: tuple[int, ...]
    memory: Memory | None
    guess: int | None = None  # if the guide has chosen it already


class GuidedSearch:
    """One problem's search.

    Attributes:
        steps: The guide's steps so far.
        guesses: The guesses so far.
        searching: Whether the guide has stopped working alone.
        exhausted: Whether it is shown that there is no solution.
        deadline: When the time budget ends, by `time.perf_counter`.
        watch: Called with each state that the guide has evaluated.
    """

    def __init__(self, links: Links, given: np.ndarray, guide: Guide, settings: SearchSettings) -> None:
        self._links, self._guide, self._settings = links, guide, settings
        self._limit = settings.steps or (math.inf if settings.seconds else SEARCH_STEPS)
        self.deadline = time.perf_counter() + (settings.seconds or math.inf)
        self._partial, agree = start(links, given)
        self.steps, self.guesses, self.searching = 0, 0, False
        self.exhausted = not (agree and self._partial.counts.all())
        self.watch: Callable[[Graph, Evaluation], None] | None = None

    def run(self, alone: int = ALONE) -> np.ndarray | None:
        """Let the guide work alone for so many steps, with no guess and no singles, and then search.

        With one attempt it stays alone, and reads noise. Otherwise it reads none, as searching is quicker.
        Returns the options of a solution, not yet checked, or None.
        """
        if self.exhausted:
            return None
        graph, memory = open_graph(self._links, self._partial), None
        if not len(graph.options):
            return graph.taken
        while (self.steps < alone or self._settings.attempts == 1) and self._may_go_on():
            # Each round ends at a power of two, at the latest, so that a watcher sees those steps.
            length = min(max(1, _SLICE // len(graph.options)), 2 ** self.steps.bit_length() - self.steps)
            if self.steps < alone:
                evaluation = self._predict(graph, memory, min(length, alone - self.steps))
            else:
                noise = Noise(self._settings.seed, self.steps) if self._guide.noisy else QUIET
                evaluation = self._predict(graph, memory, length, noise)
            if evaluation.solution is not None:
                return np.union1d(graph.taken, graph.options[evaluation.solution])
            memory = evaluation.memory
        return self._search(memory) if self._may_go_on() else None

    def _search(self, memory: Memory | None) -> np.ndarray | None:
        links, partial, self.searching = self._links, self._partial, True
        stack = [_Node((), memory)] if take_singles(links, partial) else []
        root, bar = int(partial.sizes[TRAIL]), GIVE_UP
        aside, order, held = list[tuple[float, int, _Node]](), count(), 0
        while (stack or aside) and self._may_go_on():
            if not stack:
                doubt, _, node = heapq.heappop(aside)
                stack, bar = [node], max(bar, doubt) + 1  # each mistake costs the guide some trust
            decisions, memory, guess = stack.pop()
            if guess is None:
                if not follow(links, partial, root, np.array(decisions, np.int64)):
                    continue
                graph = open_graph(links, partial)
                if not len(graph.options):
                    return graph.taken
                evaluation = self._predict(graph, memory, ROUND)
                if evaluation.solution is not None:
                    return np.union1d(graph.taken, graph.options[evaluation.solution])
                memory = evaluation.memory
                guess = int(graph.options[best_guess(graph.links, evaluation.logits, self._settings.seed)])
                if evaluation.doubt > bar:
                    held += memory.vectors.nbytes if memory else 0
                    node = _Node(decisions, memory if held < _MOST_MEMORY else None, guess)
                    heapq.heappush(aside, (evaluation.doubt, next(order), node))
                    bar += _WEARINESS
                    continue
            self.guesses += 1
            stack += [_Node((*decisions, ~guess), memory), _Node((*decisions, guess), memory)]
        self.exhausted = not (stack or aside)
        return None

    def _may_go_on(self) -> bool:
        return self.steps < self._limit and time.perf_counter() < self.deadline

    def _predict(self, graph: Graph, memory: Memory | None, steps: int, noise: Noise = QUIET) -> Evaluation:
        evaluation = self._guide.predict(graph, memory, int(min(steps, self._limit - self.steps)), noise)
        self.steps += evaluation.steps
        if self.watch:
            self.watch(graph, evaluation)
        return evaluation
