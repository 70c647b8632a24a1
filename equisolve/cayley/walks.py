"""Training data: random walks away from the goal, labelled with the way back."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley.engine import Engine, engine_for
from equisolve.cayley.puzzle import Puzzle
from equisolve.errors import InputError

MAX_LENGTH = 10_000
LATER_MOVES = 4
MIN_WEIGHT = 0.05


class Batch(NamedTuple):
    """States [n, pieces], the move that undoes each one's last step [n], and the steps walked [n].

    ``later`` [n, 4] holds the moves that undo the steps before that, and −1 past the walk's start. Only a
    network with a lookahead needs it.
    """

    states: Tensor
    moves: Tensor
    depths: Tensor
    later: Tensor | None = None


class Walks:
    """Base of the walk generators. Subclasses draw from the generator alone, and work on its device."""

    def __call__(self, puzzle: Puzzle, size: int, generator: torch.Generator) -> Batch:
        """Exactly ``size`` labelled states."""
        raise NotImplementedError


class NonCancellingWalks(Walks):
    """Walks that never undo their own moves. Every state on the way is a sample.

    Args:
        length: Moves in each walk.
        shallow: Thin out the depths below this, which are soon learned: depth d gets the weight
            (d / shallow)², and at least 0.05.
    """

    def __init__(self, length: int = 22, *, shallow: int = 0) -> None:
        if not 1 <= length <= MAX_LENGTH:
            raise InputError(f"a walk's length must be from 1 to {MAX_LENGTH}, not {length}")
        if not 0 <= shallow <= length:
            raise InputError(f"shallow must be from 0 to the walk's length, {length}, not {shallow}")
        self.length, self.shallow = length, shallow

    def __call__(self, puzzle: Puzzle, size: int, generator: torch.Generator) -> Batch:
        """Without thinning, samples come walk by walk, so sample i has depth i % length + 1."""
        engine = engine_for(puzzle, generator.device)
        if not self.shallow:
            return self._walk(engine, size, generator)
        pool = self._walk(engine, 3 * max(size, self.length), generator)
        weights = (pool.depths / self.shallow).square_().clamp_(MIN_WEIGHT, 1)
        kept = torch.multinomial(weights, size, generator=generator)
        return Batch(*(tensor[kept] for tensor in pool if tensor is not None))

    def _walk(self, engine: Engine, size: int, generator: torch.Generator) -> Batch:
        count = -(-size // self.length)
        allowed = engine.automaton >= 0
        context = torch.zeros(count, dtype=torch.long, device=engine.device)
        states, path, moves = _starts(engine, count, generator), [], []
        for draw in _integers(2**40, (self.length, count), generator):
            so_far = self._narrow(engine, states, allowed[context]).cumsum(1)
            moves.append((so_far <= (draw % so_far[:, -1])[:, None]).sum(1))
            context = engine.automaton[context, moves[-1]]
            states = engine.move(states, moves[-1])
            path.append(states)
        depths = torch.arange(size, device=engine.device) % self.length + 1
        labels = engine.inverse_moves[torch.stack(moves, 1).flatten()[:size]]
        return _labelled(torch.stack(path, 1).flatten(0, 1)[:size], labels, depths)

    def _narrow(self, engine: Engine, states: Tensor, allowed: Tensor) -> Tensor:
        """[walks, moves]: the moves to draw from, out of those that cancel nothing."""
        return allowed


class LeavingWalks(NonCancellingWalks):
    """Non-cancelling walks that also never stand still or return to a goal, while they have a choice.

    They suit a stage, where every move of the next subgroup leaves a solved state solved.
    """

    def _narrow(self, engine: Engine, states: Tensor, allowed: Tensor) -> Tensor:
        children = engine.child_keys(states)
        useful = allowed & (children != engine.keys(states)[:, None])
        useful &= ~torch.isin(children, engine.keys(engine.goals))
        return torch.where(useful.any(1, keepdim=True), useful, allowed)


class RestartWalks(Walks):
    """One long walk that returns to the goal with a fixed probability, and otherwise takes any move.

    Args:
        restart: The chance of returning at each step. Depths are geometric, with mean 1 / restart.
    """

    def __init__(self, restart: float = 0.05) -> None:
        if not 1 / MAX_LENGTH <= restart <= 1:
            raise InputError(f"the restart probability must be from {1 / MAX_LENGTH} to 1, not {restart}")
        self.restart = restart

    def __call__(self, puzzle: Puzzle, size: int, generator: torch.Generator) -> Batch:
        """Samples come in the order of the walk, which starts at the goal."""
        engine = engine_for(puzzle, generator.device)
        moves = _integers(engine.move_count, (size,), generator)
        fresh = torch.rand(size, generator=generator, device=engine.device) < self.restart
        fresh[:1] = True
        depths = torch.arange(size, device=engine.device) - fresh.nonzero()[:, 0][fresh.cumsum(0) - 1] + 1
        # The stretches between restarts are independent, so all of them advance together.
        layers = depths.argsort(stable=True).split(depths.bincount()[1:].tolist())
        states = _starts(engine, size, generator)
        for depth, rows in enumerate(layers):
            states[rows] = engine.move(states[rows - 1 if depth else rows], moves[rows])
        return _labelled(states, engine.inverse_moves[moves], depths)


def seeded_generator(*seeds: int, device: torch.device | str = "cpu") -> torch.Generator:
    """A generator whose stream depends on every given number, such as (seed, rank, step)."""
    if min(seeds, default=0) < 0:
        raise InputError(f"a seed cannot be negative: {min(seeds)}")
    entropy = np.random.SeedSequence([len(seeds), *seeds])
    return torch.Generator(device).manual_seed(int(entropy.generate_state(1, np.uint64)[0]))


def _labelled(states: Tensor, moves: Tensor, depths: Tensor) -> Batch:
    """Samples are in the order of their walks."""
    later = [moves.roll(back).masked_fill_(depths <= back, -1) for back in range(1, LATER_MOVES + 1)]
    return Batch(states, moves, depths, torch.stack(later, 1))


def _integers(bound: int, shape: tuple[int, ...], generator: torch.Generator) -> Tensor:
    return torch.randint(bound, shape, generator=generator, device=generator.device)


def _starts(engine: Engine, count: int, generator: torch.Generator) -> Tensor:
    return engine.goals[_integers(len(engine.goals), (count,), generator)]
