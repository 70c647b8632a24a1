"""Scrambles and colourings of any puzzle."""

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.puzzles.notation.colourings import shown_colours
from equisolve.puzzles.notation.notation import colour_word, notation_of


def parse_moves(puzzle: Puzzle, text: str) -> list[int]:
    """Convert a sequence in the puzzle's notation to the indices of its moves."""
    return notation_of(puzzle).moves(text)


def parse_state(puzzle: Puzzle, text: str) -> np.ndarray:
    """Convert text to a state of shape [pieces]. Whether moves can solve it is not checked.

    Args:
        puzzle: The puzzle.
        text: A scramble, the colour at each position, or a state as the puzzle's own file format writes it.

    Raises:
        InputError: If the text cannot be read, or its colours do not make up the puzzle's pieces.

    Example:
        >>> ring = Puzzle("ring", {"turn": [1, 2, 0], "back": [2, 0, 1]}, colours="abc")
        >>> parse_state(ring, "(turn)2").tolist(), parse_state(ring, "b c a").tolist()
        ([2, 0, 1], [2, 0, 1])
    """
    return notation_of(puzzle).read(text)[0]


def colouring(puzzle: Puzzle, state: np.ndarray) -> list[str]:
    """Return the name of the colour at each position.

    Args:
        puzzle: The puzzle.
        state: One state, of shape [pieces].
    """
    return [puzzle.colour_names[colour] for colour in shown_colours(puzzle, state)]


def state_text(puzzle: Puzzle, state: np.ndarray) -> str:
    """Write a state as a line that `parse_state` reads. It begins with = only where that is needed."""
    colours = list(map(colour_word, colouring(puzzle, state)))
    if puzzle.size > 20 and all(len(colour) == 1 and colour.isalpha() for colour in colours):
        return "".join(colours)
    plain = colours[0][0].isalnum() and not set(colours) <= set(puzzle.move_names)
    return " ".join(colours if plain else ["=", *colours])
