"""The boundary between a search and whatever judges its states."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import torch
from torch import Tensor, nn

from equisolve.cayley.backends import Backend, backend_named, runner
from equisolve.cayley.engine import Engine
from equisolve.cayley.networks import Prediction, checked_logits, device_of
from equisolve.errors import InputError
from equisolve.kernels import available
from equisolve.nn.compiled import obstacle
from equisolve.runtime.machine import resolve_device
from equisolve.storage.tensors import weights_checksum


@runtime_checkable
class Predictor(Protocol):
    """Judges byte states [n, pieces] on its ``device``. `as_predictor` makes one of a module or function."""

    @property
    def device(self) -> torch.device: ...

    @property
    def fingerprint(self) -> str:
        """Text that changes when the predictions would."""
        ...

    def __call__(self, states: Tensor) -> Prediction: ...


PredictorSource = Predictor | nn.Module | Callable[[Tensor], Any]


class CheckedPredictor:
    """What a search is given: float32 tensors of the right shapes, whatever the source returns.

    ``backend`` says what runs it: "compiled", "torch", "torch, bfloat16" or "callable". ``compiled_steps``
    says whether the rest of a search step is compiled.
    """

    def __init__(self, source: PredictorSource, backend: Backend = "auto") -> None:
        check_backend(source, backend)
        self.source, self.device = source, placed(source, None)
        self._run, self.backend = runner(source, self.device, backend)
        self.compiled_steps = backend != "torch" and self.device.type == "cpu" and available()
        self.has_logits = True
        """False once the source has given values alone."""

    @cached_property
    def fingerprint(self) -> str:
        """A function has none of its own, so no two count as the same."""
        if own := getattr(self._run, "fingerprint", None):
            return str(own)
        if isinstance(self.source, nn.Module):
            return weights_checksum(self.source)
        return str(getattr(self.source, "fingerprint", None) or secrets.token_hex(4))

    def __call__(self, states: Tensor) -> Prediction:
        return Prediction(*self._run(states))


def as_predictor(source: PredictorSource, backend: Backend = "auto") -> CheckedPredictor:
    """A module or any function of states, as a `Predictor`.

    The source returns logits [n, moves], values [n], or (logits, values), as tensors or arrays.

    Args:
        source: What judges the states. A module is compiled as it is now.
        backend: "auto" compiles our networks on a CPU, and runs them in bfloat16 on a GPU that has it.
            "compiled" refuses what cannot be compiled. "torch" is the reference, and compiles no search step.
            "module.function" is a back end of your own: it turns the source into a function of states.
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
) -> tuple[Tensor, Tensor | None, int]:
    """Logits [n, moves], values [n] or None, and the evaluations that each state took.

    With values alone, every child is evaluated. The outputs then make log π(move) − value(parent) equal
    to −value(child).
    """
    asked = int(predictor.has_logits)
    if asked:
        logits, values = predictor(states)
        if logits is not None and (logits.shape[1] > 1 or engine.move_count == 1):
            return checked_logits(logits, len(states), engine.move_count), values, 1
        predictor.has_logits = False
    column, values = predictor(engine.children(states).flatten(0, 1))
    logits = -checked_logits(
        column if values is None else values[:, None], len(states) * engine.move_count, 1
    )
    logits = logits.view(len(states), engine.move_count)
    return logits, -logits.logsumexp(1), engine.move_count + asked
