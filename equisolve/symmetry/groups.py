"""Finite groups and their actions on finite sets, with the conventions that the package states."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from equisolve.errors import InputError
from equisolve.symmetry.orbits import closure

MAX_ORDER = 1024


@dataclass(frozen=True, eq=False, repr=False)
class Group:
    """A finite group, given by its multiplication table.

    Elements are numbered from 0, which is the identity, and ``gh`` means "h, then g".

    Attributes:
        table: The multiplication table, of shape [order, order], in which ``table[g, h]`` is gh.
        matrices: Each element as a matrix, of shape [order, d, d], or None if the group was not built from
            matrices.

    Example:
        >>> group = Group.from_generators([[[0, -1], [1, 0]]])  # quarter turns of the plane
        >>> group.table[1].tolist(), group.inverse.tolist()
        ([1, 2, 3, 0], [0, 3, 2, 1])
    """

    table: np.ndarray
    matrices: np.ndarray | None = None

    @classmethod
    def from_generators(cls, generators: Sequence[ArrayLike]) -> Group:
        """Build the group that some matrices generate, with its elements in breadth-first order.

        Args:
            generators: Invertible square matrices of one size. Products that agree to six decimal places
                count as the same element.

        Raises:
            InputError: If the matrices are not square, or generate more than 1,024 elements.

        Example:
            >>> Group.from_generators([[[0, -1, 0], [1, 0, 0], [0, 0, 1]]])
            Group(order=4)
        """
        steps = np.asarray(generators, dtype=float)
        if steps.ndim != 3 or steps.shape[1] != steps.shape[2]:
            raise InputError(f"generators must be square matrices of one size, not of shape {steps.shape}")
        matrices, table = _generated(np.eye(steps.shape[1]), steps, np.matmul, _rounded)
        return cls(table, matrices)

    @property
    def order(self) -> int:
        """The number of elements."""
        return len(self.table)

    @cached_property
    def inverse(self) -> np.ndarray:
        """The inverse of each element, as an array of shape [order]."""
        return np.argmin(self.table, axis=1)

    def __repr__(self) -> str:
        return f"Group(order={self.order})"


@dataclass(frozen=True, eq=False, repr=False)
class Action:
    """A left action of a finite group on the points 0 to size − 1.

    An element g moves the value at point i to point g·i, so ``(g·x)[g·i] = x[i]``.

    Attributes:
        group: The group that acts.
        permutations: An array of shape [order, size], in which ``permutations[g, i]`` is g·i.

    Raises:
        InputError: If the rows are not permutations, or do not compose as the group's elements do.

    Example:
        >>> mirror = Action.from_generators([[2, 1, 0]])  # swaps the ends of a row of three
        >>> mirror.orbits.tolist(), mirror.representatives.tolist()
        ([0, 1, 0], [0, 1])
    """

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
        """Build the group that some permutations generate, together with its action on their points.

        Args:
            generators: Permutations of the points 0 to size − 1, each listing the image of every point. The
                group's elements are their products, in breadth-first order.

        Raises:
            InputError: If they are not permutations of the same points, or generate more than 1,024 elements.

        Example:
            >>> Action.from_generators([[1, 2, 0], [1, 0, 2]])
            Action(order=6, size=3)
        """
        rows = [np.asarray(generator).tolist() for generator in generators]
        if not rows or any(np.ndim(row) != 1 or sorted(row) != list(range(len(rows[0]))) for row in rows):
            raise InputError("generators must be one or more permutations of the same points, from 0")
        steps = np.array(rows, dtype=np.int32)
        identity = np.arange(steps.shape[1], dtype=np.int32)
        images, table = _generated(identity, steps, lambda g, h: g[..., h], np.asarray)
        return cls(Group(table), images.astype(int))

    @classmethod
    def trivial(cls, group: Group, size: int = 1) -> Action:
        """Return the action of `group` that fixes each of `size` points."""
        return cls(group, np.tile(np.arange(size), (group.order, 1)))

    @classmethod
    def regular(cls, group: Group) -> Action:
        """Return the regular action, in which `group` acts on its own elements by left multiplication."""
        return cls(group, group.table)

    @property
    def size(self) -> int:
        """The number of points."""
        return self.permutations.shape[1]

    @cached_property
    def representatives(self) -> np.ndarray:
        """The smallest point of each orbit, in increasing order."""
        return np.unique(self.permutations.min(axis=0))

    @cached_property
    def orbits(self) -> np.ndarray:
        """The index of each point's orbit in `representatives`, as an array of shape [size]."""
        return np.searchsorted(self.representatives, self.permutations.min(axis=0))

    def sources(self, g: int) -> np.ndarray:
        """Return the indices that apply the element `g` to a vector, so that g·x is ``x[sources(g)]``.

        Example:
            >>> cycle = Action.from_generators([[1, 2, 0]])
            >>> np.array([10, 20, 30])[cycle.sources(1)].tolist()
            [30, 10, 20]
        """
        return np.argsort(self.permutations[g])

    def __repr__(self) -> str:
        return f"Action(order={self.group.order}, size={self.size})"


@cache
def trivial_group() -> Group:
    """Return the group with one element. A network with this symmetry is an ordinary dense network.

    Example:
        >>> trivial_group()
        Group(order=1)
    """
    return Group.from_generators([np.eye(3)])


@cache
def octahedral_group(*, mirrors: bool = False) -> Group:
    """Return the symmetry group of a cube, as 3×3 matrices.

    Args:
        mirrors: Include the reflections, which gives 48 elements instead of the 24 rotations.

    Example:
        >>> octahedral_group().order, octahedral_group(mirrors=True).order
        (24, 48)
    """
    quarter_turn = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
    third_turn = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])
    return Group.from_generators([quarter_turn, third_turn, *([-np.eye(3)] if mirrors else [])])


def _generated(
    identity: np.ndarray,
    steps: np.ndarray,
    multiply: Callable[[np.ndarray, np.ndarray], np.ndarray],
    keys: Callable[[np.ndarray], np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    """List all products of the generators `steps` in breadth-first order, with their multiplication table.

    `multiply` must accept a stack of elements as either factor.
    """
    found = closure(identity, partial(multiply, steps), keys, MAX_ORDER)
    if found is None:
        raise InputError(f"the generators make more than {MAX_ORDER} elements, which is the limit")
    stack, index = np.array(list(found.values())), {key: number for number, key in enumerate(found)}
    return stack, np.array([[index[gh.tobytes()] for gh in keys(multiply(g, stack))] for g in stack])


def _rounded(matrices: np.ndarray) -> np.ndarray:
    return matrices.round(6) + 0.0  # adding zero turns −0.0 into 0.0


def parity(permutations: np.ndarray) -> np.ndarray:
    """1 for each odd permutation along the last axis, and 0 for each even one."""
    return np.triu(permutations[..., :, None] > permutations[..., None, :]).sum(axis=(-2, -1)) % 2
