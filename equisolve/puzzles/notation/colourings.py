"""From the colour at each position to the place of each piece, and back."""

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
    return place_pieces(puzzle, np.array([numbers[name] for name in shown]))


def place_pieces(puzzle: Puzzle, colours: np.ndarray) -> np.ndarray:
    """The state that shows a colour number at each position. Raises `InputError` if the pieces cannot."""
    state, free = puzzle.solved.copy(), np.ones(puzzle.size, bool)
    for piece, stickers in enumerate(puzzle.stickers):
        places = puzzle.placements_of(piece)
        fits = (free[places] & (colours[places] == puzzle.colours[stickers])).all(axis=1)
        if not fits.any():
            lacking = " ".join(puzzle.colour_names[puzzle.colours[at]] for at in puzzle.pieces[piece])
            raise InputError(f"the colouring lacks a piece with the colours {lacking}")
        state[piece] = places[fits.argmax(), 0]
        free[places[fits.argmax()]] = False
    if len(wrong := np.flatnonzero(shown_colours(puzzle, state) != colours)):
        raise InputError(f"position {wrong[0]} never moves, and has another colour")
    return state


def shown_colours(puzzle: Puzzle, states: np.ndarray) -> np.ndarray:
    """The colour number at each position [..., size] of states, with those of stickers that never move."""
    return puzzle.colours[np.argsort(puzzle.permutation(states))].astype(np.int16)
