"""Released functions that the library no longer calls. `equisolve.released` leads old imports here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import torch

from equisolve.cayley import Beam, Greedy, Puzzle
from equisolve.cube.geometry import POINTS
from equisolve.cube.puzzle import shared_cube
from equisolve.cube.text import Stickers, read_stickers
from equisolve.errors import InputError
from equisolve.maze.text import MazeLayout
from equisolve.probing.edits import edit_states
from equisolve.puzzles.domain import PuzzleDomain
from equisolve.puzzles.geometry import point_permutation
from equisolve.puzzles.reach import Reach
from equisolve.records import Layout, Record
from equisolve.records.record import Title
from equisolve.runtime.paths import PathLike

T = TypeVar("T")
_LOOP_STATES, _LOOP_MIXTURES = 3000, 20


def batch_size(
    puzzle: Puzzle, settings: Beam | Greedy, device: torch.device, width: int | None = None
) -> int:
    """Prefer `Search.batch_size`."""
    if width and isinstance(settings, Beam):
        settings = replace(settings, width=width)
    return settings.batch_size(puzzle, device)


def random_edits(states: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each 3×3×3 state [n, 20] with two pieces twisted, three cycled, or two pairs swapped."""
    return edit_states(shared_cube("qtm"), states, random)


def facelet_permutation(matrix: np.ndarray) -> np.ndarray:
    """What an orthogonal matrix that preserves the cube does to the facelets."""
    return point_permutation(POINTS, matrix)


def located(record: Record, problem: str) -> str:
    return record.located(problem)


def _read(record: Record, read: Callable[[Record], T]) -> T:
    try:
        if record.error:
            raise InputError(record.error)
        return read(record)
    except InputError as error:
        raise InputError(record.located(str(error))) from None


def record_stickers(record: Record) -> Stickers:
    return _read(record, lambda record: read_stickers(record.text, facelets=record.column == "facelets"))


def record_state(puzzle: Puzzle, record: Record) -> np.ndarray:
    return _read(record, PuzzleDomain(puzzle).read_record).state


def read_puzzle_states(path: PathLike, puzzle: Puzzle) -> list[Record]:
    return list(PuzzleDomain(puzzle).records(path))


def maze_records(lines: Iterable[str]) -> Iterator[Record]:
    return MazeLayout().scan(enumerate(lines, start=1))


def parse_records(
    text: str, name: str, columns: Sequence[str], pick: Callable[[list[str]], str | None]
) -> list[Record]:
    """Prefer `read_records` with a `Layout`."""
    layout = Layout()
    vars(layout).update(columns=columns, pick=pick)
    lines = enumerate(("" if line.startswith("```") else line for line in text.split("\n")), start=1)
    if records := [record for record in layout.records(lines, name) if not isinstance(record, Title)]:
        return records
    wanted = " or ".join(columns[:2])
    raise InputError(f"{name} has no records: expected one on each line, or a column named {wanted}")


def stays_within(stage: Puzzle, moves: np.ndarray, subgroup: Reach) -> bool:
    """Whether all short ways from a stage's goal back to it are in the subgroup. A longer one may not be.

    ``moves`` are the stage's moves as permutations of the whole puzzle.
    """
    pieces, identity = np.arange(len(stage.pieces)), np.arange(moves.shape[1])
    queue, loops = [(stage.solved, identity)], {identity.tobytes(): identity}
    undoing = {np.sort(stage.looks[pieces, stage.solved]).tobytes(): identity}
    for state, element in queue:
        children = stage.moves[:, state]
        for child, looks, moved in zip(
            children, np.sort(stage.looks[pieces, children]), moves[:, element], strict=True
        ):
            if (back := undoing.get(looks.tobytes())) is not None:
                loops.setdefault(back[moved].tobytes(), back[moved])
            elif len(queue) < _LOOP_STATES:
                undoing[looks.tobytes()] = np.argsort(moved)
                queue.append((child, moved))
    found, random = list(loops.values()), np.random.default_rng(0)
    for _ in range(
        _LOOP_MIXTURES
    ):  # if any loop is outside, so is the product of a random half, half the time
        product = identity
        for index in np.flatnonzero(random.random(len(found)) < 0.5):
            product = found[index][product]
        if product not in subgroup:
            return False
    return True
