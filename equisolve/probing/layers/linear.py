"""Linear probes: which quantities can be read off each layer, beside two controls."""

import copy
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.cayley import Puzzle
from equisolve.cayley.networks import CPU_CHUNK
from equisolve.errors import InputError
from equisolve.nn import PolicyNetwork
from equisolve.probing.anatomy import anatomy_of
from equisolve.probing.subject import DEPTH, Subject
from equisolve.runtime.progress import progress_bar

MAX_UNITS, MIN_STATES = 5000, 10 * DEPTH
MIN_DEPTH = 4  # shallower states are so few that none would be left to hold out
PENALTIES = (1e-3, 3e-2, 1.0)  # in units of the mean variance

Quantity = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Maps states [n, pieces] and their depths [n] to numbers [n]."""


class TooFewStatesError(InputError):
    """The sample for fitting has used up the puzzle's states."""


@dataclass(frozen=True)
class ProbeScore:
    """How well a linear probe predicts one quantity from one layer, on held-out states.

    Attributes:
        source: What the probe reads, which is the "trained" network, an "untrained" copy, or the raw "input".
        point: The probe point, or "input".
        quantity: The name of the predicted quantity.
        r2: The coefficient of determination R², or None if the quantity does not vary.
        within_depth: The squared correlation of prediction and truth, after subtracting their means at each
            scramble depth. It discounts a probe that only reads the depth. None if the quantity does not vary
            within a depth.
        held_out: The number of states that were scored.
    """

    source: str
    point: str
    quantity: str
    r2: float | None
    within_depth: float | None
    held_out: int


def linear_probes(
    subject: Subject,
    *,
    states: int = 20_000,
    quantities: Mapping[str, Quantity] | None = None,
    seed: int = 0,
    progress: bool = False,
) -> list[ProbeScore]:
    """Measure how well quantities of a state can be read linearly from each layer.

    Ridge regressions are fitted to the trained network's activations and to two controls, an untrained copy
    and the raw input. The states come from random walks, at depths of 4 and more. Of a layer with more than
    5,000 units, a random 5,000 are read.

    Args:
        states: The number of states drawn for fitting. A further quarter as many choose the ridge penalty,
            and another quarter give the scores. No state is in two of these sets.
        quantities: The targets by name, each a function from states [n, pieces] and depths [n] to numbers
            [n]. By default they are "distance", which is the walk's depth and so an upper bound, and the
            puzzle's own quantities or else its numbers of solved pieces and joined pairs.

    Returns:
        One `ProbeScore` for each source, probe point and quantity.
    """
    if states < MIN_STATES:
        raise InputError(f"linear probes need at least {MIN_STATES} states, not {states}")
    quantities = _defaults(subject.puzzle) if quantities is None else quantities
    splits = _splits(subject, states, seed)
    targets = [
        torch.tensor(np.stack([measure(*split) for measure in quantities.values()], 1), dtype=torch.float32)
        for split in splits
    ]
    sources: dict[str, Callable[[np.ndarray], Iterator[dict[str, Tensor]]]] = {
        "trained": subject.stream,
        "untrained": untrained_subject(subject, seed).stream,
        "input": partial(inputs_of, subject),
    }
    scores = []
    for source in progress_bar("linear probes", 3, show=progress, unit=" sources", iterable=sources):
        fits = _fit(sources[source](splits[0][0]), targets[0])
        tuning, test = (_predict(fits, sources[source](rows)) for rows, _ in splits[1:])
        for point in fits:
            best = (tuning[point] - targets[1]).square().sum(1).argmin(0)
            for column, quantity in enumerate(quantities):
                guess, truth = test[point][best[column], :, column].numpy(), targets[2][:, column].numpy()
                found = _scores(guess.astype(float), truth.astype(float), splits[2][1])
                scores.append(ProbeScore(source, point, quantity, *found, len(truth)))
    return scores


def untrained_copy(network: nn.Module, seed: int = 0) -> nn.Module:
    """Copy any torch module and reinitialise the copy's weights, as a control for probes.

    The weights of a submodule that has no ``reset_parameters`` method are shuffled instead.
    """
    fresh = copy.deepcopy(network)
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(seed)
        for parameter in fresh.parameters():
            parameter.copy_(parameter.flatten()[torch.randperm(parameter.numel())].view(parameter.shape))
        for module in fresh.modules():
            getattr(module, "reset_parameters", lambda: None)()
    return fresh


def untrained_subject(subject: Subject, seed: int) -> Subject:
    return Subject(untrained_copy(subject.network, seed), points=subject.points, puzzle=subject.puzzle)


def _defaults(puzzle: Puzzle) -> Mapping[str, Quantity]:
    """The distance, and the puzzle's own ``quantities`` if it has any."""
    anatomy = anatomy_of(puzzle)

    def solved_pieces(states: np.ndarray, _: np.ndarray) -> np.ndarray:
        """For the goal that has most."""
        return np.max([np.isin(anatomy.looks(states), g).sum(1) for g in anatomy.looks(puzzle.goals)], axis=0)

    general: dict[str, Quantity] = {"solved pieces": solved_pieces}
    if len(anatomy.bonds):
        general["joined pairs"] = lambda states, _: anatomy.joined(states).sum(0)
    return {"distance": lambda _, depths: depths, **getattr(puzzle, "quantities", general)}


def _splits(subject: Subject, count: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """States and depths to fit, to tune and to score, with no state in two of them."""
    splits, seen = [], set[bytes]()
    for number, size in enumerate((count, count // 4, count // 4)):
        batch = subject.walks(size, seed, 3, number)
        keys = [state.tobytes() for state in batch.states.numpy()]
        new = np.array([key not in seen for key in keys]) & (batch.depths.numpy() >= MIN_DEPTH)
        if not new.any():
            raise TooFewStatesError(f"{subject.puzzle.name} has too few states to hold any out; draw fewer")
        splits.append((batch.states.numpy()[new], batch.depths.numpy()[new]))
        seen.update(keys)
    return splits


def inputs_of(subject: Subject, states: np.ndarray) -> Iterator[dict[str, Tensor]]:
    """What a policy network takes in, in chunks. For any other, the looks of the pieces."""
    for part in torch.tensor(states).split(CPU_CHUNK):
        if isinstance(subject.network, PolicyNetwork):
            yield {"input": subject.network.encode(part.to(subject.device)).float().cpu()}
        else:
            yield {"input": torch.from_numpy(anatomy_of(subject.puzzle).present(part.numpy()).T).float()}


def _units(h: Tensor) -> Tensor:
    units = h.flatten(1)
    if units.shape[1] <= MAX_UNITS:
        return units
    return units[:, torch.randperm(units.shape[1], generator=torch.Generator().manual_seed(0))[:MAX_UNITS]]


def _fit(parts: Iterator[dict[str, Tensor]], targets: Tensor) -> dict[str, tuple[Tensor, Tensor]]:
    """Weights [penalties, units, quantities] and biases, from moments that are summed as the states pass."""
    moments: dict[str, tuple[Tensor, Tensor, Tensor]] = {}
    centred, done = torch.cat([targets - targets.mean(0), torch.ones(len(targets), 1)], 1), 0
    for part in parts:
        for point, h in part.items():
            x = _units(h)
            if point not in moments:  # about a rough mean, so that float32 loses nothing to cancellation
                size = x.shape[1]
                moments[point] = x.mean(0), torch.zeros(size, size), torch.zeros(size, centred.shape[1])
            shift, gram, cross = moments[point]
            x = x - shift
            gram.addmm_(x.T, x, alpha=1 / len(targets))
            cross.addmm_(x.T, centred[done : done + len(x)], alpha=1 / len(targets))
        done += len(x)
    fits = {}
    for point in list(moments):
        shift, gram, cross = moments.pop(point)
        mean = cross[:, -1]
        variances = gram.addr_(mean, mean, alpha=-1).diagonal().clone()
        solutions = []
        for penalty in PENALTIES:
            gram.diagonal().copy_(variances + penalty * variances.mean() + 1e-12)
            solutions.append(torch.linalg.solve(gram, cross[:, :-1]))
        weights = torch.stack(solutions)
        fits[point] = weights, targets.mean(0) - (shift + mean)[None] @ weights
    return fits


def _predict(fits: dict[str, tuple[Tensor, Tensor]], parts: Iterator[dict[str, Tensor]]) -> dict[str, Tensor]:
    """[penalties, states, quantities] for each point."""
    found = [{point: _units(part[point]) @ w + b for point, (w, b) in fits.items()} for part in parts]
    return {point: torch.cat([part[point] for part in found], 1) for point in fits}


def _scores(guess: np.ndarray, truth: np.ndarray, depths: np.ndarray) -> tuple[float | None, float | None]:
    r2 = float(1 - np.square(guess - truth).mean() / truth.var()) if truth.var() else None
    sizes = np.bincount(depths).clip(1)
    x, y = (values - (np.bincount(depths, values) / sizes)[depths] for values in (guess, truth))
    return r2, float((x @ y) ** 2 / max(1e-30, (x @ x) * (y @ y))) if y.any() else None
