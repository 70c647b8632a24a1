"""Checks and messages shared by the commands that read a YAML config."""

import re
from collections.abc import Sequence
from pathlib import Path

import yaml

from equisolve.errors import EquisolveError, InputError

CONFIG_VERSION = 1
MAX_BYTES = 1 << 20
MAX_NESTING = 32


def config_files(arguments: Sequence[str]) -> list[Path]:
    """The files that --config names."""
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("-") else [word])]
    return [Path(words[i + 1]) for i, word in enumerate(words[:-1]) if word in ("--config", "-c")]


def check_config_files(arguments: Sequence[str]) -> None:
    """Name a missing file or a line of bad YAML, which jsonargparse would report as something else."""
    for path in config_files(arguments):
        try:
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"{path} is larger than the limit of 1 MB for a config")
            text, depth = path.read_text(encoding="utf-8-sig"), 0
            for event in yaml.parse(text):
                depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
                if depth > MAX_NESTING:
                    raise InputError(f"{path} nests deeper than the limit of {MAX_NESTING} levels")
            document = yaml.safe_load(text)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            place = f", line {mark.line + 1}" if mark else ""
            raise InputError(f"{path}{place}: bad YAML: {getattr(error, 'problem', None) or 'not text'}") from None
        if not isinstance(document, dict):
            raise InputError(f"{path} is not a config: it should map settings to values")
        check_config_version(document.get("version", CONFIG_VERSION))


def check_config_version(version: object) -> None:
    if version not in range(1, CONFIG_VERSION + 1):
        raise InputError(f"the config has version {version}, and this release reads up to {CONFIG_VERSION}")


def config_error(error: BaseException) -> EquisolveError:
    """One line for jsonargparse's nested report; our own error, if that was the cause."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, EquisolveError):
            return cause
        cause = cause.__cause__ or cause.__context__
    text = re.sub(r"\s*(Given value( type)?|Subtypes|Errors):.*", "", str(error))
    return InputError("bad config: " + " ".join(text.split())[:600])
