"""Sudoku for the batch solver and benchmarks: reading a board, checking an answer, and solving exactly."""

from collections.abc import Sequence

import numpy as np

from equisolve.errors import InputError
from equisolve.records import Record
from equisolve.solving import Attempt, Domain, Verdict
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.classic import is_solution
from equisolve.sudoku.board.shapes import CLASSIC, box_height, square
from equisolve.sudoku.exact.solutions import Tally, count_solutions
from equisolve.sudoku.reading.files import PuzzleInput, SudokuLayout, read_board, record_board
from equisolve.sudoku.reading.shapes import ShapeSource, choose_shape

_SOLVED = Verdict("solved")


class SudokuDomain(Domain[Board]):
    """An answer is the cells' digits, with a dot or 0 for a cell left open. Any valid completion is right."""

    def __init__(self, shape: ShapeSource = None) -> None:
        self.choice = choose_shape(shape)
        self.layout = SudokuLayout(self.choice)

    def read(self, text: PuzzleInput) -> Board:
        return read_board(text, self.choice)

    def read_record(self, record: Record) -> Board:
        return record_board(record, self.choice)

    def read_proper(self, item: PuzzleInput | Record) -> tuple[Board, Board]:
        """A puzzle and its only solution. It raises `InputError` for any other input."""
        puzzle = self.problem(item)
        [attempt] = exact_attempts([puzzle], 2)
        tally = attempt.details["tally"]
        if tally.unique and puzzle.is_solved_by(tally.first):
            return puzzle, tally.first
        error = attempt.error or f"the puzzle {'has' if tally.decided else 'may have'} several solutions"
        raise InputError(item.located(error) if isinstance(item, Record) else error)

    def check(self, problem: Board, solution: str) -> Verdict:
        grid = Board.of_text(problem.shape, solution)
        if grid is None:
            return Verdict("malformed")
        if problem.is_solved_by(grid):
            return _SOLVED
        return Verdict("wrong" if grid.numbers.all() else "unsolved")

    def check_many(self, problems: Sequence[Board], solutions: Sequence[str]) -> Sequence[Verdict]:
        """Check all 9×9 answers in one array operation, and one by one only if that finds a fault."""
        digits = "".join(solutions).encode()
        is_plain = all(problem.shape == CLASSIC for problem in problems) and set(map(len, solutions)) == {81}
        if is_plain and digits.isdigit():
            grids = np.frombuffer(digits, np.uint8).reshape(-1, 81) - np.uint8(ord("0"))
            if is_solution(np.array([problem.numbers for problem in problems]), grids).all():
                return [_SOLVED] * len(solutions)
        return super().check_many(problems, solutions)


def exact_attempts(boards: Sequence[Board], limit: int, seconds: float | None = None) -> list[Attempt]:
    """Each board's first solution, with its `Tally` among the details. A board with none is invalid."""
    return list(map(_attempt, boards, count_solutions(boards, limit, seconds)))


def _attempt(board: Board, tally: Tally) -> Attempt:
    details = {"tally": tally}
    if tally.first:
        return Attempt(tally.first.text(), seconds=tally.seconds, details=details)
    if not tally.decided:
        error = f"the exact solver stopped after {tally.guesses:,} guesses"
        return Attempt(seconds=tally.seconds, error=error, details=details)
    clash = board.clash()
    error = clash + _upright_hint(board) if clash else "no solution, though no two clues clash"
    return Attempt(error=error, invalid=True, details=details)


def _upright_hint(board: Board) -> str:
    """Name the shape that a plain grid with a clash may have been meant to have."""
    size = board.shape.size
    if board.shape.name != f"{size}x{size}":
        return ""
    upright = square(size, "", size // box_height(size))
    if Board(upright, board.numbers).clash():
        return ""
    return f"; if its boxes are upright, choose the shape {upright.name}"
