"""How much of a network's policy a small look-ahead program explains."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import approx_fprime, least_squares

from equisolve.cayley import as_predictor
from equisolve.cayley.engine import engine_for
from equisolve.errors import InputError
from equisolve.probing.effects import greedy_solves, short_scrambles
from equisolve.probing.layers.linear import TooFewStatesError, untrained_subject
from equisolve.probing.programs.lookahead import GUIDE, MAX_AHEAD, SCORES, LookAhead, Program, lead, terms
from equisolve.probing.subject import DEPTH, WALKED, Subject, one_in_three
from equisolve.probing.uncertainty import jackknife
from equisolve.runtime.progress import progress_bar

MAX_SEQUENCES = 10**8  # that are held in memory, at 20 bytes each
_BANDS = ((10, 11), (12, 14), (15, 17), (18, 20))
_ALONE = {"joined pairs": [0], "solved pieces": [1], "pair heuristic": [2, 3]}
_REACHES, _FIT_STEPS = (1, 2, 3, 4, 8), 20
_RULED_OUT = -30.0  # stands for a log-probability of −∞

Row = dict[str, Any]


@dataclass(frozen=True)
class Explanation:
    """A `Program` that was fitted to a network's logits, and how well it does on held-out states.

    Logits are taken relative to their mean in each state. Agreement is the share of states in which the
    program's likeliest move is the network's.

    Attributes:
        program: The program that looks furthest ahead.
        explained: One less its squared error as a share of the squared logits, each summed over all states
            and moves. So the states in which the network is surest count most.
        error: The standard error of that share.
        median: The median of the same share in a single state, where all states count alike.
        by_walk: The share that is explained by knowing only the move that undoes the walk.
        by_idle: The share that is explained by knowing only which moves change nothing.
        fitted: The number of states that the weights were fitted on.
        held_out: The number of other states, on which all figures are measured.
        by_ahead: A row for 1, 2, 3, 4 and 8 moves ahead, up to the most, which is last. Each has its own fit.
            "untrained" marks such a fit to an untrained copy. "solves" is the share of scrambles of 7 to 14
            moves that the program solves within 16 by playing its likeliest move.
        by_depth: A row for each band of the walks' lengths.
        by_score: A row for each score by itself, two moves ahead, where few or no sequences are left out.
    """

    program: Program = field(repr=False)
    explained: float
    error: float
    median: float
    by_walk: float
    by_idle: float
    fitted: int
    held_out: int
    by_ahead: list[Row] = field(repr=False)
    by_depth: list[Row] = field(repr=False)
    by_score: list[Row] = field(repr=False)

    def as_data(self) -> Row:
        """Return the fields as plain data, with the program's width and weights in its place."""
        program, figures = self.program, {key: value for key, value in vars(self).items() if key != "program"}
        weights = dict(zip(SCORES, program.weights.tolist(), strict=True))
        return figures | {
            "width": program.look_ahead.width,
            "weights": weights,
            "steps": program.steps.tolist(),
            "idle": program.idle,
        }


class _Scored(NamedTuple):
    """One level's scores [scores, n, moves, width], and its unused places [n, moves, width]."""

    scores: np.ndarray
    unused: np.ndarray

    def worth(self, weights: np.ndarray) -> np.ndarray:
        return np.asarray(np.tensordot(weights, self.scores, 1) + self.unused)


def explain_policy(
    subject: Subject,
    *,
    ahead: int = 8,
    width: int = 64,
    states: int = 1100,
    scrambles: int = 48,
    seed: int = 0,
    progress: bool = False,
) -> Explanation:
    """Fit look-ahead programs of up to ``ahead`` moves to a network's logits, by least squares.

    Args:
        ahead: The most moves ahead, up to 16. A program has a weight for each, four for its scores,
            and one for idle moves if the puzzle has any.
        width: The sequences kept for each first move and length, up to 1,024. Large puzzles keep fewer.
        states: The number of random walks of 10 to 20 moves, each of which gives one state. A third are
            fitted on and the rest are held out, and no state is on both sides.
        scrambles: The number of scrambles that each program tries to solve.

    Raises:
        InputError: If the puzzle has over 256 moves, or too few states to hold any out.

    Example::

        explanation = explain_policy(Subject("cube-48-v2"))
        explanation.explained, explanation.program.weights
    """
    puzzle, look_ahead = subject.puzzle, LookAhead(subject.puzzle, width)
    if not (1 <= ahead <= MAX_AHEAD and min(states, scrambles) >= 1):
        raise InputError(f"need ahead from 1 to {MAX_AHEAD}, a state and a scramble")
    sequences = states * len(look_ahead.moves) * look_ahead.width * ahead
    if sequences > MAX_SEQUENCES:
        raise InputError(f"that makes {sequences:,} sequences, and the limit is {MAX_SEQUENCES:,}")
    depths = np.resize(WALKED, states)
    walks, ends = subject.walks(states * DEPTH, seed, 12), DEPTH * np.arange(states) + depths - 1
    rows, undoing = walks.states.numpy()[ends], walks.moves.numpy()[ends]
    fitted = one_in_three(puzzle, rows)
    if fitted.all() or not fitted.any():
        raise TooFewStatesError(f"{puzzle.name} gave too few states to hold any out")
    policies = (
        one.policy(rows).nan_to_num(neginf=_RULED_OUT) for one in (subject, untrained_subject(subject, seed))
    )
    trained, untrained = (lead(policy.numpy()[:, look_ahead.moves]) for policy in policies)
    seen, unseen = (_score(look_ahead, rows[part], ahead, progress) for part in (fitted, ~fitted))
    truth, chance, idle = trained[~fitted], untrained[~fitted], look_ahead.idle(rows)

    def fit(logits: np.ndarray, k: int, scores: Sequence[int] = range(4)) -> tuple[Program, np.ndarray]:
        weights, factors = _fit(seen[:k], idle[fitted], logits[fitted], list(scores))
        guess = np.tensordot(factors, terms((level.worth(weights) for level in unseen[:k]), idle[~fitted]), 1)
        return Program(look_ahead, weights, factors[:-1], float(factors[-1]) if idle.any() else 0.0), guess

    by_ahead, starts = [], short_scrambles(subject, scrambles, seed)
    reaches = [*(k for k in _REACHES if k < ahead), ahead]
    for k in progress_bar("programs", len(reaches), show=progress, unit=" programs", iterable=reaches):
        (program, guess), (_, control) = fit(trained, k), fit(untrained, k)
        solves = float(greedy_solves(engine_for(puzzle), as_predictor(program), starts).mean())
        by_ahead.append({"moves ahead": k, **_compared(guess, truth, control, chance), "solves": solves})
    by_depth = []
    for low, high in _BANDS:
        band = (low <= depths[~fitted]) & (depths[~fitted] <= high)
        if band.any():
            compared = _compared(guess[band], truth[band], control[band], chance[band])
            by_depth.append({"walk": f"{low}–{high}", "states": int(band.sum()), **compared})
    by_score = [
        {"score": name, "explained": _explained(fit(trained, 2, scores)[1], truth)[0]}
        for name, scores in _ALONE.items()
    ]
    shares = list(map(_share, np.square(guess - truth).sum(1), np.square(truth).sum(1)))
    by_walk = _explained_by(undoing[:, None] == look_ahead.moves, trained, fitted)
    figures = (
        *_explained(guess, truth),
        float(np.median(shares)),
        by_walk,
        _explained_by(idle, trained, fitted),
    )
    return Explanation(program, *figures, int(fitted.sum()), len(truth), by_ahead, by_depth, by_score)


def _score(look_ahead: LookAhead, states: np.ndarray, ahead: int, progress: bool) -> list[_Scored]:
    parts = []
    with progress_bar("looking ahead", len(states), show=progress, unit=" states") as bar:
        for part in look_ahead.parts(states):
            parts.append(
                [(look_ahead.scores(level), level.unused) for level in look_ahead.levels(part, ahead)]
            )
            bar.update(len(part))
    by_level = (zip(*level, strict=True) for level in zip(*parts, strict=True))
    return [_Scored(np.concatenate(scores, 1), np.concatenate(unused)) for scores, unused in by_level]


def _fit(
    levels: Sequence[_Scored], idle: np.ndarray, logits: np.ndarray, scores: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The weights of the scores, of which the others stay 0, and the factor of each of the `terms`.

    The factors enter linearly, so they are solved for exactly at each try of the weights.
    """

    def solved(free: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        weights = np.zeros(len(SCORES), np.float32)
        weights[scores] = free
        design = terms((level.worth(weights) for level in levels), idle).reshape(-1, logits.size).T
        factors = np.linalg.lstsq(design, logits.ravel(), rcond=1e-4)[0]
        return weights, factors, design @ factors - logits.ravel()

    def misses(free: np.ndarray) -> np.ndarray:
        return solved(free)[2]

    slopes = partial(approx_fprime, f=misses, epsilon=1e-3)  # sums in float32 need a long step
    found = least_squares(misses, np.maximum(GUIDE, 0.1)[scores], slopes, ftol=1e-3, max_nfev=_FIT_STEPS)
    return solved(found.x)[:2]


def _share(miss: float, whole: float) -> float:
    return float(1 - miss / whole) if whole > 1e-10 else 0.0


def _explained(guess: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    return jackknife(_share, np.square(guess - truth).sum(1), np.square(truth).sum(1))


def _explained_by(marks: np.ndarray, logits: np.ndarray, fitted: np.ndarray) -> float:
    """The held-out share that one weight on some marked moves explains."""
    guess = lead(marks)
    weight = (guess * logits)[fitted].sum() / max(1e-12, np.square(guess[fitted]).sum())
    return _explained(weight * guess[~fitted], logits[~fitted])[0]


def _compared(guess: np.ndarray, truth: np.ndarray, control: np.ndarray, chance: np.ndarray) -> Row:
    row = {}
    for suffix, ours, theirs in (("", guess, truth), (", untrained", control, chance)):
        row[f"explained{suffix}"] = _explained(ours, theirs)[0]
        row[f"agreement{suffix}"] = float((ours.argmax(1) == theirs.argmax(1)).mean())
    return row
