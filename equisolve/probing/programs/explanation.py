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
_ALL = slice(None)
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


class _Sample(NamedTuple):
    """States: their walks' lengths, two networks' logits and two marks [n, moves], and each level ahead."""

    depths: np.ndarray
    trained: np.ndarray
    untrained: np.ndarray
    undoing: np.ndarray
    idle: np.ndarray
    levels: list[_Scored]

    def compared(self, guess: np.ndarray, control: np.ndarray, part: np.ndarray | slice = _ALL) -> Row:
        """How well a guess at the trained logits does, and one at the untrained."""
        row = {}
        for suffix, ours, theirs in (("", guess, self.trained), (", untrained", control, self.untrained)):
            row[f"explained{suffix}"] = _explained(ours[part], theirs[part])[0]
            row[f"agreement{suffix}"] = float((ours[part].argmax(1) == theirs[part].argmax(1)).mean())
        return row

    def by_depth(self, guess: np.ndarray, control: np.ndarray) -> list[Row]:
        bands = {f"{low}–{high}": (low <= self.depths) & (self.depths <= high) for low, high in _BANDS}
        return [
            {"walk": name, "states": int(band.sum()), **self.compared(guess, control, band)}
            for name, band in bands.items()
            if band.any()
        ]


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
    look_ahead = LookAhead(subject.puzzle, width)
    if not (1 <= ahead <= MAX_AHEAD and min(states, scrambles) >= 1):
        raise InputError(f"need ahead from 1 to {MAX_AHEAD}, a state and a scramble")
    sequences = states * len(look_ahead.moves) * look_ahead.width * ahead
    if sequences > MAX_SEQUENCES:
        raise InputError(f"that makes {sequences:,} sequences, and the limit is {MAX_SEQUENCES:,}")
    seen, unseen = _samples(subject, look_ahead, ahead, states, seed, progress)

    def fit(logits: np.ndarray, k: int, scores: Sequence[int] = range(4)) -> tuple[Program, np.ndarray]:
        """A program for logits of the seen states, and its logits for the unseen ones."""
        weights, factors = _fit(seen.levels[:k], seen.idle, logits, list(scores))
        worths = (level.worth(weights) for level in unseen.levels[:k])
        idle = float(factors[-1]) if seen.idle.any() or unseen.idle.any() else 0.0
        program = Program(look_ahead, weights, factors[:-1], idle)
        return program, np.tensordot(factors, terms(worths, unseen.idle), 1)

    by_ahead, starts, engine = [], short_scrambles(subject, scrambles, seed), engine_for(subject.puzzle)
    reaches = [*(k for k in _REACHES if k < ahead), ahead]
    for k in progress_bar("programs", len(reaches), show=progress, unit=" programs", iterable=reaches):
        (program, guess), (_, control) = fit(seen.trained, k), fit(seen.untrained, k)
        solves = float(greedy_solves(engine, as_predictor(program), starts).mean())
        by_ahead.append({"moves ahead": k, **unseen.compared(guess, control), "solves": solves})
    truth = unseen.trained
    explained, error = _explained(guess, truth)
    shares = list(map(_share, np.square(guess - truth).sum(1), np.square(truth).sum(1)))
    return Explanation(
        program=program,
        explained=explained,
        error=error,
        median=float(np.median(shares)),
        by_walk=_explained_by(seen.undoing, seen.trained, unseen.undoing, truth),
        by_idle=_explained_by(seen.idle, seen.trained, unseen.idle, truth),
        fitted=len(seen.trained),
        held_out=len(truth),
        by_ahead=by_ahead,
        by_depth=unseen.by_depth(guess, control),
        by_score=[
            {"score": name, "explained": _explained(fit(seen.trained, 2, scores)[1], truth)[0]}
            for name, scores in _ALONE.items()
        ],
    )


def _samples(
    subject: Subject, look_ahead: LookAhead, ahead: int, count: int, seed: int, progress: bool
) -> list[_Sample]:
    """The states to fit on, and those to hold out."""
    depths = np.resize(WALKED, count)
    walks, ends = subject.walks(count * DEPTH, seed, 12), DEPTH * np.arange(count) + depths - 1
    states, undoing = walks.states.numpy()[ends], walks.moves.numpy()[ends, None] == look_ahead.moves
    fitted = one_in_three(subject.puzzle, states)
    if fitted.all() or not fitted.any():
        raise TooFewStatesError(f"{subject.puzzle.name} gave too few states to hold any out")
    trained, untrained = (
        lead(one.policy(states).nan_to_num(neginf=_RULED_OUT).numpy()[:, look_ahead.moves])
        for one in (subject, untrained_subject(subject, seed))
    )
    return [
        _Sample(
            depths=depths[part],
            trained=trained[part],
            untrained=untrained[part],
            undoing=undoing[part],
            idle=look_ahead.idle(states[part]),
            levels=_score(look_ahead, states[part], ahead, progress),
        )
        for part in (fitted, ~fitted)
    ]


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


def _explained_by(marks: np.ndarray, logits: np.ndarray, new_marks: np.ndarray, truth: np.ndarray) -> float:
    """The share of the truth that one weight on the marked moves explains, once fitted to other logits."""
    weight = (lead(marks) * logits).sum() / max(1e-12, np.square(lead(marks)).sum())
    return _explained(weight * lead(new_marks), truth)[0]
