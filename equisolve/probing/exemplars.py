"""Finding the states that activate each feature most strongly."""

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
    """The states that activate one feature most strongly, the strongest first.

    Attributes:
        states: An array [k, pieces]. Each state is transformed so that unit 0 is the one that responds most.
        activations: That unit's activation on each state, as an array [k].
        depths: The depth of each state in its random walk, as an array [k].
    """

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
    """Find the distinct states that activate each feature most strongly.

    States are streamed, so memory does not grow with their number.

    Args:
        subject: The network under study.
        states: The number of random-walk states to search, or your own `equisolve.cayley.Batch` objects.
        k: The number of states to keep for each feature.
        features: The features, as pairs (point, channel). By default, all of them.
        min_depth: Skip states of a smaller depth, which would otherwise crowd out the rest.
        seed: The seed of the random walks.
        progress: Show a progress bar.

    Returns:
        A dict from each `Feature` to its `Examples`.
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
        np.empty((0, len(subject.puzzle.pieces)), subject.puzzle.dtype),
        np.empty(0, np.float32),
        np.empty(0, int),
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
