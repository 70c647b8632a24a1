"""Ending a stage's training on time, although a run's own clock leaves out its set-up and validations."""

import time
from typing import Any

from lightning.pytorch import Callback, Trainer
from lightning.pytorch.callbacks import Timer


class Deadline(Callback):
    """Shortens the run's ``max_time``, so that its learning rate has fallen to zero by ``end``.

    Args:
        end: A value of `time.time`. However late the run starts, it trains for a second.
    """

    def __init__(self, end: float) -> None:
        self.end = end

    def on_train_batch_start(self, trainer: Trainer, *_: Any) -> None:
        for timer in trainer.callbacks:  # type: ignore[attr-defined]
            if isinstance(timer, Timer) and timer._duration is not None:
                timer._duration = min(timer._duration, max(1, timer.time_elapsed() + self.end - time.time()))
