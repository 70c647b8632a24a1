"""Groups of symmetries that are small enough for a network's layers.

Symmetries count by their effect on the moves. Those with the same effect differ by a permutation that
commutes with every move, and that changes no reachable state. So one *representative* stands for them all.
"""

from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from equisolve.symmetry.groups import Action, Group
from equisolve.symmetry.isomorphisms import Isomorphism
from equisolve.symmetry.membership import random_elements
from equisolve.symmetry.orbits import closure, order_of

_RESTARTS, _TRIES, _POOL = 40, 30, 200


class Representatives(Action):
    """A permutation for each group element. They compose as the elements do, up to twists of pieces."""

    def __post_init__(self) -> None:
        pass


def usable_group(
    generators: Sequence[Isomorphism], slots: np.ndarray, limit: int, accepts: Callable[[np.ndarray], bool]
) -> Action:
    """Return the group that some symmetries generate, or else the best usable subgroup that a search finds.

    Args:
        generators: At least one symmetry.
        slots: The piece at each position. Representatives must agree on where each piece goes.
        limit: The largest order.
        accepts: Whether a permutation of the positions meets the caller's other conditions.
    """
    count = len(generators[0].moves)
    both = np.array([np.concatenate([g.moves, count + g.positions]) for g in generators])
    places = np.concatenate([np.arange(count), slots])
    best = _closure(both, count, places, limit) if all(accepts(g.positions) for g in generators) else None
    if best is None:
        random, best = np.random.default_rng(0), np.arange(both.shape[1])[None]
        pool = [_small_power(g, random) for g in islice(random_elements(both, random), _POOL)]
        pool = [g for g in (*both, *pool) if accepts(g[count:] - count)]
        for _ in range(_RESTARTS * bool(pool)):
            chosen, elements = list[np.ndarray](), best[:1]
            for index in random.permutation(len(pool))[:_TRIES]:
                larger = _closure(np.array([*chosen, pool[index]]), count, places, limit)
                if larger is not None and len(larger) > len(elements):
                    chosen, elements = [*chosen, pool[index]], larger
            best = max(best, elements, key=lambda group: _merit(group[:, :count]))
    effects = best[:, :count]
    numbers = {effect.tobytes(): number for number, effect in enumerate(effects)}
    table = np.array([[numbers[product.tobytes()] for product in effect[effects]] for effect in effects])
    return Representatives(Group(table), best[:, count:] - count)


def subgroups(action: Action) -> dict[int, Action]:
    """Return the action, and a subgroup's for each other order that a brief search finds, by order."""
    table, random = action.group.table, np.random.default_rng(0)
    found = {len(table): action}
    for generators in random.integers(len(table), size=(300, 2)):
        members = np.unique([0, *generators])
        while len(products := np.unique(table[np.ix_(members, members)])) > len(members):
            members = products
        if len(members) not in found:
            found[len(members)] = restricted(action, members, action.permutations[members])
    return found


def restricted(action: Action, members: np.ndarray, permutations: np.ndarray) -> Action:
    """Return a subgroup's action, given its elements' indices in increasing order and their permutations."""
    table = np.searchsorted(members, action.group.table[np.ix_(members, members)])
    return type(action)(Group(table), permutations)


def _closure(generators: np.ndarray, count: int, places: np.ndarray, limit: int) -> np.ndarray | None:
    """One product for each effect on the first ``count`` points. None if they are too many, or disagree."""
    identity = np.arange(generators.shape[1])
    found = closure(identity, lambda element: generators[:, element], places.take, limit)
    if found is None:
        return None
    elements = np.array(list(found.values()))
    return elements if len(np.unique(elements[:, :count], axis=0)) == len(elements) else None


def _small_power(element: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A power of small order, since two elements of large order seldom generate a small group."""
    order = order_of(element)
    exponent = order // int(random.choice([d for d in range(2, 9) if order % d == 0] or [1]))
    power = np.arange(len(element))
    while exponent:
        power, element, exponent = element[power] if exponent % 2 else power, element[element], exponent // 2
    return power


def _merit(effects: np.ndarray) -> float:
    """A large group shares more weights, and one with few orbits on the moves shares them more widely."""
    return len(effects) / len(np.unique(effects.min(axis=0)))
