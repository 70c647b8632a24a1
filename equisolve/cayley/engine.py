"""A puzzle's rules as batched tensor operations on one device."""

import hashlib
from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley.cancelling import cancelling_automaton, undoing_automaton
from equisolve.cayley.puzzle import Puzzle

_AT_ONCE = 2**20  # terms of keys; with more, adding them piece by piece stays in the cache


class Engine:
    """Applies moves to batches of states and hashes them, on one device.

    A state's 64-bit key is the sum of one random number for each piece's look (Zobrist hashing), so states
    that look alike have the same key. In a directed puzzle, a move that is not listed counts as blocked.
    """

    def __init__(self, puzzle: Puzzle, device: torch.device) -> None:
        self.puzzle, self.device = puzzle, device
        self.move_count = len(puzzle.moves)
        numbers = look_numbers(puzzle)[puzzle.looks]  # [piece, position]
        self._numbers = self.tensor(numbers.ravel())
        self._offsets = self.tensor(puzzle.size * np.arange(len(puzzle.pieces), dtype=np.int32))
        self._moves = self.tensor(puzzle.moves.ravel())
        self.goals = self.tensor(puzzle.goals)
        self.goal_keys = self.keys(self.goals).sort().values
        self.inverse_moves = self.tensor(puzzle.inverse_moves)
        self.costs = self.tensor(getattr(puzzle, "costs", np.ones(self.move_count, int)))
        self.restricted = puzzle.allowed is not None or puzzle.directed
        if puzzle.allowed is None:
            listed = cancelling_automaton(puzzle.moves[puzzle.listed], puzzle.rotations)
            automaton = np.full((len(listed), self.move_count), -1)
            automaton[:, puzzle.listed] = listed
            self.automaton, self._listed = self.tensor(automaton), self.tensor(puzzle.legal(puzzle.solved))
        else:
            self.automaton = self.tensor(undoing_automaton(puzzle.inverse_moves))
            self._blockers = self.tensor(np.flatnonzero(~puzzle.allowed.all(axis=(1, 2))))
            self._allowed = self.tensor(puzzle.allowed)

    def tensor(self, array: np.ndarray) -> Tensor:
        return upload(array, self.device)

    def move(self, states: Tensor, moves: Tensor) -> Tensor:
        """States [..., pieces] after one move each."""
        index = (moves.int() * self.puzzle.size)[..., None] + states
        return self._moves.index_select(0, index.flatten()).view(index.shape)

    def along(self, states: Tensor, paths: Tensor) -> Tensor:
        """Return the states [n, steps, pieces] on paths [steps, n] from states [n, pieces]."""
        table, visited = self._moves.view(self.move_count, -1).long(), [states.long()]
        for moves in paths[..., None]:
            visited.append(table[moves, visited[-1]])
        return torch.stack(visited[1:], 1).to(states.dtype)

    def children(self, states: Tensor) -> Tensor:
        """Return the states [..., moves, pieces] that each move makes from states [..., pieces]."""
        return self.move(states[..., None, :], torch.arange(self.move_count, device=self.device))

    def invert(self, states: Tensor) -> Tensor:
        """Return the inverses of states [..., pieces], for a puzzle whose table classes join inverses."""
        owners, positions = self._inversion
        found = positions.index_select(0, (states + self._offsets).flatten()).view(states.shape)
        return torch.empty_like(states).scatter_(-1, owners[states.long()], found)

    @cached_property
    def _inversion(self) -> tuple[Tensor, Tensor]:
        with torch.inference_mode(False):
            return self.tensor(piece_owners(self.puzzle)), self.tensor(inverse_positions(self.puzzle).ravel())

    def legal(self, states: Tensor) -> Tensor:
        """Return which moves [..., moves] are legal in states [..., pieces]."""
        if self.puzzle.allowed is None:
            return self._listed.repeat(*states.shape[:-1], 1)
        return self._allowed[self._blockers, states[..., self._blockers].long()].all(-2)

    def mask(self, logits: Tensor, states: Tensor) -> Tensor:
        """Return logits [n, moves] with −∞ for the moves that are blocked in states [n, pieces]."""
        return logits.masked_fill(~self.legal(states), -torch.inf) if self.restricted else logits

    def over_children(self, function: Callable[[Tensor], Tensor], states: Tensor) -> Tensor:
        """Apply a function of states to the children of legal moves. Blocked moves get ∞."""
        if not self.restricted:
            return function(self.children(states).flatten(0, 1)).view(len(states), self.move_count)
        rows, moves = self.legal(states).nonzero(as_tuple=True)
        found = function(self.move(states[rows], moves))
        return found.new_full((len(states), self.move_count), torch.inf).index_put((rows, moves), found)

    def keys(self, states: Tensor) -> Tensor:
        """Return the hash keys [...] of states [..., pieces]."""
        return self._numbers.index_select(0, (states + self._offsets).flatten()).view(states.shape).sum(-1)

    @cached_property
    def _child_numbers(self) -> Tensor:
        numbers = look_numbers(self.puzzle)[self.puzzle.looks]
        with torch.inference_mode(False):
            return self.tensor(numbers[:, self.puzzle.moves.T].reshape(-1, self.move_count))

    def child_keys(self, states: Tensor) -> Tensor:
        """Return the keys [..., moves] of the children of states [..., pieces], without building them."""
        rows = (states + self._offsets).flatten(0, -2).T.contiguous()
        if rows.numel() * self.move_count <= _AT_ONCE:
            terms = self._child_numbers.index_select(0, rows.flatten()).unflatten(0, rows.shape)
            return terms.sum(0).view(*states.shape[:-1], self.move_count)
        total = self._child_numbers.index_select(0, rows[0])
        for piece in rows[1:]:
            total += self._child_numbers.index_select(0, piece)
        return total.view(*states.shape[:-1], self.move_count)

    def is_goal(self, states: Tensor) -> Tensor:
        """Return whether each of the states [..., pieces] has the key of a goal."""
        return self.is_goal_key(self.keys(states))

    def is_goal_key(self, keys: Tensor) -> Tensor:
        """Return whether each key is a goal's. With many goals, `torch.isin` would wait for a GPU."""
        return self.goal_keys[torch.searchsorted(self.goal_keys, keys) % len(self.goal_keys)] == keys


def upload(array: np.ndarray, device: torch.device) -> Tensor:
    """Copy an array to a device, without waiting for the work that is queued there."""
    return torch.tensor(np.ascontiguousarray(array)).to(device, non_blocking=True)


def look_numbers(puzzle: Puzzle) -> np.ndarray:
    """A random number for each look. Cached tables hold keys, so they come from a fixed hash."""
    return np.frombuffer(hashlib.shake_128(b"equisolve").digest(8 * int(puzzle.looks.max() + 1)), "<i8")


def piece_owners(puzzle: Puzzle) -> np.ndarray:
    """Return the piece whose home each position is, or −1."""
    owners = np.full(puzzle.size, -1)
    owners[puzzle.stickers] = np.arange(len(puzzle.pieces))[:, None]
    return owners


def inverse_positions(puzzle: Puzzle) -> np.ndarray:
    """Return, for a piece at a position, where that position's owner is in the inverse state."""
    sticker = (puzzle.placements == puzzle.solved[piece_owners(puzzle), None]).argmax(2)
    return np.take_along_axis(puzzle.stickers, sticker, 1).astype(puzzle.dtype)


def engine_for(puzzle: Puzzle, device: torch.device | str = "cpu") -> Engine:
    return _cached_engine(puzzle, torch.device(device))


@lru_cache(maxsize=32)
def _cached_engine(puzzle: Puzzle, device: torch.device) -> Engine:
    with torch.inference_mode(False):  # training may use an engine that a search made
        return Engine(puzzle, device)


def play_each(moves: np.ndarray, paths: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Play its own path [n, steps] on each of the states [n, pieces], on the host. Index −1 is no move."""
    table = torch.from_numpy(np.concatenate([np.arange(moves.shape[1], dtype=moves.dtype), moves.ravel()]))
    for offsets in (paths.T.astype(np.int32) + 1) * moves.shape[1]:
        index = torch.from_numpy(offsets[:, None] + states)
        states = table.index_select(0, index.flatten()).view(index.shape).numpy()
    return states
