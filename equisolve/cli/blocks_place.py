"""`equisolve blocks place`."""

import json
from argparse import Namespace
from functools import partial
from typing import Any

from equisolve.cli.blocks_play import add_player_options, chosen_player
from equisolve.cli.solving import show


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "place",
        help="find the best placements for a board and a hand",
        description="Place up to three pieces. Write # for a filled cell, and a dot for an empty one.",
        epilog="Exit status: 0 if every piece is placed, 1 if not, 2 for a bad board or piece.",
    )
    parser.add_argument("board", metavar="BOARD", help="81 cells, or 9 rows with / between them")
    parser.add_argument(
        "pieces", nargs="+", metavar="PIECE", help="rows with / between them, such as '##/#.'"
    )
    add_player_options(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    from equisolve.blocks import PIECES, Round, best_placements, draw_round, parse_board
    from equisolve.blocks.text import parse_hand

    board, hand = parse_board(options.board), parse_hand(options.pieces)
    plan = best_placements(board, hand, player=chosen_player(options))
    if options.json:
        placements = [p._asdict() | {"shape": PIECES[p.piece]} for p in plan.placements]
        print(json.dumps(vars(plan) | {"placements": placements}))
    else:
        show(options, partial(draw_round, Round(1, board, hand, plan.placements, plan.points)))
    return 0 if plan.complete else 1
