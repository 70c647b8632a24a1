"""Small changes that keep a cube legal, and what a feature does under them."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import nnls

from equisolve.cube.geometry import CORNERS, EDGES
from equisolve.cube.puzzle import Cube
from equisolve.cube.structure import slots
from equisolve.errors import InputError
from equisolve.probing.subject import Subject

_SIDES = np.array([3] * 8 + [2] * 12)
_FACELETS = np.array([[piece[i % len(piece)] for i in range(3)] for piece in CORNERS + EDGES], np.uint8)
_TWIST = np.array([next((p.index(at) for p in CORNERS + EDGES if at in p), 0) for at in range(54)])
_TWIST_TWO, _CYCLE_THREE, _SWAP_TWO_AND_TWO = range(3)


def cube_of(subject: Subject) -> Cube:
    if not isinstance(subject.puzzle, Cube):
        raise InputError(f"this tool is for the 3×3×3, and the network solves {subject.puzzle.name}")
    return subject.puzzle


def random_edits(states: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each state [n, 20] with two pieces twisted, three cycled, or two corners and two edges swapped."""
    n, rows = len(states), np.arange(len(states))[:, None]
    corners, edges = random.random((n, 8)).argsort(), 8 + random.random((n, 12)).argsort()
    pieces = np.where(random.random((n, 1)) < 0.4, corners[:, :4], edges[:, :4])
    kinds = random.choice(3, n, p=[0.25, 0.65, 0.1])
    swaps = kinds == _SWAP_TWO_AND_TWO
    pieces[swaps] = np.hstack([corners[swaps, :2], edges[swaps, :2]])
    sources = np.take_along_axis(pieces, np.array([[0, 1, 2, 3], [1, 2, 0, 3], [1, 0, 3, 2]])[kinds], 1)
    a, b = random.integers(6, size=(2, n))
    a[kinds == _TWIST_TWO] = 1
    zero = np.zeros(n, int)
    turns = np.array([[a, -a, zero, zero], [a, b, -a - b, zero], [a, -a, b, -b]])[kinds, :, rows[:, 0]]
    taken, edited = states[rows, sources], states.copy()
    edited[rows, pieces] = _FACELETS[slots(taken), (_TWIST[taken] + turns) % _SIDES[pieces]]
    return edited


def maximise(
    subject: Subject,
    feature: tuple[str, int],
    starts: np.ndarray,
    *,
    rounds: int = 16,
    width: int = 48,
    seed: int = 0,
) -> tuple[np.ndarray, float]:
    """Search for a solvable cube that activates a feature as strongly as possible, by hill climbing.

    Each round applies small random edits to the best few states so far. The result may be a local maximum.

    Args:
        subject: The network under study.
        feature: The pair (probe point, channel).
        starts: The states to start from, of shape [n, 20].
        rounds: The number of rounds of edits.
        width: The number of edits tried in each round.
        seed: The random seed of the edits.

    Returns:
        The best state, of shape [20], and its activation. The state is transformed by a symmetry so that unit
        0 is the feature's most active unit.

    Example::

        state, activation = maximise(Subject(), ("layers.1", 0), random_states(8, seed=0))
    """
    [checked], random = subject.check([feature]), np.random.default_rng(seed)
    if rounds < 0 or width < 1 or not len(starts):
        raise InputError("maximise needs rounds ≥ 0, width ≥ 1 and a state to start from")
    tried = cube_of(subject).check_states(starts)
    states, values = tried[:0], np.empty(0, np.float32)
    for _ in range(rounds + 1):
        units = subject.respond(checked, tried)
        states = np.concatenate([subject.seen_from(units.argmax(1), tried), states])
        values = np.concatenate([units.max(1), values])
        best = np.argsort(-values, kind="stable")[: max(1, width // 16)]  # on a tie the new one, to drift
        states, values = states[best], values[best]
        tried = random_edits(states[np.arange(width) % len(states)], random)
    return states[0], float(values[0])


def piece_importance(
    subject: Subject,
    feature: tuple[str, int],
    states: Iterable[np.ndarray],
    *,
    edits: int = 128,
    seed: int = 0,
) -> np.ndarray:
    """Estimate how much a feature's activation on each state depends on each piece.

    No legal change moves one piece alone. So the drop in unit 0's activation under random edits is fitted, by
    non-negative least squares, as a sum over the pieces that each edit moved.

    Args:
        subject: The network under study.
        feature: The pair (probe point, channel).
        states: The states to explain, each of shape [20].
        edits: The number of random edits of each state.
        seed: The random seed of the edits.

    Returns:
        The drop in activation attributed to each piece, of shape [states, 20].
    """
    [checked], random = subject.check([feature]), np.random.default_rng(seed)
    if edits < 1:
        raise InputError(f"need at least one edit, not {edits}")
    originals = cube_of(subject).check_states(np.array(list(states)))
    edited = random_edits(originals.repeat(edits, 0), random)
    values = subject.respond(checked, np.concatenate([originals, edited]))[:, 0].astype(float)
    falls = values[: len(originals), None] - values[len(originals) :].reshape(-1, edits)
    moved = edited.reshape(len(originals), edits, -1) != originals[:, None]
    return np.array(
        [nnls(touched.astype(float), fall)[0] for touched, fall in zip(moved, falls, strict=True)]
    )
