"""The operations of a compiled network: what `nn.compiled` writes and `network.forward` runs."""

from typing import NamedTuple

from equisolve.kernels.target import TARGET

UNPACK, MULTIPLY, ACTIVATE, PAIR = range(4)
NORM = 32_000  # of two vectors of 16-bit integers, whose product then fits in 32 bits
ROW_TILES = [*((*tile, False) for tile in TARGET.row_tiles), (*TARGET.row_tiles[1], True)]
"""The first layer's tiles, and whether each is for a table of bytes."""


class Operation(NamedTuple):
    """One row of a program. Offsets and steps count numbers, not bytes."""

    kind: int
    variant: int = 0  # the tile of a product, or the bits of a Walsh–Hadamard transform
    cells: int = 0  # where its list of cells starts
    weights: int = 0  # where its weights start
    depth: int = 0  # the inputs of a product, or where the sums to unpack start
    columns: int = 0
    in_step: int = 0  # from one column to the next
    out_step: int = 0
    joined: int = 0  # a product adds to its outputs; an activation first transforms its inputs
    special: int = 0  # a product is of pairs of integers; an activation is SiLU
