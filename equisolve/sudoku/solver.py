"""Solving users' puzzles with a network, and checking its answers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from equisolve import solving
from equisolve.drawing.notebook import result_html, squares_svg
from equisolve.errors import InputError
from equisolve.runtime.paths import PathLike
from equisolve.runtime.recipes import Remade
from equisolve.solving import Attempt, BatchJob, BatchSolver
from equisolve.sudoku.board.boards import Board, symbols_of
from equisolve.sudoku.board.shapes import CLASSIC, Shape
from equisolve.sudoku.domain import SudokuDomain, exact_attempts
from equisolve.sudoku.exact.solutions import BLANKS, count_solutions
from equisolve.sudoku.reading.files import PuzzleInput
from equisolve.sudoku.reading.shapes import ShapeSource
from equisolve.sudoku.search.frames import Frame
from equisolve.sudoku.search.guided import SearchSettings

if TYPE_CHECKING:
    import torch

    from equisolve.models import Model
    from equisolve.models.files import NetworkSource

EXACT = "exact"
COUNTING = 0.25  # of a time budget, for the exact solver's check before a network starts


@dataclass(frozen=True, kw_only=True)
class Result:
    """The outcome of solving one puzzle.

    Attributes:
        status: "solved" if the answer passed the check, "unsolved" if the network found no valid grid, or
            "invalid" if the puzzle cannot be read or has no solution.
        solution: The checked solution as the cells' digits in reading order, or None. With more than 81
            cells or 9 digits, there are spaces between them.
        unique: Whether the puzzle has exactly one solution, according to the exact solver. None if it is
            invalid, or if that solver gave up.
        steps: The number of network evaluations, over all attempts.
        attempts: 1 if the network made no guess, and 2 if it went on to a search.
        seconds: The time spent on the puzzle.
        error: Why the puzzle is unsolved or invalid.
        guess: The network's final grid, if that breaks the rules.
        puzzle: The puzzle in the form of ``solution``, with a dot for each blank and then a jigsaw's regions.
            None if it cannot be read.
        frames: The network's intermediate grids, if the solver was made with ``record=True``.
        guesses: The number of guesses in a backtracking search, or None for any other method.
        shape: The puzzle's shape, or None if it cannot be read.
    """

    status: Literal["solved", "unsolved", "invalid", "error"]
    solution: str | None = None
    unique: bool | None = None
    steps: int = 0
    attempts: int = 0
    seconds: float = 0.0
    error: str | None = None
    guess: str | None = field(default=None, repr=False)
    puzzle: str | None = field(default=None, repr=False)
    frames: tuple[Frame, ...] = field(default=(), repr=False)
    guesses: int | None = None
    shape: Shape | None = field(default=None, repr=False)

    def _repr_html_(self) -> str:
        if self.puzzle is None:
            return result_html(self, "")
        shape = self.shape or CLASSIC
        clues, answer = (symbols_of(shape, text) for text in (self.puzzle, self.solution or self.puzzle))
        gaps = 3 if shape == CLASSIC else len(clues)
        squares = []
        for (row, column), clue, digit in zip(shape.cells.tolist(), clues, answer, strict=True):
            colour = "#fff" if clue == "." else "#ddd"
            squares.append((row + row // gaps / 10, column + column // gaps / 10, colour, digit.strip(".")))
        return result_html(self, squares_svg(squares, 26))


class Solver(Remade):
    """A Sudoku network and its step budget, set up once to solve many puzzles.

    The exact solver first finds out whether a puzzle has no solution, one or several. The network never sees
    its answer.

    Args:
        model: A shipped model's name, a model file, a run folder, a loaded `equisolve.models.Model`, any
            module that maps puzzles [batch, 81] to logits [batch, 81, 9], or "exact" for the backtracking
            solver. By default, the shipped model for any shape.
        steps: The most network evaluations for one puzzle. A recurrent network stops once it has a solution.
            By default it gets 65,536, or no limit under ``seconds``. Any other network fills its surest
            cell at each step, and all remaining cells at the last step, so 1 fills every cell at once.
        attempts: With 1, a recurrent network works alone and never guesses. Otherwise its second attempt is a
            backtracking search.
        seed: Draws the network's noise, and chooses among guesses that are equally good.
        record: Keep the network's grid and confidence at steps 1, 2, 4, 8 and so on, and at the end.
        device: The device to run on: "cpu", "cuda", "cuda:N" or "auto". By default, the network's own.
        network: The class of a network of your own, to load ``model`` into.
        shape: A shape as `load_shape` takes it, or "jigsaw" if each puzzle's text ends with its regions. The
            size of a plain grid, and a Samurai, are recognised without it.
        seconds: A time budget for each puzzle, not counting loading.
        backend: "auto" compiles a network that backtracks on a CPU, and "torch" is the slower reference.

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
        shape: ShapeSource = None,
        seconds: float | None = None,
        backend: Literal["auto", "torch"] = "auto",
    ) -> None:
        settings = SearchSettings(steps, attempts, seconds, seed, record, backend)
        self._domain, self._seconds = _Solving(shape, record), seconds
        self._decoder, self._loaded = None, False
        if model != EXACT:
            from equisolve.sudoku.networks.base import load_network  # the exact solver needs no torch
            from equisolve.sudoku.search.decoder import NetworkDecoder

            self._decoder = NetworkDecoder(load_network(model, network), device, settings)
        elif steps or attempts or network or record:
            raise InputError("the exact solver takes no steps, attempts or network, and records no frames")
        elif str(device or "cpu") not in ("cpu", "auto"):
            raise InputError(f"the exact solver runs on the CPU, not on {device}")
        self._batches = BatchSolver(
            self._domain,
            self._attempts,
            batch_size=self._decoder.batch_size if self._decoder else 4096,
            recipe=lambda: self._batches,
        )

    @property
    def fingerprint(self) -> str:
        """Text that changes with the network and the settings, so that a benchmark tells solvers apart."""
        words = [self._decoder.fingerprint if self._decoder else EXACT, self._domain.choice.key]
        return " ".join(filter(None, [*words, f"{self._seconds} s" if self._seconds else ""]))

    def load(self) -> None:
        """Compile or load all machine code now, so that no puzzle's time includes that."""
        if not self._loaded:
            count_solutions(BLANKS, limit=1)
            if self._decoder:
                self._decoder.load()
            self._loaded = True

    def solve(self, puzzle: PuzzleInput, *, progress: bool = False) -> Result:
        """Solve one puzzle.

        Args:
            puzzle: The puzzle, as text or as an array with 0 for a blank.
            progress: Show a progress bar.

        Returns:
            The `Result`. A bad puzzle gives the status "invalid", and raises nothing.
        """
        return next(self.solve_many([puzzle], progress=progress))

    def solve_many(self, puzzles: Iterable[PuzzleInput], *, progress: bool = False) -> Iterator[Result]:
        """Solve puzzles in batches, and yield one `Result` for each, in order.

        Args:
            puzzles: The puzzles, each as text or as an array.
            progress: Show a progress bar.
        """
        return self._batches.solve_many(puzzles, progress=progress)

    def solve_file(
        self, path: PathLike, *, progress: bool = False, shard: str | None = None
    ) -> Iterator[Result]:
        """Solve every puzzle in a file, and yield one `Result` for each, in order.

        Args:
            path: A text, CSV or JSON file, or "-" for standard input. It is streamed, so it may be large.
            progress: Show a progress bar.
            shard: "I/N" takes only every Nth puzzle, from number I on.
        """
        return self._batches.solve_file(path, progress=progress, shard=shard)

    def _attempts(self, job: BatchJob[Board]) -> list[Attempt]:
        decoder, problems = self._decoder, job.problems
        if self._seconds:
            self.load()
        if not decoder:
            return exact_attempts(problems, 2, self._seconds)
        attempts = exact_attempts(problems, 2, self._seconds and COUNTING * self._seconds)
        for row, problem in enumerate(problems):
            if refusal := decoder.refusal(problem):
                attempts[row] = Attempt(error=refusal, invalid=True)
        rows = [row for row, attempt in enumerate(attempts) if not attempt.invalid]
        spent = [attempts[row].seconds or 0 for row in rows]
        answers = decoder([problems[row] for row in rows], spent, lambda step: job.report(f"step {step:,}"))
        for row, answer in zip(rows, answers, strict=True):
            attempts[row] = answer._replace(details={**attempts[row].details, **answer.details})
        return attempts


class _Solving(SudokuDomain):
    def __init__(self, shape: ShapeSource, record: bool) -> None:
        super().__init__(shape)
        self.record = record

    def format(self, problem: Board | None, result: solving.Result) -> Result:
        tally, frames = result.details.get("tally"), result.details.get("frames", ())
        return Result(
            status=result.status,
            solution=result.solution,
            unique=tally.unique if tally else None,
            steps=result.nodes,
            attempts=frames[-1].attempt if frames else 0,
            seconds=result.seconds,
            error=result.error,
            guess=frames[-1].grid if frames and result.status == "unsolved" else None,
            puzzle=problem.puzzle_text() if problem else None,
            frames=frames if self.record else (),
            guesses=result.details.get("guesses"),
            shape=problem.shape if problem else None,
        )


def solve(puzzle: PuzzleInput, **options: Any) -> Result:
    """Solve one puzzle. Each call loads the model, so use a `Solver` for many puzzles.

    Args:
        puzzle: The puzzle, as text or as an array with 0 for a blank.
        **options: Any arguments of `Solver`.

    Returns:
        The `Result`. A bad puzzle gives the status "invalid", and raises nothing.

    Example:
        >>> result = solve("." * 81, model="exact")
        >>> result.status, result.unique
        ('solved', False)
    """
    return Solver(**options).solve(puzzle)
