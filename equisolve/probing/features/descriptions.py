"""Each feature's description: what excites it, where it fires, and what it does."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from equisolve.probing.anatomy import Anatomy, anatomy_of
from equisolve.probing.effects import Ablations
from equisolve.probing.features.edits import maximise, piece_importance
from equisolve.probing.features.exemplars import Exemplars
from equisolve.probing.subject import DEPTH, Feature, Subject
from equisolve.probing.uncertainty import jackknife, mean_of
from equisolve.puzzles.notation.text import state_text
from equisolve.runtime.progress import progress_bar

SHOWN = 4
RELEVANT = 0.35  # of the state's most important piece
_FAINT = 1e-4  # a relative change in an activation that may be rounding


@dataclass(frozen=True)
class RelevantPiece:
    """A piece that a feature depends on in one state.

    ``home`` says whether it is solved, and ``joined`` whether it forms a pair with another such piece.
    """

    name: str
    slot: str
    importance: float
    home: bool
    joined: bool


@dataclass(frozen=True)
class TopState:
    """A state, transformed so that unit 0 responds most.

    ``facelets`` has the colour at each position, and ``depth`` is None if `maximise` found the state.
    """

    facelets: str
    activation: float
    depth: int | None
    pieces: list[RelevantPiece]


@dataclass(frozen=True)
class Description:
    """What activates one feature, at which depths it fires, and what the network uses it for.

    A feature depends on a piece if that piece's `piece_importance` exceeds 35% of the largest in the state.

    Attributes:
        point: The name of the feature's probe point.
        channel: The feature's channel at that point.
        examples: Up to four of its most activating states, each with the pieces that it depends on.
            There are none if it never fires, that is, if no state that was searched lifts it above its mean.
        maximised: The best state that `maximise` found from the examples, which may be one of them, or None.
        pieces: The mean number of pieces that it depends on in an example.
        home: The fraction of those pieces that are solved. This, `joined` and `turned` are None if it depends
            on no pieces.
        joined: The fraction of those pieces that form a joined pair with another of them.
        turned: The fraction of those pieces that are turned by the move which the feature promotes most in
            their example. The chance level on the 3×3×3 is 40%.
        moves: What unit 0 adds to each move's logit, averaged over all of the feature's top states. It is
            empty if the feature never fires.
        firing: For each depth from 1 to 26, the fraction of states in which some unit is more than half-way
            from the feature's mean to its strongest activation.
        loss: The rise in cross-entropy when the feature is replaced by its mean.
        loss_error: The standard error of ``loss``.
    """

    point: str
    channel: int
    examples: list[TopState]
    maximised: TopState | None
    pieces: float
    home: float | None
    joined: float | None
    turned: float | None
    moves: dict[str, float]
    firing: list[float]
    loss: float
    loss_error: float | None = None


def favoured_move(moves: dict[str, float]) -> str | None:
    """The move to which a feature adds most, from `Description.moves`, unless it adds to none."""
    best = max(moves, key=moves.__getitem__, default=None)
    return best if best is not None and moves[best] > 1e-6 else None


def describe_features(
    ablations: Ablations,
    top: dict[Feature, Exemplars],
    *,
    effort: float = 1.0,
    seed: int = 0,
    progress: bool = False,
) -> list[Description]:
    """Describe each feature of ``top``, which is a result of `top_states`, in its order.

    Example::

        subject = Subject()
        top = top_states(subject, 10_000, features=[("layers.1", 0)])
        [description] = describe_features(Ablations(subject), top)
    """
    subject, intact = ablations.subject, ablations.losses()
    anatomy, descriptions = anatomy_of(subject.puzzle), []
    firing = _firing(ablations, top, max(1, round(200 * effort)), seed)
    for feature in progress_bar("features", len(top), show=progress, unit=" features", iterable=top):
        loss, error = jackknife(float, ablations.losses(feature) - intact)
        point, channel = feature
        mean = ablations.means[point][channel].item()
        if top[feature].activations[0] <= mean + _FAINT * (1 + abs(mean)):
            descriptions.append(
                Description(point, channel, [], None, 0, None, None, None, {}, firing[feature], loss, error)
            )
            continue
        examples, maximised = _examples(subject, feature, top[feature], effort, seed)
        effects = ablations.move_effects(feature, top[feature].states)
        pieces = [piece for example in examples for piece in example.pieces]
        turned = [
            anatomy.turns[move, anatomy.names.index(piece.slot)]
            for example, move in zip(examples, effects.argmax(1), strict=False)
            for piece in example.pieces
        ]
        description = Description(
            point,
            channel,
            examples=examples,
            maximised=maximised,
            pieces=len(pieces) / len(examples),
            home=mean_of([piece.home for piece in pieces]),
            joined=mean_of([piece.joined for piece in pieces]),
            turned=mean_of(turned),
            moves=dict(zip(subject.puzzle.move_names, effects.mean(0).tolist(), strict=True)),
            firing=firing[feature],
            loss=loss,
            loss_error=error,
        )
        descriptions.append(description)
    return descriptions


def most_used(subject: Subject, count: int, *, seed: int = 0) -> list[Feature]:
    """Return the `count` channels of highest variance at each probe point, in channel order."""
    chosen = []
    for point, h in subject.activations(subject.walks(20 * DEPTH, seed, 5).states).items():
        channels = h.flatten(0, 1).var(0).argsort(descending=True, stable=True)[:count]
        chosen += [Feature(point, channel) for channel in sorted(channels.tolist())]
    return chosen


def _examples(
    subject: Subject, feature: Feature, found: Exemplars, effort: float, seed: int
) -> tuple[list[TopState], TopState]:
    """The strongest few states, and the best that a search finds from them."""
    shown = [(state, float(value), int(depth)) for state, value, depth in zip(*found, strict=True)][:SHOWN]
    best, value = maximise(subject, feature, found.states[:SHOWN], rounds=round(8 * effort), seed=seed)
    improved = value > found.activations[0] + _FAINT * (1 + abs(value))
    rows = [*shown, (best, value, None)] if improved else shown
    edits = max(24, round(5.2 * len(subject.puzzle.pieces) * effort))
    weights = piece_importance(subject, feature, [row[0] for row in rows], edits=edits, seed=seed)
    drawn = [_example(anatomy_of(subject.puzzle), *row, w) for row, w in zip(rows, weights, strict=True)]
    return drawn[: len(shown)], drawn[-1] if improved else replace(drawn[0], depth=None)


def _example(
    anatomy: Anatomy, state: np.ndarray, activation: float, depth: int | None, importance: np.ndarray
) -> TopState:
    relevant, looks = importance > max(1e-6, RELEVANT * importance.max()), anatomy.looks(state)
    joined, slots = anatomy.bonds[np.isin(anatomy.bonds, looks[relevant]).all(1)], anatomy.slot_at[state]
    pieces = []
    for piece in np.argsort(-importance, kind="stable")[: relevant.sum()]:
        look, slot = looks[piece], anatomy.names[slots[piece]]
        home = bool(anatomy.home[look])
        name = slot if home else "one like " * int(anatomy.alike[piece]) + anatomy.names[anatomy.pieces[look]]
        pieces.append(RelevantPiece(name, slot, float(importance[piece]), home, look in joined))
    return TopState(state_text(anatomy.puzzle, state), activation, depth, pieces)


def _firing(
    ablations: Ablations, top: dict[Feature, Exemplars], walks: int, seed: int
) -> dict[Feature, list[float]]:
    subject = ablations.subject
    parts = subject.stream(subject.walks(walks * DEPTH, seed, 6).states)
    strongest = torch.cat(
        [torch.stack([part[point][:, :, c].amax(1) for point, c in top], 1) for part in parts]
    )
    levels = [
        (ablations.means[point][c].item() + found.activations[0]) / 2 for (point, c), found in top.items()
    ]
    shares = (strongest > torch.tensor(levels) + 1e-6).view(walks, DEPTH, -1).double().mean(0)
    return dict(zip(top, shares.T.tolist(), strict=True))
