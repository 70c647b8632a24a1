"""The game on plain arrays. It shares only the list of pieces with the library."""

import numpy as np
from hypothesis import strategies as st

from equisolve.blocks import PIECES

SHAPES = [np.array([[cell == "#" for cell in row] for row in piece.split("/")]) for piece in PIECES]
UNITS = [np.s_[i, :] for i in range(9)] + [np.s_[:, i] for i in range(9)]
UNITS += [np.s_[r : r + 3, c : c + 3] for r in (0, 3, 6) for c in (0, 3, 6)]


def clear(board):
    full, board = [unit for unit in UNITS if board[unit].all()], board.copy()
    for unit in full:
        board[unit] = False
    return board, len(full) ** 2


def legal(board, piece):
    windows = np.lib.stride_tricks.sliding_window_view(board, SHAPES[piece].shape)
    return np.argwhere(~(windows & SHAPES[piece]).any((2, 3))).tolist()


def place(board, piece, row, column):
    board, (height, width) = board.copy(), SHAPES[piece].shape
    board[row : row + height, column : column + width] |= SHAPES[piece]
    return clear(board)


def leaves(board, hand, positions=None):
    """The boards at the end of every line of play, each with its number of placements."""
    moves = [(i, spot) for i, piece in enumerate(hand) for spot in legal(board, piece)[:positions]]
    if not moves:
        return {(0, bits(board))}
    return {
        (depth + 1, leaf)
        for i, spot in moves
        for depth, leaf in leaves(place(board, hand[i], *spot)[0], hand[:i] + hand[i + 1 :], positions)
    }


def mobility(board):
    return sum(len(legal(board, piece)) for piece in range(59))


def measures(board):
    """In the order of `Weights`."""
    walled, empty = np.pad(board, 1, constant_values=True), ~board
    up, down, left, right = walled[:-2, 1:-1], walled[2:, 1:-1], walled[1:-1, :-2], walled[1:-1, 2:]
    sides = [side & empty for side in (up, down, left, right)]
    boxes = board.reshape(3, 3, 3, 3)
    return [
        board.sum(),
        np.sum(sides),
        sides[0][::3].sum() + sides[1][2::3].sum() + sides[2][:, ::3].sum() + sides[3][:, 2::3].sum(),
        (empty & (up & down | left & right)).sum(),
        (empty & (up | down) & (left | right)).sum(),
        boxes.any((1, 3)).sum(),
        sum(empty[r : r + 3, c : c + 3].all() for r in range(7) for c in range(7)),
        boxes.all(1).sum() + boxes.all(3).sum(),
    ]


def bits(board):
    return sum(1 << int(cell) for cell in np.flatnonzero(board))


def cells(number):
    return np.array([number >> cell & 1 for cell in range(81)], bool).reshape(9, 9)


def boards(least=0.0, most=0.9):
    draws = st.tuples(st.integers(0, 2**32), st.floats(least, most))
    return draws.map(lambda draw: clear(np.random.default_rng(draw[0]).random((9, 9)) < draw[1])[0])


hands = st.lists(st.integers(0, 58), min_size=1, max_size=3).map(tuple)
