"""Finding the states that activate each feature most strongly."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from equisolve.cayley import Batch
from equisolve.errors import InputError
from equisolve.probing.subject import DEPTH, Feature, Subject
from equisolve.runtime.progress import progress_bar

MAX_KEPT = 1000
_BATCH = 81 * DEPTH  # just under four of the network's chunks


class Exemplars(NamedTuple):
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
) -> dict[Feature, Exemplars]:
    """Find the distinct states that activate each feature most strongly.

    States are streamed, so memory does not grow with their number.

    Args:
        states: A number of random-walk states, or your own `equisolve.cayley.Batch` objects.
        k: The number of states to keep for each feature.
    """
    if not (1 <= k <= MAX_KEPT and 1 <= min_depth <= DEPTH):
        raise InputError(
            f"need k from 1 to {MAX_KEPT:,} and min_depth from 1 to {DEPTH}, not {k} and {min_depth}"
        )
    if isinstance(states, int) and states < 1:
        raise InputError(f"need at least one state, not {states}")
    none = Exemplars(subject.puzzle.goals[:0], np.empty(0, np.float32), np.empty(0, int))
    best = dict.fromkeys(subject.check(features), none)
    total = states if isinstance(states, int) else None
    with progress_bar("top states", total, show=progress, unit=" states", unit_scale=True) as bar:
        for batch in _walks(subject, states, min_depth, seed) if isinstance(states, int) else states:
            deep = batch.depths >= min_depth
            if deep.any():
                _admit(subject, best, batch.states[deep].cpu().numpy(), batch.depths[deep].cpu().numpy(), k)
            bar.update(int(deep.sum()))
    return best


def _walks(subject: Subject, count: int, min_depth: int, seed: int) -> Iterator[Batch]:
    while count > 0:
        batch = subject.walks(_BATCH * DEPTH // (DEPTH + 1 - min_depth), seed, 0, count)
        kept = (batch.depths >= min_depth).nonzero()[:count, 0]
        count -= len(kept)
        yield Batch(batch.states[kept], batch.moves[kept], batch.depths[kept])


def _admit(
    subject: Subject, best: dict[Feature, Exemplars], states: np.ndarray, depths: np.ndarray, k: int
) -> None:
    """Merge some states into each feature's k strongest."""
    for part in subject.stream(states, {feature.point for feature in best}):
        peaks = {point: h.amax(1).numpy() for point, h in part.items()}
        for feature, kept in best.items():
            values = peaks[feature.point][:, feature.channel]
            rows = np.flatnonzero(values > (kept.activations[-1] if len(kept.states) == k else -np.inf))
            if len(rows):
                units = part[feature.point].numpy()[rows, :, feature.channel].argmax(1)
                new = Exemplars(subject.seen_from(units, states[rows]), values[rows], depths[rows])
                best[feature] = _strongest(Exemplars(*map(np.concatenate, zip(kept, new, strict=True))), k)
        done = len(next(iter(peaks.values()), ()))
        states, depths = states[done:], depths[done:]


def _strongest(examples: Exemplars, k: int) -> Exemplars:
    rows: dict[bytes, int] = {}
    for row in np.argsort(-examples.activations, kind="stable"):
        rows.setdefault(examples.states[row].tobytes(), row)
    return Exemplars(*(array[list(rows.values())[:k]] for array in examples))
