"""Finite groups and their actions on finite sets.

Elements are numbered from 0, the identity. Groups act on the left: ``gh`` means "h, then g",
and g moves the value at point i to point g·i, so ``(g·x)[g·i] = x[i]``.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike

from equisolve.errors import InputError

MAX_ORDER = 1024


@dataclass(frozen=True, eq=False, repr=False)
class Group:
    """A finite group: ``table[g, h]`` is gh, and ``matrices[g]``, where known, is g as a matrix."""

    table: np.ndarray
    matrices: np.ndarray | None = None

    @classmethod
    def from_generators(cls, generators: Sequence[ArrayLike]) -> Group:
        """All products of some square matrices, in breadth-first order.

        >>> Group.from_generators([[[0, -1, 0], [1, 0, 0], [0, 0, 1]]])
        Group(order=4)
        """
        steps = np.asarray(generators, dtype=float)
        if steps.ndim != 3 or steps.shape[1] != steps.shape[2]:
            raise InputError(f"generators must be square matrices of one size, not of shape {steps.shape}")
        matrices, table = _closure(np.eye(steps.shape[1]), steps, np.matmul, _rounded)
        return cls(table, matrices)

    @property
    def order(self) -> int:
        return len(self.table)

    @cached_property
    def inverse(self) -> np.ndarray:
        """``inverse[g]`` is g⁻¹."""
        return np.argmin(self.table, axis=1)

    def __repr__(self) -> str:
        return f"Group(order={self.order})"


@dataclass(frozen=True, eq=False, repr=False)
class Action:
    """A group permuting the points 0 … size − 1: ``permutations[g, i]`` is g·i."""

    group: Group
    permutations: np.ndarray

    def __post_init__(self) -> None:
        images = self.permutations
        if images.ndim != 2 or len(images) != self.group.order:
            raise InputError(f"an action needs {self.group.order} permutations, not shape {images.shape}")
        for g, image in enumerate(images):
            if not np.array_equal(np.sort(image), np.arange(self.size)):
                raise InputError(f"element {g} does not permute the {self.size} points")
        for g, image in enumerate(images):
            if not np.array_equal(images[self.group.table[g]], image[images]):
                raise InputError(f"not a left action: (gh)·i differs from g·(h·i) for element g = {g}")

    @classmethod
    def from_generators(cls, generators: Sequence[ArrayLike]) -> Action:
        """The group of all products of some permutations, in breadth-first order.

        >>> Action.from_generators([[1, 2, 0], [1, 0, 2]])
        Action(order=6, size=3)
        """
        rows = [np.asarray(generator).tolist() for generator in generators]
        if not rows or any(np.ndim(row) != 1 or sorted(row) != list(range(len(rows[0]))) for row in rows):
            raise InputError("generators must be one or more permutations of the same points, from 0")
        steps = np.array(rows, dtype=np.int32)
        identity = np.arange(steps.shape[1], dtype=np.int32)
        images, table = _closure(identity, steps, lambda g, h: g[..., h], np.ndarray.tobytes)
        return cls(Group(table), images.astype(int))

    @classmethod
    def trivial(cls, group: Group, size: int = 1) -> Action:
        """The action that moves nothing."""
        return cls(group, np.tile(np.arange(size), (group.order, 1)))

    @classmethod
    def regular(cls, group: Group) -> Action:
        """The group acting on itself by left multiplication."""
        return cls(group, group.table)

    @property
    def size(self) -> int:
        return self.permutations.shape[1]

    @cached_property
    def representatives(self) -> np.ndarray:
        """The smallest point of each orbit."""
        return np.unique(self.permutations.min(axis=0))

    @cached_property
    def orbits(self) -> np.ndarray:
        """For each point, the number of its orbit."""
        return np.searchsorted(self.representatives, self.permutations.min(axis=0))

    def sources(self, g: int) -> np.ndarray:
        """The index that applies g to a vector: ``g·x == x[action.sources(g)]``."""
        return self.permutations[self.group.inverse[g]]

    def __repr__(self) -> str:
        return f"Action(order={self.group.order}, size={self.size})"


@cache
def trivial_group() -> Group:
    """The group with one element. A network with this symmetry is an ordinary dense one."""
    return Group.from_generators([np.eye(3)])


@cache
def octahedral_group(*, mirrors: bool = False) -> Group:
    """The cube's 24 rotations, or its 48 symmetries with mirrors."""
    quarter_turn = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
    third_turn = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])
    return Group.from_generators([quarter_turn, third_turn, *([-np.eye(3)] if mirrors else [])])


def _closure(
    identity: np.ndarray,
    steps: np.ndarray,
    multiply: Callable[[np.ndarray, np.ndarray], np.ndarray],
    key: Callable[[np.ndarray], bytes],
) -> tuple[np.ndarray, np.ndarray]:
    """All products of the steps in breadth-first order, and their table. Either factor may be a stack."""
    elements, index = [identity], {key(identity): 0}
    for element in elements:
        for product in multiply(steps, element):
            if index.setdefault(key(product), len(elements)) == len(elements):
                elements.append(product)
        if len(elements) > MAX_ORDER:
            raise InputError(f"the generators make more than {MAX_ORDER} elements, which is the limit")
    stack = np.array(elements)
    return stack, np.array([[index[key(gh)] for gh in multiply(g, stack)] for g in stack])


def _rounded(matrix: np.ndarray) -> bytes:
    return (matrix.round(6) + 0.0).tobytes()  # adding zero turns −0.0 into 0.0


def parity(permutations: np.ndarray) -> np.ndarray:
    """1 for each odd permutation along the last axis, and 0 for each even one."""
    return np.triu(permutations[..., :, None] > permutations[..., None, :]).sum(axis=(-2, -1)) % 2
