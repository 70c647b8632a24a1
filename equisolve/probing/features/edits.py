"""Small changes that keep a state solvable, and what a feature does under them."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from scipy.optimize import nnls

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.probing.anatomy import anatomy_of
from equisolve.probing.subject import Subject
from equisolve.puzzles.stages.coset_puzzle import CosetPuzzle
from equisolve.symmetry.colourings import is_tractable
from equisolve.symmetry.membership import StabiliserChain

_PATTERNS = ([0, 1], [1, 2, 0], [1, 0, 3, 2])  # where the pieces go: twist two, cycle three, swap two and two
_SHARES = (0.25, 0.65, 0.1)
_FOUND, _PROPOSED, _POOL, _MIXING = 128, 2000, 4096, 100


@lru_cache(maxsize=4)
def edits_of(puzzle: Puzzle) -> np.ndarray:
    """Permutations [k, size] that moves can make, and that change two to four pieces.

    A few are proposed at random and tested for membership of the group. Conjugation spreads them over the
    puzzle. Where the group has none, or is too large for the test, its own moves are the smallest edits.
    """
    random = np.random.default_rng(0)
    if isinstance(puzzle, CosetPuzzle):
        found = [puzzle.effect_of(edit) for edit in _small_elements(puzzle.whole, puzzle.group, random)]
    else:
        found = _small_elements(puzzle, puzzle.moves, random)
    found = [edit for edit in found if (edit != puzzle.no_move[0]).any()] or list(puzzle.moves)
    pool, undoing = np.resize(found, (_POOL, puzzle.size)).astype(puzzle.dtype), np.argsort(puzzle.moves)
    for moves in random.integers(len(puzzle.moves), size=(_MIXING, _POOL)):
        pool = np.take_along_axis(puzzle.moves[moves], np.take_along_axis(pool, undoing[moves], 1), 1)
    return pool


def _small_elements(puzzle: Puzzle, generators: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    if not is_tractable(generators):
        return []
    anatomy, group, found = anatomy_of(puzzle), StabiliserChain(generators), list[np.ndarray]()
    moving = np.flatnonzero((generators[:, puzzle.solved] != puzzle.solved).any(0))
    for pattern in random.choice(len(_PATTERNS), _PROPOSED, p=_SHARES):
        order, targets = random.permutation(moving), _PATTERNS[pattern]
        pieces = order[anatomy.orbits[order] == anatomy.orbits[order[0]]][: min(3, len(targets))]
        if len(targets) == 4:  # the second swap may be in another orbit
            rest = order[~np.isin(order, pieces[:2])][::-1]
            pieces = np.concatenate([pieces[:2], rest[anatomy.orbits[rest] == anatomy.orbits[rest[:1]]][:2]])
        if len(pieces) < len(targets):
            continue
        edit = np.arange(puzzle.size)
        for piece, target in zip(pieces, pieces[targets], strict=True):
            ways = puzzle.placements_of(piece)
            if len(ways := ways[anatomy.slot_at[ways[:, 0]] == target]):
                edit[puzzle.stickers[piece]] = random.choice(ways)
        if len(set(edit.tolist())) == puzzle.size and (edit != puzzle.no_move[0]).any() and edit in group:
            found.append(edit)
        if len(found) == _FOUND:
            break
    return found


def edit_states(puzzle: Puzzle, states: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Change each of the states [n, pieces] by one of the puzzle's small edits."""
    edits = edits_of(puzzle)
    return np.asarray(edits[random.integers(len(edits), size=(len(states), 1)), states])


def maximise(
    subject: Subject,
    feature: tuple[str, int],
    starts: np.ndarray,
    *,
    rounds: int = 16,
    width: int = 48,
    seed: int = 0,
) -> tuple[np.ndarray, float]:
    """Search for a solvable state that activates a feature as strongly as possible, by hill climbing.

    Each round applies small random edits to the best few states so far. The result may be a local maximum.

    Args:
        starts: The states to start from, of shape [n, pieces].
        rounds: The number of rounds of edits.
        width: The number of edits tried in each round.

    Returns:
        The best state, of shape [pieces], and its activation. The state is transformed by a symmetry so
        that unit 0 is the feature's most active unit.

    Example::

        state, activation = maximise(Subject(), ("layers.1", 0), random_states(8, seed=0))
    """
    [checked], random = subject.check([feature]), np.random.default_rng(seed)
    if rounds < 0 or width < 1 or not len(starts):
        raise InputError("maximise needs rounds ≥ 0, width ≥ 1 and a state to start from")
    tried = subject.puzzle.check_states(starts)
    states, values = tried[:0], np.empty(0, np.float32)
    for _ in range(rounds + 1):
        units = subject.respond(checked, tried)
        states = np.concatenate([subject.seen_from(units.argmax(1), tried), states])
        values = np.concatenate([units.max(1), values])
        best = np.argsort(-values, kind="stable")[: max(1, width // 16)]  # on a tie the new one, to drift
        states, values = states[best], values[best]
        tried = edit_states(subject.puzzle, states[np.arange(width) % len(states)], random)
        if values[0] == values[-1]:  # perhaps a plateau, which longer steps cross sooner
            tried[: width // 4] = edit_states(subject.puzzle, tried[: width // 4], random)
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
        edits: The number of random edits of each state.

    Returns:
        The drop in activation attributed to each piece, of shape [states, pieces].
    """
    [checked], random = subject.check([feature]), np.random.default_rng(seed)
    if edits < 1:
        raise InputError(f"need at least one edit, not {edits}")
    originals = subject.puzzle.check_states(np.array(list(states)))
    edited = edit_states(subject.puzzle, originals.repeat(edits, 0), random)
    values = subject.respond(checked, np.concatenate([originals, edited]))[:, 0].astype(float)
    falls = values[: len(originals), None] - values[len(originals) :].reshape(-1, edits)
    moved = edited.reshape(len(originals), edits, -1) != originals[:, None]
    return np.array(
        [nnls(touched.astype(float), fall)[0] for touched, fall in zip(moved, falls, strict=True)]
    )
