"""Small programs that choose a move by looking ahead, over scores that follow from the moves alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley import PairHeuristic, PairSettings, Puzzle
from equisolve.cayley.engine import engine_for
from equisolve.errors import InputError
from equisolve.kernels import available
from equisolve.probing.anatomy import anatomy_of

SCORES = ("joined pairs", "solved pieces", "near heuristic", "wide heuristic")
GUIDE = np.array([0, 0, 0.25, 0.125], np.float32)  # the weights by which sequences are kept, before any fit
MAX_MOVES, MAX_AHEAD, MAX_WIDTH = 256, 16, 1024
_HEURISTICS = (
    PairSettings(horizon=8, partners=2, singles=0),
    PairSettings(horizon=10, partners=6, singles=4),
)
_USUAL_MOVES, _USUAL_WORK = 12, 27_000  # past which the width shrinks
_AT_ONCE = 2**14  # sequences


class TooManyMovesError(InputError):
    """The puzzle has too many moves to look ahead in."""


class Level(NamedTuple):
    """The sequences of one length that are kept, as arrays [states, first moves, width, …].

    Attributes:
        states: Where each sequence ends.
        heuristics: How much it raises each of the two pair heuristics.
        unused: −∞ where there are too few sequences to fill the width, and otherwise 0.
        parents: The place in the level before of the sequence that it extends.
        moves: Its last move.
    """

    states: np.ndarray
    heuristics: np.ndarray
    unused: np.ndarray
    parents: np.ndarray
    moves: np.ndarray


class LookAhead:
    """Lists the most promising sequences that start with each move. No sequence cancels its own moves.

    Attributes:
        moves: The indices of the moves that a solution may hold.
        work: The terms that it takes to extend one sequence for each first move.
        width: The sequences kept for each first move and length. It is the given width, or less on a puzzle
            with over 12 moves or with many pieces, so that a state costs about the same on any puzzle.
    """

    def __init__(self, puzzle: Puzzle, width: int) -> None:
        self.puzzle, self.moves = puzzle, puzzle.listed
        count = len(self.moves)
        if count > MAX_MOVES:
            raise TooManyMovesError(f"{puzzle.name} has {count} moves, over a look-ahead's {MAX_MOVES}")
        if not 1 <= width <= MAX_WIDTH:
            raise InputError(f"a look-ahead's width is from 1 to {MAX_WIDTH:,}, not {width}")
        self._heuristics = _heuristics(puzzle)
        self.work = count * sum(heuristic.work for heuristic in self._heuristics)
        self.width = max(1, int(width * min(1, _USUAL_MOVES / count, _USUAL_WORK / self.work)))
        self._automaton = engine_for(puzzle).automaton.numpy()

    def parts(self, states: np.ndarray) -> list[np.ndarray]:
        """Split states into parts whose `levels` take little memory."""
        size = max(1, _AT_ONCE // (len(self.moves) * self.width))
        return np.split(states, range(size, len(states), size))

    def idle(self, states: np.ndarray) -> np.ndarray:
        """Booleans [n, first moves] for the moves that change nothing in a state, as many in a stage do."""
        engine, rows = engine_for(self.puzzle), torch.tensor(states)
        return (engine.child_keys(rows) == engine.keys(rows)[:, None]).numpy()[:, self.moves]

    def levels(self, states: np.ndarray, ahead: int) -> Iterator[Level]:
        """Yield the sequences of 1 to ``ahead`` moves from states [n, pieces]."""
        count, shape = len(self.puzzle.moves), (len(states), len(self.moves), 1)
        moves = np.broadcast_to(self.moves[:, None], shape)
        level = Level(
            self.puzzle.moves[moves[..., None], states[:, None, None]],
            self._gains(states)[:, self.moves, None],
            np.zeros(shape, np.float32),
            np.zeros(shape, int),
            moves,
        )
        contexts = self._automaton[0, moves].clip(0)
        rows = np.arange(shape[0])[:, None, None], np.arange(shape[1])[:, None]
        yield level
        for _ in range(1, ahead):
            raised = level.heuristics[..., None, :] + self._gains(level.states)
            following = self._automaton[contexts]
            unused = np.where(following < 0, -np.inf, level.unused[..., None])
            promise = GUIDE[2] * raised[..., 0] + GUIDE[3] * raised[..., 1] + unused
            ranked = torch.from_numpy(promise).flatten(2)
            kept = ranked.topk(min(self.width, ranked.shape[2]), sorted=False).indices.numpy()
            parents, moves = np.divmod(kept, count)
            ends = self.puzzle.moves.take(self.puzzle.size * moves[..., None] + level.states[*rows, parents])
            level = Level(ends, raised[*rows, parents, moves], unused[*rows, parents, moves], parents, moves)
            contexts = following[*rows, parents, moves]
            yield level

    def scores(self, level: Level) -> np.ndarray:
        """The `SCORES` of a level's sequences, as an array [scores, states, first moves, width]."""
        anatomy = anatomy_of(self.puzzle)
        present = anatomy.present(level.states.reshape(-1, len(self.puzzle.pieces)))
        joined = present[anatomy.bonds[:, 0]] & present[anatomy.bonds[:, 1]]
        counts = [
            held.sum(0, np.uint16).reshape(level.unused.shape) for held in (joined, present[anatomy.home])
        ]
        return np.stack([*counts, *np.moveaxis(level.heuristics, -1, 0)], dtype=np.float32)

    def _gains(self, states: np.ndarray) -> np.ndarray:
        """How much each move raises each heuristic [..., moves, 2]. A kernel does not check the states."""
        rows, gains = states.reshape(-1, states.shape[-1]), []
        for heuristic in self._heuristics:
            kernel = heuristic.kernel_for(self.puzzle) if available() else None
            gains.append(kernel(rows)[:, :-1] if kernel else np.asarray(heuristic(torch.tensor(rows)).logits))
        return np.stack(gains, -1).reshape(*states.shape[:-1], len(self.puzzle.moves), len(gains))


@lru_cache(maxsize=4)
def _heuristics(puzzle: Puzzle) -> list[PairHeuristic]:
    return [PairHeuristic(puzzle, settings) for settings in _HEURISTICS]


def outlooks(worths: Iterable[np.ndarray]) -> np.ndarray:
    """Soft maxima [k, n, moves] over sequences of up to k moves, from each level's [n, moves, width]."""
    by_length = [torch.from_numpy(worth).logsumexp(-1).numpy() for worth in worths]
    return np.logaddexp.accumulate(np.array(by_length, float))


def lead(values: np.ndarray) -> np.ndarray:
    """How far each move's value [..., moves] is above the mean over the moves."""
    return np.asarray(values - values.mean(-1, keepdims=True))


def terms(worths: Iterable[np.ndarray], idle: np.ndarray) -> np.ndarray:
    """What a program weighs [k + 1, n, moves], each with a mean of 0 over the moves.

    The first k are what each further move adds to the `outlooks` of the moves that are not idle. The last
    marks those that are.
    """
    growth = np.diff(outlooks(worths), axis=0, prepend=0) * ~idle
    usual = growth.sum(2, keepdims=True) / (~idle).sum(1, keepdims=True).clip(1)
    return np.concatenate([(growth - usual) * ~idle, lead(idle[None])])


@dataclass(frozen=True)
class Program:
    """A soft look-ahead. Calling it on states gives logits, so it can play in any search.

    A sequence's *worth* is a weighted sum of the scores of the state where it ends. A move's *outlook* at k
    is the soft maximum of the worth of the sequences of up to k moves that start with it. Its logit is a
    weighted sum of how much that outlook grows with each k. An *idle* move, which changes nothing, has a
    logit of its own.

    Attributes:
        look_ahead: What lists the sequences.
        weights: The weights of joined pairs, solved pieces, and the near and the wide pair heuristic.
        steps: The weight of each move ahead.
        idle: The logit of an idle move, relative to the mean of the others.
    """

    look_ahead: LookAhead
    weights: np.ndarray
    steps: np.ndarray
    idle: float = 0.0

    def __call__(self, states: Tensor) -> Tensor:
        """Return CPU logits [n, moves] for states [n, pieces]."""
        look_ahead, found = self.look_ahead, []
        for part in look_ahead.parts(states.cpu().numpy()):
            worths = map(self._worth, look_ahead.levels(part, len(self.steps)))
            found.append(np.tensordot([*self.steps, self.idle], terms(worths, look_ahead.idle(part)), 1))
        logits = np.full((len(states), len(look_ahead.puzzle.moves)), -np.inf, np.float32)
        logits[:, look_ahead.moves] = np.concatenate(found)
        return torch.from_numpy(logits)

    def best_sequence(self, state: np.ndarray, move: int) -> list[int]:
        """Return the sequence of most worth, of any length, among those that start with a move."""
        levels = list(self.look_ahead.levels(state[None], len(self.steps)))
        first = self.look_ahead.moves.tolist().index(move)
        worths = [self._worth(level)[0, first] for level in levels]
        last = int(np.argmax([worth.max() for worth in worths]))
        place, backwards = worths[last].argmax(), []
        for level in levels[last::-1]:
            backwards.append(int(level.moves[0, first, place]))
            place = level.parents[0, first, place]
        return backwards[::-1]

    def _worth(self, level: Level) -> np.ndarray:
        return np.asarray(np.tensordot(self.weights, self.look_ahead.scores(level), 1) + level.unused)
