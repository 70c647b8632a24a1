"""Generating plain 9×9 puzzles, on bitboards."""

import numpy as np

from equisolve.runtime.jit import kernel
from equisolve.runtime.splitmix import State, below, next_word, random_order
from equisolve.sudoku.board.classic import Digits
from equisolve.sudoku.exact.bitboards import Words, ban, load, new_stack, search, solve_one
from equisolve.sudoku.exact.classic import fill_singles_in_place

EASY, MINIMAL, HARD, UNGRADED = range(4)
EASY_CLUES = (29, 37)


@kernel
def shuffled(state: State, grid: Digits) -> Digits:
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
def _full_grid(state: State, stack: Words) -> Digits:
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
                found = solve_one(stack, grid, np.int64(2), witness)[0]
                if found:
                    break
        if found == 1:
            break
    return shuffled(state, witness)


@kernel
def thin(state: State, stack: Words, puzzle: Digits, floor: int | np.int64, by_singles: bool) -> int:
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
                needed = search(stack, np.int64(1), scratch, scratch[:0])[0] > 0
            if needed:
                puzzle[cell] = digit
            else:
                clues -= 1
    return int(clues)


@kernel
def generate_classic(
    puzzles: Digits, solutions: Digits, key: np.uint64, first: int, kind: int, clues: int
) -> None:
    stack, state = new_stack(), np.empty(1, np.uint64)
    for i in range(len(puzzles)):
        state[0] = key + np.uint64(first + i)
        state[0] = next_word(state)
        wanted = clues
        if kind == EASY and not clues:
            wanted = EASY_CLUES[0] + below(state, EASY_CLUES[1] - EASY_CLUES[0] + 1)
        while True:
            puzzle = _full_grid(state, stack)
            left = thin(state, stack, puzzle, wanted if kind in (EASY, UNGRADED) else 0, kind == EASY)
            if wanted and left != wanted:
                continue
            guesses = solve_one(stack, puzzle, np.int64(2), solutions[i])[1]
            if guesses or kind != HARD:
                puzzles[i] = puzzle
                break
