"""Checking a statement by intervention: editing the state, and ablating the feature."""

from dataclasses import dataclass

import numpy as np

from equisolve.probing.effects import Ablations
from equisolve.probing.features.edits import edit_states
from equisolve.probing.features.statements import Statement
from equisolve.probing.uncertainty import jackknife

_PICKED, _EDITS, _LEAST = 50, 8, 8  # one state in so many is picked, and is edited so many ways


@dataclass(frozen=True)
class CausalCheck:
    """What small edits do to a feature and to the policy, in states that the statement alone picked.

    Attributes:
        edits: The number of edits that change what the statement predicts.
        effect: The change in the unit under those edits, as a share of the predicted change. It is 1 if the
            statement names the cause, and 0 if it only names something that goes with it in random walks.
        effect_error: The standard error of that share.
        others: The unit's mean absolute change under the other edits, relative to that under these. It is 0
            if the unit depends on nothing else, and None if there are no other edits.
        move: The move whose logit was watched.
        logit: How far that move's logit follows those edits, in the direction of the prediction.
        through_feature: The part of that change which disappears when the unit is replaced by its mean.
        through_error: The standard error of that part.
    """

    edits: int
    effect: float
    effect_error: float
    others: float | None
    move: str
    logit: float
    through_feature: float
    through_error: float


def check_statement(
    ablations: Ablations,
    feature: tuple[str, int],
    statement: Statement,
    states: np.ndarray,
    *,
    move: str | None = None,
    seed: int = 0,
) -> CausalCheck | None:
    """Test whether a statement names what causes a feature, and whether the policy depends on that.

    Args:
        statement: The feature's statement.
        states: States [n, pieces] that the statement was not fitted on. The fiftieth of them for which its
            prediction is furthest from the usual one are edited.
        move: The move whose logit to watch. By default, the one that the unit favours in those states.

    Returns:
        The findings, or None if fewer than 8 edits change the prediction.
    """
    subject, random = ablations.subject, np.random.default_rng(seed)
    [checked], puzzle, count = subject.check([feature]), subject.puzzle, max(_LEAST, len(states) // _PICKED)
    usual = statement.predict(puzzle, states)
    picked = np.argsort(-np.abs(usual - np.median(usual)), kind="stable")[:count]
    picked = picked[usual[picked] != np.median(usual)]
    sources = np.repeat(np.arange(len(picked)), _EDITS)
    edited = edit_states(puzzle, states[picked][sources], random)
    predicted = statement.predict(puzzle, edited) - usual[picked][sources]
    telling, idle = (np.flatnonzero(rows) for rows in (predicted != 0, predicted == 0))
    if len(telling) < _LEAST:
        return None
    telling, idle = (np.sort(random.permutation(rows)[:count]) for rows in (telling, idle))
    starts, rows = len(picked), np.concatenate([telling, idle])
    unit = subject.respond(checked, np.concatenate([states[picked], edited[rows]]))[:, 0]
    changes, elsewhere = np.split(unit[starts:] - unit[sources[rows]], [len(telling)])
    sign = np.sign(predicted[telling])
    effect = jackknife(lambda real, expected: real / expected, sign * changes, np.abs(predicted[telling]))

    both = np.concatenate([states[picked], edited[telling]])
    logits, added = ablations.logits(both), ablations.move_effects(checked, both)
    excess = unit[:starts] - ablations.means[checked.point][checked.channel].item()
    [column] = [int((excess @ added[:starts]).argmax())] if move is None else puzzle.indices([move])
    whole, through = (sign * (part[starts:] - part[sources[telling]])[:, column] for part in (logits, added))
    others = float(np.abs(elsewhere).mean() / np.abs(changes).mean()) if len(idle) and changes.any() else None
    name = puzzle.move_names[column]
    return CausalCheck(len(telling), *effect, others, name, float(whole.mean()), *jackknife(float, through))
