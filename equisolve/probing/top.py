"""The states that excite each feature most, from a stream of any length."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley import Batch
from equisolve.errors import InputError
from equisolve.probing.subject import DEPTH, Feature, Subject
from equisolve.runtime.progress import progress_bar

MAX_KEPT = 1000
_BATCH = 81 * DEPTH  # just under four of the network's chunks


class Examples(NamedTuple):
    """States [k, pieces], strongest first and turned to suit unit 0, with its activations and depths."""

    states: np.ndarray
    activations: np.ndarray
    depths: np.ndarray


def top_states(
    subject: Subject,
    states: int | Iterable[Batch] = 100_000,
    *,
    k: int = 16,
    features: Iterable[tuple[str, int]] | None = None,
    min_depth: int = 1,
    seed: int = 0,
    progress: bool = False,
) -> dict[Feature, Examples]:
    """For each feature, its k strongest distinct states. Memory does not grow with the states.

    Args:
        states: How many states of random walks to look at, or batches of your own.
        min_depth: Leave out shallower states, which are few, and would crowd out the rest.
    """
    if not (1 <= k <= MAX_KEPT and 1 <= min_depth <= DEPTH):
        raise InputError(
            f"need k from 1 to {MAX_KEPT:,} and min_depth from 1 to {DEPTH}, not {k} and {min_depth}"
        )
    if isinstance(states, int) and states < 1:
        raise InputError(f"need at least one state, not {states}")
    chosen = subject.check(features)
    channels = {point: [c for name, c in chosen if name == point] for point, _ in chosen}
    empty = Examples(
        np.empty((0, len(subject.puzzle.pieces)), np.uint8), np.empty(0, np.float32), np.empty(0, int)
    )
    best = dict.fromkeys(chosen, empty)
    total = states if isinstance(states, int) else None
    with progress_bar("top states", total, show=progress, unit=" states", unit_scale=True) as bar:
        for batch in _walks(subject, states, min_depth, seed) if isinstance(states, int) else states:
            deep = batch.depths >= min_depth
            rows, depths = batch.states[deep].cpu().numpy(), batch.depths[deep].cpu().numpy()
            for part in subject.stream(rows, channels) if len(rows) else ():
                for point, h in part.items():
                    _update(subject, best, [Feature(point, c) for c in channels[point]], h, rows, depths, k)
                rows, depths = rows[len(h) :], depths[len(h) :]
            bar.update(int(deep.sum()))
    return best


def _walks(subject: Subject, count: int, min_depth: int, seed: int) -> Iterator[Batch]:
    while count > 0:
        batch = subject.walks(_BATCH * DEPTH // (DEPTH + 1 - min_depth), seed, 0, count)
        kept = (batch.depths >= min_depth).nonzero()[:count, 0]
        count -= len(kept)
        yield Batch(batch.states[kept], batch.moves[kept], batch.depths[kept])


def _update(
    subject: Subject,
    best: dict[Feature, Examples],
    features: list[Feature],
    h: Tensor,
    states: np.ndarray,
    depths: np.ndarray,
    k: int,
) -> None:
    strongest = h.amax(1).numpy()
    for feature in features:
        kept, values = best[feature], strongest[:, feature.channel]
        rows = np.flatnonzero(values > (kept.activations[-1] if len(kept.states) == k else -np.inf))
        rows = rows[np.argsort(-values[rows], kind="stable")]
        while len(rows):  # a few at a time: only duplicates make room for the weaker ones
            first, rows = rows[:k], rows[k:]
            units = h[torch.from_numpy(first), :, feature.channel].argmax(1).numpy()
            new = Examples(subject.seen_from(units, states[first]), values[first], depths[first])
            kept = best[feature] = _strongest(Examples(*map(np.concatenate, zip(kept, new, strict=True))), k)
            rows = rows[values[rows] > kept.activations[-1]] if len(kept.states) == k else rows


def _strongest(examples: Examples, k: int) -> Examples:
    rows: dict[bytes, int] = {}
    for row in np.argsort(-examples.activations, kind="stable"):
        rows.setdefault(examples.states[row].tobytes(), row)
    return Examples(*(array[list(rows.values())[:k]] for array in examples))
