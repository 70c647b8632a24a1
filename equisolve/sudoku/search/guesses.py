"""From a network's logits for the open options to a solution, to probabilities, or to a guess."""

import numpy as np

from equisolve.runtime.jit import kernel
from equisolve.sudoku.board.cover import Links

TRUST = 0.2  # the factor of the logits when choosing where to guess


@kernel
def read_solution(links: Links, logits: np.ndarray, chosen: np.ndarray) -> bool:
    """Give each item in turn its best option, unless it is covered. Return whether no two overlap."""
    covered = np.zeros(len(links.item_starts) - 1, np.bool_)
    chosen[:] = False
    for item in range(len(covered)):
        if covered[item]:
            continue
        if links.item_starts[item] == links.item_starts[item + 1]:
            return False
        best = links.options[links.item_starts[item]]
        for j in range(links.item_starts[item] + 1, links.item_starts[item + 1]):
            best = links.options[j] if logits[links.options[j]] > logits[best] else best
        chosen[best] = True
        for i in range(links.starts[best], links.starts[best + 1]):
            if covered[links.items[i]]:
                return False
            covered[links.items[i]] = True
    return True


@kernel
def chances(links: Links, logits: np.ndarray) -> np.ndarray:
    """Return each option's probability, which is the mean of its softmax shares in its items."""
    starts, _, item_starts, options = links
    shares = np.zeros(len(logits))
    for item in range(len(item_starts) - 1):
        most, total = -np.inf, 0.0
        for j in range(item_starts[item], item_starts[item + 1]):
            most = max(most, logits[options[j]])
        for j in range(item_starts[item], item_starts[item + 1]):
            total += np.exp(logits[options[j]] - most)
        for j in range(item_starts[item], item_starts[item + 1]):
            option = options[j]
            shares[option] += np.exp(logits[option] - most) / total / (starts[option + 1] - starts[option])
    return shares


@kernel
def singles_made(links: Links) -> np.ndarray:
    """Estimate how many singles taking each option makes: one for each rival's item that has two options."""
    starts, _, item_starts, options = links
    pairs, made = np.zeros(len(starts) - 1), np.ones(len(starts) - 1)
    for item in range(len(item_starts) - 1):
        if item_starts[item + 1] - item_starts[item] == 2:
            pairs[options[item_starts[item]]] += 1
            pairs[options[item_starts[item] + 1]] += 1
    for item in range(len(item_starts) - 1):
        total = 0.0
        for j in range(item_starts[item], item_starts[item + 1]):
            total += pairs[options[j]]
        for j in range(item_starts[item], item_starts[item + 1]):
            made[options[j]] += total - pairs[options[j]]
    return made


def best_guess(links: Links, logits: np.ndarray, seed: int = 0) -> int:
    """Choose an option that is likely and makes many singles, so that a mistake shows soon.

    The seed chooses among options that are equally good, as those of symmetric solutions are.
    """
    scores = chances(links, np.float32(TRUST) * logits) * singles_made(links)
    if not seed:
        return int(scores.argmax())
    ties = np.flatnonzero(scores >= 0.999 * scores.max())
    return int(np.random.default_rng(seed).choice(ties)) if len(ties) else 0
