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
        group: The order of the symmetry group. 1 gives a dense network, and None takes the puzzle's largest
            group. The cube has 24 rotations, or 48 symmetries with mirrors. A puzzle whose symmetries are
            derived from its moves, and that has no group of 24, takes its largest by default.
        encoding: The one-hot inputs. "pieces" has one for each placement of each piece (480 on the cube), and
            "stickers" one for each colour at each position (288). "pairs" adds to "pieces" the relative
            placement of every two pieces (4,824 in all).
        widths: The number of channels in each layer. A layer has group × width units.
        blocks: The number of two-layer residual blocks, which have the last width.
        activation: The activation function, "relu" or "silu".
        lookahead: The number of extra heads, which predict the moves after the first. They are used only as
            an auxiliary training target.

    Example:
        >>> import torch
        >>> ring = Puzzle("ring", {"turn": [1, 2, 0], "back": [2, 0, 1]})
        >>> logits, values = PuzzlePolicy(ring, group=None)(torch.from_numpy(ring.goals))
        >>> logits.shape, values.shape
        (torch.Size([1, 2]), torch.Size([1]))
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
        if group == 24 and puzzle.derives_symmetry and group not in puzzle.symmetries:
            group = None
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
