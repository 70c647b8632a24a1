"""The one rule for how wide a search's passes are, and the pace of one beam's steps.

Without a budget, a failure is tried again four times as wide. With one, a single wide pass is worth more
than several narrow ones, but how wide it can be depends on the machine. So narrow passes come first. They
give an answer to fall back on, what a node costs, and a length to beat. The last pass spends what is left.
No deadline stops the first pass, so that any time is enough for an answer.
"""

from collections.abc import Callable, Iterator

import numpy as np

from equisolve.cayley.searches.budget import Budget
from equisolve.cayley.searches.interface import Found
from equisolve.kernels import pacing
from equisolve.kernels.pacing import GRAIN, Schedule

WIDENING = 4  # after a failure
TRIAL_SHARE = 0.04  # of what is left, for a pass that only tightens the bound and measures the pace
RESERVE = 0.015  # of the time, for a late step and the replay
_HEADROOM = 3  # times its expected width, that the last pass may reach in the middle


class Widening:
    """Yields the width of each pass of a search. Give each pass's outcome to `record`.

    Args:
        budget: What all the passes may spend.
        width: The first width.
        max_width: The largest.
        trial_share: The share of what is left that a pass before the last may take.
        fit: Returns as much of a width as memory allows.

    Attributes:
        best: The shortest solution so far, with the nodes of all passes and their largest width.
        last: Whether this pass should spend all that is left.
        varies: Whether passes differ by more than their width. What the last leaves then goes to another.

    Example:
        >>> list(Widening(Budget(), 64, 1024))
        [64, 256, 1024]
    """

    def __init__(
        self,
        budget: Budget,
        width: int,
        max_width: int,
        trial_share: float = TRIAL_SHARE,
        fit: Callable[[int], int] = int,
    ) -> None:
        self.budget, self.width = budget.share(1 - RESERVE), min(width, max_width)
        self.max_width, self._fit = max_width, fit
        self.best, self.last, self.varies, self._trial_share = Found(None), False, False, trial_share
        self.affordable: float | None = None
        """The width that would spend what is left. Unless a pass sets it, cost is taken to follow width."""

    @property
    def solved(self) -> bool:
        """Whether a pass has found a solution."""
        return self.best.moves is not None

    @property
    def unhurried(self) -> bool:
        """Whether this is the first pass under a budget of seconds."""
        return self.budget.timed and self.best.width is None

    def left(self) -> float:
        """Return what the passes may still spend."""
        return self.budget.left(solved=self.solved)

    def record(self, found: Found) -> bool:
        """Take a pass's outcome, and return whether its solution is the best so far."""
        moves, nodes, width = self.best
        better = found.moves is not None and (moves is None or len(found.moves) < len(moves))
        widest = max(width or 0, found.width or self.width)
        self.best = Found(found.moves if better else moves, nodes + found.nodes, widest)
        return better

    def pace(self, steps: int, overhead: float) -> "Pace":
        """Return the pace of this pass of a beam, whose steps each have a fixed cost ``overhead``."""
        if self.unhurried:
            return Pace(Schedule(self.width, steps), self.budget)
        budget, width = self.budget, self._capped(_HEADROOM * self.width) if self.last else self.width
        deadline = float(budget.reading() + self.left())
        return Pace(
            Schedule(width, steps, deadline, budget.limited, self.last, budget.timed, overhead), budget
        )

    def __iter__(self) -> Iterator[int]:
        while self.width:
            before, self.affordable = self.budget.reading(), None
            yield self.width
            self.width = self._next_width(self.budget.reading() - before)

    def _capped(self, width: float) -> int:
        return self._fit(int(min(width, self.max_width)))

    def _next_width(self, spent: float) -> int:
        if not self.budget.limited:
            wider = WIDENING * self.width
            return 0 if self.solved or self._capped(wider) < wider else wider
        if self.affordable is None:
            self.affordable = (1 - RESERVE) * self.width * self.left() / max(spent, 1e-9)
        room = self._capped(self.affordable)
        if self.last and self.varies and GRAIN <= room < self.max_width:
            return room
        if room <= self.width:  # the same pass would follow
            return 0
        if not self.solved:
            return self._capped(min(WIDENING * self.width, 2 * room))
        trial = int(self._trial_share * room)
        self.last = trial <= 2 * self.width
        return room if self.last else trial


def best_of_passes(run: Callable[[int], Found], widening: Widening) -> Found:
    """Run a search that takes only its width, until the budget is spent or the width no longer limits it."""
    nodes = 0
    for width in widening:
        found = run(width)
        widening.record(found)
        if found.nodes in (0, nodes):
            break
        nodes = found.nodes
    return widening.best


class Pace:
    """The widths of one pass of a beam, by `kernels.pacing`, and what the pass shows of its costs."""

    def __init__(self, schedule: Schedule, budget: Budget | None = None) -> None:
        self.schedule, self._budget, self.tally = schedule, budget or Budget(), np.zeros(len(pacing.TALLY))
        self.tally[[pacing.BEGAN, pacing.LATEST]], self.tally[pacing.CHEAPEST] = (
            self._budget.reading(),
            np.inf,
        )

    def __call__(self, moves: int, step: int, count: int, seconds: float) -> int:
        """Return the next width or 0, after a step that evaluated ``count`` states in so many seconds."""
        return pacing.next_width(
            self.schedule, self.tally, moves, step, count, seconds, self._budget.reading()
        )

    @property
    def exhaustive(self) -> bool:
        """Whether no child was dropped. Such a pass finds a shortest solution, if its steps allow one."""
        return not self.tally[pacing.DROPPED]

    def costs(self, steps: int) -> tuple[float, float]:
        """Estimate the fixed cost of each of the steps that were taken, and the cost of each state.

        The cheapest step had almost no states.
        """
        began, latest, cheapest, states = self.tally[:4].tolist()
        overhead = 0.8 * cheapest if self._budget.timed and states else 0.0
        return overhead, max(latest - began - overhead * steps, (latest - began) / 5, 1e-9) / max(1, states)
