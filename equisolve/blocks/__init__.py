"""Block Sudoku: place three pieces a round on a 9×9 board, and clear full rows, columns and boxes."""

from typing import TYPE_CHECKING, Any

from equisolve.blocks.costs import Weights
from equisolve.blocks.drawing import draw_round
from equisolve.blocks.features import board_features, feature_action
from equisolve.blocks.game import Game, Placement
from equisolve.blocks.pieces import PIECES
from equisolve.blocks.players import PLAYERS, NetworkPlayer, Player, RandomPlayer, TreePlayer, make_player
from equisolve.blocks.playing import Outcome, Plan, Round, best_placements, play, play_many
from equisolve.blocks.text import parse_board, parse_piece

if TYPE_CHECKING:
    from equisolve.blocks.network import BoardEvaluator

__all__ = [
    "PIECES",
    "PLAYERS",
    "BoardEvaluator",
    "Game",
    "NetworkPlayer",
    "Outcome",
    "Placement",
    "Plan",
    "Player",
    "RandomPlayer",
    "Round",
    "TreePlayer",
    "Weights",
    "best_placements",
    "board_features",
    "draw_round",
    "feature_action",
    "make_player",
    "parse_board",
    "parse_piece",
    "play",
    "play_many",
]


def __getattr__(name: str) -> Any:
    if name == "BoardEvaluator":  # on first use, since the hand-made players need no torch
        from equisolve.blocks.network import BoardEvaluator

        return BoardEvaluator
    raise AttributeError(f"module 'equisolve.blocks' has no attribute {name!r}")
