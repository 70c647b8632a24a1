"""The exact distance of every state near the goal."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from filelock import FileLock
from torch import Tensor

from equisolve.cayley.engine import Engine, engine_for
from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.tables.classes import Classes, Ties, plain_classes, table_classes
from equisolve.cayley.tables.levels import DEFAULT_CHILDREN, MAX_DEPTH, build_levels
from equisolve.errors import EquisolveError, InputError
from equisolve.kernels import Kernel
from equisolve.kernels.arguments import ABSENT as ABSENT, Index
from equisolve.kernels.threads import RowKernel
from equisolve.runtime.cluster import in_worker
from equisolve.runtime.paths import cache_folder
from equisolve.runtime.progress import notice
from equisolve.storage.folders import WRITERS_WAIT, lock_folder, tidy_folder
from equisolve.storage.tensors import read_tensors, write_tensors

FORMAT = ("table", 2)
_CACHED_FROM = 100_000  # states; smaller tables are quicker to build than to read
_BATCH = 2048  # look-ups that the compiled code takes at once
_BRANCHING = 3  # paths that are followed, for each that is wanted
_PARENTS = 2**15  # states whose children torch makes at once


class Descents(NamedTuple):
    """Paths to the goal: each one's starting row, its moves, where −1 is no move, and its total cost."""

    rows: np.ndarray
    paths: np.ndarray
    totals: np.ndarray


class EndgameTable:
    """The exact distance to the goal of every state within some depth. Get one from `endgame_table`.

    States are looked up by a 64-bit hash key. A collision is unlikely but possible, which is one reason that
    `search` replays every solution.

    Args:
        engine: The puzzle's tensor operations, on the device that will hold the table.
        keys: The sorted int64 hash keys, of shape [n].
        distances: The uint8 distance of each key, of shape [n].
        classes: The symmetry classes that the keys stand for.
        counts: The number of states at each distance.

    Attributes:
        depth: The largest distance in the table.
    """

    def __init__(
        self, engine: Engine, keys: Tensor, distances: Tensor, classes: Classes, counts: Sequence[int]
    ) -> None:
        self._engine, self._classes, self._counts = engine, classes, list(counts)
        self._keys, self._distances = keys.to(engine.device), distances.to(engine.device)
        self.depth, self._kernels = len(self._counts) - 1, dict[bytes, RowKernel]()

    @property
    def counts(self) -> list[int]:
        """The number of states at each distance, from 0 to `depth`."""
        return list(self._counts)

    def is_complete(self) -> bool:
        """For the default depth: whether it holds every state, as its last level was not too large."""
        last = int((self._distances == self.depth).sum())
        return self.depth < MAX_DEPTH and last * self._engine.move_count <= DEFAULT_CHILDREN

    def distances(self, states: Tensor, ties: Ties | None = None) -> Tensor:
        """Look up the number of moves from each state to the goal.

        Args:
            states: A tensor of shape [..., pieces], on the table's device.
            ties: What a beam gives so as not to wait for a GPU. By default, every answer is exact.

        Returns:
            A uint8 tensor of shape [...], with 255 for each state that is not in the table.
        """
        keys = self._classes.keys(states, ties)
        index = torch.searchsorted(self._keys, keys).clamp_(max=len(self._keys) - 1)
        return self._distances[index].masked_fill_(self._keys[index] != keys, ABSENT)

    def child_distances(self, states: Tensor, ties: Ties | None = None) -> Tensor:
        """Look up the distance after each move from states [..., pieces], as `distances` does.

        Returns:
            A uint8 tensor of shape [..., moves], with 255 for each child that is not in the table.
        """
        parts = states.reshape(-1, states.shape[-1]).split(_PARENTS)
        found = torch.cat([self.distances(self._engine.children(part), ties) for part in parts])
        found = found.view(*states.shape[:-1], self._engine.move_count)
        return (
            found.masked_fill_(~self._engine.legal(states), ABSENT) if self._engine.puzzle.directed else found
        )

    def after_moves(self, states: np.ndarray, moves: np.ndarray, *, compiled: bool) -> np.ndarray:
        """Look up the children of states in NumPy, and return their distances [states, moves]."""
        if not compiled:
            return self.distances(self._engine.tensor(moves[:, states])).T.cpu().numpy()
        return self.kernel(moves)(states)

    def kernel(self, moves: np.ndarray) -> RowKernel:
        """Return the compiled form of `after_moves` for some moves."""
        if (key := moves.tobytes()) not in self._kernels:
            keying, rows = self._classes.kernel(moves), max(1, _BATCH // len(moves))

            def others() -> tuple[np.ndarray, np.ndarray, Index]:
                return keying.words(), np.empty((rows, len(moves)), np.int64), self._index

            outputs = np.empty((0, len(moves)), np.uint8)
            self._kernels[key] = RowKernel("keys.look_up", keying.states, outputs, others, rows)
        return self._kernels[key]

    @cached_property
    def _index(self) -> Index:
        bits = max(1, len(self._keys).bit_length() - 3)
        keys, starts = self._keys.numpy(), np.zeros(2**bits + 1, np.uint32 if bits < 29 else np.int64)
        Kernel("keys.index_keys")(keys, 64 - bits, starts)
        return Index(keys, self._distances.numpy(), starts, 64 - bits)

    def descend(
        self,
        states: np.ndarray,
        spent: np.ndarray,
        costs: np.ndarray,
        limit: int | None = None,
        *,
        compiled: bool,
    ) -> Descents:
        """Follow shortest paths to the goal, from states that are at most one move beyond the table.

        Args:
            states: States [n, pieces].
            spent: The cost of reaching each.
            costs: The cost of each move.
            limit: Follow every shortest path, and keep so many of the cheapest, in order. By default each
                state gets one path.
            compiled: Whether to use the compiled look-up.
        """
        puzzle, rows = self._engine.puzzle, np.arange(len(states))
        steps, costs = np.vstack([puzzle.moves, puzzle.no_move]), np.append(costs, 0)  # −1 is no move
        paths = np.full((len(states), self.depth + 1), -1, np.int16)
        distances = self.after_moves(states, puzzle.no_move, compiled=compiled)[:, 0]
        for step in range(self.depth + 1):
            if not distances.any():
                break
            after, away = self.after_moves(states, puzzle.playable, compiled=compiled), distances > 0
            distances = after.min(axis=1) * away
            if limit is None:
                moves = np.where(away, after.argmin(axis=1), -1)
            else:
                ways = np.column_stack([~away, (after == distances[:, None]) & away[:, None]])
                going, moves = ways.nonzero()
                bounds = spent[going] + costs[moves - 1] + distances[going]
                kept = np.argsort(bounds, kind="stable")[: _BRANCHING * limit]
                going, moves = going[kept], moves[kept] - 1
                rows, distances, paths = rows[going], distances[going], paths[going]
                states, spent = states[going], spent[going]
            paths[:, step], spent, states = moves, spent + costs[moves], steps[moves[:, None], states]
        kept = np.arange(len(rows)) if limit is None else np.argsort(spent, kind="stable")[:limit]
        return Descents(rows[kept], paths[kept], spent[kept])

    def __repr__(self) -> str:
        return f"EndgameTable({self._engine.puzzle.name!r}, depth={self.depth}, states={sum(self._counts)})"


def endgame_table(
    puzzle: Puzzle, depth: int | None = None, device: torch.device | str = "cpu"
) -> EndgameTable:
    """Return the table of all states near a puzzle's goal, building it by breadth-first search if needed.

    The table stores one key for each symmetry class. One with 100,000 states or more is saved in the cache
    folder, and is built again if that file is damaged.

    Args:
        puzzle: The puzzle.
        depth: The largest distance to include, from 0 to 254. By default, levels are added until the next one
            would take more than 12 million children to generate.
        device: The device that holds the table.

    Raises:
        InputError: If the depth is out of range, or building the table would not fit in memory.

    Example::

        ring = Puzzle("ring", {"turn": [1, 2, 3, 0], "back": [3, 0, 1, 2]})
        table = endgame_table(ring, depth=2)
        table.counts                                   # [1, 2, 1]
        table.distances(torch.tensor([[2, 3, 0, 1]]))  # tensor([2], dtype=torch.uint8)
    """
    check_depth(depth)
    if puzzle.allowed is not None and depth:
        raise InputError(f"{puzzle.name} has moves that can be blocked, so its table's depth can only be 0")
    return _table(engine_for(puzzle, device), depth if puzzle.allowed is None else 0)


def check_depth(depth: int | None) -> None:
    if depth is not None and not 0 <= depth <= MAX_DEPTH:
        raise InputError(f"a table's depth must be from 0 to {MAX_DEPTH}, not {depth}")


@lru_cache(maxsize=8)
def _table(engine: Engine, depth: int | None) -> EndgameTable:
    tidy_folder(cache_folder())
    classes = plain_classes(engine.puzzle) if depth == 0 else table_classes(engine.puzzle)
    with ExitStack() as stack:
        if in_worker():  # one builds it, and the others then map its file
            with suppress(OSError):
                stack.enter_context(FileLock(_file(classes, depth)[0].with_suffix(".lock")))
        return _read_or_build(engine, classes, depth)


def _read_or_build(engine: Engine, classes: Classes, depth: int | None) -> EndgameTable:
    path, identity = _file(classes, depth)
    with suppress(InputError):  # absent, unreadable or damaged
        tensors, record = read_tensors(path, *FORMAT, mapped=in_worker())
        if record["version"] == FORMAT[1] and record.get("identity") == identity and _well_formed(tensors):
            return EndgameTable(engine, tensors["keys"], tensors["distances"], classes, record["counts"])
    keys, distances, counts = build_levels(classes, depth)
    tensors = {"keys": torch.from_numpy(keys), "distances": torch.from_numpy(distances)}
    if sum(counts) >= _CACHED_FROM:
        try:
            with lock_folder(path.parent, WRITERS_WAIT):
                write_tensors(path, tensors, *FORMAT, {"identity": identity, "counts": counts})
        except EquisolveError as error:
            notice(f"note: the endgame table was not cached ({error}); set EQUISOLVE_CACHE to another folder")
    return EndgameTable(engine, tensors["keys"], tensors["distances"], classes, counts)


def _well_formed(tensors: dict[str, Tensor]) -> bool:
    """Compiled code trusts the tensors' types and lengths."""
    kinds = {name: (tensor.dtype, tensor.ndim) for name, tensor in tensors.items()}
    expected = {"keys": (torch.long, 1), "distances": (torch.uint8, 1)}
    return kinds == expected and len(tensors["keys"]) == len(tensors["distances"])


def _file(classes: Classes, depth: int | None) -> tuple[Path, dict[str, str | int]]:
    """Where a table is cached, and what its record must say."""
    identity: dict[str, str | int] = {"puzzle": classes.puzzle.fingerprint}
    identity["depth"] = "default" if depth is None else depth
    if classes.puzzle.directed:
        identity["moves"] = hashlib.sha256(classes.puzzle.listed.tobytes()).hexdigest()[:8]
    if classes.order > 1:
        identity["classes"] = classes.fingerprint
    return cache_folder() / f"table-{'-'.join(map(str, identity.values()))}.safetensors", identity
