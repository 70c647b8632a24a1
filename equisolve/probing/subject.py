"""A network under study, with its neurons grouped by orbit."""

import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from equisolve import puzzles
from equisolve.cayley import Batch, LeavingWalks, NonCancellingWalks, Puzzle, Symmetry, seeded_generator
from equisolve.cayley.engine import engine_for
from equisolve.cayley.networks import CPU_CHUNK, GPU_CHUNK, checked_logits, device_of, evaluate, evaluating
from equisolve.errors import InputError
from equisolve.models.files import NetworkSource
from equisolve.nn import PolicyNetwork
from equisolve.probing.hooks import probe_points, run_with_cache
from equisolve.probing.routes import ProbedModel, find_route
from equisolve.runtime.paths import PathLike

DEPTH = 26
WALKED = range(10, 21)  # the lengths of the walks on which programs and plans are measured
_STREAM = 1 << 40  # with three numbers, a seed that training never uses


class Feature(NamedTuple):
    """One channel at one probe point.

    In an equivariant network a channel has one unit for each symmetry. Those units detect the same pattern in
    different orientations of the puzzle, so they count as one feature.

    Attributes:
        point: The name of the probe point.
        channel: The index of the channel.
    """

    point: str
    channel: int


class Subject:
    """A policy network under study, with its puzzle and the symmetry group that relates its units.

    In an `equisolve.nn.PolicyNetwork`, each channel has one unit for each group element g. For any symmetry
    u, unit ug responds to the state u·s as unit g responds to s. One unit therefore describes its whole
    channel, and the probing tools transform states so that this is unit 0. In any other network, each unit is
    a `Feature` of its own.

    Args:
        model: A shipped model's name, a model file, a run folder, a learned solver's folder, a loaded
            `equisolve.models.Model`, or a module. By default, the puzzle's shipped model.
        puzzle: The puzzle's name, its file, or an `equisolve.cayley.Puzzle`. By default it is the model's own
            puzzle if that is built in, or else the cube.
        points: The probe points to study. By default, all of `probe_points`.
        device: The device to run on: "cpu", "cuda", "cuda:N" or "auto". By default, the network's own.
        network: The class of a network of your own, to load ``model`` into.
        chain: The chain of which the model is a stage. A model of a built-in chain needs none.
        stage: The stage to study, counted from 1. By default it is the model's own, or the first.

    Attributes:
        puzzle: The puzzle or stage whose states the network reads.
        whole: The puzzle that this is a stage of, or else the same.
        route: The searches that solve the whole puzzle, one for each stage.
        stage: The index of the one under study, counted from 0.
        order: The number of elements in the network's group, which is 1 without weight sharing.
        channels: The number of channels at each probe point.
    """

    def __init__(
        self,
        model: ProbedModel = None,
        *,
        puzzle: PathLike | Puzzle | None = None,
        points: Iterable[str] | None = None,
        device: str | torch.device | None = None,
        network: NetworkSource | None = None,
        chain: PathLike | puzzles.Chain | None = None,
        stage: int | None = None,
    ) -> None:
        self.route, self.stage, self.name = find_route(model, puzzle, chain, stage, device, network)
        self.network = cast(nn.Module, self.route[self.stage].network)
        self.puzzle, self.device = self.route[self.stage].puzzle, device_of(self.network)
        self.whole: Puzzle = getattr(self.route[0].projection, "whole", self.puzzle)
        self.points = probe_points(self.network) if points is None else list(dict.fromkeys(points))
        if not self.points:
            raise InputError("the network has no hidden layer that can be found: name its probe points")
        shared = self.network if isinstance(self.network, PolicyNetwork) else None
        self.symmetry = Symmetry(self.puzzle, len(shared.get_buffer("group_table")) if shared else 1)
        self.order = self.symmetry.group.order
        if shared and not np.array_equal(
            shared.get_buffer("output_action").cpu(), self.symmetry.moves.permutations
        ):
            raise InputError("the model numbers the puzzle's symmetries in an order of its own")
        self.channels = {name: h.shape[2] for name, h in self.activations(self.puzzle.goals).items()}

    @property
    def features(self) -> list[Feature]:
        """Every `Feature` at the probe points under study."""
        return [Feature(point, c) for point, count in self.channels.items() for c in range(count)]

    def activations(
        self, states: ArrayLike | Tensor, points: Iterable[str] | None = None
    ) -> dict[str, Tensor]:
        """Return CPU tensors [n, order, channels] by probe point, for ``points`` or all under study."""
        parts = list(self.stream(states, points))
        return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}

    def stream(
        self, states: ArrayLike | Tensor, points: Iterable[str] | None = None
    ) -> Iterator[dict[str, Tensor]]:
        """Yield the `activations` of one chunk of states at a time, to bound the memory used."""
        names = self.points if points is None else list(points)
        for part in torch.as_tensor(states).split(CPU_CHUNK if self.device.type == "cpu" else GPU_CHUNK):
            inputs = part.to(self.device, engine_for(self.puzzle).goals.dtype)
            with evaluating(self.network):
                _, cache = run_with_cache(self.network, inputs, points=names)
            for name, h in cache.items():
                if h.shape[:1] != part.shape[:1] or (self.order > 1 and h.shape[1:-1] != (self.order,)):
                    wanted = f"[batch, {self.order}, channels]" if self.order > 1 else "[batch, …]"
                    raise InputError(f"{name} gives {list(h.shape)} for {len(part)} states, not {wanted}")
                if not h.sum().isfinite():
                    raise InputError(f"the activations at {name} are not finite")
            yield {name: h.reshape(len(part), self.order, -1).float().cpu() for name, h in cache.items()}

    def policy(self, states: ArrayLike | Tensor) -> Tensor:
        """Return the log-probability of each move in each state, as a CPU tensor [n, moves]."""
        inputs = torch.as_tensor(states).to(self.device)
        with evaluating(self.network):
            logits, _ = evaluate(self.network, inputs)
        return checked_logits(logits, len(inputs), len(self.puzzle.moves)).log_softmax(1).cpu()

    def check(self, features: Iterable[tuple[str, int]] | None) -> list[Feature]:
        """Return each pair as a `Feature`, or raise `equisolve.InputError` if it is not under study."""
        chosen = self.features if features is None else [Feature(*feature) for feature in features]
        for point, channel in chosen:
            if not 0 <= channel < self.channels.get(point, 0):
                sizes = ", ".join(f"{name} has {count}" for name, count in self.channels.items())
                raise InputError(f"there is no channel {channel} at {point}: {sizes}")
        return chosen

    def respond(self, feature: Feature, states: np.ndarray) -> np.ndarray:
        """Return the activations of one feature's units, as an array [n, order]."""
        parts = self.stream(states, [feature.point])
        return np.concatenate([part[feature.point][:, :, feature.channel].numpy().copy() for part in parts])

    def seen_from(self, units: np.ndarray, states: np.ndarray) -> np.ndarray:
        """Transform each state so that unit 0 responds to it as its given unit does to the original.

        For the state s and the unit of the group element g, that is g⁻¹·s.
        """
        turned = np.empty_like(states)
        for g in np.unique(units):
            turned[units == g] = self.symmetry.transform(self.symmetry.group.inverse[g], states[units == g])
        return turned

    def walks(self, count: int, *seeds: int) -> Batch:
        """Draw ``count`` states from random walks, seeded by any integers together.

        Returns:
            An `equisolve.cayley.Batch` on the CPU, with each state's depth and the move that undoes its last.
            The depths 1 to 26 are equally frequent.
        """
        kind = LeavingWalks if isinstance(self.puzzle, puzzles.Stage) else NonCancellingWalks
        return kind(DEPTH)(self.puzzle, count, seeded_generator(_STREAM, len(seeds), *seeds))

    def deep_states(self, count: int, min_depth: int, *seeds: int) -> np.ndarray:
        """Draw states [count, pieces] as `walks` does, but none shallower than ``min_depth``."""
        batch = self.walks(-(-count // (DEPTH + 1 - min_depth)) * DEPTH, *seeds)
        return np.asarray(batch.states[batch.depths >= min_depth][:count].numpy())


def one_in_three(puzzle: Puzzle, states: np.ndarray) -> np.ndarray:
    """Booleans that pick a third of the states by a hash, so that states which look alike stay together."""
    return np.array([zlib.crc32(row.tobytes()) % 3 == 0 for row in puzzle.colours_of(states)])


def orbit_error(subject: Subject, states: np.ndarray) -> float:
    """Measure how far a network's hidden layers are from being equivariant.

    Returns:
        The largest absolute difference between unit ug on u·s and unit g on s, over all symmetries u and g,
        states s, channels and probe points. For an equivariant network it is only rounding error.
    """
    original, table, errors = subject.activations(states), subject.symmetry.group.table, []
    for u in range(subject.order):
        for name, h in subject.activations(subject.symmetry.transform(u, states)).items():
            errors.append((h[:, table[u].tolist()] - original[name]).abs().max())
    return float(torch.stack(errors).max())
