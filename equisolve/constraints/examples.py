"""Two puzzles as constraints. A cell's variable and its clue are both named like r2c3."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from equisolve.constraints.puzzle import ConstraintPuzzle, import_z3
from equisolve.errors import InputError
from equisolve.sudoku.board.classic import UNITS
from equisolve.sudoku.board.shapes import CLASSIC, cell_name
from equisolve.sudoku.counting import count
from equisolve.sudoku.reading.files import PuzzleInput

MAX_SIDE = 15


def sudoku_puzzle(puzzle: PuzzleInput) -> ConstraintPuzzle:
    """Express a Sudoku as a `ConstraintPuzzle`, with one clue for each given digit.

    A cell's variable and its clue are both named by row and column, as in "r2c3".

    Args:
        puzzle: A puzzle or a full grid, as text or as an array [81] or [9, 9] with 0 for a blank.
    """
    if (line := (read := count(puzzle, limit=1, shape=CLASSIC)).puzzle) is None:
        raise InputError(str(read.error))
    cells = [import_z3().BitVec(cell_name(cell), 4) for cell in CLASSIC.cells]
    clues = {str(cell): cell == int(digit) for cell, digit in zip(cells, line, strict=True) if digit != "."}
    return ConstraintPuzzle(cells, [r for unit in UNITS for r in _each_once([cells[i] for i in unit])], clues)


def futoshiki_puzzle(square: Sequence[Sequence[int]]) -> ConstraintPuzzle:
    """Express a Futoshiki as a `ConstraintPuzzle`, with every possible clue of a given solution.

    Futoshiki asks for a Latin square, given some digits and some inequalities between adjacent cells. A
    digit's clue is named like "r1c1", and an inequality's like "r1c1<r1c2".

    Args:
        square: The solution, an array [n, n] with each of 1 to n once in every row and column. n is at most
            15.

    Example:
        >>> futoshiki_puzzle([[1, 2], [2, 1]]).check(["r1c1<r1c2"]).status  # doctest: +SKIP
        'unique'
    """
    side = len(square)
    if not 1 <= side <= MAX_SIDE:
        raise InputError(f"a Futoshiki has 1 to {MAX_SIDE} rows, not {side}")
    for kind, lines in (("row", square), ("column", zip(*square, strict=False))):
        for number, line in enumerate(lines, start=1):
            if len(line) != side or set(line) != set(range(1, side + 1)):
                raise InputError(f"{kind} {number} must hold each of 1 to {side} once")
    z3 = import_z3()
    cells = [[z3.BitVec(f"r{r + 1}c{c + 1}", 4) for c in range(side)] for r in range(side)]
    digits = {(r, c): int(square[r][c]) for r, c in product(range(side), repeat=2)}
    clues = {str(cells[r][c]): cells[r][c] == digit for (r, c), digit in digits.items()}
    for r, c in digits:
        for neighbour in filter(digits.__contains__, [(r, c + 1), (r + 1, c)]):
            less, more = (cells[i][j] for i, j in sorted([(r, c), neighbour], key=digits.__getitem__))
            clues[f"{less}<{more}"] = z3.ULT(less, more)
    rules = [rule for line in (*cells, *zip(*cells, strict=True)) for rule in _each_once(line)]
    return ConstraintPuzzle([cell for row in cells for cell in row], rules, clues)


def _each_once(cells: Sequence[Any]) -> list[Any]:
    """Require each digit once. ``Distinct`` is redundant, but lets Z3 find singles without search."""
    z3 = import_z3()
    return [z3.Distinct(*cells), *(z3.Or([cell == d + 1 for cell in cells]) for d in range(len(cells)))]
