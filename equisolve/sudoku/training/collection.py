"""A user's file of puzzles to train on, split so that equivalent puzzles are on one side."""

from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np

from equisolve.errors import InputError
from equisolve.records import Record
from equisolve.records.record import flatten
from equisolve.runtime.jit import kernel
from equisolve.runtime.progress import notice, progress_bar
from equisolve.runtime.splitmix import next_word
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.cover import Links
from equisolve.sudoku.domain import SudokuDomain, exact_attempts

MAX_PUZZLES = 5_000_000
_SOLUTIONS = ("solution", "solutions", "answer", "answers")
_BATCH = 1024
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
    domain, examples, keys, faults = SudokuDomain(shape), list[SolvedPuzzle](), list[float](), list[str]()
    records = iter(domain.records(path))
    with progress_bar(f"reading {path}", None, unit=" puzzles", delay=2) as bar:
        while batch := list(islice(records, _BATCH)):
            if len(examples) + len(faults) + len(batch) > MAX_PUZZLES:
                raise InputError(f"{path} has more than the limit of {MAX_PUZZLES:,} puzzles")
            for example in _examples(domain, batch, faults):
                examples.append(example)
                keys.append(equivalence_key(example[0]))
            bar.update(len(batch))
    if faults:
        notice(
            f"note: {path}: left out {len(faults):,} of {len(faults) + len(examples):,} puzzles; {faults[0]}"
        )
    return examples, np.array(keys)


def _examples(domain: SudokuDomain, records: list[Record], faults: list[str]) -> list[SolvedPuzzle]:
    examples, unanswered = [], []
    for record in records:
        try:
            puzzle, column = domain.problem(record), next(filter(record.fields.get, _SOLUTIONS), None)
            if column:
                examples.append((puzzle, _given_solution(record, puzzle, flatten(record.fields[column]))))
            else:
                unanswered.append((record, puzzle))
        except InputError as error:
            faults.append(str(error))
    attempts = exact_attempts([puzzle for _, puzzle in unanswered], limit=2)
    for (record, puzzle), attempt in zip(unanswered, attempts, strict=True):
        tally = attempt.details["tally"]
        if tally.unique and puzzle.is_solved_by(tally.first):
            examples.append((puzzle, tally.first))
        else:
            faults.append(record.located(attempt.error or "it may have several solutions, and none is given"))
    return examples


def _given_solution(record: Record, puzzle: Board, text: str) -> Board:
    try:
        grid = Board.of_text(puzzle.shape, text) or SudokuDomain(puzzle.shape).read(text)
    except InputError as error:
        raise InputError(record.located(f"cannot read its solution: {error}")) from None
    if not puzzle.is_solved_by(grid):
        raise InputError(record.located("the given solution does not solve the puzzle"))
    return grid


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
