"""cubing.js's KPuzzle definitions, and its patterns as states."""

import json
from functools import partial
from typing import Any

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.definitions.formats.definition import Definition, check_size, expand, integers
from equisolve.puzzles.definitions.formats.documents import Object, as_object, parse_json
from equisolve.puzzles.definitions.formats.sets import ROTATION, Pattern, Sets, SetsNotation
from equisolve.puzzles.notation.files import PuzzleLayout


def read_kpuzzle(document: Object) -> Definition:
    """Read a definition. Its derived moves are moves too, and its rotations are for scrambles only."""
    document.check(
        required=["orbits", "defaultPattern", "moves"],
        optional=["name", "derivedMoves", "$schema", "experimentalPuzzleDescription"],
    )
    sets, moves, sequences = Sets(), {}, {}
    with document.at("orbits") as orbits:
        if not isinstance(orbits, list) or not orbits:
            raise InputError("orbits must be a list; the older form with an object is not supported")
        for orbit in orbits:
            keys = ("orbitName", "numPieces", "numOrientations")
            as_object(orbit, "an orbit").check(required=keys)
            with orbit.at("orbitName"):
                sets.add(*(orbit[key] for key in keys))
    unlisted: set[str] = set()  # cubing.js ignores these, and some of its own definitions have them

    def listed_only(parts: Any, label: str) -> Object:
        for name in as_object(parts, label).keys() - sets.shapes.keys():
            unlisted.add(name)
            del parts[name]
        return as_object(parts, label)

    with document.at("defaultPattern") as pattern:
        sets.goal |= _patterns(listed_only(pattern, "defaultPattern"), sets)
        colours = sets.colours(sets.goal)
    with document.at("moves") as listed:
        check_size(sets.size, len(as_object(listed, "moves")))
        for name in listed:
            with listed.at(name) as parts:
                moves[name] = _move(listed_only(parts, f"move {name[:30]}"), sets)
    if document.get("derivedMoves") is not None:
        with document.at("derivedMoves") as derived:
            for name, text in as_object(derived, "derivedMoves").items():
                if name in moves and text == "_":  # twips's way to list a move again
                    continue
                if not isinstance(text, str) or name in moves:
                    raise InputError(f"line {derived.lines[name]}: {name[:30]!r} must be a new move, as text")
                sequences[name] = derived.lines[name], text
    moves, ignored = expand(moves, sequences), ", ".join(f"{name[:30]!r}" for name in sorted(unlisted)[:5])
    return Definition(
        name=str(document.get("name") or "")[:100],
        moves=moves,
        note=ignored and f"the data of {ignored} is ignored, since orbits does not list it",
        goal=colours,
        extras=set(filter(ROTATION.fullmatch, moves)),
        notation=partial(PatternNotation, sets),
        layout=partial(_PatternLayout, sets),
    )


class PatternNotation(SetsNotation):
    """A state may also be a KPattern's JSON."""

    def colours(self, text: str) -> list[str] | None:
        if not text.lstrip().startswith("{"):
            return super().colours(text)
        try:
            pattern = parse_json(text)
            return self.sets.colours(_patterns(pattern.get("patternData", pattern), self.sets))
        except json.JSONDecodeError as error:
            raise InputError(f"the pattern is not valid JSON: {error}") from None
        except InputError as error:  # the lines are those of this text, and not of the user's file
            raise InputError(f"in the pattern, {str(error).split(': ', 1)[-1]}") from None


class _PatternLayout(PuzzleLayout):
    def __init__(self, sets: Sets, puzzle: Puzzle) -> None:
        super().__init__(puzzle)
        self._keys = {"patternData", *sets.shapes}

    def unpack(self, value: dict[str, Any]) -> list[Any] | None:
        return [json.dumps(value)] if self._keys & value.keys() else super().unpack(value)


def _patterns(given: Any, sets: Sets) -> dict[str, Pattern]:
    patterns = {}
    for name in as_object(given, "a pattern"):
        with given.at(name) as part:
            count, turns = sets.shape(name)
            as_object(part, name).check(required=["pieces"], optional=["orientation", "orientationMod"])
            moduli = _optional(part, "orientationMod", count, turns + 1)
            if (turns % (moduli := np.where(moduli == 0, turns, moduli))).any():
                raise InputError(f"each orientationMod of {name} must divide {turns}")
            pieces = integers(part["pieces"], f"pieces of {name}", count)
            patterns[name] = Pattern(pieces, _twists(part, "orientation", count, turns), moduli)
    return patterns


def _move(given: Object, sets: Sets) -> np.ndarray:
    parts = {}
    for name in given:
        with given.at(name) as part:
            count, turns = sets.shape(name)
            as_object(part, name).check(required=["permutation"], optional=["orientationDelta"])
            sources = integers(part["permutation"], f"the permutation of {name}", count, count)
            parts[name] = sources, _twists(part, "orientationDelta", count, turns)
    return sets.move(parts)


def _twists(part: Object, key: str, count: int, turns: int) -> np.ndarray:
    """A negative twist goes the other way round, as on the back of a Clock."""
    if isinstance(part.get(key), list):
        part[key] = [twist + turns if type(twist) is int and twist < 0 else twist for twist in part[key]]
    return _optional(part, key, count, turns)


def _optional(part: Object, key: str, count: int, below: int) -> np.ndarray:
    return np.zeros(count, int) if part.get(key) is None else integers(part[key], key, count, below)
