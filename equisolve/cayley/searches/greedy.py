"""Greedy rollout: the policy's best move at each step, with no other help."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.cayley.engine import Engine, engine_for
from equisolve.cayley.predictors import CheckedPredictor, as_predictor, judge_moves
from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.searches.interface import Found, Search, SearchJob, check_max_moves

_BATCH = 2**13


@dataclass(frozen=True, kw_only=True)
class Greedy(Search):
    """Greedy rollout, which plays the policy's most likely move at each step.

    There is no beam and no endgame table. If the predictor gives only values, each step goes to the child
    with the lowest value. A time budget does not stop it.

    Args:
        max_moves: Moves after which the search gives up.

    Example:
        >>> from equisolve.cayley import search
        >>> ring = Puzzle("ring", {"turn": [1, 2, 3, 0], "back": [3, 0, 1, 2]})
        >>> def distance(states):
        ...     return torch.minimum(states[:, 0], 4 - states[:, 0])
        >>> search(ring, distance, [[1, 2, 3, 0]], Greedy(), backend="torch")[0].moves
        ('back',)
    """

    max_moves: int = 100

    def __post_init__(self) -> None:
        check_max_moves(self.max_moves)

    def batch_size(self, puzzle: Puzzle, device: torch.device) -> int:
        """Return the number of states to roll out together, which is the same on every device."""
        return _BATCH

    def run(self, job: SearchJob) -> list[Found]:
        """Roll out all of the job's states together, and return one `Found` for each."""
        engine = engine_for(job.puzzle, job.predictor.device)
        found = rollout(engine, job.predictor, engine.tensor(job.states), self.max_moves)
        paths, solved = (tensor.cpu().numpy() for tensor in found)
        played = [path[path >= 0].tolist() for path in paths]
        return [
            Found(path if done else None, _evaluations(job, state, path))
            for state, path, done in zip(job.states, played, solved, strict=True)
        ]


def _evaluations(job: SearchJob, state: np.ndarray, path: list[int]) -> int:
    if job.predictor.has_logits:
        return len(path)
    visited = accumulate(path, lambda state, move: job.puzzle.moves[move][state], initial=state)
    return int(job.puzzle.legal(np.array(list(visited))[:-1]).sum())


def rollout(
    engine: Engine, network: nn.Module | CheckedPredictor, states: Tensor, max_moves: int
) -> tuple[Tensor, Tensor]:
    """The moves played [n, max_moves], padded with −1, and whether each state reached the goal [n]."""
    predictor = as_predictor(network, "torch") if isinstance(network, nn.Module) else network
    paths = torch.full((len(states), max_moves), -1, device=engine.device)
    solved = engine.is_goal(states)
    active = (~solved).nonzero()[:, 0]
    states = states[active]
    for step in range(max_moves):
        if not len(active):
            break
        moves = judge_moves(engine, predictor, states)[0].argmax(1)
        paths[active, step] = moves
        states = engine.move(states, moves)
        solved[active] = done = engine.is_goal(states)
        going = (~done).nonzero()[:, 0]  # the step's one wait for a GPU
        active, states = active[going], states[going]
    return paths, solved
