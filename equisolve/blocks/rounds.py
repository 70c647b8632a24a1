"""One hand's best placements, whole games, and many games at once."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from equisolve.blocks.game import Game, Placement
from equisolve.blocks.players import DEFAULT_PLAYER, Player, resolve_player
from equisolve.blocks.text import BoardInput, PieceInput, board_text, parse_board, parse_hand
from equisolve.errors import InputError, check_seed
from equisolve.runtime.jit import thread_count
from equisolve.runtime.progress import progress_bar

ROUNDS, MAX_ROUNDS, MAX_GAMES = 10_000, 1_000_000_000, 10_000_000
_QUEUED = 4096  # games


@dataclass(frozen=True)
class Plan:
    """A player's placements for one hand, as `best_placements` returns them.

    Attributes:
        placements: The placements, in the order to play them.
        points: The points that they score.
        board: The board that they leave, as nine rows of ``#`` and ``.`` joined by ``/``.
        complete: Whether every piece of the hand was placed.
    """

    placements: tuple[Placement, ...]
    points: int
    board: str
    complete: bool


@dataclass(frozen=True)
class Outcome:
    """The result of one game.

    Attributes:
        score: The total points.
        rounds: The number of hands that were placed completely.
        capped: Whether the game was stopped at ``max_rounds``, rather than lost.
        seconds: The time spent playing, not counting compilation or ``watch``.
        seed: The seed of the deals.
        game: Which of the seed's games it was, counted from 0.
    """

    score: int
    rounds: int
    capped: bool
    seconds: float
    seed: int
    game: int


class Round(NamedTuple):
    """One round of a game, as `play` passes it to ``watch``.

    Attributes:
        number: The round's number, counted from 1.
        board: The board before the round, as a bitboard. See `parse_board`.
        hand: The pieces that were dealt, as indices into `PIECES`.
        placements: The placements that the player made, in order.
        score: The game's score after the round.
    """

    number: int
    board: int
    hand: tuple[int, ...]
    placements: tuple[Placement, ...]
    score: int


def best_placements(
    board: BoardInput, pieces: Sequence[PieceInput], *, player: str | Player = DEFAULT_PLAYER
) -> Plan:
    """Ask a player where to place a hand on a given board. Each placement is checked against the rules.

    Args:
        board: The board, in any form that `parse_board` reads.
        pieces: One to three pieces, each in any form that `parse_piece` reads.
        player: A name from `PLAYERS`, or any `Player`.

    Example:
        >>> best_placements("######.../" + "........./" * 8, ["###"], player="tree-all").placements
        (Placement(piece=3, row=0, column=6),)
    """
    state = Game(0)
    state.board, state.hand = parse_board(board), parse_hand(pieces)
    placements = _play_hand(resolve_player(player), state)
    return Plan(placements, state.score, board_text(state.board), len(placements) == len(pieces))


def play(
    player: str | Player = DEFAULT_PLAYER,
    *,
    seed: int = 0,
    game: int = 0,
    max_rounds: int = ROUNDS,
    watch: Callable[[Round], object] | None = None,
) -> Outcome:
    """Play one game, until no piece fits or the limit of rounds is reached.

    Args:
        player: A name from `PLAYERS`, or any `Player`.
        seed: The seed of the deals.
        game: Which of the seed's games to play, counted from 0.
        max_rounds: Stop the game after this many rounds.
        watch: A function to call with each `Round` once it is played.

    Example:
        >>> outcome = play("random", max_rounds=1)
        >>> outcome.rounds, outcome.capped
        (1, True)
    """
    check_games(1, seed, max_rounds)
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
    """Play a seed's first ``games`` in parallel, and yield one `Outcome` for each, in order.

    ``threads`` does not change the scores, and is by default one for each core. ``progress`` shows a bar. The
    other arguments are those of `play`.
    """
    check_games(games, seed, max_rounds)
    return _play_many(thread_count(threads), resolve_player(player), games, seed, max_rounds, progress)


def check_games(games: int, seed: int, max_rounds: int) -> None:
    check_seed(seed)
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"games must be from 1 to {MAX_GAMES:,}, not {games}")
    if not 1 <= max_rounds <= MAX_ROUNDS:
        raise InputError(f"the cap must be from 1 to {MAX_ROUNDS:,} rounds, not {max_rounds}")


def _play_many(
    threads: int, player: Player, games: int, seed: int, max_rounds: int, progress: bool
) -> Iterator[Outcome]:
    stop = threading.Event()

    def watch(_: Round) -> None:
        if stop.is_set():  # so that Ctrl-C does not wait for a long game
            raise InterruptedError

    def play_one(game: int) -> Outcome:
        return play(player, seed=seed, game=game, max_rounds=max_rounds, watch=watch)

    bar = progress_bar("playing", games, show=progress, unit=" games", delay=2)
    with bar, threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        try:
            for first in range(0, games, _QUEUED):
                for outcome in pool.map(play_one, range(games)[first : first + _QUEUED]):
                    bar.clear()
                    yield outcome
                    bar.update()
        finally:
            stop.set()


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
