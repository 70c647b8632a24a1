"""Spending a budget of seconds or nodes on beam searches of one state.

One wide search is worth more than several narrow ones, but how wide it can be depends on the machine and on
how many steps it takes. So narrow searches come first. They give an answer to fall back on, what a node
costs, and a length to beat. The last search has just the steps that would beat it, and they share what is
then left.
"""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Protocol

import numpy as np

from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.searches import Found, SearchJob
from equisolve.cayley.stepping import Widths

FIRST_WIDTH = 16
WIDENING = 4  # after a failure
DETOUR_WIDTH = 256  # a beam that fails at this width may be trapped
TRIAL_SHARE = 0.04  # of what is left, for a search that only tightens the bound
RESERVE = 0.03  # of the time, for a late step and the replay
TAPER = (1.0, 0.6)  # relative widths of the last two evaluated steps
GROWTH = 2.5  # the factor by which the last search may widen in one step
FREE_SHARE = 0.1  # of its full width, up to which it widens freely
_LEAST_AHEAD = 4  # steps that must remain to spend what slow growth saves

Pass = Callable[[SearchJob, Widths, int], Found]


class Budget(Protocol):
    """Something that a search uses up: seconds if it is ``timed``, and otherwise nodes."""

    timed: bool

    def reading(self) -> float:
        """Return a number that grows by whatever is spent."""
        ...

    def left(self, *, solved: bool) -> float:
        """Return what may still be spent by a search that has a solution, or has none."""
        ...


class Seconds:
    """The `Budget` of a job's deadline, less a reserve."""

    timed = True

    def __init__(self, job: SearchJob) -> None:
        self._job = replace(job, deadline=job.deadline - RESERVE * max(0, job.seconds_left(solved=True)))

    def reading(self) -> float:
        return time.perf_counter()

    def left(self, *, solved: bool) -> float:
        return self._job.seconds_left(solved=solved)


def best_within(
    budget: Budget,
    job: SearchJob,
    search: Pass,
    *,
    max_width: int,
    max_moves: int,
    reach: int,
    detour: Sequence[int],
) -> Found:
    """Run beam searches of one state until the budget is spent, and return the shortest solution found.

    Args:
        budget: What the searches may use.
        job: The state and the predictor.
        search: Runs one beam search, called as ``search(job, widths, steps)``.
        max_width: The largest beam width to use.
        max_moves: The largest number of steps in one search.
        reach: The most moves that the endgame table can add to a path.
        detour: Moves to play before one retry, in case the beam is trapped near the start.
    """
    moves = len(job.puzzle.moves)
    best: Sequence[int] | None = None
    nodes, widest, overhead = 0, 0, 0.0
    width, steps, prefix, last = min(FIRST_WIDTH, max_width), max_moves, list[int](), False
    while True:
        plan = _WidthSchedule(budget, moves, width, steps, overhead, solved=best is not None, sharing=last)
        found = search(replace(job, states=job.puzzle.play(job.states, prefix)), plan, steps)
        nodes, widest = nodes + found.nodes, max(widest, found.width or min(width, FIRST_WIDTH))
        if found.moves is not None:
            best = [*prefix, *found.moves]
        if best is not None:
            steps = min(max_moves, len(best) - _length_step(job.puzzle) - reach)
        if last or steps <= 0 or (plan.exhaustive and not prefix):
            break
        overhead = plan.overhead()
        affordable = (budget.left(solved=best is not None) / steps - overhead) / plan.pace(overhead)
        trial = int(TRIAL_SHARE * min(affordable, max_width))
        if affordable < 1:
            break
        if best is None and detour and width >= min(DETOUR_WIDTH, max_width):
            prefix, detour = list(detour), ()
            continue
        if width >= min(affordable, max_width) and not (prefix and best):  # the same search would follow
            break
        if best is None:
            width = min(WIDENING * width, int(2 * affordable), max_width)
        elif trial > 3 * width:
            width = trial
        else:
            width, last = max_width, True
        prefix = []
    return Found(best, nodes, widest)


class _WidthSchedule:
    """Chooses the width of each step of one search: at most ``width``, and no more than the budget allows.

    With ``sharing``, what is left is divided among all remaining steps. The first steps take less than their
    share, because a shortest path has few rivals there, and is lost mostly in the middle. Without it, the
    search is expected to finish early, and enough is kept for only two more steps. A step is modelled as
    costing ``overhead``, plus a fixed amount for each state.
    """

    def __init__(
        self,
        budget: Budget,
        moves: int,
        width: int,
        steps: int,
        overhead: float,
        *,
        solved: bool,
        sharing: bool,
    ) -> None:
        self._budget, self._moves, self._width, self._steps = budget, moves, width, steps
        self._overhead, self._solved, self._sharing = overhead, solved, sharing
        self._readings, self._count, self._predicting = [budget.reading()], 0, 0.0
        self.exhaustive = True
        """Whether no child was dropped. Such a pass finds a shortest solution, if its steps allow one."""

    def overhead(self) -> float:
        """Estimate a step's fixed cost from the cheapest step, which had almost no states."""
        return 0.8 * min(np.diff(self._readings), default=0) if self._budget.timed else 0

    def pace(self, overhead: float) -> float:
        """Estimate what one state costs, from the steps so far."""
        spent = self._readings[-1] - self._readings[0]
        return max(spent - overhead * (len(self._readings) - 1), spent / 5, 1e-9) / max(1, self._count)

    def __call__(self, step: int, count: int, seconds: float) -> int:
        self._readings.append(self._budget.reading())
        self._count, self._predicting = self._count + count, self._predicting + seconds
        coming, spent = self._steps - step - 1, max(self._readings[-1] - self._readings[0], 1e-9)
        shares = [*[1.0] * coming, *TAPER][len(TAPER) :] if self._sharing else [1.0] * min(coming, 2)
        left = self._budget.left(solved=self._solved) - len(shares) * self._overhead
        # The last states are chosen and looked up, but never evaluated. No later step can make up for
        # a delay there, so their share of a step counts twice.
        unevaluated = 2 * max(0.1, 1 - self._predicting / spent) if self._budget.timed else 0
        if coming:
            affordable = left / self.pace(self._overhead) * shares[0] / (sum(shares) + unevaluated)
        elif unevaluated:  # all the work so far is for this step, so it may spend a part of the reserve
            affordable = (left + RESERVE / 2 * spent) / self.pace(self._overhead) / unevaluated
        else:
            affordable = count * self._moves
        if self._sharing and coming >= _LEAST_AHEAD and count * self._moves**coming > affordable:
            affordable = min(affordable, max(FREE_SHARE * affordable, GROWTH * count))
        width = max(0, min(math.floor(affordable), self._width))
        self.exhaustive &= width >= count * self._moves
        return width


@lru_cache(maxsize=16)
def _length_step(puzzle: Puzzle) -> int:
    """2 if all solutions of a state have one parity, as when every move is odd on some orbit; or else 1."""
    if not puzzle.invertible:
        return 1
    for reached in np.unique(puzzle.placements[..., 0] >= 0, axis=0):
        images = puzzle.moves[:, reached]
        if (np.triu(images[:, :, None] > images[:, None, :]).sum(axis=(1, 2)) % 2).all():
            return 2
    return 1
