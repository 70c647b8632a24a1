"""Scrambles and colourings of any puzzle."""

import re
from collections import Counter

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError

MAX_TEXT = 100_000
_REPEATED = re.compile(r"(.+?)([2-9]?)('?)")


def parse_moves(puzzle: Puzzle, text: str) -> list[int]:
    """Names divided by spaces or commas. A name may be followed by a count from 2 to 9, and by a prime."""
    if len(text) > MAX_TEXT:
        raise InputError(f"the scramble is longer than the limit of {MAX_TEXT:,} characters")
    known = {**getattr(puzzle, "aliases", {}), **{name: (name,) for name in puzzle.move_names}}
    moves: list[int] = []
    for number, word in enumerate(split_words(text), start=1):
        parts = _REPEATED.fullmatch(word)
        name, count, prime = (word, "", "") if word in known or not parts else parts.groups()
        if name + count in known:  # a name that ends in a digit
            name, count = name + count, ""
        if name not in known:
            some = " ".join(puzzle.move_names[:30]) + " …" * (len(puzzle.moves) > 30)
            raise InputError(
                f"word {number}, {word[:20]!r}, is not a move of {puzzle.name}, which has {some}"
            )
        once = puzzle.indices(known[name])
        moves += (puzzle.inverse_moves[once[::-1]].tolist() if prime else once) * int(count or 1)
    return moves


def parse_state(puzzle: Puzzle, text: str) -> np.ndarray:
    """The state after a scramble, or the one that shows the given colours: one for each position."""
    words = split_words(text[: MAX_TEXT + 1])
    for shown in (words, list("".join(words))):
        if Counter(shown) == Counter(colouring(puzzle, puzzle.solved)):
            if len(words) > 1 and set(words) <= set(puzzle.move_names):
                raise InputError("this is both a scramble and a colouring; for a colouring, begin with =")
            return _from_colours(puzzle, shown)
    if text.lstrip().startswith("=") or (len(words) == 1 and len(words[0]) > 20):
        words = split_words(text.lstrip()[:MAX_TEXT].removeprefix("="))
        return _from_colours(puzzle, words if len(words) == puzzle.size else list("".join(words)))
    return puzzle.play(puzzle.solved, parse_moves(puzzle, text))


def colouring(puzzle: Puzzle, state: np.ndarray) -> list[str]:
    """The colour at each position."""
    return [puzzle.colour_names[colour] for colour in puzzle.colours[np.argsort(puzzle.permutation(state))]]


def split_words(text: str) -> list[str]:
    return re.sub("[’‘′`]", "'", text).replace("\ufeff", "").replace(",", " ").split()


def _from_colours(puzzle: Puzzle, shown: list[str]) -> np.ndarray:
    """Identical pieces take their places in order. Whether the moves can reach the state is not checked."""
    if len(shown) != puzzle.size:
        raise InputError(f"{puzzle.name} has {puzzle.size} stickers, and this colouring has {len(shown)}")
    wanted, counts = Counter(colouring(puzzle, puzzle.solved)), Counter(shown)
    if odd := next(
        (colour for colour in (*(counts - wanted), *wanted) if counts[colour] != wanted[colour]), None
    ):
        raise InputError(
            f"the colouring has {counts[odd]} of {odd[:20]!r}, and {puzzle.name} has {wanted[odd]}"
        )
    colours = np.array([puzzle.colour_names.index(name) for name in shown])
    state, missing = place_pieces(puzzle, colours)
    if missing is not None:
        names = " ".join(puzzle.colour_names[puzzle.colours[sticker]] for sticker in puzzle.pieces[missing])
        raise InputError(f"the colouring lacks a piece with the colours {names}")
    if wrong := [i for i, colour in enumerate(colouring(puzzle, state)) if colour != shown[i]]:
        raise InputError(f"position {wrong[0]} never moves, and has another colour")
    return state


def place_pieces(puzzle: Puzzle, colours: np.ndarray) -> tuple[np.ndarray, int | None]:
    """The state that shows a colour number at each position, and the first piece that found no place."""
    state, free = puzzle.solved.copy(), np.ones(puzzle.size, bool)
    for piece, (stickers, places) in enumerate(zip(puzzle.stickers, puzzle.placements, strict=True)):
        fits = ((places >= 0) & free[places] & (colours[places] == puzzle.colours[stickers])).all(axis=1)
        if not fits.any():
            return state, piece
        state[piece] = fits.argmax()
        free[places[state[piece]]] = False
    return state, None
