"""The exact distance of every state near the goal."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley.engine import Engine, engine_for
from equisolve.cayley.puzzle import Puzzle
from equisolve.errors import EquisolveError, InputError
from equisolve.io.files import cache_folder
from equisolve.io.machine import free_memory
from equisolve.io.progress import notice, progress_bar
from equisolve.io.tensors import read_tensors, write_tensors

FORMAT = ("table", 1)
ABSENT = 255
DEFAULT_CHILDREN = 12_000_000  # on the cube this gives 7 quarter turns or 6 half turns, in 80 MB
_CACHED_FROM = 100_000  # smaller tables are quicker to build than to read
_BYTES_PER_CHILD = 60


class EndgameTable:
    """Sorted 64-bit keys with their distances. A false hit is possible, so paths are replayed in the end."""

    def __init__(self, engine: Engine, keys: Tensor, distances: Tensor) -> None:
        self._engine = engine
        self._keys, self._distances = keys.to(engine.device), distances.to(engine.device)
        self.depth = int(distances.max())

    @property
    def counts(self) -> list[int]:
        """The number of states at each distance."""
        return self._distances.bincount().tolist()

    def distances(self, states: Tensor) -> Tensor:
        """[..., pieces] → [...]: moves to the goal, or 255 for a state beyond the table."""
        return self._lookup(self._engine.keys(states))

    def child_distances(self, states: Tensor) -> Tensor:
        """[..., pieces] → [..., moves]: the same after each move."""
        return self._lookup(self._engine.child_keys(states))

    def _lookup(self, keys: Tensor) -> Tensor:
        index = torch.searchsorted(self._keys, keys).clamp_(max=len(self._keys) - 1)
        return self._distances[index].masked_fill_(self._keys[index] != keys, ABSENT)

    def _descend(self, states: Tensor) -> Tensor:
        """[n, depth + 1]: shortest paths, padded with −1, from states at most one move beyond the table."""
        path = []
        for _ in range(self.depth + 1):
            moves, done = self.child_distances(states).argmin(-1), self._engine.is_goal(states)
            path.append(moves.masked_fill(done, -1))
            states = torch.where(done[:, None], states, self._engine.move(states, moves))
        return torch.stack(path, 1)

    def __repr__(self) -> str:
        return f"EndgameTable({self._engine.puzzle.name!r}, depth={self.depth}, states={len(self._keys)})"


def endgame_table(
    puzzle: Puzzle, depth: int | None = None, device: torch.device | str = "cpu"
) -> EndgameTable:
    """The table to a depth; by default the deepest whose last level has at most 12 million candidates.

    A large table is built once and kept in the cache. A damaged one is built again.
    """
    if depth is not None and not 0 <= depth < ABSENT:
        raise InputError(f"a table's depth must be from 0 to {ABSENT - 1}, not {depth}")
    return _table(engine_for(puzzle, device), depth)


@lru_cache(maxsize=8)
def _table(engine: Engine, depth: int | None) -> EndgameTable:
    identity = {"puzzle": engine.puzzle.fingerprint, "depth": "default" if depth is None else depth}
    path = cache_folder() / "table-{puzzle}-{depth}.safetensors".format(**identity)
    try:
        tensors, record = read_tensors(path, *FORMAT)
        if record.get("identity") == identity:
            return EndgameTable(engine, **tensors)
    except InputError:
        pass  # absent, unreadable or damaged
    tensors = _build(engine_for(engine.puzzle), depth)
    if len(tensors["keys"]) >= _CACHED_FROM:
        try:
            write_tensors(path, tensors, *FORMAT, {"identity": identity})
        except EquisolveError as error:
            notice(f"note: the endgame table was not cached ({error}); set EQUISOLVE_CACHE to another folder")
    return EndgameTable(engine, **tensors)


def _build(engine: Engine, depth: int | None) -> dict[str, Tensor]:
    """Breadth-first search. Moves can be undone, so a child is new unless it is in the last two levels."""
    keys, first = np.unique(engine.keys(engine.goals).numpy(), return_index=True)
    levels, frontier = [keys], engine.goals[first]
    last = ABSENT - 1 if depth is None else depth

    def can_grow(states: int) -> bool:
        within_default = depth is not None or states * engine.move_count <= DEFAULT_CHILDREN
        return states > 0 and len(levels) <= last and within_default

    growing = can_grow(len(frontier))
    while growing:
        needed = len(frontier) * engine.move_count * _BYTES_PER_CHILD
        if needed > free_memory(engine.device):
            raise InputError(
                f"depth {len(levels)} of the table needs about {needed / 1e9:.1f} GB; ask for less"
            )
        chunks = frontier.split(8192)
        title = f"endgame table, depth {len(levels)}"
        with progress_bar(title, len(chunks) + 1, show=len(frontier) >= _CACHED_FROM / 2) as bar:
            children = torch.empty(len(frontier), engine.move_count, dtype=torch.long)
            for chunk, rows in zip(chunks, children.split(8192), strict=True):
                rows.copy_(engine.child_keys(chunk))
                bar.update()
            keys, first = _new_keys(children.numpy().ravel(), levels[-2:])
            bar.update()
        levels.append(keys)
        if growing := can_grow(len(keys)):
            index = torch.from_numpy(first)
            frontier = engine.move(frontier[index // engine.move_count], index % engine.move_count)
    keys = np.concatenate(levels)
    order = keys.argsort(kind="stable")
    distances = np.arange(len(levels), dtype=np.uint8).repeat([len(level) for level in levels])
    return {"keys": torch.from_numpy(keys[order]), "distances": torch.from_numpy(distances[order])}


def _new_keys(candidates: np.ndarray, known: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The distinct candidates outside the known sorted levels, sorted, and where each occurs."""
    order = candidates.argsort()
    keys = candidates[order]
    new = np.concatenate([[True], keys[1:] != keys[:-1]])
    for level in known:
        index = np.searchsorted(keys, level).clip(max=len(keys) - 1)
        new[index[keys[index] == level]] = False
    return keys[new], order[new]
