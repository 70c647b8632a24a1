"""Conversion between 54 facelets and a state of 20 pieces, with a diagnosis of impossible cubes."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from math import isqrt

import numpy as np

from equisolve.cube.geometry import CENTRES, CORNERS, EDGES, FACES, ROTATIONS, SOLVED, net_places
from equisolve.errors import InputError
from equisolve.symmetry.groups import parity

Stickers = tuple[str, ...]
"""54 facelets in the order URFDLB, in any six symbols."""


class _NoSuchPieces(InputError):
    """The stickers do not make up the cube's pieces. Faces in the wrong order look like this."""


def permute(stickers: Stickers, permutation: np.ndarray) -> Stickers:
    return tuple(stickers[source] for source in np.argsort(permutation))


def name_by_centres(stickers: Sequence[str]) -> str:
    """Each sticker as the letter of the face whose centre has its colour."""
    letters = dict(zip(stickers[CENTRES], FACES, strict=True))
    return "".join(letters[sticker] for sticker in stickers)


def hold_like(stickers: Stickers, centres: Sequence[str]) -> Stickers | None:
    """The same cube, turned as a whole so that it has these centres. None if no way of holding it does."""
    views = (permute(stickers, rotation) for rotation in ROTATIONS)
    return next((view for view in views if view[CENTRES] == tuple(centres)), None)


def check_stickers(stickers: Sequence[str]) -> Stickers:
    """The stickers of a cube that can be solved, with its faces put in order if their letters name them."""
    if len(stickers) != 54:
        raise InputError(f"found {len(stickers)} stickers, and a cube has 54")
    if len(set(stickers)) > 6 and len({sticker.upper() for sticker in stickers}) < len(set(stickers)):
        stickers = [sticker.upper() for sticker in stickers]
    stickers = tuple(stickers)
    check_counts(stickers)
    centres = tuple(centre.upper() for centre in stickers[CENTRES])

    by_letters = None
    if sorted(centres) == sorted(FACES):
        by_letters = _reorder(stickers, [centres.index(face) for face in FACES])
        # Centres that no way of holding the cube explains can only mean another order.
        if hold_like(tuple(SOLVED), centres) is None and _is_possible(by_letters):
            return by_letters
    try:
        to_state(stickers)
    except _NoSuchPieces:
        if by_letters is not None and _is_possible(by_letters):
            return by_letters
        _refuse_other_orders(stickers)
        if by_letters is not None and hold_like(tuple(SOLVED), centres) is None:
            order = "".join(centres)
            raise InputError(
                f"the centres are in the order {order}; the cube is impossible in it, and in {FACES} too"
            ) from None
        raise
    return stickers


def check_counts(stickers: Sequence[str]) -> None:
    """Refuse the stickers of any cube unless each colour would fill one face."""
    area = len(stickers) // 6
    if odd := [f"{count} {symbol}" for symbol, count in Counter(stickers).most_common() if count != area]:
        raise InputError(f"found {_listing(odd[:8])} stickers, and this cube has {area} each of 6 colours")


def _reorder(stickers: Stickers, order: Sequence[int]) -> Stickers:
    return tuple(sticker for face in order for sticker in stickers[9 * face : 9 * face + 9])


def _is_possible(stickers: Stickers) -> bool:
    try:
        to_state(stickers)
    except InputError:
        return False
    return True


def _refuse_other_orders(stickers: Stickers) -> None:
    """Raise an error if the faces would make a real cube in another order.

    The cube is not repaired, because its colours do not say for certain which order was meant.
    """
    if _is_possible(from_net(stickers)):
        raise InputError(
            f"the stickers seem to be in the row order of an unfolded net; list whole faces, as {FACES}"
        )
    for order in permutations(range(6)):
        if _is_possible(_reorder(stickers, order)):
            listed = "".join(FACES[order.index(block)] for block in range(6))
            raise InputError(f"the faces seem to be in the order {listed}; list them in the order {FACES}")


def from_net(stickers: Sequence[str]) -> Stickers:
    """Reorder the stickers of any cube that were read row by row from the net drawn in `geometry`."""
    places = net_places(isqrt(len(stickers) // 6))
    sticker_at = dict(zip(sorted(places), stickers, strict=True))
    return tuple(sticker_at[place] for place in places)


def to_state(stickers: Sequence[str]) -> np.ndarray:
    """The state of 54 stickers. Refuses pieces that no turning can solve."""
    if len(set(stickers[CENTRES])) < 6:
        raise _NoSuchPieces(f"the six centres must differ, and are {' '.join(stickers[CENTRES])}")
    facelets = name_by_centres(stickers)
    corners, twists = _identify(facelets, CORNERS, "corner")
    edges, flips = _identify(facelets, EDGES, "edge")
    faults = {
        "a twisted corner": sum(twists) % 3,
        "a flipped edge": sum(flips) % 2,
        "two pieces swapped (odd parity)": parity(np.array(corners)) != parity(np.array(edges)),
    }
    if found := [fault for fault, present in faults.items() if present]:
        raise InputError(f"the cube cannot be solved: it has {_listing(found)}")
    placed = [CORNERS[slot][twist] for slot, twist in zip(corners, twists, strict=True)]
    placed += [EDGES[slot][flip] for slot, flip in zip(edges, flips, strict=True)]
    return np.array(placed, dtype=np.uint8)


def _identify(facelets: str, pieces: Sequence[Sequence[int]], kind: str) -> tuple[list[int], list[int]]:
    """For each piece, the slot that it is in, and which of the slot's facelets has its first sticker."""
    names = ["".join(SOLVED[i] for i in piece) for piece in pieces]
    places: dict[str, list[tuple[int, int]]] = {name: [] for name in names}
    unknown = []
    for slot, piece in enumerate(pieces):
        shown = "".join(facelets[i] for i in piece)
        turns = [turn for turn in range(len(shown)) if shown[turn:] + shown[:turn] in places]
        if turns:
            places[shown[turns[0] :] + shown[: turns[0]]].append((slot, turns[0]))
        else:
            unknown.append(names[slot])
    if unknown:
        listed = _listing(sorted(unknown, reverse=True))
        subject = f"{kind}s {listed} show" if len(unknown) > 1 else f"{kind} {listed} shows"
        raise _NoSuchPieces(f"the {subject} colours that no {kind} has in that arrangement")
    for name, found in places.items():
        if len(found) > 1:
            first, second = (names[slot] for slot, _ in found[:2])
            raise _NoSuchPieces(f"the {kind} {name} appears at both {first} and {second}")
    return [found[0][0] for found in places.values()], [found[0][1] for found in places.values()]


def _listing(items: Sequence[str]) -> str:
    return " and ".join([", ".join(items[:-1]), items[-1]] if len(items) > 1 else items)
