"""Everything that can be derived about a puzzle from its moves and its goal."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.cayley.puzzle import MAX_NETWORK_POSITIONS
from equisolve.puzzles.definitions.named import load_puzzle
from equisolve.puzzles.definitions.reach import colourings_of
from equisolve.puzzles.definitions.recognition import recognise
from equisolve.puzzles.definitions.symmetries import all_symmetries
from equisolve.puzzles.notation.notation import notation_of
from equisolve.runtime.paths import PathLike
from equisolve.symmetry.orbits import find_orbits
from equisolve.symmetry.pieces import piece_families, placement_colours


@dataclass(frozen=True, kw_only=True)
class Family:
    """Pieces that can take each other's places.

    Attributes:
        pieces: Their number.
        stickers: The stickers on each.
        orientations: The ways in which one can lie in a place.
        identical: The size of each set of pieces that look the same, largest first.
    """

    pieces: int
    stickers: int
    orientations: int
    identical: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class PuzzleInfo:
    """What `describe` finds. A figure that would be too costly is None, and a note says so.

    Attributes:
        name: The puzzle's name.
        positions: The number of sticker positions.
        moves: The number of moves, with their inverses.
        inverses: The name of each move's inverse, by the move's name.
        extras: Names that a scramble may use and a solution does not, such as rotations.
        orbits: The size of each orbit of positions that move, largest first.
        pieces: The number of blocks of stickers that every move keeps together, leaving out fixed stickers.
        families: Those pieces, by the places that they share.
        order: The order of the group that the moves generate.
        states: The number of different colourings that moves reach from the goal.
        symmetries: The number of symmetries that are distinct on the moves, with mirrors.
        network_symmetries: The orders that a network's ``group`` may have. Searches use the largest.
        same_as: The built-in puzzle with the same moves in another numbering, or None.
        same_goal: Whether that puzzle has the same goal too, so that its models serve this one.
        notes: What was left out, and why.
    """

    name: str
    positions: int
    moves: int
    inverses: dict[str, str]
    extras: tuple[str, ...]
    orbits: tuple[int, ...]
    pieces: int
    families: tuple[Family, ...]
    order: int | None
    states: int | None
    symmetries: int | None
    network_symmetries: tuple[int, ...]
    same_as: str | None
    same_goal: bool
    notes: tuple[str, ...]


def describe(puzzle: PathLike | Puzzle) -> PuzzleInfo:
    """Derive a puzzle's pieces, states and symmetries.

    Args:
        puzzle: A built-in puzzle's name, a definition file, or a `Puzzle`.

    Example:
        >>> info = describe("cube-qtm")
        >>> info.pieces, info.states, info.symmetries
        (20, 43252003274489856000, 48)
    """
    puzzle = load_puzzle(puzzle)
    families = tuple(_family(family, puzzle.colours) for family in piece_families(puzzle.moves))
    colourings, group, (known, translation) = colourings_of(puzzle), all_symmetries(puzzle), recognise(puzzle)
    notes = []
    if colourings is None:
        notes.append("the group is too large to count its states quickly, or to check that one is reachable")
    elif colourings.count is None:
        notes.append(
            "the states are not counted, because identical pieces have too many arrangements to list"
        )
    if not group.complete:
        notes.append(
            f"the search for symmetries reached its limit of work, and found at least {group.order:,}"
        )
    if puzzle.unlisted_moves:
        notes.append(f"the definition lacks {_some(sorted(puzzle.unlisted_moves))}, which no answer holds")
    names, orbits = puzzle.move_names, [len(orbit.points) for orbit in find_orbits(puzzle.moves)]
    return PuzzleInfo(
        name=puzzle.name,
        positions=puzzle.size,
        moves=len(names),
        inverses={name: names[inverse] for name, inverse in zip(names, puzzle.inverse_moves, strict=True)},
        extras=tuple(notation_of(puzzle).extras),
        orbits=tuple(sorted((size for size in orbits if size > 1), reverse=True)),
        pieces=sum(family.pieces for family in families),
        families=tuple(sorted(families, key=lambda family: (-family.stickers, -family.pieces))),
        order=colourings.group.order if colourings else None,
        states=colourings.count if colourings else None,
        symmetries=group.order if group.complete else None,
        network_symmetries=tuple(sorted(puzzle.symmetries)) if puzzle.size <= MAX_NETWORK_POSITIONS else (),
        same_as=known.name if known else None,
        same_goal=translation is not None or (known is not None and known.fingerprint == puzzle.fingerprint),
        notes=tuple(notes),
    )


def _family(placements: np.ndarray, colours: np.ndarray) -> Family:
    slots, looks = placements.min(axis=1), placement_colours(placements, colours)
    kinds = Counter(looks[slots == slot].min() for slot in np.unique(slots))
    return Family(
        pieces=kinds.total(),
        stickers=placements.shape[1],
        orientations=len(placements) // kinds.total(),
        identical=tuple(count for _, count in kinds.most_common() if count > 1),
    )


def info_text(info: PuzzleInfo) -> str:
    """Lay the figures out for a person."""
    names = list(info.inverses)
    moves = [name for number, name in enumerate(names) if number <= names.index(info.inverses[name])]
    example = next((f", such as {info.inverses[name]}" for name in moves if info.inverses[name] != name), "")
    largest = max(info.network_symmetries, default=0)
    use = "all" if largest == info.symmetries else f"a subgroup of {largest}"
    use = f"networks and searches can use {use}" if largest else "it is too large for a network"
    other_goal = "" if info.same_goal else ", but with another goal, so its models do not apply"
    rows = {
        "positions": f"{info.positions:,}, in orbits of {_runs(info.orbits)}",
        "moves": f"{info.moves}: {_some(moves)}" + f", and their inverses{example}" * bool(example),
        "for scrambles": _some(list(info.extras)),
        "pieces": "\n".join([f"{info.pieces:,}", *map(_family_text, Counter(info.families).items())]),
        "group order": _number(info.order),
        "states": _number(info.states),
        "symmetries": f"{_number(info.symmetries)}; {use}",
        "same as": info.same_as + other_goal if info.same_as else "no built-in puzzle",
        "note": "\n".join(info.notes),
    }
    lines = (f"  {label:<14}" + text.replace("\n", "\n" + " " * 16) for label, text in rows.items() if text)
    return "\n".join([info.name, *lines])


def _family_text(counted: tuple[Family, int]) -> str:
    family, copies = counted
    text = f"{copies} families of " * (copies > 1) + f"{family.pieces} with {family.stickers} sticker"
    text += "s" * (family.stickers > 1)
    text += f", in {family.orientations} orientations" * (family.orientations > 1)
    return text + f", identical in sets of {_runs(family.identical)}" * bool(family.identical)


def _runs(sizes: tuple[int, ...]) -> str:
    counts = Counter(sizes).items()
    return ", ".join(f"{size} (×{count})" if count > 1 else str(size) for size, count in counts)


def _some(names: list[str]) -> str:
    return " ".join(names[:24]) + " …" * (len(names) > 24)


def _number(number: int | None) -> str:
    if number is None or number < 10**9:
        return "not worked out" if number is None else f"{number:,}"
    return f"{Decimal(number):.3e}" + f" = {number:,}" * (number < 10**40)
