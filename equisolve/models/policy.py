"""The policy network, fitted to a puzzle."""

from collections.abc import Sequence

from equisolve.cayley import EncodingName, Puzzle, Symmetry
from equisolve.nn import PolicyNetwork


class PuzzlePolicy(PolicyNetwork):
    """A `PolicyNetwork` that takes its inputs, moves and symmetry from a puzzle.

    Args:
        puzzle: The puzzle to solve.
        group: The order of the symmetry group: 1 for a dense network; on the cube, 24 or 48 with mirrors.
        encoding: One-hot "pieces" (480 inputs on the cube) or "stickers" (288).
        widths: Channels of each layer. A layer has group × width units.
        blocks: Residual blocks of two layers, at the last width.
    """

    def __init__(
        self,
        puzzle: Puzzle,
        *,
        group: int = 24,
        encoding: EncodingName = "pieces",
        widths: Sequence[int] = (64, 32),
        blocks: int = 1,
    ) -> None:
        symmetry = Symmetry(puzzle, group)
        super().__init__(*symmetry.encoding(encoding), symmetry.moves, widths=widths, blocks=blocks)
