"""Benchmarks of any permutation puzzle. A problem is a colouring, so no solver sees a scramble to reverse."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from equisolve.benchmark import cube_plots
from equisolve.benchmark.cube_solvers import NetworkSolver, fixed_search
from equisolve.benchmark.protocols import Answer, Case, CaseSet, Verdict
from equisolve.benchmark.results import Results
from equisolve.cayley import NonCancellingWalks, Puzzle, Search, seeded_generator
from equisolve.cayley.predictors import Backend
from equisolve.errors import InputError
from equisolve.io.classes import import_class
from equisolve.puzzles import Solver, colouring, cube2_distances, load_puzzle, parse_state
from equisolve.puzzles.files import read_puzzle_states, record_state
from equisolve.puzzles.text import parse_moves

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_STATES = 20_000_000


class PuzzleSet(CaseSet):
    """Answers are the puzzle's moves, and each counts as one."""

    puzzle: Puzzle
    _cases: list[Case]

    def _problem(self, state: np.ndarray) -> str:
        return "= " + " ".join(colouring(self.puzzle, state))

    def cases(self) -> list[Case]:
        return list(self._cases)

    def check(self, case: Case, solution: str) -> Verdict:
        try:
            moves = parse_moves(self.puzzle, solution)
        except InputError:
            return Verdict("malformed")
        if not self.puzzle.is_solved(self.puzzle.play(parse_state(self.puzzle, case.problem), moves)):
            return Verdict("wrong")
        best = case.facts.get("distance")
        against = {} if best is None else {"gap": len(moves) - best, "optimal": len(moves) <= best}
        return Verdict("solved", {"moves": len(moves)} | against)

    def tables(self, results: Results) -> dict[str, list[dict[str, Any]]]:
        return cube_plots.depth_tables(results)

    def plots(self, results: Results) -> dict[str, Figure]:
        figure = cube_plots.solve_rate_against_depth(results, "states")
        return {"solve_rate_vs_depth": figure} if figure else {}


class PuzzleScrambles(PuzzleSet):
    """Non-cancelling scrambles by depth. On the 2×2×2, solutions are also held against the optimum.

    Args:
        puzzle: A built-in puzzle's name, or a puzzle file.
        depths: The scrambles' lengths.
        count: How many of each length.
        seed: Picks the scrambles.
    """

    def __init__(self, puzzle: str, depths: Sequence[int], count: int = 100, seed: int = 0) -> None:
        if not (depths and count >= 1 and count * sum(depths) <= MAX_STATES):
            raise InputError(f"need a depth, a count of at least 1, and at most {MAX_STATES:,} moves in all")
        self.puzzle, self._cases = load_puzzle(puzzle), []
        self.name = f"{self.puzzle.name} scrambles, seed {seed}"
        ends = {
            d: NonCancellingWalks(d)(self.puzzle, d * count, seeded_generator(seed, d))
            .states[d - 1 :: d]
            .numpy()
            for d in depths
        }
        optima = (
            {d: cube2_distances(states).tolist() for d, states in ends.items()} if puzzle == "cube2" else {}
        )
        for i, depth in product(range(count), ends):  # depths take turns, so that a limit keeps all of them
            facts = {"depth": depth} | ({"distance": optima[depth][i]} if optima else {})
            self._cases.append(Case(f"d{depth}-{i}", self._problem(ends[depth][i]), facts))


class PuzzleStates(PuzzleSet):
    """Any file that `equisolve puzzle solve --file` reads.

    Args:
        puzzle: A built-in puzzle's name, or a puzzle file.
        path: The file. A column named id is used where present.
    """

    def __init__(self, puzzle: str, path: str) -> None:
        self.puzzle, self.name, self._cases = load_puzzle(puzzle), str(path), []
        for record in read_puzzle_states(path, self.puzzle):
            label = record.place if record.fields.get("id") in (None, "") else str(record.fields["id"])
            try:
                self._cases.append(Case(label, self._problem(record_state(self.puzzle, record))))
            except InputError as error:
                self._cases.append(Case(label, "", error=str(error)))


class PuzzleNetwork(NetworkSolver):
    """A trained network, or one for each stage, and a search of a fixed width.

    Args:
        puzzle: A built-in puzzle's name, or a puzzle file.
        model: A model file or a run folder. By default, the shipped one. With a chain, one for each stage.
        chain: A built-in chain's name, or a chain file.
        beam: The beam's width; 1,024 by default.
        max_width: Retry as `Beam` describes, up to this width. By default there is no retry.
        greedy: Greedy rollout instead of a beam.
        plain: The published beam search.
        table_depth: Depth of the endgame table; 0 for none.
        max_moves: Steps after which the search gives up.
        device: Where to search.
        batch_size: States searched together. They share their time equally.
        network: The class of a network of your own, as module.Class.
        seconds: A time budget for each case. The beam's width is then only a limit.
        backend: "auto", "compiled" or "torch".
        search: A search of your own, in place of the beam's settings.
    """

    def __init__(
        self,
        puzzle: str | None = None,
        model: str | list[str] | None = None,
        *,
        chain: str | None = None,
        beam: int | None = None,
        max_width: int | None = None,
        greedy: bool = False,
        plain: bool = False,
        table_depth: int | None = None,
        max_moves: int | None = None,
        device: str = "cpu",
        batch_size: int = 1,
        network: str | None = None,
        seconds: float | None = None,
        backend: Backend = "auto",
        search: Search | None = None,
    ) -> None:
        limits = {"max_width": max_width, "table_depth": table_depth, "max_moves": max_moves}
        settings = fixed_search(greedy, plain, seconds, search, width=beam, **limits)
        kind = import_class(network) if network else None
        self._solver = Solver(
            puzzle,
            model,
            chain=chain,
            search=settings,
            device=device,
            network=kind,
            seconds=seconds,
            backend=backend,
        )
        legs = [leg for route in self._solver.routes for leg in route]
        self._load(self._solver, [(leg.puzzle, leg.network) for leg in legs], batch_size)

    def solve_batch(self, problems: list[str]) -> list[Answer]:
        results = list(self._solver.solve_many(problems))
        if invalid := next((result for result in results if result.status == "invalid"), None):
            raise InputError(str(invalid.error))
        return [Answer(result.solution, result.nodes) for result in results]
