"""Solving users' puzzles with a network, and checking its answers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np

from equisolve import solving
from equisolve.drawing.notebook import result_html, squares_svg
from equisolve.errors import InputError
from equisolve.runtime.paths import PathLike
from equisolve.solving import Attempt, BatchJob, BatchSolver
from equisolve.sudoku.domain import Puzzle, SudokuDomain, exact_attempts
from equisolve.sudoku.grids import Frame, Grids, to_line

if TYPE_CHECKING:
    import torch

    from equisolve.models import Model
    from equisolve.models.files import NetworkSource

EXACT = "exact"
MAX_STEPS = 10_000_000


@dataclass(frozen=True, kw_only=True)
class Result:
    """The outcome of solving one puzzle.

    Attributes:
        status: "solved" if the answer passed the check, "unsolved" if the network found no valid grid, or
            "invalid" if the puzzle cannot be read or has no solution.
        solution: The checked solution as 81 digits, or None.
        unique: Whether the puzzle has exactly one solution, according to the exact solver. None if it is
            invalid.
        steps: The number of network evaluations, over all attempts.
        attempts: How many times the network started on the puzzle.
        seconds: The time spent on the puzzle.
        error: Why the puzzle is unsolved or invalid.
        guess: The network's final grid, if that breaks the rules.
        puzzle: The puzzle as 81 characters with a dot for each blank, or None if it cannot be read.
        frames: The network's intermediate grids, if the solver was made with ``record=True``.
    """

    status: Literal["solved", "unsolved", "invalid"]
    solution: str | None = None
    unique: bool | None = None
    steps: int = 0
    attempts: int = 0
    seconds: float = 0.0
    error: str | None = None
    guess: str | None = field(default=None, repr=False)
    puzzle: str | None = field(default=None, repr=False)
    frames: tuple[Frame, ...] = field(default=(), repr=False)

    def _repr_html_(self) -> str:
        cells = enumerate(zip(self.puzzle or "", self.solution or self.puzzle or "", strict=True))
        squares = [
            (
                i // 9 + i // 27 / 10,
                i % 9 + i % 9 // 3 / 10,
                "#fff" if clue == "." else "#ddd",
                digit.strip("."),
            )
            for i, (clue, digit) in cells
        ]
        return result_html(self, squares_svg(squares, 26) if squares else "")


class Solver:
    """A Sudoku network and its step budget, set up once to solve many puzzles.

    The exact solver first finds out whether a puzzle has no solution, one or several. The network never sees
    its answer.

    Args:
        model: A shipped model's name, a model file, a run folder, a loaded `equisolve.models.Model`, any
            module that maps puzzles [batch, 81] to logits [batch, 81, 9], or "exact" for the backtracking
            solver. By default, the shipped equivariant model.
        steps: The most network evaluations for one puzzle. A recurrent network stops once it has a solution,
            and gets 8,192 by default. Any other network fills its most confident cell at each step, and all
            remaining cells at the last step, so 1 fills every cell at once.
        attempts: The most times that a recurrent network may start on a puzzle. Attempts after the first make
            random guesses, so with 1 it never guesses. By default only ``steps`` limits them.
        seed: The seed of those guesses.
        record: Keep the network's grid and confidence at steps 1, 2, 4, 8 and so on, and at the end.
        device: The device to run on: "cpu", "cuda", "cuda:N" or "auto". By default, the network's own.
        network: The class of a network of your own, to load ``model`` into.

    Example:
        >>> [result.status for result in Solver("exact").solve_many(["." * 81, "123"])]
        ['solved', 'invalid']
    """

    def __init__(
        self,
        model: PathLike | Model | torch.nn.Module | None = None,
        *,
        steps: int | None = None,
        attempts: int | None = None,
        seed: int = 0,
        record: bool = False,
        device: str | torch.device | None = None,
        network: NetworkSource | None = None,
    ) -> None:
        for name, limit in (("steps", steps), ("attempts", attempts)):
            if limit is not None and not 1 <= limit <= MAX_STEPS:
                raise InputError(f"{name} must be from 1 to {MAX_STEPS:,}, not {limit}")
        if not 0 <= seed < 1 << 63:
            raise InputError(f"the seed must be from 0 to 2^63 − 1, not {seed}")
        self._decoder = None
        if model != EXACT:
            from equisolve.sudoku.networks.decoder import NetworkDecoder  # the exact solver needs no torch

            source = SudokuDomain().default_model if model is None else model
            self._decoder = NetworkDecoder(source, network, device, steps, attempts, seed, record)
        elif steps or attempts or network:
            raise InputError("the exact solver takes no steps, attempts or network")
        self._batches = BatchSolver(
            _Solving(), self._attempts, batch_size=self._decoder.batch_size if self._decoder else 4096
        )

    @property
    def fingerprint(self) -> str:
        """Text that changes with the network and the settings, so that a benchmark tells solvers apart."""
        return self._decoder.fingerprint if self._decoder else EXACT

    def solve(self, puzzle: Puzzle, *, progress: bool = False) -> Result:
        """Solve one puzzle.

        Args:
            puzzle: The puzzle, as text or as an array [81] or [9, 9] with 0 for a blank.
            progress: Show a progress bar.

        Returns:
            The `Result`. A bad puzzle gives the status "invalid", and raises nothing.
        """
        return next(self.solve_many([puzzle], progress=progress))

    def solve_many(self, puzzles: Iterable[Puzzle], *, progress: bool = False) -> Iterator[Result]:
        """Solve puzzles in batches, and yield one `Result` for each, in order.

        Args:
            puzzles: The puzzles, each as text or as an array [81] or [9, 9].
            progress: Show a progress bar.
        """
        return self._batches.solve_many(puzzles, progress=progress)

    def solve_file(self, path: PathLike, *, progress: bool = False) -> Iterator[Result]:
        """Solve every puzzle in a file, and yield one `Result` for each, in order.

        Args:
            path: A text, CSV or JSON file, or "-" for standard input. It is streamed, so it may be large.
            progress: Show a progress bar.
        """
        return self._batches.solve_file(path, progress=progress)

    def _attempts(self, job: BatchJob[Grids]) -> list[Attempt]:
        attempts = exact_attempts(job.problems, limit=2)
        if self._decoder and (rows := [row for row, attempt in enumerate(attempts) if not attempt.invalid]):
            answers = self._decoder(np.array(job.problems)[rows], lambda step: job.report(f"step {step:,}"))
            for row, frames in zip(rows, answers, strict=True):
                step, grid = frames[-1].step, frames[-1].grid
                details = {"last": frames[-1], "frames": tuple(frames) if self._decoder.record else ()}
                error = f"the network's grid breaks the rules at step {step:,}, its last"
                attempts[row] = Attempt(grid, step, error=error, details={**attempts[row].details, **details})
        return attempts


class _Solving(SudokuDomain):
    def format(self, problem: Grids | None, result: solving.Result) -> Result:
        count, last = result.details.get("count"), result.details.get("last")
        return Result(
            status=result.status,
            solution=result.solution,
            unique=count == 1 if count else None,
            steps=result.nodes,
            attempts=last.attempt if last else 0,
            seconds=result.seconds,
            error=result.error,
            guess=last.grid if last and result.status == "unsolved" else None,
            puzzle=None if problem is None else to_line(problem),
            frames=result.details.get("frames", ()),
        )


def solve(
    puzzle: Puzzle,
    *,
    model: PathLike | Model | torch.nn.Module | None = None,
    steps: int | None = None,
    attempts: int | None = None,
    seed: int = 0,
    record: bool = False,
    device: str | torch.device | None = None,
) -> Result:
    """Solve one puzzle. Each call loads the model, so use a `Solver` for many puzzles.

    Args:
        puzzle: The puzzle, as text or as an array [81] or [9, 9] with 0 for a blank.
        model: Any model that `Solver` takes, or "exact". By default, the shipped equivariant model.
        steps: The most network evaluations. See `Solver` for the default.
        attempts: The most times that a recurrent network may start. With 1 it never guesses.
        seed: The seed of the guesses in later attempts.
        record: Keep the network's intermediate grids in the result's ``frames``.
        device: The device to run on: "cpu", "cuda", "cuda:N" or "auto".

    Returns:
        The `Result`. A bad puzzle gives the status "invalid", and raises nothing.

    Example:
        >>> result = solve("." * 81, model="exact")
        >>> result.status, result.unique
        ('solved', False)
    """
    solver = Solver(model, steps=steps, attempts=attempts, seed=seed, record=record, device=device)
    return solver.solve(puzzle)
