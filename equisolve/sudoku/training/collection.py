"""A user's file of puzzles to train on, split so that equivalent puzzles are on one side."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from equisolve.errors import InputError, errors_in
from equisolve.records import Record
from equisolve.records.record import flatten
from equisolve.runtime.jit import kernel
from equisolve.runtime.progress import notice, progress_bar
from equisolve.runtime.splitmix import next_word
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.cover import Links
from equisolve.sudoku.domain import SudokuDomain

MAX_PUZZLES = 5_000_000
_SOLUTIONS = ("solution", "solutions", "answer", "answers")
_ROUNDS = 4

SolvedPuzzle = tuple[Board, Board]
"""A puzzle and its solution."""


def read_examples(
    path: str, shape: str | None, held_out: float
) -> tuple[list[SolvedPuzzle], list[SolvedPuzzle]]:
    """Return a file's training and validation sides. Unusable rows are left out, with a note."""
    changed = Path(path).stat().st_mtime_ns if Path(path).is_file() else None
    examples, keys = _read(path, shape, changed)
    held = keys < held_out
    if not 0 < held.sum() < len(held):
        raise InputError(
            f"{path} has {len(np.unique(keys)):,} distinct usable puzzles, too few to hold out {held_out:.0%}"
        )
    return [examples[i] for i in np.flatnonzero(~held)], [examples[i] for i in np.flatnonzero(held)]


@lru_cache(maxsize=2)
def _read(path: str, shape: str | None, changed: int | None) -> tuple[list[SolvedPuzzle], np.ndarray]:
    domain, examples, faults = SudokuDomain(shape), list[SolvedPuzzle](), list[str]()
    with progress_bar(f"reading {path}", None, unit=" puzzles", delay=2) as bar:
        for number, record in enumerate(domain.records(path), start=1):
            if number > MAX_PUZZLES:
                raise InputError(f"{path} has more than the limit of {MAX_PUZZLES:,} puzzles")
            try:
                examples.append(_example(domain, record))
            except InputError as error:
                faults.append(str(error))
            bar.update()
    if faults:
        notice(f"note: {path}: left out {len(faults):,} of {number:,} puzzles; {faults[0]}")
    return examples, np.array([equivalence_key(puzzle) for puzzle, _ in examples])


def _example(domain: SudokuDomain, record: Record) -> SolvedPuzzle:
    column = next(filter(record.fields.get, _SOLUTIONS), None)
    if not column:
        return domain.read_proper(record)
    puzzle, text = domain.problem(record), flatten(record.fields[column])
    with errors_in(record.located("cannot read its solution")):
        grid = Board.of_text(puzzle.shape, text) or SudokuDomain(puzzle.shape).read(text)
    if not puzzle.is_solved_by(grid):
        raise InputError(record.located("the given solution does not solve the puzzle"))
    return puzzle, grid


def equivalence_key(puzzle: Board) -> float:
    """Return a number from 0 to 1 that is the same for puzzles that a symmetry maps to each other.

    Colour refinement of the exact-cover graph sees no name of a cell or a digit. Other puzzles seldom share
    a key, and then they are merely on the same side too.
    """
    return _refined(puzzle.shape._links, puzzle.options) / 2**53


@kernel
def _refined(links: Links, clues: np.ndarray) -> int:
    colours, state = np.zeros(len(links.starts) - 1, np.uint64), np.empty(1, np.uint64)
    colours[clues] = 1
    items = np.empty(len(links.item_starts) - 1, np.uint64)
    for _ in range(_ROUNDS):
        for item in range(len(items)):
            state[0] = 0
            for j in range(links.item_starts[item], links.item_starts[item + 1]):
                state[0] += colours[links.options[j]]
            items[item] = next_word(state)
        for option in range(len(colours)):
            state[0] = colours[option]
            for i in range(links.starts[option], links.starts[option + 1]):
                state[0] += items[links.items[i]]
            colours[option] = next_word(state)
    return int(colours.sum() >> np.uint64(11))
