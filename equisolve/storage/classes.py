"""Classes that a user names in a config or on the command line. Never one that a model file names."""

import importlib
import inspect
from argparse import ArgumentError
from collections.abc import Callable, Mapping
from typing import Any

from equisolve.errors import EquisolveError, InputError, errors_in, one_line
from equisolve.storage.configs import check_keys, config_error
from equisolve.storage.migrations import migrate


def import_class(path: str) -> type:
    if not isinstance(found := import_callable(path, "class"), type):
        raise InputError(f"{path} is not a class")
    return found


def as_class(given: str | type | None) -> type | None:
    """A class that is given itself, or by its path."""
    return given if isinstance(given, type) else import_class(given) if given else None


def takes(class_path: str, argument: str, place: str) -> bool:
    """Whether the class that a config names at some place has this argument."""
    with errors_in(place):
        return argument in inspect.signature(import_class(class_path)).parameters


def import_callable(path: str, kind: str = "function") -> Callable[..., Any]:
    module, _, name = migrate(str(path).replace(":", ".")).rpartition(".")
    if not module:
        raise InputError(f"cannot import the {kind} {path}: name it with its module, as in module.{name}")
    try:
        found = getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise InputError(f"cannot import the {kind} {path}: {one_line(error)}") from None
    if not callable(found):
        raise InputError(f"{path} is not a {kind}")
    return found


def instantiate(spec: Any, place: str, *, check_only: bool = False) -> Any:
    """Build ``{class_path: …, init_args: …}``, checking the arguments against the class's signature."""
    from jsonargparse import ArgumentParser

    spec = {"class_path": spec} if isinstance(spec, str) else spec
    check_keys(spec, place, required=["class_path"], optional=["init_args"])
    try:
        kind, arguments = import_class(spec["class_path"]), spec.get("init_args") or {}
        if not isinstance(arguments, Mapping):
            raise InputError("init_args should map names to values")
        parser = ArgumentParser(exit_on_error=False)
        parser.add_class_arguments(kind, fail_untyped=False)
        built = parser.instantiate(parser.parse_object(dict(arguments)))
        return None if check_only else kind(**built)
    except (ArgumentError, ValueError, TypeError, EquisolveError) as error:
        raise InputError(f"{place}: {config_error(error)}") from None
