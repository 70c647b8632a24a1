"""The policy network, fitted to a puzzle."""

from collections.abc import Sequence
from typing import Literal

from equisolve.cayley import Puzzle, Symmetry
from equisolve.cayley.pairs import pair_encoding
from equisolve.errors import InputError
from equisolve.nn import PolicyNetwork
from equisolve.nn.layers import Activation


class PuzzlePolicy(PolicyNetwork):
    """A `PolicyNetwork` that takes its inputs, moves and symmetry from a puzzle.

    Args:
        puzzle: The puzzle to solve.
        group: The order of the symmetry group: 1 for a dense network; on the cube, 24 or 48 with mirrors.
            None takes the puzzle's largest.
        encoding: One-hot "pieces" (480 inputs on the cube), "stickers" (288), or "pairs" (4,824): the pieces,
            and how each two lie relative to each other.
        widths: Channels of each layer. A layer has group × width units.
        blocks: Residual blocks of two layers, at the last width.
        activation: "relu" or "silu".
        lookahead: A further head predicts this many moves after the first. It only serves training.
    """

    def __init__(
        self,
        puzzle: Puzzle,
        *,
        group: int | None = 24,
        encoding: Literal["pieces", "stickers", "pairs"] = "pieces",
        widths: Sequence[int] = (64, 32),
        blocks: int = 1,
        activation: Activation = "relu",
        lookahead: int = 0,
    ) -> None:
        symmetry, pairs = Symmetry(puzzle, max(puzzle.symmetries) if group is None else group), None
        if encoding == "pairs":
            singles, pairs, inputs = pair_encoding(symmetry)
        elif encoding in ("pieces", "stickers"):
            singles, inputs = symmetry.encoding(encoding)
        else:
            raise InputError(f"unknown encoding {encoding!r}; choose pieces, stickers or pairs")
        super().__init__(
            singles,
            inputs,
            symmetry.moves,
            pairs=pairs,
            widths=widths,
            blocks=blocks,
            activation=activation,
            lookahead=lookahead,
        )
