"""Greedy rollout: the policy's best move at each step, with no other help."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from equisolve.cayley.engine import Engine
from equisolve.cayley.networks import predict
from equisolve.errors import InputError

MAX_MOVES = 10_000


@dataclass(frozen=True, kw_only=True)
class Greedy:
    """Follow the policy for at most ``max_moves`` moves."""

    max_moves: int = 100

    def __post_init__(self) -> None:
        check_max_moves(self.max_moves)


def check_max_moves(max_moves: int) -> None:
    if not 1 <= max_moves <= MAX_MOVES:
        raise InputError(f"max_moves must be from 1 to {MAX_MOVES}, not {max_moves}")


def rollout(engine: Engine, network: nn.Module, states: Tensor, max_moves: int) -> tuple[Tensor, Tensor]:
    """The moves played [n, max_moves], padded with −1, and whether each state reached the goal [n]."""
    paths = torch.full((len(states), max_moves), -1, device=engine.device)
    solved = engine.is_goal(states)
    active = (~solved).nonzero()[:, 0]
    states = states[active]
    for step in range(max_moves):
        if not len(active):
            break
        moves = predict(network, states, engine.move_count)[0].argmax(1)
        paths[active, step] = moves
        states = engine.move(states, moves)
        solved[active] = done = engine.is_goal(states)
        active, states = active[~done], states[~done]
    return paths, solved
