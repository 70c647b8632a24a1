"""Backtracking in which a guide, such as a network, chooses the guesses.

Singles are taken after every decision. A guess takes an option, and after a contradiction that option is
ruled out. A state that the guide thinks is a dead end is put aside, and is resumed if all else fails. So
the search misses no solution, however wrong its guide is.
"""

import heapq
import math
import time
from collections.abc import Callable
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np

from equisolve.sudoku.cover.choice import best_guess
from equisolve.sudoku.cover.partial import TRAIL, Graph, follow, open_graph, start, take_singles, taken
from equisolve.sudoku.cover.problem import Links

ALONE = 256  # steps of the first attempt, when a search may follow
ROUND = 16  # steps before each guess
GIVE_UP = -1.0  # the log-odds of a dead end above which a state is put aside
_MOST_MEMORY = 2**28  # bytes held for the states put aside; further ones start from an empty memory
_SLICE = 2**14  # options × steps between looks at the clock


class Memory(NamedTuple):
    """A guide's vectors [n, channels] for some options [n], which are in increasing order."""

    options: np.ndarray
    vectors: np.ndarray


class Thought(NamedTuple):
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


class Guide(Protocol):
    def think(self, graph: Graph, memory: Memory | None, steps: int) -> Thought:
        """Run up to so many steps, from the memory of a state that had these options open, and more."""
        ...


class NoNetwork:
    """The plain `Guide`, which finds all of an item's options equally likely, and no state a dead end."""

    def think(self, graph: Graph, memory: Memory | None, steps: int) -> Thought:
        return Thought(0, None, np.zeros(len(graph.options), np.float32))


class Outcome(NamedTuple):
    """The chosen options, not yet checked, or None; what it took; and whether no solution can exist."""

    solution: np.ndarray | None
    steps: int
    guesses: int
    searched: bool
    exhausted: bool


Watcher = Callable[[int, bool, np.ndarray, Graph, Thought], None]
"""Is told the steps so far, whether the search has begun, the taken options, the open ones, and a thought."""


class _Node(NamedTuple):
    decisions: tuple[int, ...]
    memory: Memory | None
    guess: int | None = None  # if the guide has chosen it already


class GuidedSearch:
    """One problem's search, with limits on its network evaluations and its time."""

    def __init__(
        self,
        links: Links,
        given: np.ndarray,
        guide: Guide,
        *,
        steps: float = math.inf,
        deadline: float = math.inf,
        watch: Watcher | None = None,
    ) -> None:
        self._links, self._guide, self._limit, self._deadline, self._watch = (
            links,
            guide,
            steps,
            deadline,
            watch,
        )
        self._partial, self._agree = start(links, given)
        self._steps, self._guesses, self._searched = 0, 0, False

    def run(self, *, alone: float, search: bool) -> Outcome:
        """Let the guide work alone for so many steps, with no guess and no singles, and then search."""
        graph, memory = open_graph(self._links, self._partial), None
        if not self._agree or not self._partial.counts.all():
            return self._outcome(None, exhausted=True)
        if not len(graph.options):
            return self._outcome(taken(self._partial))
        while self._steps < alone and self._may_go_on():
            # Each round ends at a power of two, at the latest, so that a watcher sees those steps.
            length = min(alone - self._steps, max(1, _SLICE // len(graph.options)))
            thought = self._think(
                graph, memory, int(min(length, 2 ** self._steps.bit_length() - self._steps))
            )
            if thought.solution is not None:
                return self._solved(graph, thought)
            memory = thought.memory
        return self._search(memory) if search and self._may_go_on() else self._outcome(None)

    def _search(self, memory: Memory | None) -> Outcome:
        links, partial, self._searched = self._links, self._partial, True
        stack = [_Node((), memory)] if take_singles(links, partial) else []
        root, aside, held, order, bar = (
            int(partial.sizes[TRAIL]),
            list[tuple[float, int, _Node]](),
            0,
            count(),
            GIVE_UP,
        )
        while (stack or aside) and self._may_go_on():
            if not stack:
                doubt, _, node = heapq.heappop(aside)
                stack, bar = [node], max(bar, doubt + 1)
            decisions, memory, guess = stack.pop()
            if guess is None:
                if not follow(links, partial, root, np.array(decisions, np.int64)):
                    continue
                if not len((graph := open_graph(links, partial)).options):
                    return self._outcome(taken(partial))
                thought = self._think(graph, memory, ROUND)
                if thought.solution is not None:
                    return self._solved(graph, thought)
                memory, guess = thought.memory, int(graph.options[best_guess(graph.links, thought.logits)])
                if thought.doubt > bar:
                    held += memory.vectors.nbytes if memory else 0
                    node = _Node(decisions, memory if held < _MOST_MEMORY else None, guess)
                    heapq.heappush(aside, (thought.doubt, next(order), node))
                    continue
            self._guesses += 1
            stack += [_Node((*decisions, ~guess), memory), _Node((*decisions, guess), memory)]
        return self._outcome(None, exhausted=not (stack or aside))

    def _may_go_on(self) -> bool:
        return self._steps < self._limit and time.perf_counter() < self._deadline

    def _think(self, graph: Graph, memory: Memory | None, steps: int) -> Thought:
        thought = self._guide.think(graph, memory, int(min(steps, self._limit - self._steps)))
        self._steps += thought.steps
        if self._watch:
            self._watch(self._steps, self._searched, taken(self._partial), graph, thought)
        return thought

    def _solved(self, graph: Graph, thought: Thought) -> Outcome:
        return self._outcome(np.union1d(taken(self._partial), graph.options[thought.solution]))

    def _outcome(self, solution: np.ndarray | None, *, exhausted: bool = False) -> Outcome:
        return Outcome(solution, self._steps, self._guesses, self._searched, exhausted)
