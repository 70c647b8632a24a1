"""A plain statement for each feature, found by a search among predicates and scored on held-out states."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import prod

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.probing.features.predicates import Predicate, evaluate, predicates_of
from equisolve.probing.subject import DEPTH, Feature, Subject, one_in_three
from equisolve.probing.uncertainty import jackknife

GOOD, PARTIAL = 0.5, 0.25  # the shares of the variance that a statement must explain
MAX_PREDICATES = 3
_GAIN = 0.02  # the share of the variance that a further predicate must add
_TRIED, _CHUNK = 4, 512

Terms = tuple[tuple[int, ...], ...]
"""A sum of products of predicates, by their numbers."""


@dataclass(frozen=True)
class Statement:
    """The best simple account of when a feature's unit 0 is active. It is model-labelled.

    Attributes:
        text: The statement, such as "fires when the UF edge is joined to the URF corner".
        quality: "good" if it explains half of the variance, "partial" if a quarter, and otherwise "none".
        r2: The share of the unit's variance that it explains on held-out states.
        error: The standard error of that share.
        kinds: The family of each of its predicates, the most telling first.
        held_out: The number of states that were scored.
        terms: The predicates that it sums, by their numbers. Those of one term must all hold.
        weights: The factor of each term, and then a constant.
    """

    text: str
    quality: str
    r2: float
    error: float
    kinds: list[str]
    held_out: int
    terms: Terms = field(repr=False)
    weights: list[float] = field(repr=False)

    def predict(self, puzzle: Puzzle, states: np.ndarray) -> np.ndarray:
        """Return the activations [n] that it predicts for states [n, pieces] of its network's puzzle."""
        used = [number for term in self.terms for number in term]
        values = evaluate(puzzle, [predicates_of(puzzle)[number] for number in used], states)
        return _design(dict(zip(used, values, strict=True)), self.terms, len(states)) @ np.array(self.weights)


def find_statements(
    subject: Subject,
    features: Iterable[tuple[str, int]] | None = None,
    *,
    states: int = 18_000,
    min_depth: int = 10,
    seed: int = 0,
) -> dict[Feature, Statement]:
    """Search for a statement of up to three predicates that predicts each feature.

    The predicates say where a piece is, which colour a place shows and which pieces are joined, or count such
    things in a layer, or give a move's outlook as in a `Program`. The search is greedy: each step adds a
    term, or adds a condition to the last term. To see what it finds by chance, run it on an `untrained_copy`.

    Args:
        states: The number of random-walk states. A third is held out, and no state is on both sides.

    Returns:
        A dict from each `Feature` to its best `Statement`, whose ``quality`` may be "none".
    """
    if states < 1 or not 1 <= min_depth <= DEPTH:
        raise InputError(f"need states ≥ 1 and min_depth from 1 to {DEPTH}, not {states} and {min_depth}")
    chosen, puzzle = subject.check(features), subject.puzzle
    rows = subject.deep_states(states, min_depth, seed, 9)
    units = np.concatenate(
        [np.stack([part[point][:, 0, c].numpy() for point, c in chosen]) for part in subject.stream(rows)], 1
    ).astype(float)
    held = one_in_three(puzzle, rows)
    known = predicates_of(puzzle)
    values, unseen = evaluate(puzzle, known, rows[~held]), evaluate(puzzle, known, rows[held])
    statements = {}
    for feature, terms, unit in zip(chosen, _search(known, values, units[:, ~held]), units, strict=True):
        weights = _fit(values, terms, unit[~held])[0]
        truth = unit[held]
        misses = np.square(_design(unseen, terms, len(truth)) @ weights - truth)
        r2 = error = 0.0
        if terms and len(truth):
            r2, error = jackknife(_explained, misses, truth, np.square(truth))
        statements[feature] = Statement(
            _wording(known, terms, weights),
            "good" if r2 >= GOOD else "partial" if r2 >= PARTIAL else "none",
            r2,
            error,
            [known[number].kind for term in terms for number in term],
            len(truth),
            terms,
            weights.tolist(),
        )
    return statements


def _explained(miss: float, mean: float, square: float) -> float:
    return 1 - miss / variance if (variance := square - mean**2) > 1e-12 * (1 + square) else 0.0


def _design(values: np.ndarray | dict[int, np.ndarray], terms: Terms, count: int) -> np.ndarray:
    return np.stack([*(prod(values[number] for number in term) for term in terms), np.ones(count)], 1)


def _fit(values: np.ndarray, terms: Terms, unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights of least squares, and what they leave unexplained."""
    design = _design(values, terms, len(unit))
    weights = np.linalg.lstsq(design.T @ design, design.T @ unit, rcond=None)[0]
    return weights, unit - design @ weights


def _search(known: Sequence[Predicate], values: np.ndarray, units: np.ndarray) -> list[Terms]:
    """Rank the next predicates of all features by matrix products, and fit the best few of each exactly."""
    found: list[Terms] = [()] * len(units)
    if not (count := units.shape[1]):
        return found
    residuals, totals = units - units.mean(1, keepdims=True), units.var(1)
    conditions, spreads = np.array([not p.counts for p in known]), np.array([row.var() for row in values])
    going = np.flatnonzero(totals > 1e-12 * (1 + np.square(units).mean(1)))
    for _ in range(MAX_PREDICATES):
        gates = np.zeros((len(going), count))  # where the last term holds, if it can take another condition
        for gate, f in zip(gates, going, strict=True):
            if found[f] and conditions[found[f][-1][0]]:
                gate[:] = prod(values[number] for number in found[f][-1])
        probes = np.concatenate([residuals[going], gates * residuals[going], gates]).T.astype(np.float32)
        sums = np.concatenate(
            [values[i : i + _CHUNK].astype(np.float32) @ probes for i in range(0, len(values), _CHUNK)]
        )
        alone, gated, support = np.split(sums.T, 3)
        adding = np.square(alone) / np.where(spreads > 0, spreads, np.inf)
        sizes = gates.sum(1, keepdims=True).clip(1)
        narrowing = conditions * np.square(gated) / (support * (1 - support / sizes)).clip(0.5)
        improved = []
        for f, adds, narrows in zip(going, adding, narrowing, strict=True):
            terms = found[f]
            options = [(*terms[:-1], (*terms[-1], p)) for p in _best(narrows)]
            options += [(*terms, (p,)) for p in _best(adds)]
            fits = {option: _fit(values, option, units[f])[1] for option in options}
            best = min(fits, key=lambda option: fits[option].var(), default=None)
            least = _GAIN * totals[f] if terms else 0
            if best and residuals[f].var() - fits[best].var() > least:
                found[f], residuals[f] = best, fits[best]
                improved.append(f)
        going = np.array(improved, int)
    return found


def _best(scores: np.ndarray) -> list[int]:
    return [number for number in np.argsort(-scores, kind="stable")[:_TRIED].tolist() if scores[number] > 0]


def _wording(known: Sequence[Predicate], terms: Terms, weights: np.ndarray) -> str:
    clauses, last = [], None
    for term, weight in zip(terms, weights, strict=False):
        verbs = ("falls with", "rises with") if known[term[0]].counts else ("is quieter when", "fires when")
        verb = verbs[int(weight > 0)]
        opening = verb.split()[-1] if verb == last else verb
        clauses.append(f"{opening} {' and '.join(known[number].text for number in term)}")
        last = verb
    return ", and ".join(clauses) or "does not vary on these states"
