"""Which moves would cancel earlier ones, derived from the permutations alone."""

from functools import reduce

import numpy as np

MEMORY = 4  # enough for the cube, where U U D D is the longest run on one axis


def cancelling_automaton(moves: np.ndarray) -> np.ndarray:
    """[context, move] → the next context, or −1 where the move wastes turns. Walks begin in context 0.

    A context is the latest moves that commute with all that followed them. A move is wasted when fewer
    commuting moves have the same effect, as in U U', U U U or U D U'.
    """
    count = len(moves)
    products = moves[:, moves]
    commute = (products == products.swapaxes(0, 1)).all(axis=2).tolist()
    identity = np.arange(moves.shape[1], dtype=moves.dtype)
    shortest = {identity.tobytes(): 0}
    contexts: list[tuple[int, ...]] = [()]
    numbers = {contexts[0]: 0}
    table = []
    for context in contexts:  # breadth first, so each effect is met first at its shortest
        row = []
        for move in range(count):
            run = (*(earlier for earlier in context if commute[earlier][move]), move)
            effect = reduce(lambda total, step: moves[step][total], run, identity).tobytes()
            if shortest.setdefault(effect, len(run)) < len(run):
                row.append(-1)
                continue
            following = tuple(sorted(run[-MEMORY:]))
            if numbers.setdefault(following, len(contexts)) == len(contexts):
                contexts.append(following)
            row.append(numbers[following])
        table.append(row if max(row) >= 0 else [0] * count)  # a walk must always be able to go on
    return np.array(table)
