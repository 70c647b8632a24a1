"""Saving and stopping, agreed among all ranks.

Whatever one rank learns alone (a signal, a full disk, a bad loss) only sets a flag. The flags are merged
after each optimiser step, so all ranks save and stop together, and none waits for one that has left. On a GPU
they are merged only every few steps, because reading them makes the host wait for the device.
"""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from lightning.pytorch import Callback, LightningModule, Trainer

from equisolve.errors import EquisolveError
from equisolve.runtime.progress import notice
from equisolve.training.checkpoints import CHECKPOINT, AtomicCheckpointIO
from equisolve.training.folder import RunFolder
from equisolve.training.logger import RunLogger
from equisolve.training.task import Task


class Interrupted(EquisolveError):
    """Raised when a signal stops a run. Its checkpoint has been saved, so the run can be resumed."""


class Supervisor(Callback):
    """Claims the run folder, saves checkpoints, and ends the run at its budget, a signal or a failure."""

    def __init__(self, task: Task, folder: RunFolder, logger: RunLogger, interval: float) -> None:
        self.task, self.folder, self.logger, self.interval = task, folder, logger, interval
        self.writer = AtomicCheckpointIO()
        self.signalled = self.aborted = False
        self.agreed = False  # whether every rank is raising the same error

    @contextmanager
    def restoring_signals(self, trainer: Trainer) -> Iterator[None]:
        """Put back the handlers that a run replaces, and say so if a second Ctrl-C ended it."""
        previous = {number: signal.getsignal(number) for number in _stop_signals()}
        try:
            yield
        except SystemExit:  # Lightning's answer to KeyboardInterrupt
            if not self.aborted:
                raise
            if trainer.is_global_zero and (self.folder.path / CHECKPOINT).exists():
                notice(f"stopped without saving; continue from the last checkpoint with: {self._resume()}")
            raise KeyboardInterrupt from None
        finally:
            # The other ranks' signal may reach this one on its way out, and must not kill it then.
            leaving = self.agreed and trainer.world_size > 1
            for number, old in previous.items():
                signal.signal(number, signal.SIG_IGN if leaving and number != signal.SIGINT else old)

    def _catch_signals(self) -> None:
        """SIGTERM, SIGUSR1 and Ctrl-C ask for a stop. A second Ctrl-C stops at once."""

        def handler(number: int, _: Any) -> None:
            self.signalled = True
            if number == signal.SIGINT:
                signal.signal(signal.SIGINT, signal.default_int_handler)

        for number in _stop_signals():
            if not (self.signalled and number == signal.SIGINT):
                signal.signal(number, handler)

    def _resume(self) -> str:
        return f"equisolve train --resume {self.folder.path}"

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        """The ranks have met by now. While they wait for each other, a signal ends them as usual."""
        self._catch_signals()
        trainer.strategy.checkpoint_io = self.writer
        self.task.seed = trainer.strategy.broadcast(self.task.seed)  # each rank may have drawn its own
        self._on_rank_zero(trainer, self.folder.claim)

    def on_fit_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Only now is the config known to be good, so only now does the folder come to hold a run."""
        parameters = sum(parameter.numel() for parameter in self.task.network.parameters())
        self._on_rank_zero(
            trainer, lambda: self.logger.start(self.folder.config | {"parameters": parameters})
        )
        self._on_rank_zero(trainer, self.folder.save_config)
        if self.task.limits:
            trainer.should_stop |= trainer.strategy.broadcast(self.task.progress() >= 1)

    def on_exception(self, trainer: Trainer, pl_module: LightningModule, exception: BaseException) -> None:
        if isinstance(exception, KeyboardInterrupt):
            self.aborted = True
            self.logger.finalize("interrupted")

    def _on_rank_zero(self, trainer: Trainer, action: Callable[[], None]) -> None:
        failure = None
        if trainer.is_global_zero:
            try:
                action()
            except EquisolveError as error:
                failure = error
        self._share(trainer, failure)

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._catch_signals()  # over Lightning's handler, which hangs unless all ranks are signalled together
        self._on_rank_zero(trainer, lambda: self.logger.rewind(trainer.global_step))
        self._step, self._saved_at = trainer.global_step, time.monotonic()
        self._finite = torch.tensor(True, device=pl_module.device)

    def on_train_batch_end(self, trainer: Trainer, pl_module: LightningModule, outputs: Any, *_: Any) -> None:
        self._finite &= outputs["loss"].isfinite()
        if trainer.global_step == self._step:
            return  # gradients are still accumulating
        self._step = trainer.global_step
        spent = trainer.is_global_zero and self.task.progress() >= 1
        if self._step % self.task._stride and not (spent and trainer.world_size == 1):
            return
        due = time.monotonic() - self._saved_at >= self.interval
        failure = self.logger.failure or self.writer.failure
        flags = torch.tensor([self.signalled, due, failure is not None, spent], device=pl_module.device)
        flags = trainer.strategy.reduce(torch.cat([flags, ~self._finite[None]]).float(), reduce_op="max")
        signalled, due, failed, spent, diverged = flags.tolist()
        trainer.should_stop |= bool(spent)
        if diverged:
            self._diverged(trainer, "the loss is")
        if signalled or due or failed:
            self._save(trainer, pl_module)
        if signalled:
            self.agreed = True
            self.logger.finalize("interrupted")
            raise Interrupted(f"stopped at step {self._step}; continue with: {self._resume()}")

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._save(trainer, pl_module)

    def _save(self, trainer: Trainer, module: LightningModule) -> None:
        finite = all(parameter.isfinite().all() for parameter in module.parameters())
        if not trainer.strategy.reduce_boolean_decision(finite, all=True):
            self._diverged(trainer, "the weights are")
        trainer.save_checkpoint(self.folder.path / CHECKPOINT, weights_only=False)
        self._saved_at = time.monotonic()
        self._share(trainer, self.writer.failure or self.logger.failure)

    def _diverged(self, trainer: Trainer, subject: str) -> None:
        path = self.folder.path / CHECKPOINT
        kept = f"{path} is the last good checkpoint" if path.exists() else "no checkpoint was saved before it"
        self._share(trainer, EquisolveError(f"{subject} not finite at step {trainer.global_step}; {kept}"))

    def _share(self, trainer: Trainer, failure: EquisolveError | None) -> None:
        """Raise rank 0's failure, if it has one, on every rank."""
        if failure := trainer.strategy.broadcast(failure):
            self.agreed = True
            raise failure


def _stop_signals() -> list[int]:
    """Only the main thread may handle signals."""
    names = ("SIGTERM", "SIGINT", "SIGUSR1") if threading.current_thread() is threading.main_thread() else ()
    return [getattr(signal, name) for name in names if hasattr(signal, name)]
