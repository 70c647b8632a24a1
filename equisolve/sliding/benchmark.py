"""Test sets and solvers of sliding puzzles. Every problem is a board's tiles."""

from collections.abc import Iterable
from typing import Any

from equisolve.benchmark.protocols import Case
from equisolve.benchmark.sets import DomainSet, record_case
from equisolve.benchmark.solvers import SolverAdapter
from equisolve.cayley import Beam, NodeBudget, Search, as_predictor
from equisolve.cayley.backends import Backend
from equisolve.cayley.searches.batches import TIMED_WIDTH
from equisolve.errors import InputError
from equisolve.puzzles.problems.problem import Problem
from equisolve.records import Record
from equisolve.sliding.domain import SlidingDomain
from equisolve.sliding.methods import MANHATTAN
from equisolve.sliding.puzzle import random_boards, shared_puzzle
from equisolve.sliding.solver import Solver
from equisolve.solving import Verdict
from equisolve.storage.classes import as_class

__all__ = ["BoardFile", "RandomBoards", "SlidingNetwork"]


class BoardSet(DomainSet):
    """Answers are the blank's moves. Where a case has an optimal length, the gap to it is measured too."""

    def __init__(self, name: str, cases: Iterable[Case]) -> None:
        super().__init__(SlidingDomain(), name, cases)

    def check(self, case: Case, solution: str) -> Verdict:
        verdict, best = super().check(case, solution), case.facts.get("optimal")
        if not isinstance(best, int) or (moves := verdict.metrics.get("moves")) is None:
            return verdict
        return Verdict("solved", {"moves": moves, "gap": moves - best, "optimal": moves <= best})


class RandomBoards(BoardSet):
    """Uniformly random solvable boards.

    Args:
        count: The number of boards.
        side: The number of rows.
        seed: Picks the boards. A larger count begins with the boards of a smaller one.
    """

    def __init__(self, count: int = 100, side: int = 4, seed: int = 0) -> None:
        cases = (
            Case(str(number), board) for number, board in enumerate(random_boards(count, side, seed=seed))
        )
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


class SlidingNetwork(SolverAdapter):
    """A trained network, or the Manhattan distance, with one search and no retries.

    Args:
        model: A shipped model's name, a model file, a run folder, or "manhattan". By default, the shipped
            one.
        side: The number of rows of the boards.
        beam: The beam's width, which is 1,024 by default.
        search: Any other search, in place of the beam.
        seconds: A time budget for each board.
        nodes: A budget of network evaluations for each board. The search then chooses its own width.
        device: The device to search on.
        network: The class of a network of your own, itself or as module.Class.
        backend: How to run the network: "auto", "compiled" or "torch".
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        side: int = 4,
        beam: int | None = None,
        search: Search | None = None,
        seconds: float | None = None,
        nodes: int | None = None,
        device: str = "cpu",
        network: str | type | None = None,
        backend: Backend = "auto",
    ) -> None:
        if search is not None and beam is not None:
            raise InputError("a search brings its own settings, so it takes no beam")
        puzzle, widest = shared_puzzle(side), TIMED_WIDTH if seconds and beam is None else None
        search = search or Beam(
            width=Beam.width if beam is None else beam, max_moves=puzzle.longest_search, max_width=widest
        )
        search = search if nodes is None else NodeBudget(search, nodes)
        kind = as_class(network)
        solver = Solver(model, search=search, seconds=seconds, device=device, network=kind, backend=backend)
        solver.portfolio.load(Problem(puzzle, puzzle.solved))
        [guided] = solver.portfolio.models.of(puzzle).searches
        predictor = as_predictor(guided.network, backend)  # type: ignore[arg-type]
        self._solver, self.batch_size = solver, 1
        self.device, self.backend = predictor.device, predictor.backend
        self.fingerprint = f"{MANHATTAN if model == MANHATTAN else predictor.fingerprint} {search} {seconds}"
