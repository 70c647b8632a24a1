"""`equisolve blocks play`."""

from __future__ import annotations

import json
import statistics
import sys
import time
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from equisolve.cli.solving import show
from equisolve.errors import InputError

if TYPE_CHECKING:
    from equisolve.blocks import Player, Round


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "play",
        help="watch one game, or play many",
        description="Show one game round by round. With --games or --json, print scores, using all cores.",
    )
    add_player_options(parser)
    add = parser.add_argument
    add("--games", type=int, metavar="N", help="play the seed's first N games")
    add("--seed", type=int, default=0, metavar="S", help="picks the deals (default: 0)")
    add("--max-rounds", type=int, default=10_000, metavar="N", help="stop a game there (default: 10000)")
    add("--threads", type=int, metavar="N", help="default: one for each core")
    add(
        "--delay",
        type=float,
        default=0.5,
        metavar="S",
        help="seconds that a terminal shows a round (default: 0.5)",
    )
    add("--json", action="store_true", help="print one JSON object for each game")
    parser.set_defaults(run=run)


def add_player_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--player",
        default="learned",
        metavar="NAME",
        help="learned (the default), network, tuned, simple, tree-all, tree-10, tree-5, tree-3 or random",
    )
    add("--model", metavar="PATH", help="a model file or run folder, for learned and network")
    add("--network", metavar="CLASS", help="the class of your own network, as module.Class")


def chosen_player(options: Namespace) -> Player:
    from equisolve.blocks import make_player
    from equisolve.io.classes import import_class

    network = import_class(options.network) if options.network else None
    return make_player(options.player, model=options.model, network=network)


def run(options: Namespace) -> int:
    from equisolve.blocks import play, play_many

    if not 0 <= options.delay <= 3600:
        raise InputError(f"--delay must be from 0 to 3,600 seconds, not {options.delay}")
    player, settings = chosen_player(options), {"seed": options.seed, "max_rounds": options.max_rounds}
    if options.games is None and not options.json:
        outcomes = iter([play(player, watch=partial(_show, options), **settings)])
    else:
        games = 1 if options.games is None else options.games
        outcomes = play_many(player, games, threads=options.threads, progress=True, **settings)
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


def _show(options: Namespace, played: Round) -> None:
    from equisolve.blocks import draw_round

    if live := sys.stdout.isatty():
        print("\x1b[H\x1b[J", end="")
    show(options, partial(draw_round, played))
    if live:
        time.sleep(options.delay)
