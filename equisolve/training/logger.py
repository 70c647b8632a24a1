"""Metrics go to wandb and to a file of our own, because an offline wandb run has no readable summary."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lightning.pytorch.loggers import Logger

from equisolve.errors import EquisolveError, one_line
from equisolve.runtime.progress import notice
from equisolve.storage.files import append_line, read_lines, write_atomically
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
        self._last_step = -1  # of those in the file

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
            if step is None or step > self._last_step:
                append_line(self.folder / METRICS, row)
            else:
                self._rewrite([*read_lines(self.folder / METRICS), row])
            self._last_step = max(self._last_step, step or 0)
        except EquisolveError as error:
            self.failure = error
        self._tell_wandb(lambda run: run.log(row))

    def rewind(self, step: int) -> None:
        """Drop what a killed run logged after the step from which it resumes."""
        if (self.folder / METRICS).is_file():
            self._rewrite(row for row in read_lines(self.folder / METRICS) if (row.get("step") or 0) <= step)
            self._last_step = step

    def _rewrite(self, rows: Iterable[dict[str, Any]]) -> None:
        """Write the file anew, with all the metrics of a step in one line."""
        steps: dict[int, dict[str, Any]] = {}
        for row in rows:
            steps.setdefault(row.get("step") or 0, {}).update(row)
        write_atomically(self.folder / METRICS, "".join(f"{json.dumps(steps[n])}\n" for n in sorted(steps)))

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
