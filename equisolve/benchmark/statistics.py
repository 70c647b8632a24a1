"""Means and shares with 95% confidence intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats


class Estimate(NamedTuple):
    """The mean of ``n`` values, with a 95% confidence interval. One number alone gives None for its ends."""

    mean: float
    low: float | None
    high: float | None
    n: int


def estimate(values: Sequence[float | bool]) -> Estimate | None:
    """Wilson's interval for booleans, and Student's for numbers. None without values."""
    n = len(values)
    if not n:
        return None
    mean = float(np.mean(values))
    if all(isinstance(value, bool) for value in values):
        low, high = stats.binomtest(int(sum(values)), n).proportion_ci(method="wilson")
        return Estimate(mean, float(low), float(high), n)
    if n == 1:
        return Estimate(mean, None, None, n)
    margin = float(stats.t.ppf(0.975, n - 1) * np.std(values, ddof=1) / n**0.5)
    return Estimate(mean, mean - margin, mean + margin, n)
