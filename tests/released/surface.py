"""Describes the surface of whichever equisolve is imported.

To record a release, run this file in its checkout: python surface.py > tests/data/surface/COMMIT.json
"""

import argparse
import contextlib
import dataclasses
import importlib
import inspect
import io
import json
import pkgutil

import equisolve
from equisolve.cli import main
from equisolve.cli.app import build_parser
from equisolve.models import shipped_models

GRID = "534678912672195348198342567859761423426853791713924856961537284287419635345286179"
JSON_COMMANDS = [
    ["cube", "solve", "R", "--greedy"],
    ["cube", "scramble"],
    ["cube", "scramble", "--uniform"],
    ["puzzle", "solve", "R", "--puzzle=cube2", "--greedy"],
    ["sudoku", "solve", "." + GRID[1:], "--model=exact"],
    ["sudoku", "count", GRID],
    ["sudoku", "generate"],
    ["sudoku", "minimize", GRID, "--seconds=0", "--strategy=greedy"],
    ["sudoku", "unavoidable", GRID, "--max-size=6"],
    ["blocks", "play", "--player=random", "--max-rounds=1"],
    ["blocks", "place", "." * 81, "#", "--player=random"],
    ["maze", "solve", "+--+--+/|**   |/+--+--+"],
]


def parameters(function):
    """Each as name:kind, and =default if it has one. A default that is no plain value is only noted."""
    words = []
    for p in inspect.signature(function).parameters.values():
        plain = isinstance(p.default, str | int | float | tuple | None)
        default = "" if p.default is p.empty else f"={p.default!r}" if plain else "=…"
        words.append(f"{p.name}:{p.kind.name.lower()}{default}")
    return words


def describe(name, value):
    """A function's parameters, a class's own and its members', and None for anything else."""
    if not inspect.isclass(value):
        return {name: parameters(value) if inspect.isfunction(inspect.unwrap(value)) else None}
    ours = [base for base in value.__mro__ if base.__module__.startswith("equisolve")]
    built = not issubclass(value, Exception) and not getattr(value, "_is_protocol", False)
    found = {name: parameters(value) if built else None}
    if dataclasses.is_dataclass(value):
        found |= {f"{name}.{field.name}": None for field in dataclasses.fields(value)}
    for member in sorted({key for base in ours for key in vars(base) if not key.startswith("_")}):
        attribute = getattr(value, member)
        found[f"{name}.{member}"] = (
            parameters(attribute) if inspect.isroutine(attribute) and callable(attribute) else None
        )
    return found


def public_names(packages):
    found = {}
    for package in map(importlib.import_module, packages):
        for name in package.__all__:
            found |= describe(f"{package.__name__}.{name}", getattr(package, name))
    return found


def commands(parser, path="equisolve"):
    """For each command, each flag or positional argument, with how it reads its words."""
    found = {path: {}}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                found |= commands(inner, f"{path} {name}")
            continue
        for flag in action.option_strings or [f"argument {sum(' ' in key for key in found[path])}"]:
            found[path][flag] = [action.nargs, action.default, action.required, sorted(action.choices or [])]
    return found


def json_keys(words):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        main([*words, "--json"])
    return list(json.loads(out.getvalue().splitlines()[0]))


def defined(module):
    return [
        name
        for name, value in vars(module).items()
        if not name.startswith("_") and getattr(value, "__module__", None) == module.__name__
    ]


if __name__ == "__main__":
    infos = [
        info for info in pkgutil.walk_packages(equisolve.__path__, "equisolve.") if "__" not in info.name
    ]
    modules = [equisolve, *(importlib.import_module(info.name) for info in infos)]
    packages = [module.__name__ for module in modules if getattr(module, "__all__", None)]
    surface = {
        "packages": dict.fromkeys(packages),
        "names": public_names(packages),
        "modules": {module.__name__: defined(module) for module in modules},
        "commands": commands(build_parser()),
        "json": {
            " ".join(words[:2]) + f" {i}": [words, json_keys(words)] for i, words in enumerate(JSON_COMMANDS)
        },
        "models": {
            str(key): shipped_models(key) for key in (None, "cube", "cube4", "sudoku", "two-phase", "blocks")
        },
    }
    parts = (
        f'"{part}": {{\n' + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in rows.items()) + "\n}"
        for part, rows in surface.items()
    )
    print("{" + ",\n".join(parts) + "}")
