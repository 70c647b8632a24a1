"""What a user may ask of a solution besides that it is short: its moves, their costs, and alternatives."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.goals import Goal
from equisolve.puzzles.shortening import shorten

MAX_SOLUTIONS = 1000
MAX_COST = 1e6

Moves = str | Sequence[str]
Costs = str | Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Controls:
    """The options of these names of a solver, as its user gave them."""

    solutions: int | None = None
    moves: Moves | None = None
    costs: Costs | None = None
    any_orientation: bool = False

    def __post_init__(self) -> None:
        if self.solutions is not None and not (
            isinstance(self.solutions, int) and 1 <= self.solutions <= MAX_SOLUTIONS
        ):
            raise InputError(
                f"the number of solutions must be from 1 to {MAX_SOLUTIONS:,}, not {self.solutions}"
            )

    def __bool__(self) -> bool:
        return self.any_orientation or any(
            part is not None for part in (self.solutions, self.moves, self.costs)
        )

    @cached_property
    def move_names(self) -> list[str] | None:
        if self.moves is None:
            return None
        names = re.findall(r"[^\s,;<>⟨⟩]+", self.moves) if isinstance(self.moves, str) else list(self.moves)
        if not names:
            raise InputError("name at least one move that a solution may use")
        return names

    @cached_property
    def named_costs(self) -> dict[str, float]:
        pairs = list(self.costs.items()) if isinstance(self.costs, Mapping) else _pairs(self.costs or "")
        costs: dict[str, float] = {}
        for name, given in pairs:
            cost = math.nan
            with suppress(TypeError, ValueError):
                cost = float(given)
            if not 0 < cost <= MAX_COST or name in costs:
                raise InputError(
                    f"{str(name)[:20]} needs one cost, above 0 and up to {MAX_COST:,.0f}, not {given!r:.20}"
                )
            costs[name] = cost
        return costs


def _pairs(text: str) -> list[tuple[str, str]]:
    words = re.findall(r"[^\s,;]+", re.sub(r"\s*[=:]\s*", "=", text))
    if odd := next((word for word in words if word.count("=") != 1), None):
        raise InputError(f'write costs as in "F=2 B=2.5", not {odd[:20]!r}')
    return [(name, cost) for name, _, cost in (word.partition("=") for word in words)]


class MoveSet:
    """The moves of a puzzle that the controls allow. A named move brings its inverse and its other powers.

    Attributes:
        puzzle: The puzzle with only these moves. It is the whole puzzle if all are allowed.
        numbers: Their indices in the whole puzzle.
        costs: The cost of each, or None if none was given.
    """

    def __init__(self, whole: Puzzle, controls: Controls) -> None:
        names, self.costs = controls.move_names, None
        allowed = (
            range(len(whole.moves)) if names is None else (i for name in names for i in _powers(whole, name))
        )
        self.numbers = np.unique(list(allowed))
        self.restricted = len(self.numbers) < len(whole.moves)
        self.puzzle = whole
        if self.restricted:
            self.puzzle = Puzzle(
                f"{whole.name} with {' '.join(names or ())}",
                {whole.move_names[i]: whole.moves[i] for i in self.numbers},
                pieces=whole.pieces,
                colours=whole.colours.tolist(),
                goals=list(whole.permutation(whole.goals[1:])),
            )
        if named := controls.named_costs:
            costs = np.ones(len(whole.moves))
            for name in sorted(named, key=lambda name: -len(_powers(whole, name))):
                costs[_powers(whole, name)] = named[name]
            costs[whole.indices(named)] = list(named.values())
            self.costs = costs[self.numbers]
        products = self.puzzle.moves[:, self.puzzle.moves] if controls.solutions else None
        self._clashes = None if products is None else (products != products.swapaxes(0, 1)).any(axis=2)

    def cost(self, path: Sequence[int]) -> float:
        return float(len(path) if self.costs is None else round(self.costs[list(path)].sum(), 9))

    def key(self, path: Sequence[int]) -> tuple[object, ...]:
        """The same for paths that differ only in the order of moves that commute (Foata's normal form)."""
        if self._clashes is None:
            return tuple(path)
        heights, placed = np.zeros(len(self.numbers), int), []
        for move in path:
            heights[move] = 1 + max(heights[move], heights[self._clashes[move]].max(initial=0))
            placed.append((int(heights[move]), move))
        return tuple(sorted(placed))


def _powers(puzzle: Puzzle, name: str) -> list[int]:
    """The moves that are powers of the named one. A high order is followed only so far from either end."""
    if name not in puzzle.move_names:
        some = " ".join(puzzle.move_names[:30]) + " …" * (len(puzzle.moves) > 30)
        raise InputError(
            f"{str(name)[:20]} is not a move of {puzzle.name}; name some of {some}, with spaces between"
        )
    [move] = puzzle.indices([name])
    found = {move}
    for step in (puzzle.moves[move], puzzle.moves[puzzle.inverse_moves[move]]):
        for power in accumulate([step] * len(puzzle.moves), lambda total, step: step[total]):
            found.update(np.flatnonzero((puzzle.moves == power).all(axis=1)).tolist())
    return sorted(found)


class Shortlist:
    """The cheapest distinct solutions of one state so far, each with the method that found it."""

    def __init__(self, moves: MoveSet, state: np.ndarray, goals: Sequence[Goal], size: int) -> None:
        self._moves, self._state, self._goals, self._size = moves, state, goals, size
        self._kept: dict[object, tuple[float, int, list[int], str]] = {}

    def add(self, path: Sequence[int], method: str) -> None:
        """Merge a path's moves, and end it where it first meets a goal. One that meets none is dropped."""
        permutations = self._moves.puzzle.moves
        for _ in range(2):  # ending a path early can leave R' where merging would have written R
            path = shorten(self._moves.puzzle, path)
            states = np.array(
                list(accumulate(path, lambda s, move: permutations[move][s], initial=self._state))
            )
            met = np.logical_or.reduce([goal.is_met(states) for goal in self._goals])
            if not met.any():
                return
            if met.argmax() == len(path):
                break
            path = path[: met.argmax()]
        self._kept.setdefault(self._moves.key(path), (self._moves.cost(path), len(path), list(path), method))

    def best(self) -> list[tuple[float, int, list[int], str]]:
        """The cost, length, moves and method of each, the cheapest first."""
        return sorted(self._kept.values(), key=lambda kept: kept[:2])[: self._size]

    def __len__(self) -> int:
        return min(len(self._kept), self._size)

    @property
    def full(self) -> bool:
        """Whether it has all that was asked for. A state at its goal has only the empty solution."""
        return len(self) == self._size or () in self._kept

    def suffices(self, length: int) -> bool:
        """Whether to stop before solutions of this length. With costs, a longer one may be cheaper."""
        slack = 0 if self._moves.costs is None or () in self._kept else 3
        return self.full and length >= sorted(kept[1] for kept in self._kept.values())[len(self) - 1] + slack
