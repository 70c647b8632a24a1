"""From a network's logits to a full grid: every cell at once, or the surest cell first."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from equisolve.cayley.networks import evaluating
from equisolve.errors import InputError


class Guesses(NamedTuple):
    """A network's full grids [n, 81], not yet checked, and the steps and attempts [n] that each took.

    ``log_probabilities`` [n, 81, 9] are those from which each cell's digit was chosen.
    """

    grids: Tensor
    log_probabilities: Tensor
    steps: Tensor
    attempts: Tensor

    @property
    def confidence(self) -> Tensor:
        return self.log_probabilities.amax(2).exp()


Watcher = Callable[[Guesses], None]
"""Called with the guesses so far, after each step, or each round of steps of a recurrent network."""


def digit_logits(network: nn.Module, puzzles: Tensor) -> Tensor:
    """Float32 logits [batch, 81, 9]. The network gets the puzzles as 64-bit integers."""
    logits = network(puzzles.long())
    if not isinstance(logits, Tensor) or logits.shape != (len(puzzles), 81, 9):
        found = list(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
        raise InputError(f"the network must return logits [{len(puzzles)}, 81, 9], not {found}")
    return logits.float()


def best_digits(puzzles: Tensor, logits: Tensor) -> tuple[Tensor, Tensor]:
    """The grids and log-probabilities that keep every clue."""
    clues = nn.functional.one_hot(puzzles.long(), 10)[..., 1:].to(logits.dtype).log()
    log_probabilities = torch.where(puzzles[..., None] > 0, clues, logits.log_softmax(2))
    return (log_probabilities.argmax(2) + 1).to(torch.uint8), log_probabilities


def fill_at_once(network: nn.Module, puzzles: Tensor, watch: Watcher | None = None) -> Guesses:
    """Each blank takes its likeliest digit, from one pass."""
    with evaluating(network):
        grids, log_probabilities = best_digits(puzzles, digit_logits(network, puzzles))
    once = puzzles.new_ones(len(puzzles), dtype=torch.int64)
    guesses = Guesses(grids, log_probabilities, once, once.clone())
    if watch:
        watch(guesses)
    return guesses


def fill_in_turn(
    network: nn.Module, puzzles: Tensor, steps: int = 81, watch: Watcher | None = None
) -> Guesses:
    """Fill the surest blank and look again. The last of the steps fills all that are left."""
    guesses, known = fill_at_once(network, puzzles, watch), puzzles.clone()
    for _ in range(steps - 1):
        active = ((known == 0).sum(1) > 1).nonzero()[:, 0]
        if not len(active):
            break
        sureness = _margin(guesses.log_probabilities[active]).masked_fill(known[active] > 0, -1)
        cells = sureness.argmax(1)
        known[active, cells] = guesses.grids[active, cells]
        fresh, blank = fill_at_once(network, known[active]), known[active, :, None] == 0
        guesses.grids[active] = fresh.grids
        guesses.log_probabilities[active] = fresh.log_probabilities.where(
            blank, guesses.log_probabilities[active]
        )
        guesses.steps[active] += 1
        if watch:
            watch(guesses)
    return guesses


def _margin(log_probabilities: Tensor) -> Tensor:
    """Minus the log-probability that the best digit is wrong. Confidences would round to 1, and tie."""
    return -log_probabilities.sort(2).values[..., :-1].logsumexp(2)
