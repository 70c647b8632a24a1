"""Cubes of any size. Every move and symmetry is derived from where the stickers are."""

import numpy as np
import torch

from equisolve.cayley import Puzzle, endgame_table
from equisolve.cube.files import CubeLayout
from equisolve.cube.geometry import FACES, facelet_action, facelet_points, turn
from equisolve.cube.kind import MAX_SIZE
from equisolve.cube.picture import cube_picture
from equisolve.cube.readers import CubeNotation, layer_name
from equisolve.errors import InputError
from equisolve.puzzles.definitions.geometry import cubie_pieces


class NCube(Puzzle):
    """An n×n×n cube as a `Puzzle`, with symmetry groups of order 1, 24 and 48.

    A move is a quarter turn of one layer: R is the outer layer, and 2R is the next. Stickers are numbered as
    on the 3×3×3, and centre pieces of one colour are identical. The 2×2×2 counts as solved in any
    orientation, and the other sizes only with U up and F in front.

    Args:
        size: The number of layers along each edge, from 2 to 7.

    Example:
        >>> NCube(2)
        Puzzle('cube2', pieces=8, moves=12)
    """

    def __init__(self, size: int = 4) -> None:
        if size not in range(2, MAX_SIZE + 1):
            raise InputError(f"a cube's size is from 2 to {MAX_SIZE}, not {size}")
        moves: dict[str, np.ndarray] = {}
        self.aliases: dict[str, tuple[str, ...]] = {}
        for number, face in enumerate(FACES):
            layers = []
            for depth in range(1, size + 1):
                if 2 * depth <= size + (number < 3):
                    layers.append(layer_name(face, depth))
                    move = turn(face, depth, size=size)
                    moves |= {layers[-1]: move, f"{layers[-1]}'": np.argsort(move)}
                else:
                    layers.append(layer_name(FACES[number - 3], size + 1 - depth) + "'")
                    self.aliases[layer_name(face, depth)] = (layers[-1],)
                self.aliases[f"{depth}{face}w"] = tuple(layers)
            self.aliases[f"{face}w"] = tuple(layers[:2])
        for axis, face in zip("xyz", "RUF", strict=True):
            self.aliases[axis] = self.aliases[f"{size}{face}w"]
        symmetries = [facelet_action(size), facelet_action(size, mirrors=True)]
        super().__init__(
            f"cube{size}",
            moves,
            pieces=cubie_pieces(facelet_points(size).clip(1 - size, size - 1)),
            colours=[face for face in FACES for _ in range(size**2)],
            goals=list(symmetries[0].permutations[1:]) if size == 2 else (),
            symmetries=symmetries,
        )
        self.notation, self.layout = CubeNotation(self, size), CubeLayout(size)
        self.picture = cube_picture(size)

    def exact_distances(self, states: np.ndarray) -> np.ndarray | None:
        """Return the optimal solution length of each state [n, pieces], or None unless the size is 2."""
        if len(self.pieces) != 8:
            return None
        return endgame_table(self).distances(torch.from_numpy(self.check_states(states))).numpy()


def named_size(name: str) -> NCube:
    return NCube(int(name.removeprefix("cube")))
