"""Metrics go to wandb and to a file of our own, because an offline wandb run has no readable summary."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lightning.pytorch.loggers import Logger

from equisolve.errors import EquisolveError, one_line
from equisolve.runtime.progress import notice
from equisolve.storage.files import append_line
from equisolve.storage.folders import run_id
from equisolve.storage.tracking import WandbSettings, given_run_id, start_wandb

if TYPE_CHECKING:
    from wandb import Run

METRICS = "metrics.jsonl"


class RunLogger(Logger):
    """Silent until `start`, which only rank 0 calls. ``experiment`` is then the wandb run, if any."""

    def __init__(self, folder: Path, settings: WandbSettings) -> None:
        super().__init__()
        self.folder, self.settings = folder, settings
        self.experiment: Run | None = None
        self.failure: EquisolveError | None = None  # for `Supervisor` to share with the other ranks
        self._started = False

    def start(self, config: Mapping[str, Any]) -> None:
        self.experiment = start_wandb(
            self.settings, self.folder, run_id(self.folder, given_run_id(self.settings)), config
        )
        if self.experiment:
            self.experiment.define_metric("*", step_metric="step")
        self._started = True

    @property
    def name(self) -> str:
        return "equisolve"

    @property
    def version(self) -> str:
        return self.folder.name

    @property
    def save_dir(self) -> str:
        return str(self.folder)

    def log_hyperparams(self, params: Any, *args: Any, **kwargs: Any) -> None:
        """Nothing to add: `start` logged the whole config."""

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        if not self._started:
            return
        row = {"step": step, **metrics}
        try:
            append_line(self.folder / METRICS, row)
        except EquisolveError as error:
            self.failure = error
        self._tell_wandb(lambda run: run.log(row))

    def finalize(self, status: str) -> None:
        """End wandb's run, unless training succeeded: `close` does that once the model file is written."""
        if status == "interrupted":
            self._tell_wandb(lambda run: run.mark_preempting())  # so that a sweep queues the trial again
        if status != "success":
            self.close(exit_code=1)

    def close(self, exit_code: int = 0) -> None:
        self._tell_wandb(lambda run: run.status())  # unlike logging, this waits for the helper's answer
        self._tell_wandb(lambda run: run.finish(exit_code=exit_code))
        self.experiment = None

    def _tell_wandb(self, action: Callable[[Run], object]) -> None:
        """A scheduler signals wandb's helper process too, and its end must not cost the checkpoint."""
        if self.experiment is None:
            return
        try:
            action(self.experiment)
        except Exception as error:
            import wandb

            self.experiment = None
            notice(
                f"note: wandb stopped ({one_line(error)}); {self.folder / METRICS} still gets every metric"
            )
            with suppress(Exception):
                wandb.teardown()  # or it would fail again at exit
