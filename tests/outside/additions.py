"""A search, a predictor, a back end and a method, as a researcher would write them outside the library."""

import heapq
from dataclasses import dataclass
from itertools import count

import numpy as np
import torch

from equisolve.cayley import Found, Search
from equisolve.puzzles import Method
from equisolve.solving import Attempt


@dataclass(frozen=True)
class BestFirst(Search):
    """Expands the state whose path is the most probable."""

    max_nodes: int = 200

    def run(self, job):
        [start], order = job.states, count()
        queue = [(0.0, next(order), start, [])]
        for nodes in range(self.max_nodes):
            cost, _, state, path = heapq.heappop(queue)
            if job.puzzle.is_solved(state):
                return [Found(path, nodes)]
            logits = job.predictor(torch.from_numpy(state[None])).logits[0]
            for move, chance in enumerate(logits.log_softmax(0).tolist()):
                child = job.puzzle.play(state, [move])
                heapq.heappush(queue, (cost - chance, next(order), child, [*path, move]))
        return [Found(None, self.max_nodes)]


def misplaced_pieces(puzzle):
    """A predictor with no network: the distance is guessed as the number of pieces away from home."""
    return lambda states: np.count_nonzero(states.numpy() != puzzle.solved, axis=1)


CONVERTED = []


def in_float64(network):
    """A back end. It turns a network into a function of states."""
    copy = type(network).from_state_dict(network.state_dict()).double()
    CONVERTED.append(copy)
    return copy


class BubbleSort(Method):
    """Solves a row whose move i swaps positions i and i + 1."""

    def applies(self, problem):
        return problem.puzzle.name == "row"

    def solve(self, problem, budget):
        order, moves = problem.state.argsort(), []
        while len(descents := np.flatnonzero(np.diff(order) < 0)):
            moves.append(int(descents[0]))
            order[[descents[0], descents[0] + 1]] = order[[descents[0] + 1, descents[0]]]
        return Attempt(moves, details={"method": "bubble sort"})
