"""Checks and messages shared by the commands that read a YAML config."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from yaml.composer import ComposerError
from yaml.constructor import ConstructorError

from equisolve.errors import MAX_DIGITS, EquisolveError, InputError
from equisolve.records.text import read_text
from equisolve.storage.migrations import migrate_text

CONFIG_VERSION = 1
MAX_BYTES = 1 << 20
MAX_NESTING = 32
MAX_VALUES = 100_000

_DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)")
_KEY = re.compile(r'Parser key "([^"]*)":')
_NOISE = re.compile(
    r"Does not validate against any of the Union subtypes|(Given value type|Subtypes|Errors):.*"
    r"|(Given|Got) value: (Namespace|NestedArg|\{).*"
    r"|Expected a (<class 'NoneType'>|path but .*)|typing\.Literal"
    r"|Problem with given class_path '[^']*':|Type \S*Callable.*? a callable class:|^\s*- ",
    re.MULTILINE,
)


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, which would silently replace the first, and a value that Python cannot hold."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode) and key.value != "<<"):
            if (key.tag, key.value) in seen:
                raise ComposerError(
                    problem=f"the key {key.value[:40]!r} is given twice", problem_mark=key.start_mark
                )
            seen.add((key.tag, key.value))
        return node

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            if node.tag.endswith(":int") and len(node.value) > MAX_DIGITS:
                raise ValueError(
                    f"a number is longer than the limit of {MAX_DIGITS} digits; quote it if it is text"
                )
            return super().construct_object(node, deep)
        except (ValueError, KeyError, AttributeError) as error:
            raise ConstructorError(problem=str(error)[:200], problem_mark=node.start_mark) from None


class _TextLoader(_Loader):
    """Leaves words such as ``on`` and ``2024-02-30`` as text. It converts only nulls and decimal integers."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        tag: str = super().resolve(kind, value, implicit)
        kept = kind is not yaml.ScalarNode or tag.endswith((":null", ":merge")) or _DECIMAL.fullmatch(value)
        return tag if kept else self.DEFAULT_SCALAR_TAG


class _Dumper(yaml.SafeDumper):
    """Quotes text such as the id ``0e31``, which is text to PyYAML, but a number to jsonargparse."""


_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?[0-9][0-9_.]*[eE][-+]?[0-9]+$"), list("-+0123456789")
)


def config_text(config: dict[str, Any]) -> str:
    """A parsed config as YAML that jsonargparse reads back with the same types."""
    return yaml.dump(config, Dumper=_Dumper, sort_keys=False)


def parse_yaml(text: str, name: str, *, as_text: bool = False) -> Any:
    """YAML or JSON as plain data, or an error with the line. ``as_text`` reads no booleans or floats."""
    depth = 0
    if text.lstrip().startswith("{"):  # JSON may be indented with tabs, and YAML may not
        text = text.replace("\t", " ")
    try:
        for event in yaml.parse(text):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise InputError(f"{name} nests deeper than the limit of {MAX_NESTING} levels")
        return yaml.load(text, _TextLoader if as_text else _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        raise InputError(
            f"{name}{place}: bad YAML: {getattr(error, 'problem', None) or 'not text'}"
        ) from None


def read_config(path: Path) -> dict[str, Any]:
    """A config file as plain data, within the limits, of a known version, and with today's class paths."""
    return parse_config(migrate_text(read_text(path, MAX_BYTES)), str(path))


def parse_config(text: str, name: str, *, as_text: bool = False) -> dict[str, Any]:
    """A file's text as plain data, with the same checks. ``as_text`` is as in `parse_yaml`."""
    if len(text) > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_BYTES >> 20} MB")
    document = parse_yaml(text, name, as_text=as_text)
    if not isinstance(document, dict):
        raise InputError(f"{name} is not a config: it should map settings to values")
    pending: list[Any] = [document]
    for count, value in enumerate(pending):  # aliases let a small file stand for a huge one
        if count > MAX_VALUES:
            raise InputError(f"{name} expands past the limit of {MAX_VALUES:,} values")
        if isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value
    check_config_version(document.get("version", CONFIG_VERSION))
    return document


def check_keys(section: Any, place: str, required: Sequence[str], optional: Sequence[str]) -> None:
    """Name the first key that is unknown or missing."""
    if not isinstance(section, dict):
        raise InputError(f"{place} should map settings to values")
    known = [*required, *optional]
    for key in section:
        if key not in known:
            raise InputError(f"{place}: unknown key {key!r}; the keys are {', '.join(known)}")
    for key in required:
        if key not in section:
            raise InputError(f"{place}: {key} is missing")


def check_config_version(version: object) -> None:
    if version not in range(1, CONFIG_VERSION + 1):
        raise InputError(f"the config has version {version!r}, and this release reads up to {CONFIG_VERSION}")


def config_error(error: BaseException) -> EquisolveError:
    """One line for jsonargparse's nested report; our own error, if that was the cause."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, EquisolveError):
            return cause
        cause = cause.__cause__ or cause.__context__
    keys = ".".join(_KEY.findall(str(error)))
    text = " ".join(_NOISE.sub("", _KEY.sub("", str(error))).split()).strip("- ")
    return InputError(f"bad config{keys and ' at '}{keys}: {text[:400]}")
