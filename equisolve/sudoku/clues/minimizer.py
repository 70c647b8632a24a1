"""Searching for the fewest clues that keep a grid's solution unique. The exact solver checks each answer."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from equisolve.errors import InputError, check_seed
from equisolve.records.record import Record
from equisolve.runtime.budgets import MAX_SECONDS
from equisolve.runtime.interrupts import noting_interrupt
from equisolve.runtime.paths import PathLike
from equisolve.runtime.progress import progress_bar
from equisolve.runtime.splitmix import new_state
from equisolve.sudoku.board.classic import FEWEST_CLUES, Digits, to_line
from equisolve.sudoku.board.shapes import CLASSIC
from equisolve.sudoku.clues.baselines import Restarts
from equisolve.sudoku.clues.unavoidable import unavoidable_sets
from equisolve.sudoku.clues.walk import Walk
from equisolve.sudoku.domain import SudokuDomain
from equisolve.sudoku.exact.classic import solve_exactly
from equisolve.sudoku.reading.files import PuzzleInput

Strategy = Literal["walk", "random", "seeded", "greedy"]
_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


@dataclass(frozen=True, kw_only=True)
class Minimized:
    """The puzzle with the fewest clues that `minimize` found.

    Attributes:
        status: "solved", or "invalid" if the input cannot be read or does not have exactly one solution.
        puzzle: The puzzle, as 81 characters. It is minimal, which means that no clue can be removed.
        clues: Its number of clues.
        optimal: True only if it is proven that no smaller subset of the given clues has a unique solution.
        solution: Its only solution, as 81 digits.
        seconds: The time that the search took, not counting compilation.
        interrupted: Whether Ctrl-C ended the search.
        error: Why the input is invalid.
    """

    status: Literal["solved", "invalid"]
    puzzle: str | None = None
    clues: int | None = None
    optimal: bool = False
    solution: str | None = None
    seconds: float = 0.0
    interrupted: bool = False
    error: str | None = None


def minimize(
    grid: PuzzleInput | Record,
    *,
    seconds: float = 10.0,
    strategy: Strategy = "walk",
    seed: int = 0,
    progress: bool = False,
) -> Minimized:
    """Remove as many clues as possible while the solution stays unique.

    The search ends early if it proves its puzzle optimal. On Ctrl-C it returns the best puzzle so far.

    Args:
        grid: A full grid, or a puzzle with one solution, as text or as an array [81] or [9, 9].
        seconds: The time budget of the search.
        strategy: "walk" is a local search that swaps clues, guided by unavoidable sets. The others are
            baselines that restart many times. "random" adds clues to 17 random ones, "seeded" takes those 17
            from unavoidable sets, and "greedy" only removes clues.
        seed: The seed of the search. How far it gets in its time still depends on the machine.
        progress: Show a progress bar.

    Returns:
        A `Minimized`. A bad grid gives the status "invalid", and raises nothing.
    """
    if not 0 <= seconds <= MAX_SECONDS:
        raise InputError(f"seconds must be from 0 to {MAX_SECONDS:,}, not {seconds}")
    if strategy not in get_args(Strategy):
        raise InputError(f"the strategy is one of {', '.join(get_args(Strategy))}, not {strategy!r}")
    check_seed(seed)
    try:
        puzzle, full = (board.numbers.copy() for board in SudokuDomain(CLASSIC).read_proper(grid))
    except InputError as error:
        return Minimized(status="invalid", error=str(error))
    with noting_interrupt() as pressed:
        _start(strategy, full, puzzle, seed, small=True).advance()  # compiles
        began = time.perf_counter()
        search = _start(strategy, full, puzzle, seed)
        search.advance()
        with progress_bar("minimising", seconds, show=progress, delay=1, leave=False, bar_format=_BAR) as bar:
            while not (pressed.is_set() or _is_optimal(search)) and time.perf_counter() < began + seconds:
                search.advance(began + seconds - time.perf_counter())
                bar.set_postfix_str(f"{np.count_nonzero(search.best)} clues", refresh=False)
                bar.update(min(seconds, time.perf_counter() - began) - bar.n)
    if not is_minimal(full, search.best) or (search.best > puzzle).any():
        raise AssertionError("the minimiser's answer is not a minimal choice of the clues")
    return Minimized(
        status="solved",
        puzzle=to_line(search.best),
        clues=int(np.count_nonzero(search.best)),
        optimal=_is_optimal(search),
        solution=to_line(full),
        seconds=time.perf_counter() - began,
        interrupted=pressed.is_set(),
    )


def minimize_file(path: PathLike, **options: Any) -> Iterator[Minimized]:
    """Minimise every grid in a file, and yield one `Minimized` for each, in order.

    After Ctrl-C, the interrupted result is the last one.

    Args:
        path: A text, CSV or JSON file, or "-" for standard input.
        **options: Any arguments of `minimize`, which hold for each grid.
    """
    for record in SudokuDomain(CLASSIC).records(path):
        found = minimize(record, **options)
        yield found
        if found.interrupted:
            return


def is_minimal(grid: Digits, puzzle: Digits) -> bool:
    """Whether the grid is the puzzle's only solution, and is not once any one clue is dropped."""
    without = np.where(np.eye(81, dtype=bool)[puzzle != 0], 0, puzzle)
    found = solve_exactly(np.vstack([puzzle, without]))
    return bool(found.counts[0] == 1 and (found.grids[0] == grid).all() and (found.counts[1:] > 1).all())


def _start(strategy: str, grid: Digits, puzzle: Digits, seed: int, *, small: bool = False) -> Walk | Restarts:
    state = new_state(seed)
    if strategy == "walk":
        return Walk(grid, puzzle, state)
    sets = unavoidable_sets(grid, max_size=4 if small else 10) if strategy == "seeded" else []
    return Restarts(puzzle, state, 81 if strategy == "greedy" else FEWEST_CLUES, [s.cells for s in sets])


def _is_optimal(search: Walk | Restarts) -> bool:
    return search.proven or int(np.count_nonzero(search.best)) == FEWEST_CLUES
