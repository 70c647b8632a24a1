"""From the colour at each position to the place of each piece."""

from collections import Counter

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError


def from_colours(puzzle: Puzzle, shown: list[str]) -> np.ndarray:
    """Identical pieces take their places in order. Whether the moves can reach the state is not checked."""
    if len(shown) != puzzle.size:
        raise InputError(f"{puzzle.name} has {puzzle.size} stickers, and this colouring has {len(shown)}")
    names = puzzle.colour_names
    wanted, counts = Counter(names[colour] for colour in puzzle.colours), Counter(shown)
    if odd := [colour for colour in (*(counts - wanted), *wanted) if counts[colour] != wanted[colour]]:
        raise InputError(
            f"the colouring has {counts[odd[0]]} of {odd[0][:20]!r}, and {puzzle.name} has {wanted[odd[0]]}"
        )
    numbers = {name: number for number, name in enumerate(names)}
    colours = np.array([numbers[name] for name in shown])
    state, missing = place_pieces(puzzle, colours)
    if missing is not None:
        lacking = " ".join(names[puzzle.colours[sticker]] for sticker in puzzle.pieces[missing])
        raise InputError(f"the colouring lacks a piece with the colours {lacking}")
    if len(wrong := np.flatnonzero(puzzle.colours[np.argsort(puzzle.permutation(state))] != colours)):
        raise InputError(f"position {wrong[0]} never moves, and has another colour")
    return state


def place_pieces(puzzle: Puzzle, colours: np.ndarray) -> tuple[np.ndarray, int | None]:
    """The state that shows a colour number at each position, and the first piece that found no place."""
    state, free = puzzle.solved.copy(), np.ones(puzzle.size, bool)
    for piece, stickers in enumerate(puzzle.stickers):
        places = puzzle.placements_of(piece)
        fits = (free[places] & (colours[places] == puzzle.colours[stickers])).all(axis=1)
        if not fits.any():
            return state, piece
        state[piece] = places[fits.argmax(), 0]
        free[places[fits.argmax()]] = False
    return state, None


def arrangement_of(puzzle: Puzzle, colours: np.ndarray) -> np.ndarray | None:
    """The state that shows a colour number at each position, or None if the pieces cannot show those."""
    state, missing = place_pieces(puzzle, colours)
    fits = missing is None and np.array_equal(puzzle.colours[np.argsort(puzzle.permutation(state))], colours)
    return state if fits else None
