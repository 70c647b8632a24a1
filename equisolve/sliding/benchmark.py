"""Test sets and solvers of sliding puzzles. Every problem is a board's tiles."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from equisolve.benchmark.protocols import Case
from equisolve.benchmark.sets import DomainSet, record_case, with_gap
from equisolve.cayley import as_predictor
from equisolve.cayley.searches.batches import TIMED_WIDTH
from equisolve.puzzles.benchmark.solvers import NetworkSolver
from equisolve.puzzles.problems.problem import Problem
from equisolve.records import Record
from equisolve.sliding.domain import SlidingDomain
from equisolve.sliding.methods import MANHATTAN
from equisolve.sliding.puzzle import random_boards, shared_puzzle
from equisolve.sliding.solver import Solver
from equisolve.solving import Verdict

__all__ = ["BoardFile", "RandomBoards", "SlidingNetwork"]


class BoardSet(DomainSet):
    """Answers are the blank's moves. Where a case has an optimal length, the gap to it is measured too."""

    def __init__(self, name: str, cases: Iterable[Case]) -> None:
        super().__init__(SlidingDomain(), name, cases)

    def check(self, case: Case, solution: str) -> Verdict:
        return with_gap(super().check(case, solution), case.facts.get("optimal"))


class RandomBoards(BoardSet):
    """Uniformly random solvable boards.

    Args:
        count: The number of boards.
        side: The number of rows.
        seed: Picks the boards. A larger count begins with the boards of a smaller one.
    """

    def __init__(self, count: int = 100, side: int = 4, seed: int = 0) -> None:
        boards = enumerate(random_boards(count, side, seed=seed))
        cases = (Case(str(number), board) for number, board in boards)
        super().__init__(f"random {shared_puzzle(side).name}s, seed {seed}", cases)


class BoardFile(BoardSet):
    """Any file that ``equisolve sliding solve --file`` reads.

    Args:
        path: The file. Columns named id and optimal are used where present.
    """

    def __init__(self, path: str) -> None:
        domain = SlidingDomain()

        def problem(record: Record) -> tuple[str, dict[str, Any]]:
            return " ".join(map(str, domain.problem(record))), {}

        super().__init__(str(path), (record_case(record, problem) for record in domain.records(path)))


@dataclass(eq=False)
class SlidingNetwork(NetworkSolver):
    """A network or the Manhattan distance, with the options of `equisolve.puzzles.benchmark.NetworkSolver`.

    Args:
        model: A shipped model's name, a model file, a run folder, or "manhattan". By default, the shipped
            one.
        side: The number of rows of the boards.
    """

    model: str | None = None
    side: int = field(default=4, kw_only=True)

    def __post_init__(self) -> None:
        if self.seconds and self.nodes and not (self.beam or self.search or self.greedy):
            self.max_width = self.max_width or TIMED_WIDTH  # as the keys of stored journals have it
        puzzle = shared_puzzle(self.side)
        self._solver = solver = Solver(self.model, **self._solver_options(puzzle.longest_search))
        solver.portfolio.load(Problem(puzzle, puzzle.solved))
        [guided] = solver.portfolio.models.of(puzzle).searches
        predictor = as_predictor(guided.network, self.backend)  # type: ignore[arg-type]
        self.device, self.backend = str(predictor.device), predictor.backend
        guide = MANHATTAN if self.model == MANHATTAN else predictor.fingerprint
        self.fingerprint = f"{guide} {solver.settings.search} {self.seconds}"
