"""Solving users' puzzles with a network, and checking its answers."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Literal

import numpy as np

from equisolve.errors import InputError
from equisolve.io.files import PathLike
from equisolve.io.progress import progress_bar
from equisolve.sudoku.counting import Count, Puzzle, count_file, count_many
from equisolve.sudoku.files import parse_grid
from equisolve.sudoku.grids import Frame, is_solution

if TYPE_CHECKING:
    import torch

    from equisolve.models import Model
    from equisolve.models.files import NetworkSource
    from equisolve.sudoku.guesser import Guesser

DEFAULT_MODEL, EXACT = "sudoku-equivariant", "exact"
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
        self._guesser = None
        if model != EXACT:
            from equisolve.sudoku.guesser import Guesser  # the exact solver needs no torch

            source = DEFAULT_MODEL if model is None else model
            self._guesser = Guesser(source, network, device, steps, attempts, seed, record)
        elif steps or attempts or network:
            raise InputError("the exact solver takes no steps, attempts or network")

    def solve(self, puzzle: Puzzle, *, progress: bool = False) -> Result:
        """Solve one puzzle, as text or an array. A bad puzzle is an "invalid" result, not an exception."""
        return next(self.solve_many([puzzle], progress=progress))

    def solve_many(self, puzzles: Iterable[Puzzle], *, progress: bool = False) -> Iterator[Result]:
        """One result for each puzzle, in order."""
        if isinstance(puzzles, str):
            raise InputError("solve_many takes several puzzles; use solve for one")
        return self._solve(count_many(puzzles, limit=2), progress)

    def solve_file(self, path: PathLike, *, progress: bool = False) -> Iterator[Result]:
        """The same for each record of a file, in flat memory. "-" is standard input."""
        return self._solve(count_file(path, limit=2), progress)

    def _solve(self, counts: Iterator[Count], progress: bool) -> Iterator[Result]:
        size = self._guesser.batch_size if self._guesser else 4096
        with progress_bar("solving", None, show=progress, unit=" puzzles", delay=2) as bar:

            def report(step: int) -> None:
                bar.set_postfix_str(f"step {step:,}", refresh=False)
                bar.update(0)

            while True:
                began = time.perf_counter()
                if not (batch := list(islice(counts, size))):
                    return
                valid = [count for count in batch if count.count]
                if self._guesser and valid:
                    results = iter(_from_network(self._guesser, valid, report))
                else:
                    seconds = (time.perf_counter() - began) / len(batch)
                    results = (_from_exact_solver(count, seconds) for count in valid)
                bar.clear()
                for count in batch:
                    yield (
                        next(results)
                        if count.count
                        else Result(status="invalid", error=count.error, puzzle=count.puzzle)
                    )
                bar.update(len(batch))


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


def _from_exact_solver(count: Count, seconds: float) -> Result:
    return Result(
        status="solved",
        solution=count.solution,
        unique=count.count == 1,
        seconds=seconds,
        puzzle=count.puzzle,
    )


def _from_network(guesser: Guesser, counts: list[Count], report: Callable[[int], None]) -> list[Result]:
    """The batch's time is shared in proportion to the steps."""
    began, results = time.perf_counter(), []
    puzzles = np.array([parse_grid(count.puzzle or "") for count in counts])
    answers = guesser(puzzles, report)
    each = (time.perf_counter() - began) / sum(frames[-1].step for frames in answers)
    checked = is_solution(puzzles, [parse_grid(frames[-1].grid) for frames in answers])
    for count, frames, right in zip(counts, answers, checked, strict=True):
        last = frames[-1]
        results.append(
            Result(
                status="solved" if right else "unsolved",
                solution=last.grid if right else None,
                unique=count.count == 1,
                steps=last.step,
                attempts=last.attempt,
                seconds=each * last.step,
                error=None
                if right
                else f"the network's grid breaks the rules at step {last.step:,}, its last",
                guess=None if right else last.grid,
                puzzle=count.puzzle,
                frames=tuple(frames) if guesser.record else (),
            )
        )
    return results
