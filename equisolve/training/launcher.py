"""One training run, from command-line arguments to a model file."""

import argparse
import logging
import os
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch
import yaml
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch import Callback, Trainer
from lightning.pytorch.loggers import Logger

from equisolve.errors import EquisolveError, InputError
from equisolve.io.configs import config_error, config_files
from equisolve.io.files import write_atomically
from equisolve.io.folders import lock_folder
from equisolve.io.machine import has_fast_bfloat16
from equisolve.io.progress import notice
from equisolve.training.checkpoints import CHECKPOINT, export_checkpoint
from equisolve.training.config import Configuration
from equisolve.training.logger import RunLogger
from equisolve.training.monitor import Monitor
from equisolve.training.supervisor import Supervisor
from equisolve.training.task import Task

CONFIG, MODEL = "config.yaml", "model.safetensors"


def train(arguments: Sequence[str | os.PathLike[str]]) -> Path | None:
    """Do what ``equisolve train`` does with these arguments, and return the model file.

    Ranks other than 0 return None. Raises `Interrupted` after a signal, once the checkpoint is saved.
    """
    words, resume = _take_resume([str(argument) for argument in arguments])
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    logging.getLogger("lightning.fabric").setLevel(logging.WARNING)
    configuration = Configuration(words)
    if resume and not configuration.config.trainer.default_root_dir:
        raise InputError("--resume needs the run's folder, after it or as --trainer.default_root_dir")
    folder = Path(configuration.config.trainer.default_root_dir or _new_folder(words))
    task = configuration.model
    assert isinstance(task, Task)
    task.config = configuration.as_dict()
    logger = RunLogger(folder, configuration.config_init.wandb)

    with ExitStack() as stack:

        def claim() -> None:
            stack.enter_context(lock_folder(folder))
            _check_folder(folder, configuration, resume=resume)
            logger.start(task.config | {"parameters": task.describe()["parameters"]})
            write_atomically(folder / CONFIG, yaml.safe_dump(dict(task.config), sort_keys=False))

        supervisor = Supervisor(folder, logger, claim, configuration.config.checkpoint_seconds)
        trainer = _trainer(configuration, task, folder, logger, supervisor)
        checkpoint = folder / CHECKPOINT if resume and os.path.exists(folder / CHECKPOINT) else None  # noqa: PTH110
        stack.enter_context(supervisor.catching_signals(trainer))
        try:
            trainer.fit(task, ckpt_path=checkpoint)
        except EquisolveError:
            # Lightning kills rank 0 when another rank fails, so the others leave the report to it.
            if trainer.is_global_zero or not supervisor.agreed:
                raise
        if not trainer.is_global_zero:
            return None
        export_checkpoint(folder, folder / MODEL)
    return folder / MODEL


def _take_resume(words: list[str]) -> tuple[list[str], bool]:
    """Replace `--resume [RUN]` with the options that it stands for."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--resume", nargs="?", const="")
    options, words = parser.parse_known_args(words)
    if options.resume:
        saved = [] if config_files(words) else ["--config", str(Path(options.resume) / CONFIG)]
        words = [*saved, *words, "--trainer.default_root_dir", options.resume]
    elif not words:
        raise InputError("name a config with --config FILE, or a run with --resume RUN")
    return words, options.resume is not None


def _new_folder(words: list[str]) -> Path:
    """Only rank 0 writes, so it does no harm that each rank makes up another name."""
    stem = next((path.stem for path in config_files(words)), "run")
    return Path("runs") / f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"


def _check_folder(folder: Path, configuration: Configuration, *, resume: bool) -> None:
    if resume and (folder / CONFIG).exists():
        # Parsed again, so that settings added by a later release take their defaults on both sides.
        saved = configuration.as_dict(configuration.parser.parse_path(folder / CONFIG))
        for key in ("seed_everything", "model"):
            for difference in _differences(saved[key], configuration.as_dict()[key], key):
                raise InputError(f"cannot resume {folder}: {difference}; start a new run to change it")
    elif any((folder / name).exists() for name in (CONFIG, CHECKPOINT, MODEL)):
        raise InputError(f"{folder} already holds a run: continue it with --resume, or choose another folder")
    if any(folder.glob("hpc_ckpt_*")):
        raise InputError(f"{folder} holds another job's hpc_ckpt file, which Lightning would load under SLURM")


def _differences(saved: Any, current: Any, key: str) -> Iterator[str]:
    if isinstance(saved, Mapping) and isinstance(current, Mapping):
        for name in {**saved, **current}:
            yield from _differences(saved.get(name), current.get(name), f"{key}.{name}")
    elif saved != current:
        yield f"{key} was {saved}, and is now {current}"


def _trainer(
    configuration: Configuration, task: Task, folder: Path, logger: Logger, supervisor: Callback
) -> Trainer:
    options = dict(configuration.config_init.trainer)
    monitor = Monitor(task, configuration.config.evaluations, show_bar=options["enable_progress_bar"] is not False)
    options |= {
        "default_root_dir": folder,
        "logger": [logger, *_listed(options["logger"])],
        "enable_progress_bar": False,
    }
    if options["max_epochs"] is not None or options["limit_train_batches"] is not None:
        raise InputError("generated data has no epochs: bound the run with trainer.max_steps or trainer.max_time")
    if "spawn" in str(options["strategy"]) or "fork" in str(options["strategy"]):
        raise InputError(f"trainer.strategy {options['strategy']} cannot pass signals on; use ddp")
    callbacks = [*_listed(options.pop("callbacks")), monitor, supervisor]
    try:
        trainer = Trainer(**options, callbacks=[*callbacks])
        device = torch.device(trainer.strategy.root_device.type)
        if trainer.precision == "bf16-mixed" and not has_fast_bfloat16(device):
            notice(f"note: this {device} has no bfloat16 instructions, so training uses float32")
            trainer = Trainer(**options | {"precision": "32-true"}, callbacks=callbacks)
    except (MisconfigurationException, ValueError, RuntimeError) as error:
        raise config_error(error) from None
    return trainer


def _listed(value: Any) -> list[Any]:
    return [] if value is None or isinstance(value, bool) else value if isinstance(value, list) else [value]
