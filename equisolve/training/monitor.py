"""Rank 0 reports loss, speed and validation metrics, and draws the progress bar."""

import time
from typing import Any

import psutil
from lightning.pytorch import Callback, LightningModule, Trainer

from equisolve.runtime.progress import TIME_BAR, progress_bar
from equisolve.training.task import Task


class Monitor(Callback):
    """Logs every ``trainer.log_every_n_steps``, and validates at equal shares of the run's budget."""

    def __init__(self, task: Task, evaluations: int, *, show_bar: bool) -> None:
        self.task, self.evaluations, self.show_bar = task, evaluations, show_bar
        self.seconds = 0.0  # spent training, over all resumes, without validation
        self.evaluated = 0
        self._loss: Any = 0.0  # summed over the window, on the device
        task._monitored = True

    def state_dict(self) -> dict[str, Any]:
        return {"seconds": self.seconds, "evaluated": self.evaluated}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.seconds, self.evaluated = state_dict["seconds"], state_dict["evaluated"]

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        show, done = self.show_bar and trainer.is_global_zero, self.task.progress()
        self._bar = progress_bar("training", 1, show=show, initial=done, smoothing=0.01, bar_format=TIME_BAR)
        self._shown: dict[str, str] = {}
        self._begin_window(trainer)

    def _begin_window(self, trainer: Trainer) -> None:
        self._window = (trainer.global_step, self.task.batches, self.task.samples, self.seconds)
        self._loss = 0.0
        self._clock = time.perf_counter()

    def on_train_batch_end(self, trainer: Trainer, pl_module: LightningModule, outputs: Any, *_: Any) -> None:
        if not trainer.is_global_zero:
            return
        self._loss += outputs["loss"].detach() * trainer.accumulate_grad_batches
        now = time.perf_counter()
        self.seconds, self._clock = self.seconds + now - self._clock, now
        progress = self.task.progress()
        due = self.evaluated < int(progress * self.evaluations) < self.evaluations
        if due or trainer.global_step - self._window[0] >= trainer.log_every_n_steps:  # type: ignore[attr-defined]
            self._report(trainer, validate=due)
        self._bar.update(progress - self._bar.n)

    def _wait_for_device(self) -> None:
        """Steps only queue work on a GPU, so the time that it takes to finish them is training time too."""
        began = time.perf_counter()
        self._loss = float(self._loss)
        self.seconds += time.perf_counter() - began

    def on_validation_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._wait_for_device()

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._clock = time.perf_counter()

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.is_global_zero:
            self._report(trainer, validate=self.evaluations > 0)
            self._bar.update(self.task.progress() - self._bar.n)
        self._bar.close()

    def on_exception(self, *_: Any) -> None:
        if hasattr(self, "_bar"):
            self._bar.close()

    def _report(self, trainer: Trainer, *, validate: bool) -> None:
        self._wait_for_device()
        _, batches, samples, seconds = self._window
        metrics = {"samples": self.task.samples, "nodes": self.task.nodes, "seconds": self.seconds}
        if self.task.batches > batches:
            metrics |= {
                "train/loss": self._loss / (self.task.batches - batches),
                "train/samples_per_second": (self.task.samples - samples) / (self.seconds - seconds),
                "train/lr": max(group["lr"] for group in trainer.optimizers[0].param_groups),
                "train/memory_mb": psutil.Process().memory_info().rss / 1e6,
            }
        if validate:
            self.evaluated = int(self.task.progress() * self.evaluations)
            with self.task.off_the_clock():
                metrics |= self.task.evaluate()
        for logger in trainer.loggers:
            logger.log_metrics(metrics, step=trainer.global_step)
        self._shown |= {
            name: f"{metrics[name]:.3f}" for name in ("train/loss", "val/loss") if name in metrics
        }
        self._bar.set_postfix(self._shown, refresh=False)
        self._begin_window(trainer)
