"""What every training task shares: generated data, a schedule that follows the budget, and a record."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any

import torch
from lightning.pytorch import LightningModule
from lightning.pytorch.callbacks import Timer
from lightning.pytorch.cli import OptimizerCallable
from torch import Tensor, nn

from equisolve.cayley import seeded_generator
from equisolve.errors import InputError
from equisolve.runtime.machine import describe_hardware, has_fast_bfloat16
from equisolve.storage.files import header
from equisolve.training.muon import Muon

CHECKPOINT_FORMAT = ("checkpoint", 1)
MAX_BATCH = 2**24


class Task(LightningModule, ABC):
    """Trains ``self.network`` on data that is generated on the training device, and never repeats.

    The seed is torch's at construction, as ``seed_everything`` sets it. Subclasses implement `loss_on`,
    `evaluate` and `describe`.

    Args:
        batch_size: Samples in a batch, on each device.
        optimizer: Called with the network's named parameters. By default `Muon`.
        warmup_steps: Steps over which the learning rate rises. It then falls linearly, to reach zero at
            the trainer's ``max_steps`` or ``max_time``, whichever comes first.
    """

    network: nn.Module

    def __init__(
        self, *, batch_size: int = 1056, optimizer: OptimizerCallable | None = None, warmup_steps: int = 20
    ) -> None:
        super().__init__()
        if not 1 <= batch_size <= MAX_BATCH or warmup_steps < 0:
            raise InputError(
                f"need a batch_size from 1 to {MAX_BATCH:,} and warmup_steps ≥ 0, "
                f"not {batch_size} and {warmup_steps}"
            )
        self.batch_size, self.make_optimizer, self.warmup_steps = batch_size, optimizer or Muon, warmup_steps
        self.seed = torch.initial_seed()
        self.batches = 0
        self.samples = 0  # over all devices, and including those of the parent
        self.parent: Mapping[str, Any] | None = None  # the record of the model that this run started from
        self.config: dict[str, Any] = {}

    @abstractmethod
    def loss_on(self, generator: torch.Generator) -> Tensor:
        """The loss on one batch drawn from the generator."""

    @abstractmethod
    def evaluate(self) -> dict[str, float]:
        """Metrics on fixed, generated cases."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """What a model file needs to say about the network."""

    def start_from(self, record: Mapping[str, Any]) -> None:
        """Note that the network's weights came from the model with this record."""
        self.parent, self.samples = record, record.get("samples", 0)
        self.network.train()

    def with_configured_arguments(self, description: dict[str, Any]) -> dict[str, Any]:
        """Add the network's ``init_args`` from the config, so that loading can build a user's class."""
        configured = self.config.get("model", {}).get("init_args", {}).get("network")
        if isinstance(configured, dict):
            description["network"]["init_args"] = configured.get("init_args", {})
        return description

    def train_dataloader(self) -> Iterator[int]:
        """An endless count in place of data, which each step generates for itself.

        A real loader would repeat its data on every rank and after every resume.
        """
        return itertools.count()

    def training_step(self, _: int) -> Tensor:
        earlier = self.parent.get("samples", 0) if self.parent else 0  # a further run gets fresh data
        generator = seeded_generator(self.seed, self.global_rank, self.batches, earlier, device=self.device)
        torch.manual_seed(generator.initial_seed() ^ 1)  # so that dropout, too, resumes exactly
        self.batches += 1
        self.samples += self.batch_size * self.trainer.world_size
        return self.loss_on(generator)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        if self.trainer.max_steps < 1 and self._timer() is None:
            raise InputError("a run needs a bound: set trainer.max_steps or trainer.max_time")
        optimizer = self.make_optimizer(self.network.named_parameters())
        for group in optimizer.param_groups:
            group["peak_lr"] = group["lr"]
        if isinstance(optimizer, Muon) and "16" in self.trainer.precision and has_fast_bfloat16(self.device):
            optimizer.compute_dtype = torch.bfloat16
        return optimizer

    def _timer(self) -> Timer | None:
        timers = (callback for callback in self.trainer.callbacks if isinstance(callback, Timer))  # type: ignore[attr-defined]
        return next((timer for timer in timers if timer.time_remaining() is not None), None)

    def progress(self) -> float:
        """The share of the budget that is spent, by this rank's clock."""
        shares = [self.global_step / self.trainer.max_steps] if self.trainer.max_steps > 0 else []
        if timer := self._timer():
            elapsed = timer.time_elapsed()
            shares.append(elapsed / max(1e-9, elapsed + (timer.time_remaining() or 0)))
        return min(1.0, max(shares))

    def on_train_batch_start(self, *_: Any) -> None:
        progress = self.progress()
        if self.trainer.world_size > 1 and self._timer():  # clocks differ, and the ranks' steps must not
            progress = float(
                self.trainer.strategy.reduce(torch.tensor(progress, device=self.device), reduce_op="max")
            )
        scale = min(1, (self.global_step + 1) / max(1, self.warmup_steps)) * (1 - progress)
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = group["peak_lr"] * scale

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        record = self.describe() | {
            "config": self.config,
            "seed": self.seed,
            "samples": self.samples,
            "steps": self.global_step,
            "hardware": describe_hardware(self.device) | {"processes": self.trainer.world_size},
            "precision": self.trainer.precision,
            "parent": self.parent,
        }
        checkpoint["equisolve"] = {**header(*CHECKPOINT_FORMAT), "batches": self.batches, "record": record}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.batches, record = checkpoint["equisolve"]["batches"], checkpoint["equisolve"]["record"]
        self.seed, self.samples, self.parent = record["seed"], record["samples"], record["parent"]
