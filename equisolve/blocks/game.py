"""A seeded game, which checks every placement."""

from collections.abc import Sequence
from typing import NamedTuple

from equisolve.blocks import rules
from equisolve.blocks.pieces import PIECES, words
from equisolve.blocks.text import from_words
from equisolve.errors import InputError
from equisolve.runtime.splitmix import new_state


class Placement(NamedTuple):
    """A piece's number in `PIECES`, and the top left corner of its bounding box, counted from 0."""

    piece: int
    row: int
    column: int


class Game:
    """Game ``number`` of a seed. Its deals depend on nothing else, so every player meets the same ones.

    ``board`` is a bitboard, ``hand`` has the pieces left, and ``rounds`` counts the hands played out.

    >>> game = Game(seed=0)
    >>> game.place(Placement(game.hand[1], 0, 0)), len(game.hand), game.over
    (0, 2, False)
    """

    def __init__(self, seed: int | None = None, number: int = 0) -> None:
        if number < 0:
            raise InputError(f"games are numbered from 0, not {number}")
        self._state = new_state(seed, number)
        self.board = self.score = self.rounds = 0
        self.hand: tuple[int, ...] = rules.deal(self._state)

    @property
    def over(self) -> bool:
        """Whether no piece in hand fits."""
        return not any_fits(self.board, self.hand)

    def place(self, placement: Placement) -> int:
        """Place a piece, clear what is full, and deal again if the hand is empty. Returns the points."""
        self.board, self.hand, points = after(self.board, self.hand, placement)
        self.score += points
        if not self.hand:
            self.hand, self.rounds = rules.deal(self._state), self.rounds + 1
        return points


def any_fits(board: int, hand: Sequence[int]) -> bool:
    return any(rules.fits(*words(board), piece) for piece in hand)


def after(board: int, hand: tuple[int, ...], placement: Placement) -> tuple[int, tuple[int, ...], int]:
    """The board, the hand and the points after a placement."""
    piece, row, column = placement
    if piece not in hand:
        raise InputError(f"piece {piece!r} is not in the hand, which has {', '.join(map(str, hand))}")
    slot, points = hand.index(piece), -1
    if row in range(9) and column in range(9):
        low, high, points = rules.place(*words(board), hand[slot], int(9 * row + column))
    if points < 0:
        raise InputError(f"{PIECES[hand[slot]]} does not fit at row {row}, column {column}")
    return from_words(low, high), hand[:slot] + hand[slot + 1 :], points
