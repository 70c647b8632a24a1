"""A budget of seconds or nodes."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, replace

from torch import Tensor

from equisolve.cayley.networks import Prediction
from equisolve.cayley.predictors import CheckedPredictor


class SpentError(Exception):
    """A `Meter` does not cover the next evaluation."""


class Meter(CheckedPredictor):
    """A predictor that counts its evaluations, and refuses to pass a limit or a deadline."""

    def __init__(self, predictor: CheckedPredictor, limit: int, deadline: float) -> None:
        vars(self).update(vars(predictor))
        self.limit, self.deadline, self.nodes = limit, deadline, 0

    def left(self) -> int:
        """Return the evaluations that it still allows."""
        return self.limit - self.nodes if time.perf_counter() < self.deadline else 0

    def kernel_for(self, puzzle: object) -> None:
        """Return None, so that every evaluation passes through here."""

    def __call__(self, states: Tensor) -> Prediction:
        if len(states) > self.left():
            raise SpentError
        self.nodes += len(states)
        return super().__call__(states)


@dataclass(frozen=True)
class Budget:
    """What may be spent on one state. The default has no limit, and stands for "find one solution".

    Attributes:
        deadline: The value of `time.perf_counter` at which to return the best solution so far.
        overtime: Seconds for which work that has no solution yet may run past the deadline.
        meter: With this, the budget is one of network evaluations.

    Example:
        >>> Budget.of(60).seconds_left() > 59, Budget().limited
        (True, False)
    """

    deadline: float = math.inf
    overtime: float = 0.0
    meter: Meter | None = None

    @classmethod
    def of(cls, seconds: float | None, overtime: float = 0.0) -> Budget:
        """Return a budget of so many seconds from now, or with None an unlimited one."""
        return cls() if seconds is None else cls(time.perf_counter() + seconds, overtime)

    @property
    def timed(self) -> bool:
        """Whether it is a budget of seconds."""
        return self.deadline < math.inf

    @property
    def limited(self) -> bool:
        """Whether it is a budget of seconds or of nodes."""
        return self.timed or self.meter is not None

    def seconds_left(self, *, solved: bool = True) -> float:
        """Return the seconds until the deadline. For work that is not ``solved`` they include overtime."""
        return self.deadline + (0 if solved else self.overtime) - time.perf_counter()

    def left(self, *, solved: bool = True) -> float:
        """Return what may still be spent, in seconds or in nodes."""
        return self.meter.left() if self.meter else self.seconds_left(solved=solved)

    def reading(self) -> float:
        """Return a number that grows by whatever is spent."""
        return self.meter.nodes if self.meter else time.perf_counter()

    def share(self, fraction: float) -> Budget:
        """Return a budget of this fraction of the seconds that are left."""
        if not self.timed:
            return self
        return replace(self, deadline=self.deadline - (1 - fraction) * max(0, self.seconds_left()))
