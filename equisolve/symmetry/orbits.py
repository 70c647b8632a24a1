"""Orbits of a permutation group, and the maps between orbits that commute with its generators.

Groups are given by their generators, as an array [generators, points] in which ``g[i]`` is the image of i.
"""

from collections.abc import Callable
from math import lcm
from typing import NamedTuple

import numpy as np

_COMPARED = 2**22  # entries in one comparison


class Orbit(NamedTuple):
    """The points of one orbit in breadth-first order, with a spanning tree.

    Attributes:
        points: The points, from the smallest.
        edges: For each point after the first, an earlier point's index and a generator that leads from it.
    """

    points: np.ndarray
    edges: list[tuple[int, int]]


def find_orbits(generators: np.ndarray) -> list[Orbit]:
    """Return every orbit, in the order of their smallest points.

    Example:
        >>> [orbit.points.tolist() for orbit in find_orbits(np.array([[2, 1, 0]]))]
        [[0, 2], [1]]
    """
    size = generators.shape[1]
    sources, steps = np.nonzero(np.arange(size)[:, None] != generators.T)
    neighbours = list(zip(steps.tolist(), generators[steps, sources].tolist(), strict=True))
    starts, seen, found = np.searchsorted(sources, np.arange(size + 1)).tolist(), [False] * size, []
    for first in range(size):
        if not seen[first]:
            seen[first], points, edges = True, [first], []
            for index, point in enumerate(points):
                for step, image in neighbours[starts[point] : starts[point + 1]]:
                    if not seen[image]:
                        seen[image] = True
                        points.append(image)
                        edges.append((index, step))
            found.append(Orbit(np.array(points), edges))
    return found


def orbit_numbers(orbits: list[Orbit]) -> np.ndarray:
    """Return the index of each point's orbit."""
    numbers = np.empty(sum(len(orbit.points) for orbit in orbits), int)
    for number, orbit in enumerate(orbits):
        numbers[orbit.points] = number
    return numbers


def closure(
    start: np.ndarray,
    products: Callable[[np.ndarray], np.ndarray],
    keys: Callable[[np.ndarray], np.ndarray],
    limit: float,
) -> dict[bytes, np.ndarray] | None:
    """Return one element for each key that products reach, breadth first. None if they pass the limit.

    ``products`` gives a stack of an element's products with the generators, and ``keys`` a stack's keys.
    """
    queue, found = [start], {keys(start[None]).tobytes(): start}
    for element in queue:
        if len(queue) > limit:
            return None
        stack = products(element)
        for product, row in zip(stack, keys(stack), strict=True):
            if (key := row.tobytes()) not in found:
                found[key] = product.copy()
                queue.append(found[key])
    return found


def follow(orbit: Orbit, generators: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return where the points ``starts`` go as the orbit's first point is led to each of its points.

    The result has the shape [orbit's points, starts].
    """
    images = np.empty((len(orbit.points), len(starts)), generators.dtype)
    images[0] = starts
    for index, (parent, step) in enumerate(orbit.edges, start=1):
        images[index] = generators[step][images[parent]]
    return images


def equivariant_maps(orbit: Orbit, source: np.ndarray, target: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Find the maps from an orbit that turn each generator of ``source`` into the same row of ``target``.

    The image of one point fixes such a map, so there is at most one for each start.

    Args:
        orbit: An orbit of ``source``.
        source: Generators [generators, points].
        target: As many generators, on points of their own.
        starts: The images to try for the orbit's first point.

    Returns:
        The images of ``orbit.points`` under each map, of shape [orbit's points, maps].
    """
    images, index = follow(orbit, target, starts), np.zeros(source.shape[1], int)
    index[orbit.points] = np.arange(len(orbit.points))
    count = max(1, _COMPARED // max(1, images.size))
    for part in (slice(first, first + count) for first in range(0, len(source), count)):
        images = images[:, (target[part][:, images] == images[index[source[part, orbit.points]]]).all((0, 1))]
    return images


def links_of(generators: np.ndarray) -> list[tuple[int, int]]:
    """Return each point with its image under each generator. Their `components` are the orbits."""
    return [link for generator in generators.tolist() for link in enumerate(generator)]


def components(size: int, links: np.ndarray | list[tuple[int, int]]) -> np.ndarray:
    """Return the smallest point that each of ``size`` points is joined to by pairs [links, 2]."""
    from scipy.sparse import coo_array  # slow to import, and a solve without stages may not need it
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(links)), tuple(np.array(links, int).reshape(-1, 2).T)), shape=(size, size))
    _, first, numbers = np.unique(connected_components(graph)[1], return_index=True, return_inverse=True)
    return np.asarray(first[numbers])


def cycle_lengths(permutations: np.ndarray) -> np.ndarray:
    """Return the length of the cycle through each point, in the shape [permutations, points]."""
    lengths = np.empty(permutations.shape, np.int32)
    for row, power in zip(lengths, permutations.astype(int), strict=True):
        least = np.arange(len(power))
        while not np.array_equal(least, further := np.minimum(least, least[power])):
            least, power = further, power[power]
        row[:] = np.bincount(least)[least]
    return lengths


def order_of(permutation: np.ndarray) -> int:
    return lcm(*np.unique(cycle_lengths(permutation[None])).tolist())
