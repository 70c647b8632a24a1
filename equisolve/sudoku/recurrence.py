"""Running a recurrent network until its grid obeys the rules.

The first attempt is the network alone, with no noise, so it is exactly equivariant. It cannot break a tie,
and on the hardest puzzles it stays in doubt. So each later attempt starts afresh and, after every
round of steps, commits to the cells that the network is sure of and to one more, drawn by the network's
own probabilities. There is no backtracking: an attempt that runs into a contradiction is dropped whole.
"""

import torch
from torch import Tensor, nn

from equisolve.cayley import seeded_generator
from equisolve.cayley.networks import evaluating
from equisolve.errors import InputError
from equisolve.sudoku.decoding import Guesses, Watcher, best_digits
from equisolve.sudoku.grids import UNITS

DEFAULT_STEPS = 8192
ROUND = 8  # steps between commitments
ALONE = 128  # steps of the first attempt, when there may be others
SURE = 0.98
JITTER = 0.5  # added at random to each confidence, so that attempts guess in different cells

_UNITS = torch.from_numpy(UNITS)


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


def think(
    network: nn.Module,
    puzzles: Tensor,
    steps: int,
    *,
    attempts: int | None = None,
    seed: int = 0,
    watch: Watcher | None = None,
) -> Guesses:
    """Run a recurrent network, and return each puzzle's first valid grid.

    A puzzle that stays unsolved gets the last grid of its first attempt, which involves no guessing.
    """
    count, device, generator = len(puzzles), puzzles.device, seeded_generator(seed)
    zeros = torch.zeros(count, dtype=torch.int64, device=device)
    now = first = Guesses(puzzles.clone(), torch.zeros(count, 81, 9, device=device), zeros, zeros + 1)
    active, known, memory = torch.arange(count, device=device), puzzles, None
    alone, done = steps if attempts == 1 else min(steps, ALONE), 0
    with evaluating(network):
        while len(active):
            # Rounds of 1, 1, 2 and 4 steps come first, so that a watcher sees those too.
            length = min(ROUND, max(1, done), steps - done)
            logits, memory = advance(network, known, memory, length)
            solved, used, grids, odds = _outcome(known, logits)
            now.grids[active], now.log_probabilities[active], now.steps[active] = grids, odds, done + used
            done += length
            if done > alone:
                known = _commit(known, grids, odds, generator)
                failed = _contradicts(known)
            else:
                first = Guesses(*(tensor.clone() for tensor in now)) if done == alone else first
                failed = torch.full_like(solved, done == alone)
            spent = (failed & (now.attempts[active] == (attempts or 0))) | (done == steps)
            lost, going = active[spent & ~solved], ~(spent | solved)
            now.grids[lost], now.log_probabilities[lost] = first.grids[lost], first.log_probabilities[lost]
            if watch:
                watch(now)
            active, known, memory, failed = active[going], known[going], memory[going], failed[going]
            known[failed], memory[failed] = puzzles[active[failed]], 0
            now.attempts[active[failed]] += 1
    return now


def _outcome(known: Tensor, logits: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Whether a round found a valid grid, the steps to it or to the end, and the grid and its odds there."""
    valid = _obeys_rules(torch.where(known > 0, known, logits.argmax(3) + 1))  # [steps, batch]
    last = torch.where(valid.any(0), valid.byte().argmax(0), len(logits) - 1)
    rows = torch.arange(len(known), device=known.device)
    return valid.any(0), last + 1, *best_digits(known, logits[last, rows])


def _obeys_rules(grids: Tensor) -> Tensor:
    """Nine powers of two sum to nine set bits only if they all differ."""
    return ((1 << grids.long())[..., _UNITS.to(grids.device)].sum(-1) == 0b1111111110).all(-1)


def _commit(known: Tensor, grids: Tensor, odds: Tensor, generator: torch.Generator) -> Tensor:
    """One draw serves the whole batch, so that a puzzle's answer does not depend on its neighbours."""
    draws = torch.rand(81, 10, generator=generator).to(known.device)
    confidence = odds.amax(2).exp()
    sure = confidence >= SURE
    cells = (confidence + JITTER * draws[:, 9]).masked_fill(sure, -1).argmax(1, keepdim=True)
    drawn = (odds - draws[:, :9].log().neg().log()).argmax(2).to(known.dtype) + 1  # Gumbel's trick
    return (grids * sure).scatter_(1, cells, drawn.gather(1, cells))


def _contradicts(known: Tensor) -> Tensor:
    """Whether a unit holds a digit twice."""
    return (
        (nn.functional.one_hot(known.long(), 10)[:, _UNITS.to(known.device), 1:].sum(2) > 1).flatten(1).any(1)
    )
