"""CayleyPy's generator files, and the ``puzzle_info.json`` of its Kaggle competitions.

In both, a move p means ``new[i] = old[p[i]]``.
"""

import re
from typing import Any

import numpy as np

from equisolve.errors import InputError
from equisolve.puzzles.formats.definition import Definition, check_size, from_sources
from equisolve.puzzles.formats.documents import Object

_MOVES, _NAMES = ("actions", "generators"), ("names", "generator_names")


def is_cayleypy(document: Object) -> bool:
    return any(key in document for key in _MOVES)


def read_cayleypy(document: Object) -> Definition:
    """Read either form. Without a ``central_state``, every sticker has its own colour."""
    key = next(key for key in _MOVES if key in document)
    label = next((label for label in _NAMES if label in document), _NAMES[0])
    document.check(required=[key], optional=[label, "central_state", "name"])
    with document.at(key) as given:
        if not isinstance(given, list | dict) or not given:
            raise InputError(f"{key} must hold at least one move")
        check_size(0, len(given))
    names = list(given) if isinstance(given, dict) else [f"g{number}" for number in range(len(given))]
    if label in document:
        with document.at(label) as names:
            if (
                isinstance(given, dict)
                or not _are(names, str)
                or not len(given) == len(set(names)) == len(names)
            ):
                raise InputError(f"{label} must list a different name for each move in a list")
    moves: dict[str, np.ndarray] = {}
    size = None
    for number, name in enumerate(names):
        with given.at(name) if isinstance(given, Object) else document.at(key) as found:
            moves[name] = from_sources(found[number] if found is given else found, f"move {name[:30]}", size)
            size = len(moves[name])
    goal = None
    if "central_state" in document:
        with document.at("central_state") as state:
            if not (_are(state, int) or _are(state, str)) or len(state) != size:
                raise InputError(f"central_state must list a colour for each of the {size} positions")
            goal = list(map(str, state))
    minus = any(re.match("-.", name) for name in names) or isinstance(given, dict)
    primed = any(name.endswith("'") for name in names)
    return Definition(
        name=str(document.get("name") or "")[:100],
        moves=moves,
        goal=goal,
        inverse="-{}" if minus and not primed else "{}'",
        lists_inverses=True,
    )


def _are(items: Any, kind: type) -> bool:
    return isinstance(items, list) and set(map(type, items)) == {kind}
