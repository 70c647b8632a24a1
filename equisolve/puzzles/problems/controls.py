"""What a user may ask of a solution besides that it is short: its moves, their costs, and alternatives."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from equisolve.errors import InputError

MAX_SOLUTIONS = 1000
MAX_COST = 1e6
_NAME = re.compile(r"(?:\([^\s()]*\)|\[[^\s\[\]]*\]|[^\s,;])+")  # a comma inside brackets is part of it

Moves = str | Sequence[str]
Costs = str | Mapping[str, float]


@dataclass(frozen=True)
class Controls:
    """The options of these names of a solver, checked. The default asks for nothing."""

    solutions: int | None = None
    moves: tuple[str, ...] | None = None
    costs: tuple[tuple[str, float], ...] = ()
    any_orientation: bool = False


def read_controls(
    solutions: int | None = None,
    moves: Moves | None = None,
    costs: Costs | None = None,
    any_orientation: bool = False,
) -> Controls:
    """Check the options as a user gave them."""
    if solutions is not None and not (isinstance(solutions, int) and 1 <= solutions <= MAX_SOLUTIONS):
        raise InputError(f"the number of solutions must be from 1 to {MAX_SOLUTIONS:,}, not {solutions}")
    names = re.findall(_NAME, re.sub("[<>⟨⟩]", " ", moves)) if isinstance(moves, str) else moves
    if names is not None and not len(names):
        raise InputError("name at least one move that a solution may use")
    return Controls(solutions, None if names is None else tuple(names), _costs(costs), any_orientation)


def _costs(given: Costs | None) -> tuple[tuple[str, float], ...]:
    costs: dict[str, float] = {}
    for name, number in given.items() if isinstance(given, Mapping) else _pairs(given or ""):
        cost = math.nan
        with suppress(TypeError, ValueError):
            cost = float(number)
        if not 0 < cost <= MAX_COST or name in costs:
            raise InputError(
                f"{str(name)[:20]} needs one cost, above 0 and up to {MAX_COST:,.0f}, not {number!r:.20}"
            )
        costs[name] = cost
    return tuple(costs.items())


def _pairs(text: str) -> list[tuple[str, str]]:
    words = re.findall(_NAME, re.sub(r"\s*[=:]\s*", "=", text))
    if odd := next((word for word in words if word.count("=") != 1), None):
        raise InputError(f'write costs as in "F=2 B=2.5", not {odd[:20]!r}')
    return [(name, cost) for name, _, cost in (word.partition("=") for word in words)]
