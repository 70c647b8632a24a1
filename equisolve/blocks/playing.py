"""One hand's best placements, whole games, and many games at once."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from equisolve.blocks.game import Game, Placement
from equisolve.blocks.players import DEFAULT_PLAYER, Player, resolve_player
from equisolve.blocks.text import Board, Piece, board_text, parse_board, parse_hand
from equisolve.errors import InputError
from equisolve.runtime.jit import thread_count
from equisolve.runtime.progress import progress_bar
from equisolve.runtime.splitmix import check_seed

ROUNDS, MAX_ROUNDS, MAX_GAMES = 10_000, 1_000_000_000, 10_000_000


@dataclass(frozen=True)
class Plan:
    """Placements in order, their points, and the board that they leave. ``complete`` if they use the hand."""

    placements: tuple[Placement, ...]
    points: int
    board: str
    complete: bool


@dataclass(frozen=True)
class Outcome:
    """``rounds`` counts the hands played out. A ``capped`` game was stopped, and would have scored more."""

    score: int
    rounds: int
    capped: bool
    seconds: float
    seed: int
    game: int


class Round(NamedTuple):
    """What a watcher sees: the board and hand as dealt, what was done with them, and the score after it."""

    number: int
    board: int
    hand: tuple[int, ...]
    placements: tuple[Placement, ...]
    score: int


def best_placements(board: Board, pieces: Sequence[Piece], *, player: str | Player = DEFAULT_PLAYER) -> Plan:
    """A player's placements for up to three pieces, each checked by the rules.

    >>> best_placements("######.../" + "........./" * 8, ["###"], player="tree-all").placements
    (Placement(piece=3, row=0, column=6),)
    """
    bits, hand = parse_board(board), parse_hand(pieces)
    state = Game(0)
    state.board, state.hand = bits, hand
    placements = _play_hand(resolve_player(player), state)
    return Plan(placements, state.score, board_text(state.board), len(placements) == len(hand))


def play(
    player: str | Player = DEFAULT_PLAYER,
    *,
    seed: int = 0,
    game: int = 0,
    max_rounds: int = ROUNDS,
    watch: Callable[[Round], object] | None = None,
) -> Outcome:
    """Play game number ``game`` of a seed, and call ``watch`` after each round. Its time is left out."""
    check_rounds(max_rounds)
    state, player, seconds = Game(seed, game), resolve_player(player), 0.0
    _play_hand(player, Game(seed, game))  # compiles
    for number in range(1, max_rounds + 1):
        began, board, hand = time.perf_counter(), state.board, state.hand
        placements = _play_hand(player, state)
        seconds += time.perf_counter() - began
        if watch:
            watch(Round(number, board, hand, placements, state.score))
        if state.rounds < number:
            break
    return Outcome(state.score, state.rounds, state.rounds == max_rounds, seconds, seed, game)


def play_many(
    player: str | Player = DEFAULT_PLAYER,
    games: int = 1,
    *,
    seed: int = 0,
    max_rounds: int = ROUNDS,
    threads: int | None = None,
    progress: bool = False,
) -> Iterator[Outcome]:
    """A seed's first games, in order, on all cores by default. Only their times depend on the threads."""
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"games must be from 1 to {MAX_GAMES:,}, not {games}")
    check_seed(seed)
    check_rounds(max_rounds)
    return _play_many(thread_count(threads), resolve_player(player), games, seed, max_rounds, progress)


def check_rounds(max_rounds: int) -> None:
    if not 1 <= max_rounds <= MAX_ROUNDS:
        raise InputError(f"the cap must be from 1 to {MAX_ROUNDS:,} rounds, not {max_rounds}")


def _play_many(
    threads: int, player: Player, games: int, seed: int, max_rounds: int, progress: bool
) -> Iterator[Outcome]:
    stop, pending = threading.Event(), deque[Future[Outcome]]()

    def watch(_: Round) -> None:
        if stop.is_set():  # so that Ctrl-C does not wait for a long game
            raise InterruptedError

    pool = ThreadPoolExecutor(threads)
    with (
        threadpool_limits(1, "blas"),
        progress_bar("playing", games, show=progress, unit=" games", delay=2) as bar,
    ):
        try:
            for number in range(games):
                for ahead in range(number + len(pending), min(games, number + 16 * threads)):
                    pending.append(
                        pool.submit(play, player, seed=seed, game=ahead, max_rounds=max_rounds, watch=watch)
                    )
                outcome = pending.popleft().result()
                bar.clear()
                yield outcome
                bar.update()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _play_hand(player: Player, game: Game) -> tuple[Placement, ...]:
    """Play until the next deal or the game's end. A player may not give up while a piece fits."""
    placements, size = list[Placement](), len(game.hand)
    while len(placements) < size and not game.over:
        if not (chosen := list(player.choose(game.board, game.hand) or ())):
            raise InputError("the player placed nothing, though a piece fits")
        if len(chosen) > len(game.hand):
            raise InputError(f"the player placed {len(chosen)} pieces, and the hand has {len(game.hand)}")
        for placement in chosen:
            game.place(placement)
            placements.append(Placement(*map(int, placement)))
    return tuple(placements)
