"""Reading a training config and its overrides, with LightningCLI."""

import importlib
import json
import re
from argparse import ArgumentError
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from jsonargparse import Namespace
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI

from equisolve.errors import MAX_DIGITS, InputError
from equisolve.kinds import kinds
from equisolve.storage.configs import CONFIG_VERSION, check_config_version, config_error, read_config
from equisolve.storage.tracking import WandbSettings
from equisolve.training.policy import PolicyTask  # noqa: F401  # a config may name it without its module
from equisolve.training.task import Task


class Configuration(LightningCLI):
    """Parses the arguments, sets the seed and builds the task. The caller builds the trainer."""

    def __init__(self, files: Sequence[Path], overrides: Sequence[str]) -> None:
        # Read here, since jsonargparse reports a missing file or bad YAML as something else.
        configs = [json.dumps(read_config(path), default=str, ensure_ascii=False) for path in files]
        if long := next(
            (word for word in overrides if re.search(rf"(^|[=\[ ,])-?\d{{{MAX_DIGITS + 1}}}", word)), None
        ):
            raise InputError(f"{long[:40]}… has a number longer than the limit of {MAX_DIGITS} digits")
        for module in (module for kind in kinds() for module in kind.trainable):
            importlib.import_module(module)  # a config may name an imported class without its module
        super().__init__(
            Task,
            subclass_mode_model=True,
            save_config_callback=None,
            seed_everything_default=0,
            auto_configure_optimizers=False,
            load_from_checkpoint_support=False,
            trainer_defaults={"enable_checkpointing": False, "enable_model_summary": False},
            parser_kwargs={"prog": "equisolve train", "exit_on_error": False},
            args=[*(f"--config={config}" for config in configs), *overrides],
            run=False,
        )

    def add_core_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        """Add the trainer's and the task's arguments. There is no data module, as tasks generate data."""
        parser.add_lightning_class_args(self.trainer_class, "trainer")
        parser.set_defaults({f"trainer.{key}": value for key, value in self.trainer_defaults.items()})
        parser.add_lightning_class_args(Task, "model", subclass_mode=True)

    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        parser.add_argument(
            "--version", type=int, default=CONFIG_VERSION, help="The config format's version."
        )
        parser.add_argument(
            "--checkpoint_seconds", type=float, default=60.0, help="Time between checkpoints."
        )
        parser.add_argument(
            "--evaluations", type=int, default=10, help="Validations, evenly spread over the run."
        )
        parser.add_argument("--wandb", type=WandbSettings, default=WandbSettings())

    def parse_arguments(self, parser: LightningArgumentParser, args: Any) -> None:
        try:
            self.config = parser.parse_args(args)
        except ArgumentError as error:
            raise config_error(error) from None
        check_config_version(self.config.version)
        if self.config.seed_everything is False or not 0 <= self.config.seed_everything < 2**32:
            raise InputError("seed_everything must be from 0 to 2^32 − 1, or true for a random seed")

    def instantiate_classes(self) -> None:
        try:
            self.config_init = self.parser.instantiate(self.config)
        except (ValueError, TypeError) as error:
            raise config_error(error) from error
        self.model = self.config_init.model

    def as_dict(self, config: Namespace | None = None) -> dict[str, Any]:
        """Every setting, defaults included, as plain data."""
        return yaml.safe_load(self.parser.dump(config or self.config, skip_unset=False))
