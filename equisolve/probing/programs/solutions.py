"""One solution, move by move: what the network sees, what it thinks, and which features drove its move."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import torch
from scipy.special import softmax
from torch import nn

from equisolve.cayley import Beam, NonCancellingWalks, Puzzle, search, seeded_generator
from equisolve.cayley.networks import device_of, evaluate, evaluating
from equisolve.cayley.tables.bidirectional import shortest_path
from equisolve.errors import InputError, errors_in
from equisolve.probing.anatomy import anatomy_of
from equisolve.probing.effects import Ablations
from equisolve.probing.programs.lookahead import Program
from equisolve.probing.programs.reasons import Reason, reason_for
from equisolve.probing.subject import DEPTH, Feature, Subject
from equisolve.puzzles.definitions.reach import may_be_solvable
from equisolve.puzzles.methods.models import StageSearch
from equisolve.puzzles.notation.text import parse_state, state_text
from equisolve.runtime.progress import progress_bar

DRIVERS = 5
_STAGED_WALK = 200  # moves of the scramble that is made up for a chain

_Way = tuple[np.ndarray, list[tuple[np.ndarray, list[int]]], str | None]
"""The whole puzzle's states, each stage's own states and moves, and why it failed if it did."""


@dataclass(frozen=True)
class Step:
    """One state on the way to the goal.

    Attributes:
        state: The colour at each position of the whole puzzle.
        stage: The stage that plays here, counted from 1.
        move: The move that was played, or None in the last state.
        policy: The probability of each of the stage's moves. It is empty without a network or a move.
        value: The network's estimate of the moves left in its stage, or None.
        solved: The number of solved pieces.
        joined: The number of joined pairs.
        drivers: Up to five features as (point, channel, drop), where the drop is the probability that the
            move loses when the feature is replaced by its mean. It is empty outside the stage under study.
        reason: A program's account of the move, or None without a program and outside that stage.
    """

    state: str
    stage: int
    move: str | None
    policy: dict[str, float]
    value: float | None
    solved: int
    joined: int
    drivers: list[tuple[str, int, float]]
    reason: Reason | None = None


@dataclass(frozen=True)
class Followed:
    """A scramble, and the way that the networks take from it.

    Attributes:
        scramble: The scramble or colouring as it was given.
        steps: Each state in turn.
        failure: Why the last state is not the goal, or None if replaying the moves shows that it is.
    """

    scramble: str
    steps: list[Step]
    failure: str | None


def follow_solution(
    ablations: Ablations,
    scramble: str | None = None,
    *,
    features: Iterable[tuple[str, int]] | None = None,
    program: Program | None = None,
    beam: int = 256,
    seed: int = 0,
    progress: bool = False,
) -> Followed:
    """Solve one state, and record what the network under study does at each move.

    A beam searches without the inverse state, and for a single network without an endgame table, so that the
    moves are the network's own. For a stage, the whole chain plays. If a search fails, the likeliest moves
    are shown in its place, and the result says so.

    Args:
        scramble: A scramble or a colouring of the whole puzzle. By default it is a random walk, which is
            halved until it is solved.
        features: Those that may be named as drivers. By default, all.
        program: The program of an `Explanation`, in whose terms each move is to be explained.
        beam: The width of the search.

    Raises:
        InputError: If the scramble cannot be read, or no moves solve it.
    """
    subject, whole = ablations.subject, ablations.subject.whole
    chosen = subject.check(features)
    if scramble is None:
        scramble, (states, plays, failure) = _solved_walk(subject, beam, seed)
    else:
        states, plays, failure = _solve(subject, read_scramble(whole, scramble), beam)
    anatomy, steps = anatomy_of(whole), list[Step]()
    texts = [state_text(whole, state) for state in states]
    solved = anatomy.home[anatomy.looks(states)].sum(1).tolist()
    joined = anatomy.joined(states).sum(0).tolist()
    for index, (seen, moves) in enumerate(plays):
        stage = subject.route[index]
        studied = index == subject.stage
        drivers = _drivers(ablations, chosen, seen, moves, progress) if studied else [[]] * len(moves)
        for state, move, policy, value, driving in zip(
            seen, moves, *_opinions(stage, seen), drivers, strict=True
        ):
            at, name = len(steps), stage.puzzle.move_names[move]
            reason = reason_for(program, state, move) if program and studied else None
            steps.append(
                Step(texts[at], index + 1, name, policy, value, solved[at], joined[at], driving, reason)
            )
    steps.append(Step(texts[-1], steps[-1].stage if steps else 1, None, {}, None, solved[-1], joined[-1], []))
    return Followed(scramble, steps, failure)


def read_scramble(puzzle: Puzzle, text: str) -> np.ndarray:
    with errors_in(f"scramble {text!r:.40}"):
        state = parse_state(puzzle, text)
        if not may_be_solvable(puzzle, state):
            raise InputError("no moves solve this state")
    return state


def _solved_walk(subject: Subject, width: int, seed: int) -> tuple[str, _Way]:
    """A random scramble, halved until it is solved, and the way from it."""
    whole, length = subject.whole, _STAGED_WALK if subject.route[1:] else DEPTH
    walk = whole.inverse_moves[NonCancellingWalks(length)(whole, length, seeded_generator(seed, 10)).moves]
    while True:
        states, plays, failure = _solve(subject, whole.play(whole.solved, walk), width)
        if failure is None or len(walk) == 1:
            return " ".join(whole.move_names[move] for move in walk), (states, plays, failure)
        walk = walk[: len(walk) // 2]


def _solve(subject: Subject, start: np.ndarray, width: int) -> _Way:
    whole, states, plays, failure = subject.whole, [start], [], None
    for number, stage in enumerate(subject.route, start=1):
        if failure or whole.is_solved(states[-1]):
            break
        puzzle, projection = stage.puzzle, stage.projection
        seen = projection.project(states[-1]) if projection else states[-1]
        moves, failure = _search(stage, seen, width)
        if failure and projection:
            failure = f"stage {number}: {failure}"
        own = [seen]
        for move in moves:
            own.append(puzzle.moves[move][own[-1]])
            word = projection.words[puzzle.move_names[move]] if projection else [move]
            states.append(whole.play(states[-1], word))
        plays.append((np.array(own[:-1]), moves))
    solved = whole.is_solved(states[-1])
    return np.array(states), plays, None if solved else failure or "the stages ended short of the goal"


def _search(stage: StageSearch, state: np.ndarray | None, width: int) -> tuple[list[int], str | None]:
    """One stage's moves, and why they are no solution if they are not."""
    if state is None:
        return [], "its moves cannot reach this state"
    if stage.network is None:
        path = shortest_path(stage.puzzle, state)
        return path or [], "it has no network, and the state is too far for a table" if path is None else None
    assert isinstance(stage.settings, Beam)
    beam = replace(stage.settings, width=width, inverse=False, table_depth=None if stage.projection else 0)
    [found] = search(stage.puzzle, stage.network, state[None], beam)
    if found.moves is not None:
        return stage.puzzle.indices(found.moves), None
    return _likeliest(stage, state), f"a beam of {width} found no solution, so these are the likeliest moves"


def _likeliest(stage: StageSearch, state: np.ndarray) -> list[int]:
    """Greedy play, until a state comes again."""
    moves, seen = list[int](), set[bytes]()
    while len(moves) < DEPTH and state.tobytes() not in seen:
        [policy], _ = _opinions(stage, state[None])
        if not policy:
            break
        seen.add(state.tobytes())
        moves.append(int(max(stage.puzzle.listed, key=list(policy.values()).__getitem__)))
        state = stage.puzzle.moves[moves[-1]][state]
    return moves


def _opinions(stage: StageSearch, states: np.ndarray) -> tuple[list[dict[str, float]], list[float | None]]:
    logits = values = None
    if isinstance(stage.network, nn.Module) and len(states):
        with evaluating(stage.network):
            logits, values = evaluate(stage.network, torch.from_numpy(states).to(device_of(stage.network)))
    rows = [] if logits is None else logits.softmax(1).tolist()
    policies = [dict(zip(stage.puzzle.move_names, row, strict=True)) for row in rows]
    return policies or [{}] * len(states), [None] * len(states) if values is None else values.tolist()


def _drivers(
    ablations: Ablations, features: list[Feature], states: np.ndarray, moves: list[int], progress: bool
) -> list[list[tuple[str, int, float]]]:
    if not moves:
        return []
    played = np.arange(len(moves)), moves
    ablated = progress_bar("drivers", len(features), show=progress, unit=" features", iterable=features)
    intact, *without = (softmax(ablations.logits(states, one), 1)[played] for one in chain([None], ablated))
    drivers = []
    for drops in (intact - np.array(without)).T:
        strongest = [f for f in np.argsort(-drops, kind="stable")[:DRIVERS] if drops[f] > 1e-4]
        drivers.append([(features[f].point, features[f].channel, float(drops[f])) for f in strongest])
    return drivers
