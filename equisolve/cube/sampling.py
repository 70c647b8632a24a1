"""Random cubes."""

import numpy as np

from equisolve.cayley.cancelling import cancelling_automaton
from equisolve.cayley.walks import MAX_LENGTH
from equisolve.cube.geometry import CORNERS, EDGES
from equisolve.cube.puzzle import Metric, shared_cube
from equisolve.errors import InputError
from equisolve.symmetry.groups import parity

MAX_COUNT = 1_000_000


def random_states(count: int, *, seed: int | None = None) -> np.ndarray:
    """[count, 20]: cubes drawn uniformly from all that can be solved. A larger count extends a smaller."""
    noise = _generator(count, seed).random((count, 2, 20))
    corners, edges = noise[:, 0, :8].argsort(), noise[:, 0, 8:].argsort()
    odd = parity(corners) != parity(edges)
    edges[odd, :2] = edges[odd, 1::-1]
    parts = []
    for slots, pieces, draws in ((corners, CORNERS, noise[:, 1, :8]), (edges, EDGES, noise[:, 1, 8:])):
        sides = len(pieces[0])
        twists = (draws * sides).astype(int)
        twists[:, -1] = -twists[:, :-1].sum(axis=1) % sides
        parts.append(np.array(pieces)[slots, twists])
    return np.concatenate(parts, axis=1).astype(np.uint8)


def random_scrambles(
    count: int, length: int = 25, *, metric: Metric = "htm", seed: int | None = None
) -> list[str]:
    """Scrambles of ``length`` moves in a metric, none of which cancels another."""
    if not 1 <= length <= MAX_LENGTH:
        raise InputError(f"a scramble's length must be from 1 to {MAX_LENGTH:,}, not {length}")
    cube, generator = shared_cube(metric), _generator(count, seed)
    automaton = cancelling_automaton(cube.moves)
    allowed = [np.flatnonzero(row >= 0) for row in automaton]
    scrambles = []
    for _ in range(count):
        context, names = 0, []
        for draw in generator.random(length):
            move = allowed[context][int(draw * len(allowed[context]))]
            context = automaton[context, move]
            names.append(cube.move_names[move])
        scrambles.append(" ".join(names))
    return scrambles


def _generator(count: int, seed: int | None) -> np.random.Generator:
    if not 0 <= count <= MAX_COUNT:
        raise InputError(f"the count must be from 0 to {MAX_COUNT:,}, not {count}")
    if seed is not None and seed < 0:
        raise InputError(f"a seed cannot be negative: {seed}")
    return np.random.default_rng(seed)
