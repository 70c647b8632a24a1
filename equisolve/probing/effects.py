"""What the network does with a feature: the moves that it promotes, and what is lost without it."""

from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.cayley.engine import Engine, engine_for
from equisolve.cayley.networks import evaluating
from equisolve.cayley.predictors import CheckedPredictor
from equisolve.cayley.searches.greedy import rollout
from equisolve.errors import InputError
from equisolve.probing.hooks import hook
from equisolve.probing.subject import DEPTH, Subject

SCRAMBLES = range(7, 15)  # from what any trained network solves to what the best mostly fails


class Performance(NamedTuple):
    """How well a network does on the fixed cases of an `Ablations`.

    Attributes:
        loss: The policy's cross-entropy on states of random walks.
        solve_rate: The share of scrambles of 7 to 14 moves that greedy play solves within 16 moves.
    """

    loss: float
    solve_rate: float


def short_scrambles(subject: Subject, count: int, seed: int) -> Tensor:
    rows = DEPTH * np.arange(count) + np.resize(SCRAMBLES, count) - 1
    return subject.walks(count * DEPTH, seed, 2).states[rows]


def greedy_solves(engine: Engine, player: nn.Module | CheckedPredictor, scrambles: Tensor) -> np.ndarray:
    """Whether playing the likeliest move solves each of the `short_scrambles`."""
    _, solved = rollout(engine, player, scrambles.to(engine.device), SCRAMBLES[-1] + 2)
    return solved.cpu().numpy().astype(float)


class Ablations:
    """Measures what a network loses when a feature is replaced by its mean activation.

    The mean is used because zero is far outside the normal range of some features. Every measurement uses the
    same states and scrambles. A method's argument ``without`` is the feature to replace, or None for none.

    Args:
        states: The number of random-walk states on which the loss and the means are computed.
        scrambles: The number of scrambles on which the solve rate is measured.
    """

    def __init__(self, subject: Subject, *, states: int = 1040, scrambles: int = 100, seed: int = 0) -> None:
        if min(states, scrambles) < 1:
            raise InputError(f"need at least one state and one scramble, not {states} and {scrambles}")
        self.subject, self.states, self.scrambles = subject, states, scrambles
        self._batch = subject.walks(states, seed, 1)
        self._scrambles = short_scrambles(subject, scrambles, seed)
        sums = [{name: h.mean(1).sum(0) for name, h in p.items()} for p in subject.stream(self._batch.states)]
        self.means = {name: torch.stack([part[name] for part in sums]).sum(0) / states for name in sums[0]}

    def performance(self, without: tuple[str, int] | None = None) -> Performance:
        """Measure the loss and the greedy solve rate."""
        losses, solved = self.outcomes(without)
        return Performance(float(losses.mean()), float(solved.mean()))

    def outcomes(self, without: tuple[str, int] | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return the loss on each state, and whether each scramble is solved, for paired comparisons."""
        network, engine = self.subject.network, engine_for(self.subject.puzzle, self.subject.device)
        with self._silenced(without), evaluating(network):
            solved = greedy_solves(engine, network, self._scrambles)
        return self.losses(without), solved

    def losses(self, without: tuple[str, int] | None = None) -> np.ndarray:
        """Return the loss on each state."""
        with self._silenced(without):
            policy = self.subject.policy(self._batch.states)
        return -policy.gather(1, self._batch.moves[:, None])[:, 0].double().numpy()

    def logits(self, states: np.ndarray, without: tuple[str, int] | None = None) -> np.ndarray:
        """Return the policy's logits [n, moves], centred over the moves."""
        with self._silenced(without):
            logits = self.subject.policy(states)
        return (logits - logits.mean(1, keepdim=True)).numpy()

    def move_effects(self, feature: tuple[str, int], states: np.ndarray) -> np.ndarray:
        """Return how much a feature's unit 0 adds to the `logits` [n, moves], by ablating that unit alone."""
        states = self.subject.puzzle.check_states(states)
        with self._silenced(feature, units=slice(1)):
            without = self.logits(states)
        return self.logits(states) - without

    def _silenced(
        self, feature: tuple[str, int] | None, units: slice = slice(None)
    ) -> AbstractContextManager[None]:
        if feature is None:
            return nullcontext()
        [(point, channel)] = self.subject.check([feature])

        def edit(activation: Tensor) -> Tensor:
            edited = activation.clone().reshape(len(activation), self.subject.order, -1)
            edited[:, units, channel] = self.means[point][channel].item()
            return edited.reshape(activation.shape)

        return hook(self.subject.network, point, edit)
