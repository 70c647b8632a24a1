"""One cube as people write it: facelets or a scramble."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from equisolve.cube.facelets import Stickers, check_stickers, from_net, hold_like, permute, to_state
from equisolve.cube.geometry import CENTRES, FACES, PIECES, SOLVED
from equisolve.cube.notation import is_santa, is_turn, scramble_permutation
from equisolve.errors import InputError
from equisolve.puzzles.notation.grammar import normalise

MAX_CHARACTERS = 100_000
_REID = "UF UR UB UL DF DR DB DL FR FL BR BL UFR URB UBL ULF DRF DFL DLB DBR"
_KOCIEMBA = {"c": "URF UFL ULB UBR DFR DLF DBL DRB", "e": "UR UF UL UB DR DF DL DB FR FL BL BR"}

_SEPARATORS = re.compile(r"[\s,;|/_+\-\[\]\"]+")
_QUOTED = re.compile(r"(?<![^\s\[(,])'(\w+)'")  # as in a printed Python list
_LABEL = re.compile(r"(?<!\w)([URFDLB])[a-z]{0,5} ?[:=]", re.IGNORECASE)  # as in "U:" or "front ="


def parse_cube(cube: str) -> np.ndarray:
    """Convert a cube from text to a state.

    Args:
        cube: A scramble in standard notation, or 54 facelets in any six symbols, face by face in the order U,
            R, F, D, L, B.

    Returns:
        A uint8 array of shape [20], with the facelet position of each piece's first sticker.

    Raises:
        InputError: If the text cannot be read or the cube cannot be solved. The message gives the reason.

    Example:
        >>> bool((parse_cube("R2") == parse_cube("R' R'")).all())
        True
    """
    return to_state(read_stickers(cube))


def apply_moves(cube: str, moves: str) -> str:
    """Apply moves to a cube, and return its facelets.

    Args:
        cube: The cube, as facelets or a scramble. Facelets keep their own symbols in the result.
        moves: Moves in standard notation, which may include slices, wide turns and rotations.

    Raises:
        InputError: If the cube or the moves are invalid.

    Example:
        >>> apply_moves("R", "R' U")
        'UUUUUUUUUBBBRRRRRRRRRFFFFFFDDDDDDDDDFFFLLLLLLLLLBBBBBB'
    """
    stickers = permute(read_stickers(cube), scramble_permutation(moves))
    return ("" if max(map(len, stickers)) == 1 else " ").join(stickers)


def read_stickers(text: str, *, facelets: bool = False, start: Stickers = tuple(SOLVED)) -> Stickers:
    """The checked stickers of facelets, or of a scramble played from ``start``."""
    if not isinstance(text, str):
        raise InputError(f"a cube is a string of facelets or moves, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the cube's text is longer than the limit of {MAX_CHARACTERS:,} characters")
    packed = "".join(text.split())
    if "\n" not in text.strip() and list(Counter(packed).values()) == [9] * 6:
        return check_stickers(packed)  # whatever the symbols would mean in a scramble
    text = normalise(text)
    if not text:
        raise InputError("the cube is empty: give 54 facelets or a scramble")
    if not facelets and not is_facelets(text):
        return permute(start, scramble_permutation(text))
    return check_stickers(listed_stickers(text))


def net_rows(size: int) -> list[int]:
    """The number of stickers in each row of an unfolded cube."""
    return [*[size] * size, *[4 * size] * size, *[size] * size]


def listed_stickers(text: str, size: int = 3) -> list[str]:
    """The stickers of normalised text, face by face and not yet checked. It may be a net or Reid's cubies."""
    rows = [row for line in text.splitlines() if (row := symbols(line, size))]
    if [len(row) for row in rows] == net_rows(size):
        return list(from_net([symbol for row in rows for symbol in row]))
    cubies = text.split()
    lengths_fit = list(map(len, cubies)) == list(map(len, _REID.split()))
    if size == 3 and lengths_fit and set("".join(cubies)) == set(FACES):
        return _placed(dict(zip(_REID.split(), cubies, strict=True)))
    return symbols(text, size)


def cubie_stickers(arrays: Mapping[str, Any]) -> list[str]:
    """The stickers of Kociemba's arrays cp, co, ep and eo, and of cubejs's center, not yet checked."""
    cubies = {}
    for kind, listed in _KOCIEMBA.items():
        names = listed.split()
        pieces = _numbers(arrays, f"{kind}p", len(names), len(names))
        twists = _numbers(arrays, f"{kind}o", len(names), len(names[0]))
        for slot, piece, twist in zip(names, pieces, twists, strict=True):
            cubies[slot] = names[piece][-twist:] + names[piece][:-twist]
    stickers = _placed(cubies)
    if "center" in arrays:
        stickers[CENTRES] = [FACES[face] for face in _numbers(arrays, "center", 6, 6)]
    return stickers


def _numbers(arrays: Mapping[str, Any], key: str, count: int, limit: int) -> list[int]:
    words = [word.strip("'").removesuffix(".0") for word in _words(str(arrays.get(key, "")))]
    if len(words) != count or not set(words) <= set(map(str, range(limit))):
        raise InputError(f"{key} must list {count} numbers from 0 to {limit - 1}")
    return list(map(int, words))


def _placed(cubies: Mapping[str, str]) -> list[str]:
    """The stickers, if each slot such as UFR shows a cubie's colours on its faces in that order."""
    stickers, slots = list(SOLVED), {frozenset(SOLVED[i] for i in p): p for p in PIECES}
    for slot, cubie in cubies.items():
        for facelet in slots[frozenset(slot)]:
            stickers[facelet] = cubie[slot.index(SOLVED[facelet])]
    return stickers


def tolerance(size: int) -> int:
    """How many stickers may be missing or spare in text that still counts as a mistyped cube."""
    return 2 if size == 2 else 4


def read_goal(text: str, cube: Stickers) -> Stickers:
    """A goal for this cube. With the cube's own colours, it is held the same way up as the cube."""
    centres = cube[CENTRES]
    goal = read_stickers(text, start=tuple(centre for centre in centres for _ in range(9)))
    return hold_like(goal, centres) or goal


def symbols(text: str, size: int = 3) -> list[str]:
    """The stickers in a text: its characters, or its words where each colour is a word."""
    _, *labelled = _LABEL.split(text)
    faces = dict(zip(map(str.upper, labelled[::2]), labelled[1::2], strict=True))
    if len(faces) == 6:
        text = " ".join(faces[face] for face in FACES)
    words = _words(_QUOTED.sub(r"\1", _LABEL.sub(" ", text)))
    counts = Counter(word.upper() for word in words)
    if len(words) >= 4.4 * size**2 and len(counts) <= 12:
        return words
    return list("".join(words))


def _words(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text) if word]


def is_facelets(text: str, size: int = 3) -> bool:
    """Whether normalised text is meant as facelets, so that a mistyped cube is never read as a scramble.

    The letters URFDLB are moves too. Text without primes and parentheses is taken as facelets when it
    holds about as many symbols as the cube has stickers, or runs them together as no scramble does.
    """
    text, whole = _QUOTED.sub(r"\1", text), 6 * size**2
    about = range(whole - tolerance(size), whole + tolerance(size) + 1)
    words, found = _words(text), symbols(text, size)
    kinds, turns = len({symbol.upper() for symbol in found}), sum(is_turn(word, size) for word in words)
    if marks := len(re.findall(r"['()]", text)):  # a stray quote does not make 54 letters a scramble
        packed = len(words) < 6 * size + 2 and turns < len(words)
        return marks <= 2 and "(" not in text and kinds >= 5 and len(found) in about and packed
    if turns == len(words):
        longer = sum(len(word) > 1 for word in words)
        return len(words) in about and kinds >= 5 and longer <= tolerance(size) // 2
    mostly_turns = len(words) < about.start and 2 * turns > len(words)
    if mostly_turns or len(re.findall(r"[URFDLB][123]|[URFDL]w", text)) > 2 or is_santa(text):
        return False
    if 2 * len(found) >= max(whole, 5 * kinds) and 4 <= kinds <= 10:
        return True
    return any(len(word) >= 9 and len(set(word)) <= 6 and re.search(r"(\D)\1\1", word) for word in words)


def resembles_cube(text: str, size: int = 3) -> bool:
    """Whether text is an attempt at a cube, right or wrong, rather than a title or a label."""
    text = normalise(text[:MAX_CHARACTERS])
    if is_facelets(text, size) or is_santa(text):
        return True
    words = [word for word in re.split(r"[\s,:()\[\]]+", text) if word]
    turns = sum(is_turn(word, size) for word in words)
    if turns and 2 * turns >= len(words) and all(len(word) <= 3 or not word.isalpha() for word in words):
        return True
    try:
        scramble_permutation(text)
    except InputError:
        return 2 * turns > len(words)
    return any(character.isalpha() for character in text)
