"""The exact distance of every state of the 2×2×2."""

from functools import cache

import numpy as np
import torch
from numpy.typing import ArrayLike

from equisolve.cayley import EndgameTable, Puzzle, endgame_table
from equisolve.puzzles.named import load_puzzle


def cube2_distances(states: ArrayLike) -> np.ndarray:
    """Quarter turns to any orientation, for states [n, 8]; 255 for one with a twisted corner.

    Turning D does what turning U does, but for the cube's orientation. So each state is rotated until the
    corner at D, L and B is home, and looked up among the 3,674,160 that U, R and F reach.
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
    """All states with one corner fixed. It is built once, in some seconds, and cached."""
    return endgame_table(_one_corner_fixed()[0], 20)


@cache
def _one_corner_fixed() -> tuple[Puzzle, int]:
    cube = load_puzzle("cube2")
    moves = {name: move for name, move in zip(cube.move_names, cube.moves, strict=True) if name[0] in "URF"}
    still = (np.array(list(moves.values()))[:, cube.solved] == cube.solved).all(axis=0)
    return Puzzle("cube2 with one corner fixed", moves, pieces=cube.pieces), int(still.argmax())
