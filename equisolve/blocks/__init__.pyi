from .costs import Weights as Weights
from .drawing import draw_round as draw_round
from .features import board_features as board_features, feature_action as feature_action
from .game import Game as Game, Placement as Placement
from .network import BoardEvaluator as BoardEvaluator
from .pieces import PIECES as PIECES
from .players import (
    PLAYERS as PLAYERS,
    NetworkPlayer as NetworkPlayer,
    Player as Player,
    RandomPlayer as RandomPlayer,
    TreePlayer as TreePlayer,
    make_player as make_player,
)
from .rounds import (
    Outcome as Outcome,
    Plan as Plan,
    Round as Round,
    best_placements as best_placements,
    play as play,
    play_many as play_many,
)
from .text import parse_board as parse_board, parse_piece as parse_piece
