"""Benchmarks of Block Sudoku. A problem names a seeded game, and an answer's moves are replayed."""

import re

from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from equisolve import blocks
from equisolve.benchmark.protocols import Answer, Case, CaseSet
from equisolve.benchmark.results import Results
from equisolve.blocks.players import DEFAULT_PLAYER
from equisolve.blocks.rounds import ROUNDS, check_games
from equisolve.drawing.figures import literal, new_figure
from equisolve.errors import InputError
from equisolve.solving.domain import Verdict
from equisolve.storage.classes import import_class
from equisolve.storage.tensors import weights_checksum


class BlockGames(CaseSet):
    """A test set of seeded Block Sudoku games.

    A problem is the text "seed game max_rounds". An answer lists its moves as three digits each: the piece's
    index in the hand as it was dealt, its row and its column. A game counts as solved when it is played
    legally to its end, or for ``max_rounds`` rounds.

    Args:
        count: The number of games.
        seed: The seed of the pieces that are dealt.
        max_rounds: The number of rounds after which a game is stopped.
    """

    medians = ("score",)

    def __init__(self, count: int = 200, seed: int = 0, max_rounds: int = ROUNDS) -> None:
        check_games(count, seed, max_rounds)
        self.name = f"Block Sudoku, seed {seed}, up to {max_rounds:,} rounds"
        self._cases = [Case(str(game), f"{seed} {game} {max_rounds}") for game in range(count)]

    def cases(self) -> list[Case]:
        """Return one case for each game."""
        return list(self._cases)

    def check(self, case: Case, solution: str) -> Verdict:
        """Replay the moves in ``solution`` on the game of ``case``, and measure the score and rounds."""
        seed, number, cap = map(int, case.problem.split())
        game = blocks.Game(seed, number)
        dealt = game.hand
        if not re.fullmatch(r"(?:[0-2][0-8][0-8])*", digits := "".join(solution.split())):
            return Verdict("malformed")
        if len(digits) > 9 * cap:
            return Verdict("wrong")
        try:
            for first in range(0, len(digits), 3):
                dealt = game.hand if first % 9 == 0 else dealt
                slot, row, column = map(int, digits[first : first + 3])
                game.place(blocks.Placement(dealt[slot], row, column))
        except InputError:
            return Verdict("wrong")
        metrics = {"score": game.score, "rounds": game.rounds, "capped": game.rounds == cap}
        return Verdict("solved" if game.rounds == cap or game.over else "unsolved", metrics)

    def plots(self, results: Results) -> dict[str, Figure]:
        """Plot each solver's distribution of scores in ``results``, as "scores"."""
        figure = new_figure(8.5, 4.5)
        axes = figure.add_subplot(xlabel="score", ylabel="share of games that score more", title=self.name)
        for solver in results.solvers:
            rows = results.rows_of(solver["name"])
            if scores := sorted(row["metrics"]["score"] for row in rows if "score" in row["metrics"]):
                shares = [1 - i / len(scores) for i in range(len(scores) + 1)]
                axes.step([0, *scores], shares, where="post", label=literal(solver["name"]))
        axes.set_xscale("symlog", linthresh=1)
        axes.set_xlim(left=0)
        axes.grid(alpha=0.25)
        if axes.lines:
            figure.legend(loc="outside right upper", fontsize=8, frameon=False)
        return {"scores": figure}


class BlockPlayer:
    """A Block Sudoku player as a benchmark solver. It runs on one core, and reports its time per round.

    Args:
        player: One of `equisolve.blocks.PLAYERS`, or a class of your own as "module.Class".
        model: A model file or run folder, for the players that have a network.
        network: The class of a network of your own, as "module.Class".
    """

    def __init__(
        self, player: str = DEFAULT_PLAYER, model: str | None = None, network: str | None = None
    ) -> None:
        if "." in player:
            self._player = import_class(player)()
        else:
            kind = import_class(network) if network else None
            self._player = blocks.make_player(player, model=model, network=kind)
        learned = getattr(self._player, "network", None)
        self.fingerprint = f"{player} {weights_checksum(learned) if learned else ''}".strip()

    def solve(self, problem: str) -> Answer:
        """Play the game that ``problem`` names, and return its moves in the format of `BlockGames`."""
        seed, game, cap = map(int, problem.split())
        rounds: list[blocks.Round] = []
        with threadpool_limits(1):
            outcome = blocks.play(self._player, seed=seed, game=game, max_rounds=cap, watch=rounds.append)
        moves = ("".join(f"{r.hand.index(p)}{row}{col}" for p, row, col in r.placements) for r in rounds)
        return Answer(" ".join(moves), effort={"ms a round": 1000 * outcome.seconds / len(rounds)})
