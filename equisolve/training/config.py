"""Reading a training config and its overrides, with LightningCLI."""

import ast
import importlib
import json
import logging
import re
import secrets
from argparse import ArgumentError
from collections.abc import Iterator, Sequence
from contextlib import suppress
from inspect import isabstract
from pathlib import Path
from typing import Any

import yaml
from jsonargparse import Namespace
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI

from equisolve.errors import MAX_DIGITS, EquisolveError, InputError
from equisolve.kinds import kinds
from equisolve.storage.configs import CONFIG_VERSION, check_config_version, config_error, read_config
from equisolve.storage.migrations import migrate
from equisolve.storage.tracking import WandbSettings
from equisolve.training.task import Task


class Configuration(LightningCLI):
    """Parses the arguments, sets the seed and builds the task. The caller builds the trainer."""

    def __init__(self, files: Sequence[Path], overrides: Sequence[str]) -> None:
        logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
        logging.getLogger("lightning.fabric").setLevel(logging.WARNING)
        configs = [_config_json(path) for path in files]
        for word in overrides:
            if re.search(rf"(^|[=\[ ,])-?\d{{{MAX_DIGITS + 1}}}", word):
                raise InputError(f"{word[:40]}… has a number longer than the limit of {MAX_DIGITS} digits")
        for module in ("equisolve.training.learners", *(name for kind in kinds() for name in kind.trainable)):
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
            args=[*(f"--config={config}" for config in configs), *_readable(migrate(overrides))],
            run=False,
        )

    def add_core_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        """Add the trainer's and the task's arguments. There is no data module, as tasks generate data."""
        parser.add_lightning_class_args(self.trainer_class, "trainer")
        parser.set_defaults({f"trainer.{key}": value for key, value in self.trainer_defaults.items()})
        parser.add_lightning_class_args(Task, "model", subclass_mode=True)

    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        add = parser.add_argument
        add("--version", type=int, default=CONFIG_VERSION, help="The config format's version.")
        add("--checkpoint_seconds", type=float, default=60.0, help="Time between checkpoints.")
        add("--evaluations", type=int, default=10, help="Validations, evenly spread over the run.")
        add("--max_samples", type=int | None, help="End the run after so many samples.")
        add("--max_nodes", type=int | None, help="Or so many network evaluations, those for targets too.")
        add("--wandb", type=WandbSettings, default=WandbSettings())

    def parse_arguments(self, parser: LightningArgumentParser, args: Any) -> None:
        try:
            self.config = parser.parse_args(args)
        except ArgumentError as error:
            raise _with_tasks(config_error(error)) from None
        check_config_version(self.config.version)
        if any(limit < 1 for limit in self.limits().values()):
            raise InputError("max_samples and max_nodes must be at least 1")
        self.drew_seed = self.config.seed_everything is True
        if self.drew_seed:  # Lightning would take 0, or the seed of this process's last run
            self.config.seed_everything = secrets.randbelow(2**32)
        if self.config.seed_everything is False or not 0 <= self.config.seed_everything < 2**32:
            raise InputError("seed_everything must be from 0 to 2^32 − 1, or true for a random seed")

    def limits(self) -> dict[str, int]:
        """The run's bounds in samples and nodes, if it has any."""
        limits = {unit: self.config[f"max_{unit}"] for unit in ("samples", "nodes")}
        return {unit: limit for unit, limit in limits.items() if limit is not None}

    def instantiate_classes(self) -> None:
        try:
            self.config_init = self.parser.instantiate(self.config)
        except (ValueError, TypeError) as error:
            raise config_error(error) from error
        self.model = self.config_init.model

    def as_dict(self, config: Namespace | None = None) -> dict[str, Any]:
        """Every setting, defaults included, as plain data."""
        return yaml.safe_load(self.parser.dump(config or self.config, skip_unset=False))

    def read_saved(self, path: Path) -> dict[str, Any]:
        """The same for a run's saved config. Settings that a later release added take their defaults."""
        return self.as_dict(self.parser.parse_string(_config_json(path)))


def _with_tasks(error: EquisolveError) -> EquisolveError:
    """Add the tasks' names to the error of a ``model`` that names none of them."""
    if not re.match(r"bad config at model: .*(import path|attribute|No module)", str(error), re.I):
        return error
    tasks = [Task]
    for task in tasks:
        tasks += task.__subclasses__()
    names = {task.__name__ for task in tasks if not isabstract(task) and not task.__name__.startswith("_")}
    return InputError(f"{error}; the tasks are {', '.join(sorted(names))}")


def _config_json(path: Path) -> str:
    """jsonargparse's own reader migrates nothing, and misreports a missing file or bad YAML."""
    return json.dumps(read_config(path), default=str, ensure_ascii=False)


def _readable(overrides: Sequence[str]) -> Iterator[str]:
    """A sweep agent writes values as Python does, so None stands for null, even within a list or a dict."""
    words = list(overrides)
    while words:
        flag, equals, value = (word := words.pop(0)).partition("=")
        if not equals and flag.startswith("--") and words[:1] in (["None"], ["null"]):
            value = words.pop(0)
        elif "None" not in value and "null" not in value:
            yield word
            continue
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            value = json.dumps(ast.literal_eval(value))
        if re.fullmatch(r"--model(\.\w+)+", flag) and not flag.endswith("class_path"):
            with suppress(ValueError, RecursionError):  # jsonargparse takes a class's null only from a config
                flag, value = "--config", json.dumps(_nested(flag[2:].split("."), json.loads(value)))
        yield f"{flag}={value}"


def _nested(keys: list[str], value: Any) -> dict[str, Any]:
    """The config that sets one argument, where each key before the last names a class."""
    if keys[-1] == "init_args":
        value = {"init_args": value}
    first, *arguments = (key for key in keys if key != "init_args")
    for key in reversed(arguments):
        value = {"init_args": {key: value}}
    return {first: value}
