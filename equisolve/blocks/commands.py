"""The ``equisolve blocks`` commands."""

import json
import statistics
import sys
import time
from argparse import Namespace
from functools import partial
from typing import Any

from equisolve import blocks  # which loads each name on first use
from equisolve.cli.options import Add, add_command, command_group, network_class
from equisolve.cli.output import show
from equisolve.errors import InputError


def add_commands(commands: Any) -> None:
    group = command_group(commands, "blocks", "play Block Sudoku")
    _add_play(group)
    _add_place(group)


def _add_play(commands: Any) -> None:
    add = add_command(commands, "play", _play, "watch one game, or play many")
    _add_player_options(add)
    add("--games", type=int, metavar="N", help="play the seed's first N games")
    add("--seed", type=int, default=0, metavar="S", help="picks the deals (default: 0)")
    add("--max-rounds", type=int, default=10_000, metavar="N", help="stop a game there (default: 10000)")
    add("--threads", type=int, metavar="N", help="default: one for each core")
    add("--delay", type=float, default=0.5, metavar="S", help="seconds between rounds shown (default: 0.5)")
    add("--json", action="store_true", help="print one JSON object for each game")


def _add_player_options(add: Add) -> None:
    add(
        "--player",
        default="learned",
        metavar="NAME",
        help="learned (the default), network, tuned, simple, tree-all, tree-10, tree-5, tree-3 or random",
    )
    add("--model", metavar="PATH", help="a model file or run folder, for learned and network")
    add("--network", metavar="CLASS", help="the class of your own network, as module.Class")


def _chosen_player(options: Namespace) -> "blocks.Player":
    return blocks.make_player(options.player, model=options.model, network=network_class(options))


def _play(options: Namespace) -> int:
    """Show one game round by round. With --games or --json, print scores, using all cores."""
    if not 0 <= options.delay <= 3600:
        raise InputError(f"--delay must be from 0 to 3,600 seconds, not {options.delay}")
    player, settings = _chosen_player(options), {"seed": options.seed, "max_rounds": options.max_rounds}
    if options.games is None and not options.json:
        outcomes = iter([blocks.play(player, watch=partial(_show, options), **settings)])
    else:
        games = 1 if options.games is None else options.games
        outcomes = blocks.play_many(player, games, threads=options.threads, progress=True, **settings)
    scores, capped = [], 0
    for outcome in outcomes:
        scores.append(outcome.score)
        capped += outcome.capped
        line = f"game {outcome.game}: score {outcome.score:,} in {outcome.rounds:,} rounds"
        print(json.dumps(vars(outcome)) if options.json else line + ", capped" * outcome.capped, flush=True)
    if len(scores) > 1 and not options.json:
        mean, median = statistics.fmean(scores), statistics.median(scores)
        print(f"mean {mean:,.1f}, median {median:,.1f}, {capped:,} capped")
    return 0


def _show(options: Namespace, played: "blocks.Round") -> None:
    if live := sys.stdout.isatty():
        print("\x1b[H\x1b[J", end="")
    show(options, partial(blocks.draw_round, played))
    if live:
        time.sleep(options.delay)


def _add_place(commands: Any) -> None:
    add = add_command(commands, "place", _place, "find the best placements for a board and a hand")
    add("board", metavar="BOARD", help="81 cells, or 9 rows with / between them")
    add("pieces", nargs="+", metavar="PIECE", help="rows with / between them, as in '##/#.'")
    _add_player_options(add)
    add("--json", action="store_true", help="print one JSON object")


def _place(options: Namespace) -> int:
    """Place up to three pieces. Write # for a filled cell, and a dot for an empty one.

    Exit status: 0 if every piece is placed, 1 if not, 2 for a bad board or piece.
    """
    from equisolve.blocks.text import parse_hand

    board, hand = blocks.parse_board(options.board), parse_hand(options.pieces)
    plan = blocks.best_placements(board, hand, player=_chosen_player(options))
    if options.json:
        placements = [p._asdict() | {"shape": blocks.PIECES[p.piece]} for p in plan.placements]
        print(json.dumps(vars(plan) | {"placements": placements}))
    else:
        show(options, partial(blocks.draw_round, blocks.Round(1, board, hand, plan.placements, plan.points)))
    return 0 if plan.complete else 1
