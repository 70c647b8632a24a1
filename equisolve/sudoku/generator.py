"""Seeded puzzles with one solution. Puzzle number i depends on the seed, i and the settings alone."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from equisolve.errors import InputError, check_seed
from equisolve.runtime.jit import in_slices, kernel
from equisolve.runtime.splitmix import State, below, new_state, next_word, random_order
from equisolve.sudoku.bitboards import Words, ban, load, new_stack, search
from equisolve.sudoku.drafting import draft
from equisolve.sudoku.exact import fill_singles_in_place
from equisolve.sudoku.grids import Grids, to_line
from equisolve.sudoku.naming import Family, ShapeSource, family
from equisolve.sudoku.shapes import CLASSIC, Board, Shape
from equisolve.sudoku.text import write, write_puzzle

Difficulty = Literal["easy", "minimal", "hard"]
DIFFICULTIES = get_args(Difficulty)
EASY, MINIMAL, HARD, ANY = range(4)
CLUES = {EASY: (21, 81), MINIMAL: (21, 28), HARD: (21, 28), ANY: (21, 81)}  # beyond, a draw takes seconds
EASY_CLUES = (29, 37)
MAX_COUNT = 10_000_000


@dataclass(frozen=True)
class Puzzles:
    """Puzzles from `generate`, with their solutions.

    Attributes:
        puzzles: An array [n, cells] of bytes in reading order, with 0 for a blank.
        solutions: The only solution of each puzzle, in the same form.
        shapes: The `Shape` of each puzzle, or none for plain 9×9s. Only jigsaws differ from each other.
    """

    puzzles: Grids
    solutions: Grids
    shapes: tuple[Shape, ...] = ()

    def lines(self) -> list[tuple[str, str]]:
        """Return each puzzle and its solution as text. A jigsaw's puzzle ends with its regions."""
        if not self.shapes:
            return list(zip(map(to_line, self.puzzles), map(to_line, self.solutions), strict=True))
        rows = zip(self.shapes, self.puzzles, self.solutions, strict=True)
        return [
            (write_puzzle(Board(shape, puzzle)), write(Board(shape, grid))) for shape, puzzle, grid in rows
        ]


def generate(
    count: int = 1,
    *,
    difficulty: Difficulty | None = None,
    clues: int | None = None,
    seed: int | None = None,
    start: int = 0,
    threads: int | None = None,
    shape: ShapeSource = None,
) -> Puzzles:
    """Generate random puzzles that have exactly one solution.

    A seed defines an endless sequence of puzzles, which does not depend on ``count`` or ``threads``.

    Args:
        count: The number of puzzles.
        difficulty: An "easy" puzzle is solved by singles (see `fill_singles`), and by default has 29 to 37
            clues. A "minimal" one has no clue that can be removed. A "hard" one is minimal, and is not solved
            by singles and locked candidates. Without this or ``clues``, puzzles are minimal.
        clues: The exact number of clues, from 21 to 81, or to 28 for "minimal" and "hard" puzzles.
        seed: The seed of the sequence. By default, a random one.
        start: The position in the sequence of the first puzzle to return.
        threads: The number of threads. By default, one for each core.
        shape: A shape as `load_shape` takes it, or "jigsaw" for random regions. Beyond the plain 9×9, a
            clue stays unless 50 guesses show that it can go, and "hard" means that singles do not solve it.

    Example:
        >>> made = generate(2, clues=30, seed=0)
        >>> (made.puzzles != 0).sum(1).tolist()
        [30, 30]
    """
    kind = check_settings(count, difficulty, clues, seed, chosen := family(shape))
    if not 0 <= start < 1 << 62:
        raise InputError(f"start must be from 0 to 2^62, not {start}")
    key = new_state(seed)[0]
    if not _is_classic(chosen):
        return _drafted(range(start, start + count), chosen, difficulty, clues, int(key), threads)
    made = Puzzles(np.zeros((count, 81), np.uint8), np.zeros((count, 81), np.uint8))
    in_slices(
        lambda i: _generate(made.puzzles[i], made.solutions[i], key, start + i.start, kind, int(clues or 0)),
        count,
        16,
        threads,
    )
    return made


def _is_classic(chosen: Family) -> bool:
    return not chosen.kind and chosen.shape in (None, CLASSIC)


def _drafted(
    numbers: range, chosen: Family, difficulty: str | None, clues: int | None, key: int, threads: int | None
) -> Puzzles:
    made: dict[int, tuple[Board, Board]] = {}

    def make(part: slice) -> None:
        made.update({n: draft(chosen, difficulty, clues, new_state(key, n)) for n in numbers[part]})

    in_slices(make, len(numbers), 1, threads)
    cells = len(chosen.shape.cells) if chosen.shape else (chosen.size or 9) ** 2
    puzzles, solutions = (
        np.array([made[n][side].numbers for n in numbers], np.uint8).reshape(-1, cells) for side in (0, 1)
    )
    return Puzzles(puzzles, solutions, tuple(made[n][0].shape for n in numbers))


def check_settings(
    count: int, difficulty: str | None, clues: int | None, seed: int | None, chosen: Family | None = None
) -> int:
    """The kind of puzzle that these settings ask for."""
    if not 0 <= count <= MAX_COUNT:
        raise InputError(f"the count must be from 0 to {MAX_COUNT:,}, not {count}")
    check_seed(seed)
    if difficulty is not None and difficulty not in DIFFICULTIES:
        raise InputError(f"the difficulty is one of {', '.join(DIFFICULTIES)}, not {difficulty!r}")
    kind = DIFFICULTIES.index(difficulty) if difficulty else MINIMAL if clues is None else ANY
    if clues is not None and (chosen is None or _is_classic(chosen)):
        low, high = CLUES[kind]
        if clues not in range(low, high + 1):
            name = f"{difficulty} puzzles" if difficulty else "puzzles"
            raise InputError(f"{name} can be drawn with {low} to {high} clues, not {clues}")
    return kind


@kernel
def shuffled(state: State, grid: Grids) -> Grids:
    """The grid under a uniformly random symmetry."""
    lines = np.empty((2, 9), np.int64)
    for axis in range(2):
        for place, band in enumerate(random_order(state, 3)):
            for within, line in enumerate(random_order(state, 3)):
                lines[axis, 3 * place + within] = 3 * band + line
    digits, transposed, result = random_order(state, 9), below(state, 2), np.empty(81, np.uint8)
    for cell in range(81):
        row, column = lines[0, cell // 9], lines[1, cell % 9]
        digit = grid[9 * column + row if transposed else 9 * row + column]
        result[cell] = digits[digit - 1] + 1 if digit else 0
    return result


@kernel
def solve_one(stack: Words, puzzle: Grids, limit: int | np.int64, solution: Grids) -> tuple[int, int]:
    load(stack, puzzle)
    return search(stack, np.int64(limit), solution)


@kernel
def _full_grid(state: State, stack: Words) -> Grids:
    """Three boxes on a diagonal are free. The rest is filled cell by cell, with any digit that can stay."""
    grid, witness = np.zeros(81, np.uint8), np.zeros(81, np.uint8)
    for box in range(3):
        for place, digit in enumerate(random_order(state, 9)):
            grid[30 * box + 9 * (place // 3) + place % 3] = digit + 1
    for cell in random_order(state, 81):
        found = 0
        if grid[cell] == 0:
            for digit in random_order(state, 9):
                grid[cell] = digit + 1
                found = solve_one(stack, grid, 2, witness)[0]
                if found:
                    break
        if found == 1:
            break
    return shuffled(state, witness)


@kernel
def thin(state: State, stack: Words, puzzle: Grids, floor: int | np.int64, by_singles: bool) -> int:
    """Drop clues in random order while the solution stays unique, down to a floor. Returns those left."""
    scratch, clues = np.empty(81, np.uint8), np.count_nonzero(puzzle)
    for cell in random_order(state, 81):
        if puzzle[cell] and clues > floor:
            digit, puzzle[cell] = puzzle[cell], 0
            if by_singles:
                needed = fill_singles_in_place(puzzle.copy()) > 0
            else:
                load(stack, puzzle)
                ban(stack, cell, digit)
                needed = search(stack, np.int64(1), scratch)[0] > 0
            if needed:
                puzzle[cell] = digit
            else:
                clues -= 1
    return int(clues)


@kernel
def _generate(puzzles: Grids, solutions: Grids, key: np.uint64, first: int, kind: int, clues: int) -> None:
    stack, state = new_stack(), np.empty(1, np.uint64)
    for i in range(len(puzzles)):
        state[0] = key + np.uint64(first + i)
        state[0] = next_word(state)
        wanted = clues
        if kind == EASY and not clues:
            wanted = EASY_CLUES[0] + below(state, EASY_CLUES[1] - EASY_CLUES[0] + 1)
        while True:
            puzzle = _full_grid(state, stack)
            left = thin(state, stack, puzzle, wanted if kind in (EASY, ANY) else 0, kind == EASY)
            if wanted and left != wanted:
                continue
            guesses = solve_one(stack, puzzle, 2, solutions[i])[1]
            if guesses or kind != HARD:
                puzzles[i] = puzzle
                break
