"""Training data: random walks away from the goal, labelled with the way back."""

from functools import lru_cache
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
    """Training samples from random walks that start at a goal.

    Args:
        states: The states reached, as integers of shape [n, pieces].
        moves: The index of the move that undoes each state's last step, of shape [n]. This is the policy's
            target.
        depths: The number of steps walked to each state, of shape [n]. This is an upper bound on its
            distance, and the value's target.
        later: The next four moves of the way back after `moves`, of shape [n, 4], with −1 past the start of
            the walk. Only a network with a lookahead needs it.
    """

    states: Tensor
    moves: Tensor
    depths: Tensor
    later: Tensor | None = None


class Walks:
    """Base class of the random walks that generate training data.

    A subclass implements `__call__`. It must take all randomness from the given generator, and create its
    tensors on that generator's device.
    """

    def __call__(self, puzzle: Puzzle, size: int, generator: torch.Generator) -> Batch:
        """Generate a batch of labelled states.

        Args:
            puzzle: The puzzle to walk on.
            size: The exact number of samples to return.
            generator: The source of randomness, which also sets the device. See `seeded_generator`.
        """
        raise NotImplementedError


class NonCancellingWalks(Walks):
    """Random walks of a fixed length that avoid moves which cancel earlier ones.

    On the cube this rules out U U', U U U and U D U', for example. Every state along a walk is a sample.

    Args:
        length: Moves in each walk.
        shallow: Draw fewer samples at depths below this one, since they are learned quickly. Depth d gets the
            weight (d / shallow)², kept between 0.05 and 1. With 0, all depths are equally common.

    Example:
        >>> ring = Puzzle("ring", {"turn": [1, 2, 3, 4, 0], "back": [4, 0, 1, 2, 3]})
        >>> batch = NonCancellingWalks(length=2)(ring, 4, seeded_generator(0))
        >>> batch.states.shape, batch.depths.tolist()
        (torch.Size([4, 5]), [1, 2, 1, 2])
    """

    _narrows = False  # whether `_narrow` does anything

    def __init__(self, length: int = 22, *, shallow: int = 0) -> None:
        if not 1 <= length <= MAX_LENGTH:
            raise InputError(f"a walk's length must be from 1 to {MAX_LENGTH}, not {length}")
        if not 0 <= shallow <= length:
            raise InputError(f"shallow must be from 0 to the walk's length, {length}, not {shallow}")
        self.length, self.shallow = length, shallow

    def __call__(self, puzzle: Puzzle, size: int, generator: torch.Generator) -> Batch:
        """Generate `size` samples. Without `shallow` they come walk by walk, in order of depth."""
        engine = engine_for(puzzle, generator.device)
        if not self.shallow:
            return self._walk(engine, size, generator)
        pool = self._walk(engine, 3 * max(size, self.length), generator)
        weights = (pool.depths / self.shallow).square_().clamp_(MIN_WEIGHT, 1)
        kept = torch.multinomial(weights, size, generator=generator)
        return Batch(*(tensor[kept] for tensor in pool if tensor is not None))

    def _walk(self, engine: Engine, size: int, generator: torch.Generator) -> Batch:
        count = -(-size // self.length)
        starts, draws = _starts(engine, count, generator), _integers(2**40, (self.length, count), generator)
        if engine.device.type == "cpu" or self._narrows or engine.puzzle.allowed is not None:
            states, moves = self._steps(engine, starts, draws)
        else:
            states, moves = self._blind_steps(engine, starts, draws)
        depths = torch.arange(size, device=engine.device) % self.length + 1
        return _labelled(states.flatten(0, 1)[:size], engine.inverse_moves[moves.flatten()[:size]], depths)

    def _steps(self, engine: Engine, states: Tensor, draws: Tensor) -> tuple[Tensor, Tensor]:
        """The states [walks, length, pieces] and moves [walks, length] that draws [length, walks] pick."""
        automaton, blocks = self._automaton(engine), engine.puzzle.allowed is not None
        allowed, context, path, moves = automaton >= 0, torch.zeros_like(draws[0]), [], []
        for draw in draws:
            choices = allowed[context]
            if blocks:  # at a dead end, the walk turns back
                legal = engine.legal(states)
                choices = torch.where((choices & legal).any(1, keepdim=True), choices & legal, legal)
            so_far = self._narrow(engine, states, choices).cumsum(1)
            moves.append((so_far <= (draw % so_far[:, -1])[:, None]).sum(1))
            context = moves[-1] + 1 if blocks else automaton[context, moves[-1]]
            states = engine.move(states, moves[-1])
            path.append(states)
        return torch.stack(path, 1), torch.stack(moves, 1)

    def _blind_steps(self, engine: Engine, states: Tensor, draws: Tensor) -> tuple[Tensor, Tensor]:
        """The same where no move depends on the state, in three operations a step, which suits a GPU."""
        (options, count), context, moves = _options(self, engine), torch.zeros_like(draws[0]), []
        for draw in draws:
            move, context, count = options[context, draw % count].T
            moves.append(move)
        paths = torch.stack(moves)
        return engine.along(states, paths), paths.T

    def _automaton(self, engine: Engine) -> Tensor:
        """What may follow what. A directed puzzle is walked backwards, so that the way back is legal."""
        return engine.automaton[:, engine.inverse_moves] if engine.puzzle.directed else engine.automaton

    def _narrow(self, engine: Engine, states: Tensor, allowed: Tensor) -> Tensor:
        """[walks, moves]: the moves to draw from, or their whole-number weights, among the allowed ones."""
        return allowed


class LeavingWalks(NonCancellingWalks):
    """Non-cancelling walks that also avoid moves which change nothing or return to a goal.

    Such a move is taken only when there is no other. These walks suit one stage of a multi-stage solver,
    where every move of the next subgroup leaves a solved state solved.

    Args:
        length: Moves in each walk.
        shallow: Draw fewer samples at depths below this one, as in `NonCancellingWalks`.
    """

    _narrows = True

    def _narrow(self, engine: Engine, states: Tensor, allowed: Tensor) -> Tensor:
        children = engine.child_keys(states)
        useful = allowed & (children != engine.keys(states)[:, None]) & ~engine.is_goal_key(children)
        return torch.where(useful.any(1, keepdim=True), useful, allowed)


class CostlyWalks(LeavingWalks):
    """Leaving walks for a stage whose moves cost different amounts, as a half turn does in quarter turns.

    A move is drawn with a weight of ``growth ** -cost``, and a state's depth is the cost of the walk to it.
    So the network learns to find cheap solutions, and not just ones with few steps.

    Args:
        length: Steps in each walk.
        growth: The factor by which one more unit of cost multiplies the number of states.
        shallow: Draw fewer samples at depths below this one, as in `NonCancellingWalks`.
    """

    def __init__(self, length: int = 22, *, growth: float = 4.0, shallow: int = 0) -> None:
        super().__init__(length, shallow=shallow)
        if not 1 <= growth <= 1000:
            raise InputError(f"growth must be from 1 to 1000, not {growth}")
        self.growth = growth

    def _walk(self, engine: Engine, size: int, generator: torch.Generator) -> Batch:
        batch = super()._walk(engine, size, generator)
        spent = engine.costs[batch.moves].cumsum(0)
        before = (spent - engine.costs[batch.moves])[:: self.length].repeat_interleave(self.length)
        return batch._replace(depths=spent - before[:size])

    def _narrow(self, engine: Engine, states: Tensor, allowed: Tensor) -> Tensor:
        weights = 2**20 * self.growth ** (engine.costs.min() - engine.costs).float()
        return super()._narrow(engine, states, allowed) * weights.ceil().long()


class RestartWalks(Walks):
    """One long walk of uniformly random moves, which restarts from a goal with a fixed probability.

    Args:
        restart: The probability of restarting before each move. Depths are geometrically distributed, with
            mean 1 / restart.

    Example:
        >>> ring = Puzzle("ring", {"turn": [1, 2, 0], "back": [2, 0, 1]})
        >>> RestartWalks(restart=1.0)(ring, 3, seeded_generator(0)).depths.tolist()
        [1, 1, 1]
    """

    def __init__(self, restart: float = 0.05) -> None:
        if not 1 / MAX_LENGTH <= restart <= 1:
            raise InputError(f"the restart probability must be from {1 / MAX_LENGTH} to 1, not {restart}")
        self.restart = restart

    def __call__(self, puzzle: Puzzle, size: int, generator: torch.Generator) -> Batch:
        """Generate `size` samples, in the order in which the walk visits them."""
        engine = engine_for(puzzle, generator.device)
        backward = engine.tensor(puzzle.backward)
        moves = backward[_integers(len(backward), (size,), generator)]
        fresh = torch.rand(size, generator=generator, device=engine.device) < self.restart
        fresh[:1] = True
        places = torch.arange(size, device=engine.device)
        depths = places - (places * fresh).cummax(0).values + 1
        # The stretches between restarts are independent, so all of them advance together.
        counts = torch.zeros_like(depths).index_add_(0, depths - 1, torch.ones_like(depths))
        layers = depths.argsort(stable=True).split(np.trim_zeros(counts.cpu().numpy()).tolist())
        states = _starts(engine, size, generator)
        for depth, rows in enumerate(layers):
            before = states[rows - 1 if depth else rows]
            if puzzle.allowed is not None:
                moves[rows] = torch.multinomial(engine.legal(before).float(), 1, generator=generator)[:, 0]
            states[rows] = engine.move(before, moves[rows])
        return _labelled(states, engine.inverse_moves[moves], depths)


def seeded_generator(*seeds: int, device: torch.device | str = "cpu") -> torch.Generator:
    """Create a torch random generator whose stream depends on all of the given numbers.

    Args:
        *seeds: Non-negative integers, such as the run's seed, the process's rank and the step.
        device: The device of the generator.

    Example:
        >>> seeded_generator(0, 1).initial_seed() == seeded_generator(0, 1).initial_seed()
        True
        >>> seeded_generator(0, 1).initial_seed() == seeded_generator(1, 0).initial_seed()
        False
    """
    if min(seeds, default=0) < 0:
        raise InputError(f"a seed cannot be negative: {min(seeds)}")
    entropy = np.random.SeedSequence([len(seeds), *seeds])
    return torch.Generator(device).manual_seed(int(entropy.generate_state(1, np.uint64)[0]))


@lru_cache(maxsize=32)
def _options(walks: NonCancellingWalks, engine: Engine) -> tuple[Tensor, Tensor]:
    """[context, k] → its k-th allowed move, the context after that, and how many moves are allowed there.

    The second tensor is the number of moves that may begin a walk.
    """
    automaton = walks._automaton(engine)
    moves = (automaton < 0).byte().argsort(stable=True)
    following, counts = automaton.gather(1, moves), (automaton >= 0).sum(1)
    return torch.stack([moves, following, counts[following]], 2), counts[0]


def _labelled(states: Tensor, moves: Tensor, depths: Tensor) -> Batch:
    """Make a `Batch` with its `later` moves, from samples that are in the order of their walks."""
    later = torch.stack([moves.roll(back) for back in range(1, LATER_MOVES + 1)], 1)
    before_start = depths[:, None] <= torch.arange(1, LATER_MOVES + 1, device=depths.device)
    return Batch(states, moves, depths, later.masked_fill_(before_start, -1))


def _integers(bound: int, shape: tuple[int, ...], generator: torch.Generator) -> Tensor:
    return torch.randint(bound, shape, generator=generator, device=generator.device)


def _starts(engine: Engine, count: int, generator: torch.Generator) -> Tensor:
    return engine.goals[_integers(len(engine.goals), (count,), generator)]
