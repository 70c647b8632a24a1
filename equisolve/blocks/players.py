"""Players: each turns a board and a hand into placements."""

from __future__ import annotations

import random
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol

import numpy as np

from equisolve.blocks.costs import SIMPLE, TUNED, Weights
from equisolve.blocks.game import Placement
from equisolve.blocks.pieces import words
from equisolve.blocks.rules import Words, children
from equisolve.blocks.search import ALL, MOBILITY, best_leaves
from equisolve.blocks.text import parse_board, parse_hand
from equisolve.errors import InputError

if TYPE_CHECKING:
    from torch import nn

    from equisolve.models.files import NetworkSource
    from equisolve.runtime.paths import PathLike

DEFAULT_PLAYER = "learned"
WIDTH, LEAVES, MAX_LEAVES = 256, 32, 10_000


class Player(Protocol):
    """The interface of a Block Sudoku player, which any object with a ``choose`` method meets.

    `play_many` shares one player among threads, so a player should keep no state between calls.
    """

    def choose(self, board: int, hand: tuple[int, ...]) -> list[Placement]:
        """Choose where to place pieces. It is called only while at least one piece fits.

        Args:
            board: The board as a bitboard. See `parse_board`.
            hand: The pieces left in this round, as indices into `PIECES`.

        Returns:
            The placements, in the order to play them. The player is asked again for any pieces left.
        """
        ...


class RandomPlayer:
    """A baseline that picks uniformly among the legal placements of all pieces in hand.

    The board and the hand seed the choice, so its games are repeatable.
    """

    def choose(self, board: int, hand: tuple[int, ...]) -> list[Placement]:
        board, hand = parse_board(board), parse_hand(hand)
        legal = [(piece, corner) for piece in hand for corner in children(*words(board), piece)[2].tolist()]
        if not legal:
            return []
        piece, corner = random.Random(f"{board} {hand}").choice(legal)
        return [Placement(piece, *divmod(corner, 9))]


class NetworkPlayer:
    """A greedy player that uses a network without any search.

    It takes the first piece in hand that fits, and places it where the network sees the least risk.

    Args:
        network: A module that maps features [batch, 460] to risks [batch], as `BoardEvaluator` does.
    """

    def __init__(self, network: nn.Module) -> None:
        self.network, self._risks = network, _as_function(network)

    def choose(self, board: int, hand: tuple[int, ...]) -> list[Placement]:
        for piece in parse_hand(hand):
            lows, highs, corners = children(*words(parse_board(board)), piece)
            if len(corners):
                return [Placement(piece, *divmod(int(corners[self._risks(lows, highs).argmin()]), 9))]
        return []


class TreePlayer:
    """A player that searches over the orders and positions of the pieces in hand.

    It places as many pieces as it can, and among those lines of play takes the best final board.

    Args:
        weights: The heuristic cost of a board. By default, the best board is the one that leaves the most
            legal placements, summed over all 59 pieces.
        positions: Try only this many of a piece's legal positions, the first in reading order. By default,
            all.
        width: The beam width, which is how many of the cheapest states are kept after each piece. If none of
            them can place the whole hand, the search is repeated without a limit. By default there is none.
        network: A module such as `BoardEvaluator`, which picks the least risky of the cheapest final boards.
        leaves: The number of final boards that ``network`` compares.
    """

    def __init__(
        self,
        weights: Weights | None = None,
        *,
        positions: int | None = None,
        width: int | None = None,
        network: nn.Module | None = None,
        leaves: int = LEAVES,
    ) -> None:
        limits = {"positions": (positions, 81), "width": (width, ALL), "leaves": (leaves, MAX_LEAVES)}
        for name, (value, most) in limits.items():
            if value is not None and not (isinstance(value, int) and 1 <= value <= most):
                raise InputError(f"{name} must be a whole number from 1 to {most:,}, not {value}")
        if weights is not None and not (any(weights) and all(w == int(w) and abs(w) <= 1e9 for w in weights)):
            raise InputError("weights are whole numbers of up to a billion in size, and not all 0")
        self.weights = MOBILITY if weights is None else Weights(*map(int, weights))
        self.positions, self.width, self.network = positions or 81, width or ALL, network
        self._risks = None if network is None else _as_function(network)
        self.leaves = 1 if network is None else leaves

    def choose(self, board: int, hand: tuple[int, ...]) -> list[Placement]:
        board, hand = parse_board(board), parse_hand(hand)  # the kernels check no index
        root = (*words(board), np.array(hand), self.weights, self.positions)
        leaves, depth = best_leaves(*root, self.width, self.leaves)
        if depth < len(hand) and self.width < ALL:
            leaves, depth = best_leaves(*root, ALL, self.leaves)
        path = int(leaves[2, self._risks(leaves[0], leaves[1]).argmin() if self._risks else 0])
        return [Placement(hand[move // 81], *divmod(move % 81, 9)) for move in path.to_bytes(depth)]


_HAND_MADE: dict[str, Callable[[], Player]] = {
    "random": RandomPlayer,
    "tree-3": lambda: TreePlayer(positions=3),
    "tree-5": lambda: TreePlayer(positions=5),
    "tree-10": lambda: TreePlayer(positions=10),
    "tree-all": TreePlayer,
    "simple": lambda: TreePlayer(SIMPLE),
    "tuned": lambda: TreePlayer(TUNED, width=WIDTH),
}
_LEARNED: dict[str, Callable[[nn.Module], Player]] = {
    "network": NetworkPlayer,
    "learned": lambda network: TreePlayer(TUNED, width=WIDTH, network=network),
}
PLAYERS = (*_HAND_MADE, *_LEARNED)


def make_player(
    name: str = DEFAULT_PLAYER, *, model: PathLike | None = None, network: NetworkSource | None = None
) -> Player:
    """Build one of the built-in players by name.

    Args:
        name: One of `PLAYERS`. "random" is a `RandomPlayer`, and "network" a `NetworkPlayer`. The rest are a
            `TreePlayer`. "tree-3", "tree-5", "tree-10" and "tree-all" try that many positions for each piece,
            "simple" and "tuned" minimise a heuristic cost, and "learned" adds a network to "tuned".
        model: A model file or run folder, for "network" and "learned". By default, the shipped model.
        network: The class of a network of your own, to load ``model`` into.

    Raises:
        InputError: If the name is unknown, or a model is given to a player that has no network.
    """
    if name in _LEARNED:
        from equisolve.blocks.network import BLOCKS
        from equisolve.models import default_model, load_model

        source = model or default_model(BLOCKS).name
        return _LEARNED[name](load_model(source, network=network, puzzle=BLOCKS).network)
    if name not in _HAND_MADE:
        raise InputError(f"unknown player {name!r}; choose from {', '.join(PLAYERS)}")
    if model or network:
        raise InputError(f"the player {name} has no network; {' and '.join(_LEARNED)} take one")
    return _HAND_MADE[name]()


_shared_player = lru_cache(make_player)


def resolve_player(player: str | Player) -> Player:
    if isinstance(player, str):
        return _shared_player(player)
    if not callable(getattr(player, "choose", None)):
        raise InputError("a player is a name, or has a method choose(board, hand)")
    return player


def _as_function(network: nn.Module) -> Callable[[Words, Words], np.ndarray]:
    from equisolve.blocks.network import as_function  # the hand-made players need no torch

    return as_function(network)
