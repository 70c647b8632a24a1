"""Solving users' puzzles with a network, and checking its answers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np

from equisolve import solving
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
    """What came of one puzzle.

    ``solution`` is 81 digits that passed the check. If the network's last grid did not, that is ``guess``.
    ``unique`` is the exact solver's word, and ``steps`` counts network evaluations over all ``attempts``.
    ``frames`` are the network's grids on the way, if the solver was asked to record them.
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


class Solver:
    """A model and a budget, set up once for many puzzles.

    The exact solver says whether a puzzle has no solution, one or several. No network sees its answer.

    Args:
        model: A shipped model's name, a model file, a run folder, a loaded `Model`, any module that maps
            puzzles to logits, or "exact". By default the equivariant model.
        steps: The most network evaluations for one puzzle. A recurrent network stops once it has a
            solution, and by default has 8,192. Any other fills one cell at each step, surest first, and
            the rest at the last; so 1 fills all at once.
        attempts: The most times that a recurrent network may start. With 1 it never guesses.
        seed: Of the guesses in a recurrent network's later attempts.
        record: Keep the network's grid and confidence at steps 1, 2, 4, 8 and so on, and at the end.
        device: "cpu", "cuda", "cuda:N" or "auto". By default, where the network is.
        network: The class of a network of your own, to load ``model`` into.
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
        """Solve one puzzle, as text or an array. A bad puzzle is an "invalid" result, not an exception."""
        return next(self.solve_many([puzzle], progress=progress))

    def solve_many(self, puzzles: Iterable[Puzzle], *, progress: bool = False) -> Iterator[Result]:
        """One result for each puzzle, in order."""
        return self._batches.solve_many(puzzles, progress=progress)

    def solve_file(self, path: PathLike, *, progress: bool = False) -> Iterator[Result]:
        """The same for each record of a file, in flat memory. "-" is standard input."""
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
    """Solve one puzzle. `Solver` explains the options, and is faster for many.

    >>> result = solve("." * 81, model="exact")
    >>> result.status, result.unique
    ('solved', False)
    """
    solver = Solver(model, steps=steps, attempts=attempts, seed=seed, record=record, device=device)
    return solver.solve(puzzle)
