"""A user's own puzzle, from Python or from a small file."""

import re
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from equisolve.cayley import Puzzle, Symmetry
from equisolve.cayley.puzzle import MAX_POSITIONS
from equisolve.errors import InputError
from equisolve.storage.configs import check_keys, read_config
from equisolve.symmetry import Action

MAX_MOVES = 256

Permutation = str | Sequence[int]
"""Cycles such as "(0 1 2)(3 4)", or the position that each position's sticker goes to."""


class CustomPuzzle(Puzzle):
    """Positions are numbered from 0. A missing inverse is added, under its move's name with a prime.

    >>> ring = CustomPuzzle("ring", {"a": "(0 1)", "b": "(1 2)", "c": "(2 0)"}, symmetries=["(0 1 2)"])
    >>> sorted(ring.symmetries)
    [1, 3]

    Args:
        name: What messages and files call the puzzle.
        moves: Permutations by name.
        goal: The colour at each position when it is solved. By default all differ.
        pieces: The stickers that always travel together. By default each is a piece.
        symmetries: Permutations that generate the group. Each must turn moves into moves, pieces into pieces,
            and the goal into itself with its colours renamed.
    """

    def __init__(
        self,
        name: str,
        moves: Mapping[str, Permutation],
        *,
        goal: str | Sequence[Hashable] | None = None,
        pieces: Sequence[Sequence[int]] | None = None,
        symmetries: Sequence[Permutation] | Mapping[str, Permutation] = (),
    ) -> None:
        if not isinstance(moves, Mapping) or not 1 <= len(moves) <= MAX_MOVES:
            raise InputError(f"moves must map 1 to {MAX_MOVES} names to permutations")
        if odd := [
            key for key in moves if type(key) not in (str, int) or not re.fullmatch(r"[^\s,]+", str(key))
        ]:
            raise InputError(f"a move's name is one word, and {odd[0]!r} is not; in a file, put it in quotes")
        if not isinstance(symmetries, Mapping):
            symmetries = {str(i): s for i, s in enumerate(_listed(symmetries, "symmetries"), start=1)}
        if isinstance(goal, str) and re.search(r"[\s,]", goal.strip()):
            goal = goal.replace(",", " ").split()
        elif goal is not None:
            goal = list(map(str, goal.strip() if isinstance(goal, str) else _listed(goal, "the goal")))
        if pieces is not None:
            pieces = [_positions(piece, "a piece") for piece in _listed(pieces, "pieces")]
        steps = {str(key): _images(move, f"move {key}") for key, move in moves.items()}
        generators = {f"symmetry {key}": _images(s, f"symmetry {key}") for key, s in symmetries.items()}
        size = len(goal) if goal else max(map(len, [*steps.values(), *generators.values(), [0]]))
        if (needed := max(map(len, steps.values()))) > size:
            raise InputError(f"the goal has {size} colours, and the moves use {needed} positions")
        steps = {
            key: _padded(steps[str(key)], size, move, f"move {key}")
            for key, move in zip(steps, moves.values(), strict=True)
        }
        super().__init__(str(name), _with_inverses(steps), pieces=pieces, colours=goal)
        _check_pieces(self)
        for (label, images), given in zip(generators.items(), symmetries.values(), strict=True):
            generators[label] = _padded(images, size, given, label)
            self.conjugate(np.array(generators[label]), label)
        if generators:
            action = Action.from_generators(list(generators.values()))
            self.symmetries[action.group.order] = action
            Symmetry(self, action.group.order)


class PuzzleFile(CustomPuzzle):
    """A YAML or JSON file whose keys are the arguments of `CustomPuzzle`.

    Args:
        path: The file. Without a ``name``, the puzzle takes the file's.
    """

    def __init__(self, path: str) -> None:
        document = read_config(Path(path))
        check_keys(
            document,
            str(path),
            required=["moves"],
            optional=["name", "goal", "pieces", "symmetries", "version"],
        )
        given: dict[str, Any] = {"name": Path(path).stem, "moves": {}}
        given |= {key: value for key, value in document.items() if key != "version" and value is not None}
        try:
            super().__init__(**given)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None


def _listed(items: Any, name: str) -> list[Any]:
    if not isinstance(items, list | tuple | range | np.ndarray):
        raise InputError(f"{name} must be a list, not {type(items).__name__}")
    return list(items)


def _positions(items: Any, name: str) -> list[int]:
    for item in (found := _listed(items, name)):
        if isinstance(item, bool) or not isinstance(item, int | np.integer) or not 0 <= item < MAX_POSITIONS:
            raise InputError(f"{name} has {str(item)[:20]}, and positions are from 0 to {MAX_POSITIONS - 1}")
    if len(set(found)) < len(found):
        raise InputError(f"{name} has position {max(found, key=found.count)} twice")
    return list(map(int, found))


def _images(permutation: Any, name: str) -> list[int]:
    if not isinstance(permutation, str):
        return _positions(permutation, name)
    if not re.fullmatch(r"(\s*\([0-9,\s]*\))+\s*", permutation) or re.search(r"\d{5}", permutation):
        raise InputError(f"{name} must be cycles such as (0 1 2)(3 4), or a list, not {permutation[:30]!r}")
    cycles = [list(map(int, re.findall(r"\d+", cycle))) for cycle in permutation.split(")")]
    images = list(range(1 + max(_positions([i for cycle in cycles for i in cycle], name), default=-1)))
    for cycle in cycles:
        for source, target in zip(cycle, cycle[1:] + cycle[:1], strict=True):
            images[source] = target
    return images


def _padded(images: list[int], size: int, given: Permutation, name: str) -> list[int]:
    """Cycles leave the later positions in place, but a list must name them all."""
    full = [*images, *range(len(images), size)] if isinstance(given, str) else images
    if sorted(full) != list(range(size)):
        raise InputError(f"{name} is not a permutation of the positions 0 to {size - 1}")
    return full


def _with_inverses(moves: Mapping[str, list[int]]) -> dict[str, list[int]]:
    complete: dict[str, list[int]] = {}
    for name, move in moves.items():
        if twin := next((other for other in complete if complete[other] == move), None):
            raise InputError(f"moves {twin} and {name} are the same permutation")
        complete[name] = move
        if (inverse := np.argsort(move).tolist()) not in moves.values():
            if f"{name}'" in moves:
                raise InputError(f"move {name}' is not the inverse of {name}, and no other move is")
            complete[f"{name}'"] = inverse
    return complete


def _check_pieces(puzzle: Puzzle) -> None:
    """A sticker that moves and is in no piece would never be checked."""
    moving = np.flatnonzero((puzzle.moves != np.arange(puzzle.size)).any(axis=0))
    if len(lost := np.setdiff1d(moving, puzzle.stickers)):
        raise InputError(f"position {lost[0]} moves, and is in no piece")
