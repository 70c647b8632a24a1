"""What every training task shares: generated data, a schedule that follows the budget, and a record."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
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
GPU_STRIDE = 16


class Task(LightningModule, ABC):
    """The base class of training tasks, a Lightning module that generates a fresh batch at each step.

    A subclass sets ``self.network``, and implements `loss_on`, `evaluate` and `describe`. The run's seed is
    torch's seed when the task is made, which a config sets with ``seed_everything``.

    Args:
        batch_size: The number of samples in a batch, on each device.
        optimizer: A class or function that builds the optimiser from the network's named parameters. By
            default, `Muon`.
        warmup_steps: The number of steps over which the learning rate rises. It also decays linearly, to
            reach zero at the trainer's ``max_steps`` or ``max_time``, whichever comes first.
        compile: Run the network through `torch.compile` while training. That needs a C++ compiler on a CPU,
            and the first step, which counts as training time, takes a minute or more.

    Attributes:
        samples: The samples trained on so far, over all devices and including those of a parent model.
        nodes: The states that networks have evaluated in this run: the samples, and any that made targets.
        limits: Further bounds on this run's "samples" or "nodes". ``equisolve train`` sets them from a
            config's ``max_samples`` and ``max_nodes``.
    """

    network: nn.Module

    def __init__(
        self,
        *,
        batch_size: int = 1056,
        optimizer: OptimizerCallable | None = None,
        warmup_steps: int = 20,
        compile: bool = False,
    ) -> None:
        super().__init__()
        if not 1 <= batch_size <= MAX_BATCH or warmup_steps < 0:
            raise InputError(
                f"need a batch_size from 1 to {MAX_BATCH:,} and warmup_steps ≥ 0, "
                f"not {batch_size} and {warmup_steps}"
            )
        self.batch_size, self.make_optimizer, self.warmup_steps = batch_size, optimizer or Muon, warmup_steps
        self.seed = torch.initial_seed()
        self.batches = self.samples = self.nodes = 0
        self.limits: dict[str, int] = {}
        self.compiles = compile
        self._monitored = False  # whether a `Monitor` does the logging and the validation
        self._agreed_progress: float | None = None
        self.parent: Mapping[str, Any] | None = None  # the record of the model that this run started from
        self.config: dict[str, Any] = {}

    @abstractmethod
    def loss_on(self, generator: torch.Generator) -> Tensor:
        """Generate one batch, and return the loss on it as a scalar.

        Args:
            generator: The source of randomness, on the training device. It is seeded anew for each batch and
                rank, so that a resumed run gets the same data as an uninterrupted one.
        """

    @abstractmethod
    def evaluate(self) -> dict[str, float]:
        """Return validation metrics by name, such as "val/loss", on cases that stay fixed."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """Return the description of the network that a model file stores, so that it can be rebuilt."""

    def start_from(self, record: Mapping[str, Any]) -> None:
        """Record that the network's weights came from another model, and continue its count of samples.

        Args:
            record: That model's ``record``, which is the metadata in its file.
        """
        self.parent, self.samples = record, record.get("samples", 0)
        self.network.train()

    def with_configured_arguments(self, description: dict[str, Any]) -> dict[str, Any]:
        """Add the network's ``init_args`` from the config, so that loading can build a user's class.

        Args:
            description: The network's description, which is changed in place and returned.
        """
        configured = self.config.get("model", {}).get("init_args", {}).get("network")
        if isinstance(configured, dict):
            description["network"]["init_args"] = configured.get("init_args", {})
        return description

    def train_dataloader(self) -> Iterator[int]:
        """Return an endless counter in place of a data loader, since each step generates its own data.

        A real loader would repeat its data on every rank and after every resume.
        """
        return itertools.count()

    def training_step(self, _: int) -> Tensor:
        """Seed a generator for this batch and rank, and return the result of `loss_on`."""
        seed, rank, earlier = self.stream()
        generator = seeded_generator(seed, rank, self.batches, earlier, device=self.device)
        torch.manual_seed(generator.initial_seed() ^ 1)  # so that dropout, too, resumes exactly
        self.batches += 1
        self.samples += self.batch_size * self._processes
        self.nodes += self.batch_size * self._processes
        loss = self.loss_on(generator)
        if self._logs:
            shown = self.trainer.progress_bar_callback is not None  # to show it, Lightning waits for a GPU
            self.log("train/loss", loss, prog_bar=shown, batch_size=self.batch_size)
        return loss

    def stream(self) -> tuple[int, int, int]:
        """Return what seeds this rank's data: the seed, the rank, and the samples of a parent model."""
        return self.seed, self.global_rank, self.parent.get("samples", 0) if self.parent else 0

    @property
    def _attached(self) -> bool:
        """Whether a trainer has the task. Without one, Lightning's ``trainer`` raises."""
        try:
            return self.trainer is not None
        except RuntimeError:
            return False

    @property
    def _processes(self) -> int:
        return self.trainer.world_size if self._attached else 1

    @property
    def _logs(self) -> bool:
        return not (self._monitored or not self._attached or self.trainer.barebones)

    @property
    def _stride(self) -> int:
        """Steps between the checks that make the host wait for the device."""
        return 1 if self.device.type == "cpu" else GPU_STRIDE

    def val_dataloader(self) -> list[int]:
        """Return a single placeholder batch, since `evaluate` has its own cases."""
        return [0]

    def validation_step(self, _: int) -> None:
        """Log the result of `evaluate`, so that callbacks such as ``EarlyStopping`` can follow it."""
        with self.off_the_clock(), torch.autocast(self.device.type, enabled=False):
            self.log_dict(self.evaluate(), batch_size=1, sync_dist=True)

    def on_train_epoch_end(self) -> None:
        """Validate once more as the run ends, unless ``equisolve train`` does that."""
        if self._logs and self.trainer.enable_validation:
            self.validation_step(0)

    def in_precision(self) -> AbstractContextManager[Any]:
        """Return a context that runs the network in the trainer's precision, if there is a trainer."""
        return self.trainer.precision_plugin.forward_context() if self._attached else nullcontext()

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """Return a context whose time does not count against the trainer's ``max_time``."""
        timer = self._timer()
        spent = timer.time_elapsed() if timer else 0
        yield
        if timer:  # its state is an offset, which is added to the time since this process began to train
            timer.load_state_dict({})
            timer.load_state_dict({"time_elapsed": {"train": spent - timer.time_elapsed()}})

    def compile_network(self) -> None:
        """Apply `torch.compile`. It is called once before training, if the task's ``compile`` is true."""
        self.network.compile()

    def configure_optimizers(self) -> torch.optim.Optimizer:
        """Build the optimiser. The trainer must have a ``max_steps`` or a ``max_time``."""
        if self.trainer.max_steps < 1 and self._timer() is None and not self.limits:
            raise InputError("a run needs a bound: set trainer.max_steps or trainer.max_time")
        if self.compiles:
            self.compile_network()
        optimizer = self.make_optimizer(self.network.named_parameters())
        for group in optimizer.param_groups:
            group["peak_lr"] = group["lr"]
        if isinstance(optimizer, Muon) and "16" in self.trainer.precision and has_fast_bfloat16(self.device):
            optimizer.compute_dtype = torch.bfloat16
        if self.trainer.precision == "bf16-mixed":  # no gradient is scaled, so a fused one's can be clipped
            optimizer._step_supports_amp_scaling = False  # type: ignore[attr-defined]
        return optimizer

    def _timer(self) -> Timer | None:
        timers = (callback for callback in self.trainer.callbacks if isinstance(callback, Timer))  # type: ignore[attr-defined]
        return next((timer for timer in timers if timer.time_remaining() is not None), None)

    def progress(self) -> float:
        """Return the share of the run's budget that is spent, from 0 to 1, by this rank's own counts."""
        spent = {"samples": self.samples - self.stream()[2], "nodes": self.nodes}
        shares = [self.global_step / self.trainer.max_steps] if self.trainer.max_steps > 0 else []
        shares += [spent[unit] / limit for unit, limit in self.limits.items()]
        if timer := self._timer():
            elapsed = timer.time_elapsed()
            shares.append(elapsed / max(1e-9, elapsed + (timer.time_remaining() or 0)))
        return min(1.0, max(shares))

    def on_train_batch_start(self, *_: Any) -> None:
        """Set the learning rate for this step, from the warm-up and the linear decay."""
        progress = self.progress()
        if self.trainer.world_size > 1 and (self._timer() or "nodes" in self.limits):
            # The ranks' clocks and counts differ, and their steps must not. Only rank 0 stops its clock to
            # validate.
            if self._agreed_progress is None or self.global_step % self._stride == 0:
                self._agreed_progress = self.trainer.strategy.broadcast(progress)
            progress = self._agreed_progress
        scale = min(1, (self.global_step + 1) / max(1, self.warmup_steps)) * (1 - progress)
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = group["peak_lr"] * scale

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Add the network's description and the run's config, seed and counters to a checkpoint.

        Args:
            checkpoint: Lightning's checkpoint, which is changed in place.
        """
        record = self.describe() | {
            "config": self.config,
            "seed": self.seed,
            "samples": self.samples,
            "nodes": self.nodes,
            "steps": self.global_step,
            "hardware": describe_hardware(self.device) | {"processes": self.trainer.world_size},
            "precision": self.trainer.precision,
            "parent": self.parent,
        }
        checkpoint["equisolve"] = {**header(*CHECKPOINT_FORMAT), "batches": self.batches, "record": record}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Restore the run's seed and counters, so that its data continues where it stopped.

        Args:
            checkpoint: Lightning's checkpoint.
        """
        self.batches, record = checkpoint["equisolve"]["batches"], checkpoint["equisolve"]["record"]
        before, now = record.get("puzzle", {}), self.describe().get("puzzle", {})
        if before.get("fingerprint") != now.get("fingerprint"):
            raise InputError(
                f"cannot resume: the rules of {before.get('name')} have changed; start a new run"
            )
        self.seed, self.samples, self.parent = record["seed"], record["samples"], record["parent"]
        self.nodes = record.get("nodes", self.samples - self.stream()[2])
