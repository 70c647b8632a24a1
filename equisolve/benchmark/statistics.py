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

    def columns(self, name: str) -> dict[str, float | None]:
        """The mean and the interval, as a summary's line has them."""
        return {name: self.mean, f"{name}_low": self.low, f"{name}_high": self.high}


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


def crossed_estimate(values: np.ndarray) -> Estimate | None:
    """The mean of values [seeds, cases], where NaN marks a missing one, with an interval over both axes.

    Seeds and cases are crossed random effects. The mean's variance is that of the seeds' means, plus the part
    of that of the cases' means which noise does not explain. The degrees of freedom are Satterthwaite's.
    """
    if not (n := int(np.isfinite(values).sum())):
        return None
    present = np.isfinite(values)
    values = values[present.any(1)][:, present.any(0)]
    mean, (seeds, cases) = float(np.nanmean(values)), values.shape
    if min(seeds, cases) == 1:
        return estimate(values.ravel().tolist())
    by_seed, by_case = np.nanmean(values, axis=1), np.nanmean(values, axis=0)
    noise = np.nansum((values - by_seed[:, None] - by_case + mean) ** 2) / max(1, n - seeds - cases + 1)
    parts = np.array([by_seed.var(ddof=1) / seeds, by_case.var(ddof=1) / cases - noise / n])
    # By chance, a few seeds can agree more closely than their noise alone allows.
    parts = parts.clip([noise / n, 0])
    if not parts.sum():
        return Estimate(mean, mean, mean, n)
    freedom = parts.sum() ** 2 / (parts**2 / [seeds - 1, cases - 1]).sum()
    margin = float(stats.t.ppf(0.975, freedom) * parts.sum() ** 0.5)
    return Estimate(mean, mean - margin, mean + margin, n)
