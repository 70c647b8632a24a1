"""The exact search: constraint propagation on bitboards, and guesses on a stack.

A band is three rows, and its 27 cells are the bits of one word, in reading order. A triad is the three
cells that a row shares with a box. A digit takes one triad in each row and in each box of a band, so its
triads form a 3×3 permutation matrix, and a table drops those that lie in no permutation. That one rule
finds the hidden singles and locked candidates of rows and boxes. Stacks and columns obey it too.

A position is `FRAME` words: at 3·digit + band, where the digit may go; from `SEEN`, those words as they
were last propagated; and from `OPEN`, each band's undecided cells.
"""

from itertools import permutations

import numpy as np
from numba import uint64 as at  # an unsigned index needs no test for wrapping around
from numpy.typing import NDArray

from equisolve.runtime.jit import kernel, trailing_zeros
from equisolve.sudoku.board.classic import Digits

Words = NDArray[np.int64]

SEEN, OPEN, GUESSED, FRAME = 27, 54, 57, 64
BAND, DOWN = (1 << 27) - 1, 1 | 1 << 9 | 1 << 18  # times DOWN, a row's bits fill their columns
BLAME = 82 * FRAME  # past the deepest position: each cell's failed guesses
PATIENCE = 300


def _spread(bits: int) -> int:
    """Each bit three times over: from triads to their cells."""
    return sum(7 << 3 * i for i in range(9) if bits >> i & 1)


def _in_permutations(matrix: int) -> int:
    kept = 0
    for order in permutations(range(3)):
        ones = sum(1 << 3 * row + column for row, column in enumerate(order))
        kept |= ones if matrix & ones == ones else 0
    return kept


def _alone(bits: int) -> int:
    return bits if bits.bit_count() == 1 else 0


_NINE = range(512)
TRIADS = np.array([sum(bool(row >> 3 * i & 7) << i for i in range(3)) for row in _NINE], np.int32)
MATCHED = np.array([_in_permutations(matrix) for matrix in _NINE], np.int32)
MATCHED_CELLS = np.array([_spread(int(matrix)) for matrix in MATCHED], np.int32)
ALONE = np.array([_alone(row) for row in _NINE], np.int32)
POINTING = np.array([DOWN * sum(_alone(row & 7 << i) for i in (0, 3, 6)) for row in _NINE], np.int32)
PEERS = np.array([(511 << c // 9 * 9 | DOWN * 7 << c % 9 // 3 * 3) & ~(1 << c) for c in range(27)], np.int32)


@kernel
def new_stack() -> Words:
    return np.empty(BLAME + 81, np.int64)


@kernel
def load(stack: Words, puzzle: Digits) -> None:
    """Put a puzzle at the bottom of the stack."""
    for word in range(27):
        stack[word], stack[SEEN + word] = BAND, -1
    for band in range(3):
        given = 0
        for cell in range(27):
            given |= (1 if puzzle[at(27 * band + cell)] else 0) << cell
        stack[OPEN + band] = BAND & ~given
        for digit in range(9):
            stack[3 * digit + band] &= ~given
    for band in range(3):
        givens = BAND & ~stack[OPEN + band]
        while givens:
            cell = trailing_zeros(givens)
            givens &= givens - 1
            place = at(3 * (np.int64(puzzle[at(27 * band + cell)]) - 1) + band)
            stack[place] = stack[place] & ~PEERS[at(cell)] | 1 << cell  # a clash leaves an empty cell


@kernel
def ban(stack: Words, cell: int, digit: int) -> None:
    """Forbid a digit, 1 to 9, in a cell of the loaded puzzle."""
    stack[3 * (np.int64(digit) - 1) + cell // 27] &= ~(1 << cell % 27)


@kernel
def _propagate(s: Words, top: int | np.int64) -> bool:
    """Apply the rules to the position at ``top`` until none has effect. False on a contradiction."""
    while True:
        changed = False
        for digit in range(9):
            for band in range(3):
                word = top + 3 * digit + band
                m = s[at(word)]
                if m == s[at(word + SEEN)]:
                    continue
                changed = True
                triads = TRIADS[at(m & 511)] | TRIADS[at(m >> 9 & 511)] << 3 | TRIADS[at(m >> 18)] << 6
                m &= MATCHED_CELLS[at(triads)]
                if m == 0:
                    return False
                first, second, third = m & 511, m >> 9 & 511, m >> 18
                elsewhere = ~POINTING[at(first | second | third)]
                s[at(word + (1 if band < 2 else -2))] &= elsewhere
                s[at(word + (2 if band < 1 else -1))] &= elsewhere
                decided = ALONE[at(first)] | ALONE[at(second)] << 9 | ALONE[at(third)] << 18
                if decided & s[at(top + OPEN + band)]:
                    s[at(top + OPEN + band)] &= ~decided
                    for other in range(9):
                        s[at(top + 3 * other + band)] &= ~decided
                s[at(word)] = s[at(word + SEEN)] = m
        if changed:
            continue

        for band in range(3):  # naked singles
            once = twice = 0
            for digit in range(9):
                m = s[at(top + 3 * digit + band)]
                twice |= once & m
                once |= m
            if once != BAND:
                return False
            singles = s[at(top + OPEN + band)] & ~twice
            if singles:
                changed = True
                for digit in range(9):
                    word = top + 3 * digit + band
                    cells = s[at(word)] & singles
                    while cells:
                        s[at(word)] &= ~PEERS[at(trailing_zeros(cells))]
                        cells &= cells - 1
        if changed:
            continue
        if s[at(top + OPEN)] | s[at(top + OPEN + 1)] | s[at(top + OPEN + 2)] == 0:
            return True

        for digit in range(9):  # the permutation rule, down each stack
            word = top + 3 * digit
            a, b, c = s[at(word)], s[at(word + 1)], s[at(word + 2)]
            columns = (a | a >> 9 | a >> 18) & 511
            columns |= ((b | b >> 9 | b >> 18) & 511) << 9 | ((c | c >> 9 | c >> 18) & 511) << 18
            kept = 0
            for shift in (0, 3, 6):
                m = columns >> shift
                m = MATCHED[at(m & 7 | m >> 6 & 56 | m >> 12 & 448)]
                kept |= (m & 7 | (m & 56) << 6 | (m & 448) << 12) << shift
            if kept != columns:
                changed = True
                for band in range(3):
                    s[at(word + band)] &= DOWN * (kept >> 9 * band & 511)
        if not changed:
            return True


@kernel
def decisive_guesses(s: Words, puzzle: Digits) -> int:
    """Count a puzzle's candidates from which propagation alone reaches a contradiction or a solution."""
    load(s, puzzle)
    _propagate(s, np.int64(0))
    count = 0
    for word in range(27):
        cells = s[word] & s[OPEN + word % 3]
        while cells:
            for i in range(GUESSED):
                s[FRAME + i] = s[i]
            s[FRAME + word] &= ~PEERS[at(trailing_zeros(cells))]
            cells &= cells - 1
            count += not (_propagate(s, np.int64(FRAME)) and s[FRAME + OPEN : FRAME + GUESSED].any())
    return count


@kernel
def _choose(s: Words, top: int, failures: int) -> int:
    """A cell to guess in: one with two candidates, or else with the fewest.

    A contradiction in a few cells of a sparse grid would be met again under every guess elsewhere. So after
    `PATIENCE` failures, the cells whose guesses failed most come first.
    """
    if failures < PATIENCE:
        for band in range(3):
            once = twice = thrice = 0
            for digit in range(9):
                m = s[at(top + 3 * digit + band)]
                thrice |= twice & m
                twice |= once & m
                once |= m
            if twice & ~thrice:
                return 27 * band + trailing_zeros(twice & ~thrice)
    best, best_score = 0, 0.0
    for band in range(3):
        cells = s[at(top + OPEN + band)]
        while cells:
            bit, candidates = trailing_zeros(cells), 0
            cells &= cells - 1
            for digit in range(9):
                candidates += s[at(top + 3 * digit + band)] >> bit & 1
            blame = s[at(BLAME + 27 * band + bit)] if failures >= PATIENCE else 0
            if (1 + blame) / candidates**2 > best_score:
                best, best_score = 27 * band + bit, (1 + blame) / candidates**2
    return best


@kernel
def solve_one(s: Words, puzzle: Digits, limit: int | np.int64, solution: Digits) -> tuple[int, int]:
    """Load a puzzle and `search` it, with no grid to stay near."""
    load(s, puzzle)
    return search(s, np.int64(limit), solution, solution[:0])


@kernel
def search(s: Words, limit: int | np.int64, solution: Digits, near: Digits) -> tuple[int, int]:
    """Count the loaded puzzle's solutions up to ``limit``, and return that count and the number of guesses.

    As many solutions as fit are written to ``solution``, one after another. Each guess first tries the digit
    of the grid ``near``, unless that is empty.
    """
    top = found = guesses = failures = 0
    cell = -1
    while top >= 0:
        if not _propagate(s, top):
            if cell >= 0:
                if failures == 0:
                    s[BLAME:] = 0
                failures += 1
                s[at(BLAME + cell)] += 1
        elif s[at(top + OPEN)] | s[at(top + OPEN + 1)] | s[at(top + OPEN + 2)]:
            # The next position tries one of the cell's candidates, and this one goes on without it.
            cell, guesses = _choose(s, top, failures), guesses + 1
            for i in range(GUESSED):
                s[at(top + FRAME + i)] = s[at(top + i)]
            word, bit = top + cell // 27, cell % 27
            if len(near) and s[at(word + 3 * near[at(cell)] - 3)] >> bit & 1:
                word += 3 * near[at(cell)] - 3
            while not s[at(word)] >> bit & 1:
                word += 3
            s[at(word)] &= ~(1 << bit)
            s[at(word + FRAME)] &= ~PEERS[at(bit)]
            s[at(top + GUESSED)] = cell
            top += FRAME
            continue
        else:
            found += 1
            if 81 * found <= len(solution):
                for word in range(27):
                    cells = s[at(top + word)]
                    for _ in range(3):
                        solution[at(81 * (found - 1) + word % 3 * 27 + trailing_zeros(cells))] = word // 3 + 1
                        cells &= cells - 1
            if found >= limit:
                break
        top -= FRAME
        if top >= 0:
            cell = s[at(top + GUESSED)]
    return found, guesses
