"""Whether a network's layers hold the moves after the next one, and whether later layers use them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.cayley.networks import CPU_CHUNK
from equisolve.errors import InputError
from equisolve.models.catalogue import shipped_models
from equisolve.nn import PolicyNetwork
from equisolve.nn.layers import Readout
from equisolve.probing.hooks import hook
from equisolve.probing.layers.linear import TooFewStatesError, inputs_of
from equisolve.probing.subject import DEPTH, WALKED, Subject, one_in_three
from equisolve.runtime.progress import progress_bar
from equisolve.symmetry import Action

ORDINALS = ("first", "second", "third", "fourth")
MAX_STATES = 10**7
_BATCH, _RATE = 132, 0.1
_SAMPLE = 6 * CPU_CHUNK  # states that show along which directions a layer holds the later moves

Row = dict[str, Any]
Stream = Callable[[np.ndarray], Iterator[dict[str, Tensor]]]


@dataclass(frozen=True)
class Plan:
    """What a network's layers say about the next four moves.

    Attributes:
        heads: The network's lookahead heads, by which training asked for the moves after the first.
        control: The name of the network that was read beside it, or None.
        control_heads: Its lookahead heads.
        fitted: The number of states that the readers were fitted on.
        held_out: The number of other states, on which they are scored.
        readings: For each "source" (network, input or control) and "point", the share of states in which
            its reader names the "first", "second", "third" and "fourth" move of the walk's way back.
        patches: A row for each probe point but the last. There, the directions that vary only with the
            later moves get the values of a *donor*, a state with the same first move and another second.
            "second follows" is the share of "pairs" in which the last point then reads the donor's second
            move, and "first stays" the share in which the network keeps its move. "random" marks a change
            of the same size in random directions, and "other first" a donor with another first move.
    """

    heads: int
    control: str | None
    control_heads: int
    fitted: int
    held_out: int
    readings: list[Row]
    patches: list[Row]


class _Reader(nn.Module):
    """A linear map from a layer [n, group, channels] to logits [n, 4, moves], with the network's symmetry."""

    def __init__(self, moves: Action, sample: Tensor) -> None:
        super().__init__()
        spread = sample.std((0, 1), correction=0)
        self.mean, self.scale = sample.mean((0, 1)), 1 / (spread + 0.3 * spread.mean() + 1e-6)
        repeated = np.hstack([moves.permutations + moves.size * ahead for ahead in range(len(ORDINALS))])
        with torch.random.fork_rng(devices=[]):
            self.readout = Readout(Action(moves.group, repeated), sample.shape[2])
        nn.init.zeros_(self.readout.weight)

    def forward(self, h: Tensor) -> Tensor:
        logits = self.readout((h - self.mean) * self.scale).unflatten(1, (len(ORDINALS), -1))
        return logits - logits.mean(2, keepdim=True)


def find_plan(
    subject: Subject,
    *,
    control: Subject | None = None,
    states: int = 30_000,
    seed: int = 0,
    progress: bool = False,
) -> Plan:
    """Read the next four moves from each layer by logistic regression, and check the readings by patching.

    Args:
        control: A network of the same puzzle that had no lookahead heads. If the subject has such heads, it
            is by default a shipped one, where there is one.
        states: The number of states from walks of 10 to 20 moves. A third of them is held out, of which at
            most 4,000 are scored, and no state is on both sides.

    Raises:
        InputError: If the control is of another puzzle, or the puzzle has too few states to hold any out.
    """
    if not 1 <= states <= MAX_STATES:
        raise InputError(f"need from 1 to {MAX_STATES:,} states, not {states}")
    check_control(subject, control)
    control = control or _shipped_control(subject)
    walks = subject.walks(-(-states // len(WALKED)) * DEPTH, seed, 13)
    assert walks.later is not None
    order = np.random.default_rng(seed).permutation(np.flatnonzero(np.isin(walks.depths, WALKED)))[:states]
    rows, moves = walks.states.numpy()[order], torch.column_stack([walks.moves, walks.later[:, :3]])[order]
    held = one_in_three(subject.puzzle, rows)
    fitted, scored = np.flatnonzero(~held), np.flatnonzero(held)[:4000]
    if not (len(fitted) and len(scored)):
        raise TooFewStatesError(f"{subject.puzzle.name} gave too few states to hold any out")
    sources: dict[str, tuple[Subject, Stream]] = {
        "network": (subject, subject.stream),
        "input": (subject, partial(_lifted_inputs, subject)),
    }
    if control:
        sources["control"] = control, control.stream
    readings, readers = [], {}
    for source, (owner, stream) in sources.items():
        with progress_bar(f"reading the {source}", len(fitted), show=progress, unit=" states") as bar:
            readers[source] = _fit(owner.symmetry.moves, stream(rows[fitted]), moves[fitted], bar.update)
        for point, named in _read(readers[source], stream(rows[scored])).items():
            shares = (named == moves[scored]).float().mean(0).tolist()
            readings.append({"source": source, "point": point, **dict(zip(ORDINALS, shares, strict=True))})
    patches = _patches(subject, readers["network"], rows[fitted[:_SAMPLE]], rows[scored[:CPU_CHUNK]], seed)
    name, heads = (control.name, _heads(control)) if control else (None, 0)
    return Plan(_heads(subject), name, heads, len(fitted), len(scored), readings, patches)


def check_control(subject: Subject, control: Subject | None) -> None:
    if control and control.puzzle.fingerprint != subject.puzzle.fingerprint:
        raise InputError(f"the control solves {control.puzzle.name}, not {subject.puzzle.name}")


def _heads(subject: Subject) -> int:
    return subject.network.lookahead if isinstance(subject.network, PolicyNetwork) else 0


def _shipped_control(subject: Subject) -> Subject | None:
    for name in shipped_models(subject.puzzle.name) if _heads(subject) else []:
        other = Subject(name, device=subject.device)
        if not _heads(other) and other.puzzle.fingerprint == subject.puzzle.fingerprint:
            return other
    return None


def _lifted_inputs(subject: Subject, states: np.ndarray) -> Iterator[dict[str, Tensor]]:
    """The inputs, arranged as a layer [n, group, channels]."""
    network = subject.network
    index = network.lift.index.cpu() if isinstance(network, PolicyNetwork) else None
    for part in inputs_of(subject, states):
        inputs = part["input"]
        yield {"input": inputs[:, None] if index is None else inputs.T[index].permute(2, 0, 1)}


def _fit(
    action: Action, parts: Iterator[dict[str, Tensor]], moves: Tensor, advance: Callable[[int], object]
) -> dict[str, _Reader]:
    """One pass of Adam, at a rate that falls to nothing, so that no activations need be kept."""
    readers, optimisers, done = dict[str, _Reader](), {}, 0
    for part in parts:
        for point, h in part.items():
            if point not in readers:
                readers[point] = _Reader(action, h)
                optimisers[point] = torch.optim.Adam(readers[point].parameters(), betas=(0.8, 0.99))
            for first in range(0, len(h), _BATCH):
                batch, at, optimiser = h[first : first + _BATCH], done + first, optimisers[point]
                optimiser.param_groups[0]["lr"] = _RATE * (1 - at / len(moves)) / h.shape[2] ** 0.5
                optimiser.zero_grad()
                with torch.enable_grad():
                    logits = readers[point](batch).transpose(1, 2)
                    nn.functional.cross_entropy(logits, moves[at : at + len(batch)]).backward()
                optimiser.step()
        done += len(h)
        advance(len(h))
    return {point: reader.requires_grad_(False) for point, reader in readers.items()}


def _read(readers: dict[str, _Reader], parts: Iterator[dict[str, Tensor]]) -> dict[str, Tensor]:
    """The four moves [n, 4] that each point's reader names."""
    found = [{point: readers[point](h).argmax(2) for point, h in part.items()} for part in parts]
    return {point: torch.cat([part[point] for part in found]) for point in found[0]}


def _patches(
    subject: Subject, readers: dict[str, _Reader], sample: np.ndarray, states: np.ndarray, seed: int
) -> list[Row]:
    """The directions come from the sample. The states must fit one chunk, since a hook sees one at a time."""
    (*earlier, last), count = subject.points, len(subject.puzzle.moves)

    def planned(rows: np.ndarray) -> np.ndarray:
        """The network's move, and the three after it that its last layer holds."""
        later = _read(readers, subject.stream(rows, [last]))[last][:, 1:]
        return torch.column_stack([subject.policy(rows).argmax(1), later]).numpy()

    random, (first, second, *_) = np.random.default_rng(seed), planned(states).T
    same, differing = first[:, None] == first, second[:, None] != second
    paired = np.flatnonzero((same & differing).any(1) & (~same & differing).any(1))
    if not (len(paired) and earlier):
        return []
    luck = random.random(same.shape) * differing
    donors, others = (luck * same).argmax(1)[paired], (luck * ~same).argmax(1)[paired]
    plans = nn.functional.one_hot(torch.from_numpy(planned(sample)), count).float()
    sampled, rows = subject.activations(sample, earlier), []
    for point, layer in subject.activations(states, earlier).items():
        h, directions = layer.flatten(1), _later_directions(sampled[point].flatten(1), plans)
        drawn = torch.linalg.qr(torch.from_numpy(random.standard_normal(directions.shape, np.float32))).Q
        change, other = ((h[given] - h[paired]) @ directions @ directions.T for given in (donors, others))
        scattered = nn.functional.normalize((h[donors] - h[paired]) @ drawn @ drawn.T)
        row: Row = {"point": point, "pairs": len(paired)}
        for suffix, added, given in (
            ("", change, donors),
            (", random", scattered * change.norm(dim=1, keepdim=True), donors),
            (", other first", other, others),
        ):
            with hook(subject.network, point, partial(_shifted, added)):
                played, read, *_ = planned(states[paired]).T
            row[f"second follows{suffix}"] = float((read == second[given]).mean())
            row[f"first stays{suffix}"] = float((played == first[paired]).mean())
        rows.append(row)
    return rows


def _later_directions(h: Tensor, plans: Tensor) -> Tensor:
    """Orthonormal columns along which a layer [n, units] varies with the later moves, and not with the first.

    They come from regressing the layer on one-hot plans [n, 4, moves]. A reader's own weights would not do,
    since it also draws on one move to guess the next.
    """
    patterns = torch.linalg.pinv((plans - plans.mean(0)).flatten(1), rtol=1e-3) @ (h - h.mean(0))
    first, later = patterns.tensor_split([plans.shape[2]])
    _, sizes, directions = torch.linalg.svd(
        later - later @ torch.linalg.pinv(first, rtol=1e-3) @ first, False
    )
    return directions[sizes > 1e-3 * torch.linalg.matrix_norm(patterns, 2)].T


def _shifted(change: Tensor, activation: Tensor) -> Tensor:
    return activation.clone().add_(change.reshape(activation.shape).to(activation))
