"""Generating puzzles of any shape, with the exact-cover solver. The 9×9 generator is far faster."""

import numpy as np

from equisolve.errors import InputError
from equisolve.runtime.jit import kernel
from equisolve.runtime.splitmix import State, below, random_order
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.choice import ShapeChoice
from equisolve.sudoku.board.cover import Links
from equisolve.sudoku.board.shapes import Shape, boxes, jigsaw
from equisolve.sudoku.exact.backtracking import COUNT, STUCK, backtrack
from equisolve.sudoku.exact.partial import TRAIL, decide, scarcest, start, take_singles, undo

PROOF = 50  # guesses in which a clue must prove needless, or else it stays
MAX_JIGSAW = 12
_TRIES = 300
_FILLING = 3000  # guesses for one try at a full grid, since a search that takes more seldom ends


def generate_board(
    choice: ShapeChoice, difficulty: str | None, clues: int | None, random: State
) -> tuple[Board, Board]:
    """Return a puzzle and its only solution."""
    size, fewest, filled = choice.size or 9, 0, False
    if choice.kind == "jigsaw" and size > MAX_JIGSAW:
        raise InputError(f"jigsaws can be generated up to {MAX_JIGSAW}×{MAX_JIGSAW}, not {size}×{size}")
    for tried in range(_TRIES):
        shape = _random_jigsaw(size, random) if choice.kind == "jigsaw" else choice.of_size(size)
        if clues is not None and not size - 1 <= clues <= len(shape.cells):
            raise InputError(
                f"{shape.name} puzzles have from {size - 1} to {len(shape.cells)} clues, not {clues}"
            )
        solution = _full_grid(shape._links, random)
        if not len(solution):
            continue
        floor = (clues or 0) if difficulty in (None, "easy") else 0
        proof = 0 if difficulty == "easy" else PROOF
        kept = _thin(shape._links, solution[random_order(random, len(solution))], floor, proof, random)
        too_easy = difficulty == "hard" and _falls_to_singles(shape._links, kept)
        if clues in (None, len(kept)) and not too_easy:
            return Board.of_options(shape, kept), Board.of_options(shape, solution)
        filled, fewest = True, min(fewest or len(kept), len(kept))
        if tried * len(shape.cells) ** 2 > _TRIES * 81**2:  # a large shape gets fewer tries
            break
    if not filled:
        raise InputError(f"found no full grid of the shape {shape.name} in {_TRIES} tries; it may have none")
    wanted = " ".join(
        filter(None, [difficulty, shape.name, "puzzle", f"with {clues} clues" if clues else None])
    )
    raise InputError(f"found no {wanted} in {tried + 1} tries, whose fewest clues were {fewest}")


def _random_jigsaw(size: int, random: State) -> Shape:
    """Start from boxes, or from rows if there are none, and trade cells between neighbouring regions."""
    labels = np.arange(size).repeat(size).reshape(size, size)
    if any(size % factor == 0 for factor in range(2, size)):
        for label, cells in enumerate(boxes(size).values()):
            labels[tuple(np.transpose(cells))] = label
    _trade(labels, random)
    return jigsaw((labels.ravel() + 1).tolist())


@kernel
def _trade(labels: np.ndarray, random: State) -> None:
    size, flat = len(labels), labels.ravel()
    for _ in range(40 * size * size):
        a, b = below(random, size * size), below(random, size * size)
        flat[a], flat[b] = flat[b], flat[a]
        if not (_is_connected(flat, size, a) and _is_connected(flat, size, b)):
            flat[a], flat[b] = flat[b], flat[a]


@kernel
def _is_connected(labels: np.ndarray, size: int, cell: int) -> bool:
    reached = [cell]
    for here in reached:
        for step, inside in (
            (-size, here >= size),
            (size, here + size < len(labels)),
            (-1, here % size > 0),
            (1, here % size < size - 1),
        ):
            if inside and labels[here + step] == labels[cell] and here + step not in reached:
                reached.append(here + step)
    return len(reached) == size


@kernel
def _full_grid(links: Links, random: State) -> np.ndarray:
    """The options of a random solution, or none."""
    partial, _ = start(links, np.empty(0, np.int64))
    stack, first = np.empty((len(partial.counts), 2), np.int64), np.zeros_like(partial.status)
    backtrack(links, partial, stack, np.zeros(4, np.int64), first, np.int64(1), np.int64(_FILLING), random)
    return np.flatnonzero(first)


@kernel
def _falls_to_singles(links: Links, clues: np.ndarray) -> bool:
    partial, _ = start(links, clues)
    return take_singles(links, partial) and scarcest(partial) < 0


@kernel
def _thin(links: Links, clues: np.ndarray, floor: int, proof: int, random: State) -> np.ndarray:
    """Drop clues, the last first, that the others imply: by singles, or by a search of ``proof`` guesses."""
    partial, _ = start(links, np.empty(0, np.int64))
    stack, first = np.empty((len(partial.counts), 2), np.int64), np.zeros_like(partial.status)
    lengths, kept = np.empty(len(clues), np.int64), np.ones(len(clues), np.bool_)
    for i, clue in enumerate(clues):
        lengths[i] = partial.sizes[TRAIL]
        decide(links, partial, clue)
        take_singles(links, partial)
    left = len(clues)
    for i in range(len(clues) - 1, -1, -1):
        if left <= floor:
            break
        undo(links, partial, lengths[i])
        for j in range(i + 1, len(clues)):
            if kept[j]:
                decide(links, partial, clues[j])
        take_singles(links, partial)
        if scarcest(partial) >= 0:
            progress = np.zeros(4, np.int64)
            if not proof:
                continue
            progress[STUCK] = not decide(links, partial, ~clues[i])
            decided = backtrack(links, partial, stack, progress, first, np.int64(1), proof, random)
            if progress[COUNT] or not decided:
                continue
        kept[i], left = False, left - 1
    return clues[kept]
