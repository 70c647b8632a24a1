"""The operations of a compiled network: what `nn.compiled` writes and `network.forward` runs."""

from typing import NamedTuple

UNPACK, MULTIPLY, ACTIVATE = range(3)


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
    silu: int = 0
