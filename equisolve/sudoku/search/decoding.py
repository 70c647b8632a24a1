"""Batches of 9×9s with no guess: every cell at once, the surest cell first, or by recurrent steps."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn

from equisolve.cayley.networks import evaluating
from equisolve.errors import InputError
from equisolve.sudoku.board.classic import UNITS

ROUND = 8  # recurrent steps between checks of the rules


class Guesses(NamedTuple):
    """A network's full grids [n, 81], not yet checked, and the steps [n] that each took.

    ``log_probabilities`` [n, 81, 9] are those from which each cell's digit was chosen.
    """

    grids: Tensor
    log_probabilities: Tensor
    steps: Tensor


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


def fill_at_once(network: nn.Module, puzzles: Tensor) -> Guesses:
    """Each blank takes its likeliest digit, from one pass."""
    with evaluating(network):
        grids, log_probabilities = best_digits(puzzles, digit_logits(network, puzzles))
    return Guesses(grids, log_probabilities, puzzles.new_ones(len(puzzles), dtype=torch.int64))


def fill_in_turn(network: nn.Module, puzzles: Tensor, steps: int) -> Iterator[Guesses]:
    """Fill the surest blank and look again. After each step, yield a guess at all the blanks."""
    guesses, known = fill_at_once(network, puzzles), puzzles.clone()
    yield guesses
    for _ in range(steps - 1):
        active = ((known == 0).sum(1) > 1).nonzero()[:, 0]
        if not len(active):
            break
        sureness = _margin(guesses.log_probabilities[active]).masked_fill(known[active] > 0, -1)
        cells = sureness.argmax(1)
        known[active, cells] = guesses.grids[active, cells]
        fresh, blank = fill_at_once(network, known[active]), known[active, :, None] == 0
        guesses.grids[active] = fresh.grids
        earlier = guesses.log_probabilities[active]
        guesses.log_probabilities[active] = fresh.log_probabilities.where(blank, earlier)
        guesses.steps[active] += 1
        yield guesses


def is_recurrent(network: nn.Module) -> bool:
    return callable(getattr(network, "advance", None))


def advance(network: nn.Module, puzzles: Tensor, memory: Tensor | None, steps: int) -> tuple[Tensor, Tensor]:
    """Float32 logits [steps, batch, 81, 9], and the memory, whose first axis is the batch."""
    logits, memory = network.advance(puzzles.long(), memory, steps)  # type: ignore[operator]
    if logits.shape != (steps, len(puzzles), 81, 9) or not isinstance(memory, Tensor):
        raise InputError(
            f"advance must return logits [{steps}, {len(puzzles)}, 81, 9] and a tensor, "
            f"not {list(logits.shape)} and a {type(memory).__name__}"
        )
    return logits.float(), memory


def fill_recurrently(network: nn.Module, puzzles: Tensor, steps: int) -> Iterator[Guesses]:
    """Run a recurrent network. After each round, yield each puzzle's first valid grid, or else its last."""
    active, memory, done = torch.arange(len(puzzles), device=puzzles.device), None, 0
    log_probabilities = torch.zeros(len(puzzles), 81, 9, device=puzzles.device)
    guesses = Guesses(puzzles.clone(), log_probabilities, torch.zeros_like(active))
    while len(active) and done < steps:
        length = min(ROUND, max(1, done), steps - done)  # so that rounds end at steps 1, 2 and 4 too
        clues = puzzles[active]
        with evaluating(network):
            logits, memory = advance(network, clues, memory, length)
        valid = _obeys_rules(torch.where(clues > 0, clues, logits.argmax(3) + 1))  # [steps, batch]
        solved = valid.any(0)
        last = torch.where(solved, valid.byte().argmax(0), length - 1)
        rows = torch.arange(len(active), device=puzzles.device)
        guesses.grids[active], log_probabilities[active] = best_digits(clues, logits[last, rows])
        guesses.steps[active] = done + last + 1
        yield guesses
        active, memory, done = active[~solved], memory[~solved], done + length


def _obeys_rules(grids: Tensor) -> Tensor:
    """Nine powers of two sum to nine set bits only if they all differ."""
    units = torch.from_numpy(UNITS).to(grids.device)
    return ((1 << grids.long())[..., units].sum(-1) == 0b1111111110).all(-1)


def _margin(log_probabilities: Tensor) -> Tensor:
    """Minus the log-probability that the best digit is wrong. Confidences would round to 1, and tie."""
    return -log_probabilities.sort(2).values[..., :-1].logsumexp(2)
