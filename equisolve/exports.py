"""Packages whose names load on first use, so that a command imports only what it needs."""

import importlib
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import lazy_loader


def lazy_exports(package: str, file: str) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    """A package's ``__getattr__``, ``__dir__`` and ``__all__``, from the imports in its ``__init__.pyi``."""
    load, listing, names = lazy_loader.attach_stub(package, file)

    def find(name: str) -> Any:
        if name not in names and name.isidentifier() and find_spec(f"{package}.{name}"):
            return importlib.import_module(f"{package}.{name}")
        return load(name)

    return find, listing, names
