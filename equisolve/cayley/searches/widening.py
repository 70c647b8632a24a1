"""The one rule for how wide a search's passes are, and the pace of one beam's steps.

Without a budget, a failure is tried again four times as wide. With one, a single wide pass is worth more
than several narrow ones, but how wide it can be depends on the machine. So narrow passes come first. They
give an answer to fall back on, what a node costs, and a length to beat. The last pass spends what is left.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from equisolve.cayley.searches.budget import Budget
from equisolve.cayley.searches.interface import Found

FIRST_WIDTH = 16  # under a budget
WIDENING = 4  # after a failure
TRIAL_SHARE = 0.04  # of what is left, for a pass that only tightens the bound and measures the pace
RESERVE = 0.03  # of the time, for a late step and the replay
TAPER = (1.0, 0.6)  # relative widths of the last two evaluated steps
GROWTH = 2.5  # the factor by which the last pass may widen in one step
FREE_SHARE = 0.1  # of its full width, up to which it widens freely
_LEAST_AHEAD = 4  # steps that must remain to spend what slow growth saves


class Widening:
    """Yields the width of each pass of a search. Give each pass's outcome to `record`.

    Args:
        budget: What all the passes may spend.
        width: The first width.
        max_width: The largest.
        trial_share: The share of what is left that a pass before the last may take.

    Attributes:
        best: The shortest solution so far, with the nodes of all passes and their largest width.
        last: Whether this pass should spend all that is left.

    Example:
        >>> list(Widening(Budget(), 64, 1024))
        [64, 256, 1024]
    """

    def __init__(self, budget: Budget, width: int, max_width: int, trial_share: float = TRIAL_SHARE) -> None:
        self.budget, self.width, self.max_width = budget.share(1 - RESERVE), min(width, max_width), max_width
        self.best, self.last, self._trial_share = Found(None), False, trial_share
        self.affordable: float | None = None
        """The width that would spend what is left. Unless a pass sets it, cost is taken to follow width."""

    @property
    def solved(self) -> bool:
        """Whether a pass has found a solution."""
        return self.best.moves is not None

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

    def __iter__(self) -> Iterator[int]:
        while self.width:
            before, self.affordable = self.budget.reading(), None
            yield self.width
            self.width = self._next_width(self.budget.reading() - before)

    def _next_width(self, spent: float) -> int:
        if not self.budget.limited:
            return 0 if self.solved or WIDENING * self.width > self.max_width else WIDENING * self.width
        if self.affordable is None:
            self.affordable = (1 - RESERVE) * self.width * self.left() / max(spent, 1e-9)
        room = int(min(self.affordable, self.max_width))
        if room <= self.width:  # the same pass would follow
            return 0
        if not self.solved:
            return min(WIDENING * self.width, 2 * room, self.max_width)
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
    """Chooses the width of each step of one pass of a beam, so that it keeps to its budget.

    In the last pass, what is left is divided among all remaining steps. The first steps take less than their
    share, because a shortest path has few rivals there, and is lost mostly in the middle. An earlier pass is
    expected to finish early, and keeps enough for only two more steps. A step is modelled as costing an
    ``overhead``, plus a fixed amount for each state.

    Attributes:
        exhaustive: Whether no child was dropped. Such a pass finds a shortest solution, if its steps allow.
    """

    def __init__(self, widening: Widening, moves: int, steps: int, overhead: float) -> None:
        self._widening, self._budget, self._moves, self._steps = widening, widening.budget, moves, steps
        self._width = widening.max_width if widening.last else widening.width
        self._overhead, self._readings = overhead, [self._budget.reading()]
        self._count, self._predicting, self.exhaustive = 0, 0.0, True

    def __call__(self, step: int, count: int, seconds: float) -> int:
        """Return the next width or 0, given a step's index, its states, and their evaluation's seconds."""
        self._readings.append(self._budget.reading())
        self._count, self._predicting = self._count + count, self._predicting + seconds
        width = self._width
        if self._budget.limited:
            width = max(0, min(math.floor(self._affordable(self._steps - step - 1, count)), width))
        self.exhaustive &= width >= count * self._moves
        return width

    def overhead(self) -> float:
        """Estimate a step's fixed cost from the cheapest step, which had almost no states."""
        return 0.8 * min(np.diff(self._readings), default=0) if self._budget.timed else 0

    def affordable_width(self, steps: int) -> float:
        """Estimate the width at which another pass of so many steps would spend what is left."""
        overhead = self.overhead()
        return (self._widening.left() / steps - overhead) / self._cost_of_state(overhead)

    def _cost_of_state(self, overhead: float) -> float:
        spent = self._readings[-1] - self._readings[0]
        return max(spent - overhead * (len(self._readings) - 1), spent / 5, 1e-9) / max(1, self._count)

    def _affordable(self, coming: int, count: int) -> float:
        spent, cost = max(self._readings[-1] - self._readings[0], 1e-9), self._cost_of_state(self._overhead)
        sharing = self._widening.last
        shares = [*[1.0] * coming, *TAPER][len(TAPER) :] if sharing else [1.0] * min(coming, 2)
        left = self._widening.left() - len(shares) * self._overhead
        # The last states are chosen and looked up, but never evaluated. No later step can make up for
        # a delay there, so their share of a step counts twice.
        unevaluated = 2 * max(0.1, 1 - self._predicting / spent) if self._budget.timed else 0
        if not coming:  # all the work so far is for this step, so it may spend a part of the reserve
            return (left + RESERVE / 2 * spent) / cost / unevaluated if unevaluated else count * self._moves
        affordable = left / cost * shares[0] / (sum(shares) + unevaluated)
        if sharing and coming >= _LEAST_AHEAD and count * self._moves**coming > affordable:
            return min(affordable, max(FREE_SHARE * affordable, GROWTH * count))
        return affordable
