"""One solution, move by move: what the network sees, what it thinks, and which features drove its move."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.special import softmax
from torch import nn

from equisolve.cayley import Beam, NonCancellingWalks, Puzzle, search, seeded_generator
from equisolve.cayley.networks import device_of, evaluate, evaluating
from equisolve.cayley.tables.bidirectional import shortest_path
from equisolve.errors import InputError
from equisolve.probing.anatomy import anatomy_of
from equisolve.probing.effects import Ablations
from equisolve.probing.subject import DEPTH, Feature, Subject
from equisolve.puzzles.definitions.reach import may_be_solvable
from equisolve.puzzles.methods.models import StageSearch
from equisolve.puzzles.notation.text import parse_state, state_text

DRIVERS = 5
_STAGED_WALK = 200  # moves of the scramble that is made up for a chain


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
    """

    state: str
    stage: int
    move: str | None
    policy: dict[str, float]
    value: float | None
    solved: int
    joined: int
    drivers: list[tuple[str, int, float]]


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
    beam: int = 256,
    seed: int = 0,
) -> Followed:
    """Solve one state, and record what the network under study does at each move.

    A beam searches without the inverse state, and for a single network without an endgame table, so that the
    moves are the network's own. For a stage, the whole chain plays. If a search fails, the likeliest moves
    are shown in its place, and the result says so.

    Args:
        ablations: The network under study, with the means that replace its features.
        scramble: A scramble or a colouring of the whole puzzle. By default it is a random walk, which is
            halved until it is solved.
        features: The features that may be named as drivers. By default, all.
        beam: The width of the search.
        seed: The seed of the default scramble.

    Raises:
        InputError: If the scramble cannot be read, or no moves solve it.
    """
    subject, whole = ablations.subject, ablations.subject.whole
    chosen, walk = subject.check(features), _walk(subject, seed)
    while True:
        text = " ".join(walk) if scramble is None else scramble
        start = (
            whole.play(whole.solved, whole.indices(walk)) if scramble is None else read_scramble(whole, text)
        )
        states, plays, failure = _solve(subject, start, beam)
        if scramble is not None or failure is None or len(walk) == 1:
            break
        walk = walk[: len(walk) // 2]
    anatomy, steps = anatomy_of(whole), list[Step]()
    for index, (seen, moves) in enumerate(plays):
        stage = subject.route[index]
        policies, values = _opinions(stage, seen)
        drivers = _drivers(ablations, chosen, seen, moves) if index == subject.stage else [[]] * len(moves)
        for move, policy, value, driving in zip(moves, policies, values, drivers, strict=True):
            steps.append(Step("", index + 1, stage.puzzle.move_names[move], policy, value, 0, 0, driving))
    steps.append(Step("", steps[-1].stage if steps else 1, None, {}, None, 0, 0, []))
    counts = anatomy.home[anatomy.looks(states)].sum(1).tolist(), anatomy.joined(states).sum(0).tolist()
    return Followed(
        text,
        [
            replace(step, state=state_text(whole, state), solved=solved, joined=joined)
            for step, state, solved, joined in zip(steps, states, *counts, strict=True)
        ],
        failure,
    )


def read_scramble(puzzle: Puzzle, text: str) -> np.ndarray:
    try:
        state = parse_state(puzzle, text)
    except InputError as error:
        raise InputError(f"scramble {text!r:.40}: {error}") from None
    if not may_be_solvable(puzzle, state):
        raise InputError(f"scramble {text!r:.40}: no moves solve this state")
    return state


def _walk(subject: Subject, seed: int) -> list[str]:
    whole, length = subject.whole, _STAGED_WALK if subject.route[1:] else DEPTH
    undoing = NonCancellingWalks(length)(whole, length, seeded_generator(seed, 10)).moves.numpy()
    return [whole.move_names[move] for move in whole.inverse_moves[undoing]]


def _solve(
    subject: Subject, start: np.ndarray, width: int
) -> tuple[np.ndarray, list[tuple[np.ndarray, list[int]]], str | None]:
    """The whole puzzle's states, each stage's own states and moves, and why it failed if it did."""
    whole, states, plays = subject.whole, [start], []
    failure = None
    for number, (puzzle, network, settings, projection) in enumerate(subject.route, start=1):
        place = f"stage {number}: " if projection else ""
        if whole.is_solved(states[-1]):
            break
        if (seen := projection.project(states[-1]) if projection else states[-1]) is None:
            failure = f"{place}its moves cannot reach this state"
            break
        if network is None:
            path = shortest_path(puzzle, seen)
        else:
            assert isinstance(settings, Beam)
            beam = replace(settings, width=width, inverse=False, table_depth=None if projection else 0)
            [found] = search(puzzle, network, seen[None], beam)
            path = None if found.moves is None else puzzle.indices(found.moves)
        moves, own = path or [], [seen]
        if path is None and network is None:
            failure = f"{place}it has no network, and the state is too far for a table"
        elif path is None:
            failure, moves = (
                f"{place}a beam of {width} found no solution, so these are the likeliest moves",
                _likeliest(subject.route[number - 1], seen),
            )
        for move in moves:
            own.append(puzzle.moves[move][own[-1]])
            states.append(
                whole.play(states[-1], projection.words[puzzle.move_names[move]] if projection else [move])
            )
        plays.append((np.array(own)[:-1], moves))
        if failure:
            break
    solved = whole.is_solved(states[-1])
    return np.array(states), plays, None if solved else failure or "the stages ended short of the goal"


def _likeliest(stage: StageSearch, state: np.ndarray) -> list[int]:
    """Greedy play, until a state comes again."""
    moves, seen = list[int](), set[bytes]()
    while (
        len(moves) < DEPTH and state.tobytes() not in seen and (policy := _opinions(stage, state[None])[0][0])
    ):
        seen.add(state.tobytes())
        moves.append(int(np.argmax(list(policy.values()))))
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
    ablations: Ablations, features: list[Feature], states: np.ndarray, moves: list[int]
) -> list[list[tuple[str, int, float]]]:
    if not moves:
        return []
    whole, *without = (
        softmax(ablations.logits(states, feature), 1)[np.arange(len(moves)), moves]
        for feature in (None, *features)
    )
    return [
        [
            (features[f].point, features[f].channel, float(drops[f]))
            for f in np.argsort(-drops, kind="stable")[:DRIVERS]
            if drops[f] > 1e-4
        ]
        for drops in (whole - np.array(without)).T
    ]
