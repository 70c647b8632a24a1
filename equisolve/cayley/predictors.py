"""Predictors: the networks and functions that score states for a search."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.cayley.backends import Backend, backend_named, runner
from equisolve.cayley.engine import Engine
from equisolve.cayley.networks import Prediction, checked_logits, device_of
from equisolve.cayley.pair_heuristic import PairHeuristic
from equisolve.cayley.puzzle import Puzzle
from equisolve.errors import InputError
from equisolve.kernels import available
from equisolve.kernels.threads import RowKernel
from equisolve.nn.compiled import CompiledPolicy, obstacle
from equisolve.runtime.machine import resolve_device
from equisolve.storage.tensors import weights_checksum


@runtime_checkable
class Predictor(Protocol):
    """The interface of anything that scores states for a search.

    Implement it to give a scorer its own device and fingerprint. A plain module or function needs neither,
    since `as_predictor` supplies them.
    """

    @property
    def device(self) -> torch.device:
        """The device on which the predictor expects its states."""
        ...

    @property
    def fingerprint(self) -> str:
        """A string that identifies the predictor, and changes whenever its predictions would."""
        ...

    def __call__(self, states: Tensor) -> Prediction:
        """Score integer states of shape [n, pieces], and return move logits, values or both."""
        ...


PredictorSource = Predictor | nn.Module | Callable[[Tensor], Any]


class CheckedPredictor:
    """A `Predictor` that wraps a module or a function, and returns float32 tensors of checked shapes.

    Attributes:
        source: The module or function that is wrapped.
        device: The device on which it expects states.
        backend: What runs it, which is "compiled", "torch", "torch, bfloat16", "callable" or the name of a
            custom back end.
        compiles: Whether a search's work on the host uses compiled kernels.
        compiled_steps: Whether a beam's steps do, which they can only if the source is on the host too.
    """

    def __init__(self, source: PredictorSource, backend: Backend = "auto") -> None:
        check_backend(source, backend)
        self.source, self.device = source, placed(source, None)
        self._run, self.backend = runner(source, self.device, backend)
        self.compiles = backend != "torch" and available()
        self.compiled_steps = self.compiles and self.device.type == "cpu"
        self._rough, self.has_logits = backend == "auto", True
        """False once the source has given values alone."""

    @cached_property
    def fingerprint(self) -> str:
        """A checksum of a module's weights, or else the source's own ``fingerprint``.

        A function without one gets a random string, so that it is never mistaken for another.
        """
        if own := getattr(self._run, "fingerprint", None):
            return str(own)
        if isinstance(self.source, nn.Module):
            return weights_checksum(self.source)
        return str(getattr(self.source, "fingerprint", None) or secrets.token_hex(4))

    def __call__(self, states: Tensor) -> Prediction:
        return Prediction(*self._run(states))

    def kernel_for(self, puzzle: Puzzle) -> RowKernel | None:
        """Return the compiled network that a beam may call directly, if there is one that fits the puzzle."""
        if isinstance(self.source, PairHeuristic) and self.backend == "callable":
            return self.source.kernel_for(puzzle)
        if not isinstance(self._run, CompiledPolicy):
            return None
        kernel = self._run.rough_kernel if self._rough else self._run.kernel
        sizes = kernel.states.shape[1], self._run.positions, kernel.outputs.shape[1]
        return kernel if sizes == (len(puzzle.pieces), puzzle.size, len(puzzle.moves) + 1) else None


def as_predictor(source: PredictorSource, backend: Backend = "auto") -> CheckedPredictor:
    """Wrap a module or any function of states as a `Predictor`.

    Args:
        source: Takes states [n, pieces], and returns logits [n, moves], values [n] or the pair (logits,
            values), as tensors or arrays. A compiled network is a snapshot of the current weights.
        backend: How to run the source. "auto" compiles a `PolicyNetwork` on a CPU, runs it in bfloat16 on a
            GPU that supports that, and calls anything else as it is. A beam then rounds a large first
            layer to 8 bits. "compiled" keeps 16, and refuses what cannot be compiled. "torch" is the
            reference, which compiles neither the network nor the search steps.
            "module.function" names a function of your own that converts the source to a function of states.

    Returns:
        A predictor whose outputs are float32 tensors with checked shapes.

    Raises:
        InputError: If the source is not callable, or the back end is unknown or cannot run it.

    Example:
        >>> misplaced = as_predictor(lambda states: (states != torch.arange(3)).sum(1))
        >>> misplaced(torch.tensor([[0, 1, 2], [1, 0, 2]], dtype=torch.uint8))
        Prediction(logits=None, values=tensor([0., 2.]))
    """
    if isinstance(source, CheckedPredictor):
        return source if backend == "auto" else CheckedPredictor(source.source, backend)
    return CheckedPredictor(source, backend)


def check_backend(source: PredictorSource, backend: Backend) -> None:
    backend_named(backend)
    if not callable(source):
        raise InputError(f"a predictor is a module or a function of states, not {type(source).__name__}")
    if backend == "compiled" and (
        reason := obstacle(source.source if isinstance(source, CheckedPredictor) else source)
    ):
        raise InputError(f"the network cannot be compiled: {reason}")


def placed(source: PredictorSource, device: torch.device | str | None) -> torch.device:
    """Move a module to the device, if one is named, and say where the source now is."""
    if isinstance(source, nn.Module):
        return device_of(source if device is None else source.to(resolve_device(device)))
    own = torch.device(getattr(source, "device", "cpu"))
    if device not in (None, "auto") and resolve_device(device) != resolve_device(own):
        raise InputError(f"only a module can be moved to {device}, and this predictor is on {own}")
    return own


def judge_moves(
    engine: Engine, predictor: CheckedPredictor, states: Tensor
) -> tuple[Tensor, Tensor | None, np.ndarray]:
    """Logits [n, moves], values [n] or None, and the evaluations [n] that each state took.

    A blocked move has the logit −∞. With values alone, every child is evaluated. The outputs then make
    log π(move) − value(parent) equal to −value(child).
    """
    asked = np.full(len(states), int(predictor.has_logits))
    if predictor.has_logits:
        logits, values = predictor(states)
        if logits is not None and (logits.shape[1] > 1 or engine.move_count == 1):
            return engine.mask(checked_logits(logits, len(states), engine.move_count), states), values, asked
        predictor.has_logits = False

    def distances(children: Tensor) -> Tensor:
        column, values = predictor(children)
        return checked_logits(column if values is None else values[:, None], len(children), 1)[:, 0]

    logits = -engine.over_children(distances, states)
    children = engine.legal(states).sum(1).cpu().numpy() if engine.restricted else engine.move_count
    return logits, -logits.logsumexp(1), asked + children
