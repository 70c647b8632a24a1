"""A seeded game, which checks every placement."""

from typing import NamedTuple

from equisolve.blocks import rules
from equisolve.blocks.pieces import PIECES, from_words, words
from equisolve.errors import InputError
from equisolve.runtime.splitmix import new_state


class Placement(NamedTuple):
    """A move, which puts one piece on the board.

    Attributes:
        piece: The piece's index in `PIECES`.
        row: The top row of the piece's bounding box, counted from 0.
        column: The left column of its bounding box, counted from 0.
    """

    piece: int
    row: int
    column: int


class Game:
    """The state of one game of Block Sudoku, which checks every placement.

    Each round deals a hand of three pieces. Full rows, columns and 3×3 boxes are cleared, and clearing k of
    them with one piece scores k² points. The game ends when no piece in hand fits.

    Args:
        seed: The seed of the deals. By default, a random one.
        number: Which of the seed's games to play. The deals depend only on this and the seed, so every player
            gets the same pieces.

    Attributes:
        board: The board as a bitboard, an integer in which bit ``9 * row + column`` marks a filled cell.
        hand: The pieces left in this round, as indices into `PIECES`.
        score: The points so far.
        rounds: The number of hands that have been placed completely.

    Example:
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
        return not any(rules.children(*words(self.board), piece).size for piece in self.hand)

    def place(self, placement: Placement) -> int:
        """Place a piece, clear any full rows, columns and boxes, and deal again if the hand is empty.

        Returns:
            The points that this placement scores.

        Raises:
            InputError: If the piece is not in the hand, or does not fit there.
        """
        self.board, self.hand, points = after(self.board, self.hand, placement)
        self.score += points
        if not self.hand:
            self.hand, self.rounds = rules.deal(self._state), self.rounds + 1
        return points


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
