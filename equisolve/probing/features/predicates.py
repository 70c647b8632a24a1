"""Simple things to say about a state of any puzzle, from which statements about features are made."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.probing.anatomy import Anatomy, anatomy_of
from equisolve.probing.programs.lookahead import GUIDE, MAX_MOVES, LookAhead, lead, outlooks
from equisolve.symmetry.orbits import find_orbits, orbit_numbers

MAX_OF_KIND = 4000  # a larger puzzle's are thinned out evenly
_AHEAD, _WIDTH = 3, 4  # of the look-ahead that predicates use
_MOST_WORK = 500_000  # past which they would take minutes; the 3×3×3 takes 27,000
_FINENESS = 64  # steps in one unit of an outlook, since values are integers


class Predicate(NamedTuple):
    """A condition on a state, or a count.

    Attributes:
        kind: Its family, such as "joined pair".
        text: A clause, or for a count a noun phrase.
        pairs: Pairs of looks [k, 2]. Its value is the number of them whose two looks the state has.
        counts: Whether it is a count. Otherwise its value is 0 or 1.
        outlook: For a look-ahead, which has no pairs, its row in `_outlooks`.
    """

    kind: str
    text: str
    pairs: np.ndarray
    counts: bool = False
    outlook: int | None = None


def evaluate(puzzle: Puzzle, chosen: Sequence[Predicate], states: np.ndarray) -> np.ndarray:
    """The values [predicates, n] on states [n, pieces]."""
    present, values = anatomy_of(puzzle).present(states), np.empty((len(chosen), len(states)), np.int16)
    for row, predicate in zip(values, chosen, strict=True):
        both = present[predicate.pairs[:, 0]] & present[predicate.pairs[:, 1]]
        row[:] = both.sum(0, np.int16) if predicate.counts else both.any(0)
    ahead = {row: predicate.outlook for row, predicate in enumerate(chosen) if predicate.outlook is not None}
    if ahead and len(states):
        values[list(ahead)] = _outlooks(puzzle, states.astype(puzzle.dtype).tobytes())[list(ahead.values())]
    return values


@lru_cache(maxsize=3)  # a network and its untrained copy share their states, and so do all causal checks
def _outlooks(puzzle: Puzzle, packed: bytes) -> np.ndarray:
    """The values of the `_look_aheads`, in their order."""
    look_ahead, parts = LookAhead(puzzle, _WIDTH), []
    for states in look_ahead.parts(
        np.frombuffer(packed, puzzle.dtype).reshape(-1, len(puzzle.pieces)).copy()
    ):
        found = outlooks(
            level.heuristics @ GUIDE[2:] + level.unused for level in look_ahead.levels(states, _AHEAD)
        )
        parts.append(np.concatenate([lead(found), np.logaddexp.reduce(found, 2, keepdims=True)], 2))
    values = np.concatenate(parts, 1).swapaxes(1, 2)
    return np.rint(_FINENESS * values.reshape(-1, values.shape[2])).clip(-(2**15), 2**15 - 1)


@lru_cache(maxsize=4)
def predicates_of(puzzle: Puzzle) -> list[Predicate]:
    """All of them, each once. Of two that say the same, the plainer is kept."""
    anatomy, kinds, seen = anatomy_of(puzzle), defaultdict(list), set()
    for family in (_places, _joins, _stickers, _layers, _orientations):
        for predicate in family(anatomy):
            key = np.unique(np.sort(predicate.pairs), axis=0).tobytes()
            if key and key not in seen:
                seen.add(key)
                kinds[predicate.kind].append(predicate)
    thinned = [predicate for alike in kinds.values() for predicate in alike[:: 1 + len(alike) // MAX_OF_KIND]]
    return thinned + _look_aheads(puzzle)


def _look_aheads(puzzle: Puzzle) -> list[Predicate]:
    """Each move's outlook by the pair heuristic, relative to the other moves', and the best of all."""
    if len(puzzle.listed) > MAX_MOVES or LookAhead(puzzle, _WIDTH).work > _MOST_WORK:
        return []
    texts = []
    for k in range(1, _AHEAD + 1):
        ahead = "1 move ahead" if k == 1 else f"{k} moves ahead"
        texts += [f"the outlook of {puzzle.move_names[move]} ({ahead})" for move in puzzle.listed]
        texts.append(f"the best outlook ({ahead})")
    return [Predicate("look-ahead", text, _alone([]), True, row) for row, text in enumerate(texts)]


def _alone(looks: Iterable[int]) -> np.ndarray:
    return np.array([(look, look) for look in looks], int).reshape(-1, 2)


def _piece(anatomy: Anatomy, piece: int) -> str:
    """Such as "the UF edge", or for one of several that look alike, "a piece like the U1 centre"."""
    name, noun = anatomy.names[piece], anatomy.nouns[piece]
    if noun == "pair":
        return "a matching pair"
    own = f"piece {name}" if noun == "piece" else f"the {name} {noun}"
    return f"a piece like {own}" if anatomy.alike[piece] else own


def _places(anatomy: Anatomy) -> Iterator[Predicate]:
    groups, puzzle = defaultdict(list), anatomy.puzzle
    for look, (piece, position) in enumerate(zip(anatomy.pieces.tolist(), anatomy.positions, strict=True)):
        groups[piece, int(anatomy.slot_at[position])].append(look)
    for (piece, slot), looks in groups.items():
        who, place = _piece(anatomy, piece), f"the {anatomy.names[slot]} slot"
        where = f"{who} is in {'its own slot' if piece == slot else place}"
        for turn, look in enumerate(looks):
            kind = "solved piece" if anatomy.home[look] else "placed piece"
            if anatomy.home[look]:
                itself = piece == slot and not anatomy.alike[piece]
                text = f"{who} is solved" if itself else f"{place} looks as in the goal"
            elif len(looks) == 1:
                continue
            elif anatomy.has_faces:
                sticker, face = anatomy.face(puzzle.solved[piece]), anatomy.face(anatomy.positions[look])
                text = f"{where} with its {sticker} sticker on {face}"
            else:
                text = f"{where} in orientation {turn}"
            yield Predicate(kind, text, _alone([look]))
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
            face = anatomy.face(position)
            like = f"a sticker like the {face} one of {anatomy.names[piece]}"
            named.setdefault(puzzle.colours[position], like if anatomy.is_stage else f"the colour {face}")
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
        text = f"the number of places {place} that show {named[colour]}"
        yield Predicate("colours on a face", text, _alone(looks), counts=True)


def _layers(anatomy: Anatomy) -> Iterator[Predicate]:
    """Counts over the whole puzzle, and over what each move turns."""
    home, bonds, looks = anatomy.home, anatomy.bonds, np.arange(len(anatomy.home))
    counts = [
        ("solved pieces", "solved pieces", _alone(looks[home])),
        ("joined pairs", "joined pairs", bonds),
    ]
    names, inverses = anatomy.puzzle.move_names, anatomy.puzzle.inverse_moves
    joining = [anatomy.moved[back][bonds[~anatomy.kept[back]]] for back in inverses]  # by each move
    for move, name in enumerate(names):
        turned, back = anatomy.turns[move], inverses[move]
        inside, after = turned[anatomy.slot_of(looks)], home[anatomy.moved[move]]
        own = looks[inside & turned[anatomy.pieces]]
        counts += [
            ("solved pieces", f"solved pieces that {name} would unsolve", _alone(looks[home & ~after])),
            ("solved pieces", f"pieces that {name} would solve", _alone(looks[~home & after])),
            ("joined pairs", f"joined pairs that {name} would part", bonds[~anatomy.kept[move]]),
            ("joined pairs", f"joined pairs that {name} would carry along", bonds[inside[bonds].all(1)]),
            ("pairs to join", f"pairs that {name} would join", joining[move]),
            ("pieces in a layer", f"pieces of the {name} layer that are in that layer", _alone(own)),
        ]
        for second in np.flatnonzero(anatomy.turns @ turned):
            if second != back:
                text = f"pairs that {name} and then {names[second]} would join"
                counts.append(("pairs to join", text, anatomy.moved[back][joining[second]]))
    for kind, things, pairs in counts:
        yield Predicate(kind, f"the number of {things}", pairs, counts=True)


def _orientations(anatomy: Anatomy) -> Iterator[Predicate]:
    """On the cube, an edge is oriented if it can go home without the moves of one axis."""
    puzzle = anatomy.puzzle
    for move in puzzle.moves:
        commuting = (puzzle.moves[:, move] == move[puzzle.moves]).all(1)
        if commuting.all():
            continue
        orbits = orbit_numbers(find_orbits(anatomy.moved[~commuting]))
        axis = [puzzle.move_names[m] for m in np.flatnonzero(commuting) if m <= puzzle.inverse_moves[m]]
        oriented = np.flatnonzero(np.isin(orbits, orbits[anatomy.home]))
        text = f"the number of pieces that could each go home without {', '.join(axis)}"
        yield Predicate("oriented pieces", text, _alone(oriented), counts=True)
