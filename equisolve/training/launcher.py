"""One training run, from command-line arguments to a model file."""

import argparse
import os
import secrets
import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch import Callback, Trainer
from lightning.pytorch.callbacks import Timer
from lightning.pytorch.loggers import Logger
from lightning.pytorch.plugins.environments import LightningEnvironment, SLURMEnvironment

from equisolve.errors import EquisolveError, InputError
from equisolve.runtime.machine import check_device_type, has_fast_bfloat16
from equisolve.runtime.progress import notice
from equisolve.storage.configs import config_error
from equisolve.training.checkpoints import CHECKPOINT, read_checkpoint, write_model
from equisolve.training.config import Configuration
from equisolve.training.folder import CONFIG, MODEL, RunFolder
from equisolve.training.logger import RunLogger
from equisolve.training.monitor import Monitor
from equisolve.training.supervisor import Supervisor
from equisolve.training.task import Task


def train(arguments: Sequence[str | os.PathLike[str]]) -> Path | None:
    """Run one training job, as ``equisolve train`` does.

    Args:
        arguments: The command-line arguments, such as ``["--config", "my.yaml", "--trainer.max_steps=100"]``,
            or ``["--resume", folder]`` to continue a run.

    Returns:
        The path of the trained model file. In distributed training, ranks other than 0 return None.

    Raises:
        InputError: If the config is invalid, or the run folder cannot be used.
        Interrupted: If a signal stops the run. The checkpoint is saved first.
    """
    files, overrides, resume = _split_arguments([str(argument) for argument in arguments])
    configuration = Configuration(files, overrides)
    if resume and not configuration.config.trainer.default_root_dir:
        raise InputError("--resume needs the run's folder, after it or as --trainer.default_root_dir")
    path = Path(configuration.config.trainer.default_root_dir or _new_folder(files))
    folder = RunFolder(path, configuration, resume=resume)
    task = configuration.model
    assert isinstance(task, Task)
    task.config, task.limits = folder.config, configuration.limits()
    logger = RunLogger(path, configuration.config_init.wandb)
    supervisor = Supervisor(task, folder, logger, configuration.config.checkpoint_seconds)
    trainer = _trainer(configuration, task, path, logger, supervisor)

    with folder, supervisor.restoring_signals(trainer), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*LeafSpec")  # Lightning's own use of torch
        try:
            trainer.fit(task, ckpt_path=folder.checkpoint())
        except EquisolveError:
            # Lightning kills rank 0 when another rank fails, so the others leave the report to it.
            if trainer.is_global_zero or not supervisor.agreed:
                raise
        if not trainer.is_global_zero:
            return None
        try:
            write_model(read_checkpoint(path / CHECKPOINT), path / MODEL)
        finally:
            logger.close()  # after the model is safe, since an upload can stall
    return path / MODEL


def _split_arguments(words: list[str]) -> tuple[list[Path], list[str], bool]:
    """The config files, the overrides, and whether to resume."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--config", "-c", action="append", type=Path, default=[])
    parser.add_argument("--resume", nargs="?", const="")
    options, overrides = parser.parse_known_args(words)
    files = options.config
    if options.resume:
        files = files or [Path(options.resume) / CONFIG]
        overrides.append(f"--trainer.default_root_dir={options.resume}")
    if not files and not overrides:
        raise InputError("name a config with --config FILE, or a run with --resume RUN")
    return files, overrides, options.resume is not None


def _new_folder(files: list[Path]) -> Path:
    """Only rank 0 writes, so it does no harm that each rank makes up another name."""
    stem = files[0].stem if files else "run"
    return Path("runs") / f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"


def _trainer(
    configuration: Configuration, task: Task, folder: Path, logger: Logger, supervisor: Callback
) -> Trainer:
    options = dict(configuration.config_init.trainer)
    monitor = Monitor(
        task, configuration.config.evaluations, show_bar=options["enable_progress_bar"] is not False
    )
    options |= {
        "default_root_dir": folder,
        "logger": [logger, *_listed(options["logger"])],
        "enable_progress_bar": False,
    }
    if options["max_epochs"] not in (None, -1) or options["limit_train_batches"] is not None:
        raise InputError(
            "generated data has no epochs: bound the run with trainer.max_steps or trainer.max_time"
        )
    if "spawn" in str(options["strategy"]) or "fork" in str(options["strategy"]):
        raise InputError(f"trainer.strategy {options['strategy']} cannot pass signals on; use ddp")
    options["max_epochs"], limit = -1, options.pop("max_time")
    if options["accelerator"] == "auto":  # Lightning would choose Apple's MPS
        options["accelerator"] = "cuda" if torch.cuda.is_available() else "cpu"
    callbacks = [*_listed(options.pop("callbacks")), monitor, supervisor]
    if options["val_check_interval"] is None:
        if any(getattr(callback, "monitor", None) for callback in callbacks):  # such as EarlyStopping
            options["val_check_interval"] = max(2, options["log_every_n_steps"] or 50)  # 1 means an epoch
        else:
            options["limit_val_batches"] = 0  # the monitor validates
    options["num_sanity_val_steps"] = options["num_sanity_val_steps"] or 0
    warnings.filterwarnings("ignore", message="The `srun` command is available")  # as on any login node
    warnings.filterwarnings("ignore", message="GPU available but not used")  # by choice, or it is MPS
    try:
        if limit is not None and not any(isinstance(callback, Timer) for callback in callbacks):
            callbacks.append(Timer(limit, "epoch"))  # the supervisor reads it; its own check waits for a GPU
        trainer = Trainer(**options, callbacks=[*callbacks])
        device = torch.device(trainer.strategy.root_device.type)
        check_device_type(device)
        if trainer.precision == "bf16-mixed" and not has_fast_bfloat16(device):
            notice(f"note: this {device} has no bfloat16 instructions, so training uses float32")
            options["precision"] = "32-true"
            trainer = Trainer(**options, callbacks=callbacks)
    except (MisconfigurationException, ValueError, RuntimeError) as error:
        raise config_error(error) from None
    _check_processes(trainer)
    return trainer


def _check_processes(trainer: Trainer) -> None:
    """Refuse devices that would stay idle, and nodes that would never arrive."""
    devices, nodes = trainer.num_devices, trainer.num_nodes
    cluster = getattr(trainer.strategy, "cluster_environment", None)
    if isinstance(cluster, SLURMEnvironment) and cluster.world_size() != devices * nodes:
        raise InputError(
            f"this SLURM job has {cluster.world_size()} tasks, but trainer.devices × trainer.num_nodes is "
            f"{devices} × {nodes}: ask for --ntasks-per-node={devices} and start with srun, or change "
            "trainer.devices"
        )
    started = "NODE_RANK" in os.environ or "GROUP_RANK" in os.environ
    if isinstance(cluster, LightningEnvironment) and nodes > 1 and not started:
        raise InputError(
            f"trainer.num_nodes is {nodes}, but nothing has started the other nodes: "
            "pass --trainer.num_nodes 1, or set NODE_RANK and MASTER_ADDR on each node"
        )


def _listed(value: Any) -> list[Any]:
    return [] if value is None or isinstance(value, bool) else value if isinstance(value, list) else [value]
