"""Simple things to say about a state of any puzzle, from which statements about features are made."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.probing.anatomy import Anatomy, anatomy_of
from equisolve.symmetry.orbits import find_orbits, orbit_numbers

MAX_OF_KIND = 4000  # a larger puzzle's are thinned out evenly


class Predicate(NamedTuple):
    """A condition on a state, or a count.

    Attributes:
        kind: Its family, such as "joined pair".
        text: A clause, or for a count a noun phrase.
        pairs: Pairs of looks [k, 2]. Its value is the number of them whose two looks the state has.
        counts: Whether it is a count. Otherwise its value is 0 or 1.
    """

    kind: str
    text: str
    pairs: np.ndarray
    counts: bool = False


def evaluate(puzzle: Puzzle, chosen: Sequence[Predicate], states: np.ndarray) -> np.ndarray:
    """The values [predicates, n] on states [n, pieces]."""
    present, values = anatomy_of(puzzle).present(states), np.empty((len(chosen), len(states)), np.int16)
    for row, predicate in zip(values, chosen, strict=True):
        both = present[predicate.pairs[:, 0]] & present[predicate.pairs[:, 1]]
        row[:] = both.sum(0, np.int16) if predicate.counts else both.any(0)
    return values


@lru_cache(maxsize=4)
def predicates_of(puzzle: Puzzle) -> list[Predicate]:
    """All of them, each once. Of two that say the same, the plainer is kept."""
    anatomy, kinds, seen = anatomy_of(puzzle), defaultdict(list), set()
    for family in (_places, _joins, _stickers, _layers, _orientations):
        for predicate in family(anatomy):
            if (
                len(predicate.pairs)
                and (key := np.unique(np.sort(predicate.pairs), axis=0).tobytes()) not in seen
            ):
                seen.add(key)
                kinds[predicate.kind].append(predicate)
    return [predicate for alike in kinds.values() for predicate in alike[:: 1 + len(alike) // MAX_OF_KIND]]


def _alone(looks: Iterable[int]) -> np.ndarray:
    return np.array([(look, look) for look in looks], int).reshape(-1, 2)


def _piece(anatomy: Anatomy, piece: int) -> str:
    """Such as "the UF edge", or for one of several that look alike, "a piece like the U1 centre"."""
    name, noun = anatomy.names[piece], anatomy.nouns[piece]
    if noun == "pair":
        return "a matching pair"
    return "a piece like " * int(anatomy.alike[piece]) + (
        f"piece {name}" if noun == "piece" else f"the {name} {noun}"
    )


def _places(anatomy: Anatomy) -> Iterator[Predicate]:
    groups, puzzle = defaultdict(list), anatomy.puzzle
    for look, (piece, position) in enumerate(zip(anatomy.pieces.tolist(), anatomy.positions, strict=True)):
        groups[piece, int(anatomy.slot_at[position])].append(look)
    who = {piece: _piece(anatomy, piece) for piece in set(anatomy.pieces.tolist())}
    for (piece, slot), looks in groups.items():
        where = f"{who[piece]} is in " + (
            "its own slot" if piece == slot else f"the {anatomy.names[slot]} slot"
        )
        for turn, look in enumerate(looks):
            if anatomy.home[look]:
                text = f"{who[piece]} is solved" if piece == slot and not anatomy.alike[piece] else None
                yield Predicate(
                    "solved piece",
                    text or f"the {anatomy.names[slot]} slot looks as in the goal",
                    _alone([look]),
                )
            elif looks[1:] and anatomy.has_faces:
                faces = anatomy.face(puzzle.solved[piece]), anatomy.face(anatomy.positions[look])
                yield Predicate(
                    "placed piece", "{} with its {} sticker on {}".format(where, *faces), _alone([look])
                )
            elif looks[1:]:
                yield Predicate("placed piece", f"{where} in orientation {turn}", _alone([look]))
        yield Predicate("placed piece", where, _alone(looks))


def _joins(anatomy: Anatomy) -> Iterator[Predicate]:
    for (a, b), pairs in anatomy.joins.items():
        yield Predicate("joined pair", f"{_piece(anatomy, b)} is joined to {_piece(anatomy, a)}", pairs)
    slots = np.sort(anatomy.slot_of(anatomy.bonds))
    for a, b in np.unique(slots, axis=0):
        text = f"the {anatomy.names[a]} and {anatomy.names[b]} slots hold a joined pair"
        yield Predicate("joined pair", text, anatomy.bonds[(slots == (a, b)).all(1)])


def _stickers(anatomy: Anatomy) -> Iterator[Predicate]:
    """Where colours are shared by pieces of several kinds, or by several stickers, they can be counted."""
    puzzle, stickers, faces = anatomy.puzzle, defaultdict(list), defaultdict(list)
    if not anatomy.has_faces and puzzle.colours.max() + 1 == puzzle.size:
        return
    named: dict[int, str] = {}  # a stage's colour is a class of stickers, and is named after one of them
    for piece, slot in enumerate(puzzle.pieces):
        for position in slot * (anatomy.nouns[piece] not in ("pair", "marker")):
            like = f"a sticker like the {anatomy.face(position)} one of {anatomy.names[piece]}"
            named.setdefault(
                puzzle.colours[position],
                like if hasattr(puzzle, "whole") else f"the colour {anatomy.face(position)}",
            )
    for look, placed in enumerate(zip(anatomy.pieces, anatomy.positions, strict=True)):
        for position, colour in sorted(puzzle.look(*placed)):
            if colour in named:
                stickers[position, colour].append(look)
                faces[anatomy.face(position), colour].append(look)
    for (position, colour), looks in stickers.items():
        side = f"the {anatomy.face(position)} side of the {anatomy.names[anatomy.slot_at[position]]} slot"
        yield Predicate("sticker", f"{side} shows {named[colour]}", _alone(looks))
    for (face, colour), looks in faces.items():
        place = f"on the {face} face" if anatomy.has_faces else f"of the goal's colour {face}"
        yield Predicate(
            "colours on a face",
            f"the number of places {place} that show {named[colour]}",
            _alone(looks),
            True,
        )


def _layers(anatomy: Anatomy) -> Iterator[Predicate]:
    """Counts over the whole puzzle, and over what each move turns."""
    home, bonds, looks = anatomy.home, anatomy.bonds, np.arange(len(anatomy.home))
    counts = [
        ("solved pieces", "solved pieces", _alone(looks[home])),
        ("joined pairs", "joined pairs", bonds),
    ]
    for move, name in enumerate(anatomy.puzzle.move_names):
        turned, back = anatomy.turns[move], anatomy.puzzle.inverse_moves[move]
        inside, after = turned[anatomy.slot_of(looks)], home[anatomy.moved[move]]
        counts += [
            ("solved pieces", f"solved pieces that {name} would unsolve", _alone(looks[home & ~after])),
            ("solved pieces", f"pieces that {name} would solve", _alone(looks[~home & after])),
            ("joined pairs", f"joined pairs that {name} would part", bonds[~anatomy.kept[move]]),
            ("joined pairs", f"joined pairs that {name} would carry along", bonds[inside[bonds].all(1)]),
            (
                "pairs to join",
                f"pairs that {name} would join",
                anatomy.moved[back][bonds[~anatomy.kept[back]]],
            ),
            (
                "pieces in a layer",
                f"pieces of the {name} layer that are in that layer",
                _alone(looks[inside & turned[anatomy.pieces]]),
            ),
        ]
        for second in np.flatnonzero(anatomy.turns @ turned):
            if second != back:
                undone = anatomy.puzzle.inverse_moves[second]
                text = f"pairs that {name} and then {anatomy.puzzle.move_names[second]} would join"
                counts.append(
                    (
                        "pairs to join",
                        text,
                        anatomy.moved[back][anatomy.moved[undone][bonds[~anatomy.kept[undone]]]],
                    )
                )
    for kind, things, pairs in counts:
        yield Predicate(kind, f"the number of {things}", pairs, True)


def _orientations(anatomy: Anatomy) -> Iterator[Predicate]:
    """On the cube, an edge is oriented if it can go home without the moves of one axis."""
    puzzle = anatomy.puzzle
    for move in puzzle.moves:
        commuting = (puzzle.moves[:, move] == move[puzzle.moves]).all(1)
        if commuting.all():
            continue
        orbits = orbit_numbers(find_orbits(anatomy.moved[~commuting]))
        names = [
            name for m, name in enumerate(puzzle.move_names) if commuting[m] and m <= puzzle.inverse_moves[m]
        ]
        oriented = np.flatnonzero(np.isin(orbits, orbits[anatomy.home]))
        yield Predicate(
            "oriented pieces",
            f"the number of pieces that could each go home without {', '.join(names)}",
            _alone(oriented),
            True,
        )
