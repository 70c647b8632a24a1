"""What the network does with a feature: the moves that it promotes, and what is lost without it."""

from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley.engine import engine_for
from equisolve.cayley.networks import evaluating, predict
from equisolve.cayley.searches.greedy import rollout
from equisolve.errors import InputError
from equisolve.probing.hooks import hook
from equisolve.probing.subject import DEPTH, Feature, Subject

SCRAMBLES = range(7, 15)  # from what any trained network solves to what the best mostly fails


class Performance(NamedTuple):
    """How well a network does on the fixed cases of an `Ablations`.

    Attributes:
        loss: The policy's cross-entropy on states of random walks.
        solve_rate: The share of scrambles of 7 to 14 moves that greedy play solves within 16 moves.
    """

    loss: float
    solve_rate: float


class Ablations:
    """Measures what a network loses when a feature is replaced by its mean activation.

    The mean is used because zero is far outside the normal range of some features. Every measurement uses the
    same states and scrambles.

    Args:
        subject: The network under study.
        states: The number of random-walk states on which the loss and the means are computed.
        scrambles: The number of scrambles on which the solve rate is measured.
        seed: The seed of both.
    """

    def __init__(self, subject: Subject, *, states: int = 1040, scrambles: int = 100, seed: int = 0) -> None:
        if min(states, scrambles) < 1:
            raise InputError(f"need at least one state and one scramble, not {states} and {scrambles}")
        self.subject, self.states, self.scrambles = subject, states, scrambles
        self._batch = subject.walks(states, seed, 1)
        rows = DEPTH * np.arange(scrambles) + np.resize(SCRAMBLES, scrambles) - 1
        self._scrambles = subject.walks(scrambles * DEPTH, seed, 2).states[rows]
        parts = [
            {name: h.mean(1).sum(0) for name, h in p.items()} for p in subject.stream(self._batch.states)
        ]
        self.means = {name: torch.stack([part[name] for part in parts]).sum(0) / states for name in parts[0]}

    def performance(self, without: tuple[str, int] | None = None) -> Performance:
        """Measure the loss and the greedy solve rate, with one feature ablated or with none.

        Args:
            without: A `Feature`, or a pair (point, channel), whose units are all set to their mean. By
                default the network is left intact.
        """
        losses, solved = self.outcomes(without)
        return Performance(float(losses.mean()), float(solved.mean()))

    def outcomes(self, without: tuple[str, int] | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return the loss on each state, and whether each scramble is solved, for paired comparisons.

        Args:
            without: As for `performance`.
        """
        subject = self.subject
        with self._silenced(subject.check([without])[0], slice(None)) if without else nullcontext():
            losses = -self._policy(self._batch.states).gather(1, self._batch.moves[:, None])[:, 0]
            with evaluating(subject.network):
                engine, starts = (
                    engine_for(subject.puzzle, subject.device),
                    self._scrambles.to(subject.device),
                )
                solved = rollout(engine, subject.network, starts, SCRAMBLES[-1] + 2)[1]
        return losses.double().numpy(), solved.double().cpu().numpy()

    def logits(self, states: np.ndarray, without: tuple[str, int] | None = None) -> np.ndarray:
        """Return the policy's logits [n, moves], centred over the moves.

        Args:
            states: The states, as an array [n, pieces].
            without: As for `performance`.
        """
        with self._silenced(self.subject.check([without])[0], slice(None)) if without else nullcontext():
            logits = self._policy(torch.from_numpy(states))
        return (logits - logits.mean(1, keepdim=True)).numpy()

    def move_effects(self, feature: tuple[str, int], states: np.ndarray) -> np.ndarray:
        """Measure which moves a feature promotes, by ablating only its unit 0.

        Args:
            feature: A `Feature`, or a pair (point, channel).
            states: The states to measure on, as an array [n, pieces].

        Returns:
            An array [n, moves] of how much the unit adds to each move's logit, centred over the moves.
        """
        inputs = torch.from_numpy(self.subject.puzzle.check_states(states))
        with self._silenced(self.subject.check([feature])[0], slice(1)):
            without = self._policy(inputs)
        effects = self._policy(inputs) - without
        return (effects - effects.mean(1, keepdim=True)).numpy()

    def _policy(self, states: Tensor) -> Tensor:
        network, moves = self.subject.network, len(self.subject.puzzle.moves)
        with evaluating(network):
            return predict(network, states.to(self.subject.device), moves)[0].log_softmax(1).cpu()

    def _silenced(self, feature: Feature, units: slice) -> AbstractContextManager[None]:
        def edit(activation: Tensor) -> Tensor:
            edited = activation.clone().reshape(len(activation), self.subject.order, -1)
            edited[:, units, feature.channel] = self.means[feature.point][feature.channel].item()
            return edited.reshape(activation.shape)

        return hook(self.subject.network, feature.point, edit)
