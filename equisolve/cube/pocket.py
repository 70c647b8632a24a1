"""The exact distance of every state of the 2×2×2."""

from functools import cache

import numpy as np
import torch
from numpy.typing import ArrayLike

from equisolve.cayley import EndgameTable, Puzzle, endgame_table
from equisolve.puzzles.named import load_puzzle


def cube2_distances(states: ArrayLike) -> np.ndarray:
    """Return the optimal number of quarter turns that solve each 2×2×2 state, in any orientation.

    Turning D has the same effect as turning U, apart from the cube's orientation. So each state is rotated
    until the corner at D, L and B is home, and then looked up among the 3,674,160 states that U, R and F
    reach. The first call builds that table, which takes some seconds.

    Args:
        states: States of shape [n, 8].

    Returns:
        The distances, of shape [n], with 255 for a state that has a twisted corner.
    """
    cube, corner = load_puzzle("cube2"), _one_corner_fixed()[1]
    states, rotations = cube.check_states(states), cube.symmetries[24].permutations
    homing = rotations[(rotations[:, states[:, corner]] == cube.solved[corner]).argmax(axis=0)]
    return (
        cube2_table()
        .distances(torch.from_numpy(np.take_along_axis(homing, states, 1).astype(np.uint8)))
        .numpy()
    )


def cube2_table() -> EndgameTable:
    """Return the table of all 2×2×2 states with one corner fixed. It is built once, and then cached."""
    return endgame_table(_one_corner_fixed()[0], 20)


@cache
def _one_corner_fixed() -> tuple[Puzzle, int]:
    cube = load_puzzle("cube2")
    moves = {name: move for name, move in zip(cube.move_names, cube.moves, strict=True) if name[0] in "URF"}
    still = (np.array(list(moves.values()))[:, cube.solved] == cube.solved).all(axis=0)
    return Puzzle("cube2 with one corner fixed", moves, pieces=cube.pieces), int(still.argmax())
