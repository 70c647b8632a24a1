"""Seeded puzzles with one solution. Puzzle number i depends on the seed, i and the settings alone."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from equisolve.errors import InputError, check_count, check_seed
from equisolve.runtime.jit import in_slices
from equisolve.runtime.splitmix import new_state
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.choice import ANY, ShapeChoice
from equisolve.sudoku.board.classic import Digits
from equisolve.sudoku.board.shapes import CLASSIC, Shape
from equisolve.sudoku.generation.any_shape import generate_board
from equisolve.sudoku.generation.classic import EASY, HARD, MINIMAL, UNGRADED, generate_classic
from equisolve.sudoku.reading.shapes import ShapeSource, choose_shape

Difficulty = Literal["easy", "minimal", "hard"]
DIFFICULTIES = get_args(Difficulty)
CLUES = {EASY: (21, 81), MINIMAL: (21, 28), HARD: (21, 28), UNGRADED: (21, 81)}  # others take seconds
MAX_COUNT = 10_000_000


@dataclass(frozen=True)
class Puzzles:
    """Puzzles from `generate`, with their solutions.

    Attributes:
        puzzles: An array [n, cells] of bytes in reading order, with 0 for a blank.
        solutions: The only solution of each puzzle, in the same form.
        shapes: The `Shape` of each puzzle, or none for plain 9×9s. Only jigsaws differ from each other.
    """

    puzzles: Digits
    solutions: Digits
    shapes: tuple[Shape, ...] = ()

    def lines(self) -> list[tuple[str, str]]:
        """Return each puzzle and its solution as text. A jigsaw's puzzle ends with its regions."""
        return [(puzzle.puzzle_text(), grid.text()) for puzzle, grid in self._boards()]

    def _boards(self) -> list[tuple[Board, Board]]:
        rows = zip(self.shapes or [CLASSIC] * len(self.puzzles), self.puzzles, self.solutions, strict=True)
        return [(Board(shape, puzzle), Board(shape, grid)) for shape, puzzle, grid in rows]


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
    choice = choose_shape(shape)
    kind = check_settings(count, difficulty, clues, seed, choice)
    if not 0 <= start < 1 << 62:
        raise InputError(f"start must be from 0 to 2^62, not {start}")
    key, shapes = new_state(seed)[0], dict[int, Shape]()
    cells = len(choice.shape.cells) if choice.shape else (choice.size or 9) ** 2
    puzzles, solutions = np.zeros((2, count, cells), np.uint8)

    def classic(part: slice) -> None:
        generate_classic(puzzles[part], solutions[part], key, start + part.start, kind, int(clues or 0))

    def any_shape(part: slice) -> None:
        puzzle, grid = generate_board(choice, difficulty, clues, new_state(int(key), start + part.start))
        puzzles[part], solutions[part], shapes[part.start] = puzzle.numbers, grid.numbers, puzzle.shape

    if choice.shape == CLASSIC or choice == ANY:
        in_slices(classic, count, 16, threads)
    else:
        in_slices(any_shape, count, 1, threads)
    return Puzzles(puzzles, solutions, tuple(shapes[row] for row in sorted(shapes)))


def check_settings(
    count: int, difficulty: str | None, clues: int | None, seed: int | None, choice: ShapeChoice
) -> int:
    """The kind of puzzle that these settings ask for."""
    check_count(count, 0, MAX_COUNT)
    check_seed(seed)
    if difficulty is not None and difficulty not in DIFFICULTIES:
        raise InputError(f"the difficulty is one of {', '.join(DIFFICULTIES)}, not {difficulty!r}")
    usual = MINIMAL if clues is None else UNGRADED
    kind = DIFFICULTIES.index(difficulty) if difficulty else usual
    if clues is not None and (choice.shape == CLASSIC or choice == ANY):
        low, high = CLUES[kind]
        if clues not in range(low, high + 1):
            name = f"{difficulty} puzzles" if difficulty else "puzzles"
            raise InputError(f"{name} can be drawn with {low} to {high} clues, not {clues}")
    return kind
