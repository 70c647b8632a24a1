"""Standard errors for samples from random walks, in which neighbouring states are alike."""

from collections.abc import Callable, Sequence

import numpy as np

_BLOCKS = 20


def jackknife(statistic: Callable[..., float], *samples: np.ndarray) -> tuple[float, float]:
    """Return a function of the samples' means, and its standard error from leaving out blocks in turn.

    >>> [round(x, 3) for x in jackknife(float, np.array([0.0, 1, 0, 1]))]
    [0.5, 0.289]
    """
    table = np.stack(samples, 1).astype(float)
    total, blocks = table.sum(0), np.array_split(table, min(_BLOCKS, len(table)))
    value = float(statistic(*total / len(table)))
    if len(blocks) < 2:
        return value, 0.0
    others = [statistic(*(total - block.sum(0)) / (len(table) - len(block))) for block in blocks]
    return value, float(np.std(others) * (len(blocks) - 1) ** 0.5)


def mean_of(values: Sequence[float]) -> float | None:
    return float(np.mean(values)) if values else None
