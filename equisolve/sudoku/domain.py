"""Reading Sudoku puzzles and checking their answers, for the batch solver and for benchmarks."""

import math
import re
import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from equisolve.errors import InputError
from equisolve.records import Record
from equisolve.runtime.jit import in_slices
from equisolve.solving import Attempt, Domain, Verdict
from equisolve.sudoku.cover.exact import count_covers
from equisolve.sudoku.exact import solve_exactly
from equisolve.sudoku.files import (
    ANY,
    NINE,
    SudokuLayout,
    board_of,
    only_record,
    parse_grid,
    to_board,
    to_grid,
)
from equisolve.sudoku.grids import Grids, as_grids, describe_clashes, is_solution, to_line
from equisolve.sudoku.naming import Family, ShapeSource, family
from equisolve.sudoku.shapes import CLASSIC, MAX_SIZE, Board, square
from equisolve.sudoku.text import read_answer, write, write_puzzle

Puzzle = str | ArrayLike
Problem = Grids | Board
"""A plain 9×9 puzzle is an array [81], which the fast solvers take. Any other is a `Board`."""
_GRID = re.compile(r"[0-9]{81}")
_SOLVED = Verdict("solved")


class SudokuDomain(Domain[Problem]):
    """An answer is the cells' digits, with a dot or 0 for a cell left open. Any valid completion is right."""

    layout = SudokuLayout()
    chosen = ANY

    def __init__(self, shape: ShapeSource = None) -> None:
        self.chosen = family(shape)
        self.layout = SudokuLayout(self.chosen)

    @property
    def default_model(self) -> str:
        from equisolve.models import default_model  # the exact solver needs no torch
        from equisolve.sudoku.networks import SUDOKU

        return default_model(SUDOKU).name

    def read(self, text: Puzzle) -> Problem:
        if isinstance(text, str):
            if (record := only_record(text, self.chosen)).error:
                raise InputError(record.located(record.error))
            return self.read_record(record)
        if self.chosen in (ANY, NINE) and not _is_other_size(text):
            if len(grids := as_grids(text)) != 1:
                raise InputError(f"expected one puzzle, and found {len(grids)}")
            return grids[0]
        return _problem(board_of(_numbers(text, self.chosen), self.chosen))

    def read_record(self, record: Record) -> Problem:
        if (
            len(record.text) == 81
            and " " not in record.text
            and self.chosen in (ANY, NINE)
            and not record.fields
        ):
            return to_grid(record)
        return _problem(to_board(record, self.chosen))

    def check(self, problem: Problem, solution: str) -> Verdict:
        if isinstance(problem, Board):
            if (numbers := read_answer(problem.shape, solution)) is None:
                return Verdict("malformed")
            return (
                _SOLVED
                if problem.is_solved_by(numbers)
                else Verdict("wrong" if numbers.all() else "unsolved")
            )
        if not _GRID.fullmatch(digits := "".join(solution.split()).replace(".", "0")):
            return Verdict("malformed")
        if is_solution(problem, parse_grid(digits))[0]:
            return _SOLVED
        return Verdict("unsolved" if "0" in digits else "wrong")

    def check_many(self, problems: Sequence[Problem], solutions: Sequence[str]) -> Sequence[Verdict]:
        """Check all 9×9 answers in one array operation, and one by one only if that finds a fault."""
        plain = set(map(type, problems)) == {np.ndarray} and set(map(len, solutions)) == {81}
        if plain and (digits := "".join(solutions).encode()).isdigit():
            grids = np.frombuffer(digits, np.uint8).reshape(-1, 81) - np.uint8(ord("0"))
            if is_solution(np.array(problems), grids).all():
                return [_SOLVED] * len(solutions)
        return super().check_many(problems, solutions)


def as_board(problem: Problem) -> Board:
    return problem if isinstance(problem, Board) else Board(CLASSIC, problem)


def puzzle_text(problem: Problem | None) -> str | None:
    return (
        None if problem is None else write_puzzle(problem) if isinstance(problem, Board) else to_line(problem)
    )


def _problem(board: Board) -> Problem:
    return board.numbers if board.shape == CLASSIC else board


def _is_other_size(array: ArrayLike) -> bool:
    """Whether an array is a square, or flat with a square's length or a Samurai's, and not 9×9."""
    dimensions = np.shape(np.array(array, object))
    if len(dimensions) == 2 and dimensions[0] == dimensions[1] != 81:
        dimensions = (math.prod(dimensions),)
    return dimensions in [(369,), *((size * size,) for size in range(4, MAX_SIZE + 1) if size != 9)]


def _numbers(array: ArrayLike, chosen: Family) -> np.ndarray:
    try:
        numbers = np.asarray(array, float)
    except (ValueError, TypeError):
        raise InputError("a puzzle is text, or an array of numbers whose rows are equally long") from None
    if not numbers.size or not np.isin(numbers, range(MAX_SIZE + 1)).all():
        raise InputError(f"a puzzle's cells are whole numbers from 1 to {MAX_SIZE}, with 0 for a blank")
    if chosen.shape and numbers.shape == tuple(chosen.shape.cells.max(0) + 1):
        numbers = numbers[tuple(chosen.shape.cells.T)]
    return numbers.ravel().astype(np.uint8)


def exact_attempts(puzzles: Sequence[Problem], limit: int, seconds: float | None = None) -> list[Attempt]:
    """Each puzzle's first solution, with the ``count`` of them up to a limit. One with none is invalid.

    Beyond the plain 9×9, counting may give up, or run out of its seconds. It is then ``undecided``.
    """
    plain = [puzzle for puzzle in puzzles if not isinstance(puzzle, Board)]
    attempts = []
    if plain:
        found = solve_exactly(np.array(plain), limit=limit)
        attempts = [
            Attempt(to_line(first), details={"count": count}) if count else _unsolvable(puzzle)
            for puzzle, count, first in zip(plain, found.counts.tolist(), found.grids, strict=True)
        ]
    boards = [(row, puzzle) for row, puzzle in enumerate(puzzles) if isinstance(puzzle, Board)]
    counted: dict[int, Attempt] = {}

    def count(part: slice) -> None:
        counted.update({row: _counted(board, limit, seconds) for row, board in boards[part]})

    in_slices(count, len(boards), 1, None)
    for row, _ in boards:
        attempts.insert(row, counted[row])
    return attempts


def _counted(board: Board, limit: int, seconds: float | None) -> Attempt:
    began = time.perf_counter()
    found = count_covers(board.shape._links, board.options, limit, began + (seconds or math.inf))
    spent = time.perf_counter() - began
    details = {"count": found.number, "undecided": not found.decided}
    if found.first is not None:
        return Attempt(write(board.filled(found.first)), seconds=spent, details=details)
    if found.decided:
        return _unsolvable(board)
    return Attempt(
        seconds=spent, error=f"the exact solver stopped after {found.guesses:,} guesses", details=details
    )


def _unsolvable(puzzle: Problem) -> Attempt:
    clash = puzzle.clash() if isinstance(puzzle, Board) else describe_clashes(puzzle)
    return Attempt(
        error=(clash or "no solution, though no two clues clash") + _hint(as_board(puzzle)),
        invalid=True,
        details={"count": 0},
    )


def _hint(board: Board) -> str:
    """Name the shape that a plain grid without a solution may have been meant to have."""
    size = board.shape.size
    if board.shape.name != f"{size}x{size}":
        return ""
    if (
        np.bincount(board.numbers).tolist() == [0, *[size] * size]
        and len(set(board.numbers[:size])) < size - 1
    ):
        return "; if these are a jigsaw's regions, choose the shape jigsaw"
    width = int(board.shape.cells[board.shape.regions[2 * size], 1].max()) + 1
    if (
        width * width != size
        and board.clash()
        and not Board(other := square(size, "", width), board.numbers).clash()
    ):
        return f"; if its boxes are upright, choose the shape {other.name}"
    return ""
