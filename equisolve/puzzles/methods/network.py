"""The method of one network that guides a search of the whole puzzle."""

import math
from dataclasses import replace

import numpy as np
from torch import Tensor

from equisolve.cayley import Beam, Budget, Found, PairHeuristic, Prediction, SearchJob, as_predictor
from equisolve.cayley.engine import upload
from equisolve.cayley.predictors import CheckedPredictor
from equisolve.cayley.searches.batches import failure, prepare, run_search
from equisolve.cayley.searches.beam import ROOTS
from equisolve.cayley.searches.beam_task import SLACK
from equisolve.puzzles.methods.method import Method
from equisolve.puzzles.methods.models import StageSearch
from equisolve.puzzles.problems.masks import completions
from equisolve.puzzles.problems.problem import Problem, orbit_of
from equisolve.puzzles.problems.shortlist import Shortlist
from equisolve.solving import Attempt

BRIEF_SHARE, BRIEF_OVERTIME = 0.03, 0.1  # of a time budget, for a search that comes before stages
_QUICK_TABLES = {"cube-qtm": 8}  # depths for the default search, so that a first answer comes sooner
_MOST_ROOTS = 2**16
_HITS = 4  # states that reach the table, for each solution that is wanted
_HITS_WITH_COSTS = 64


class NetworkMethod(Method):
    """Runs the solver's search. A beam also takes goals and controls, from all completions at once."""

    def search(self, problem: Problem) -> StageSearch | None:
        """Return the search of the problem's puzzle, if it has a network."""
        whole = self.models.of(problem.puzzle).whole
        is_default = problem.is_plain and not self.settings.chosen and self.settings.seconds is None
        if whole and is_default and (depth := _QUICK_TABLES.get(whole.puzzle.name)):
            assert isinstance(whole.settings, Beam)
            return whole._replace(settings=replace(whole.settings, table_depth=depth))
        return whole

    def name(self, problem: Problem, found: Found) -> str:
        """Return what a result calls the method. Without an evaluation, the endgame table did the work."""
        guide = "pairs" if isinstance(self._search(problem).network, PairHeuristic) else "network"
        return guide if found.nodes else "table"

    def applies(self, problem: Problem) -> bool:
        return self.search(problem) is not None and (not problem.moves.restricted or self._is_native(problem))

    def load(self, problem: Problem) -> None:
        puzzle, network, search, _ = self._search(problem)
        self._predictor = as_predictor(network, self.settings.backend)  # type: ignore[arg-type]
        if problem.is_plain or not self._is_native(problem):
            prepare(puzzle, self._predictor, search)
            return
        if problem.moves.restricted:
            self._predictor = _with_moves(self._predictor, problem.moves.numbers)
        prepare(problem.moves.puzzle, self._predictor, search)
        self._roots(problem)

    def limit(self, problem: Problem, budget: Budget) -> Budget:
        if not (budget.timed and self.models.of(problem.puzzle).stages) or problem.moves.restricted:
            return budget
        return Budget.of(BRIEF_SHARE * budget.left(), BRIEF_OVERTIME * budget.left())

    def solve(self, problem: Problem, budget: Budget) -> Attempt:
        return self._solve_batch([problem], budget)[0]

    def extend_all(self, shortlists: list[Shortlist], budget: Budget) -> None:
        if not all(shortlist.problem.is_plain for shortlist in shortlists):
            return super().extend_all(shortlists, budget)
        attempts = self._solve_batch([shortlist.problem for shortlist in shortlists], budget)
        for shortlist, attempt in zip(shortlists, attempts, strict=True):
            shortlist.take(attempt)
        return None

    def extend(self, shortlist: Shortlist, budget: Budget) -> None:
        problem = shortlist.problem
        if not problem.is_plain and self._is_native(problem):
            self._collect(shortlist, budget)
            if shortlist.full or problem.moves.restricted or self.models.of(problem.puzzle).stages:
                return
        super().extend(shortlist, budget)

    def _search(self, problem: Problem) -> StageSearch:
        search = self.search(problem)
        assert search is not None
        return search

    def _job(self, problem: Problem, states: np.ndarray, budget: Budget) -> SearchJob:
        return SearchJob(
            puzzle=problem.moves.puzzle if problem.moves.restricted else self._search(problem).puzzle,
            predictor=self._predictor,
            states=states,
            deadline=budget.deadline,
            overtime=budget.overtime,
            progress=self.progress,
        )

    def _solve_batch(self, problems: list[Problem], budget: Budget) -> list[Attempt]:
        networks, search = self.models.of(problems[0].puzzle), self._search(problems[0]).settings
        states = np.array([networks.state(problem.state) for problem in problems])
        attempts = []
        for found in run_search(self._job(problems[0], states, budget), search):
            if found.moves is None:
                error = failure(found, search, self.settings.seconds)
                attempts.append(Attempt(None, found.nodes, error=error, details={"beam": found.width}))
            else:
                details = {"beam": found.width, "method": self.name(problems[0], found)}
                attempts.append(Attempt(networks.moves(list(found.moves)), found.nodes, details=details))
        return attempts

    def _is_native(self, problem: Problem) -> bool:
        """Whether a beam can take the problem as it is, and not through its neighbours."""
        moves, networks = problem.moves, self.models.of(problem.puzzle)
        narrowable = not moves.restricted or (moves.numbers is not None and moves.puzzle.invertible)
        return isinstance(self._search(problem).settings, Beam) and narrowable and not networks.translation

    def _collect(self, shortlist: Shortlist, budget: Budget) -> None:
        problem, beam = shortlist.problem, self._search(shortlist.problem).settings
        assert isinstance(beam, Beam)
        roots, slack = self._roots(problem), SLACK if problem.count == 1 else math.inf
        least = _HITS * problem.count + _HITS_WITH_COSTS * bool(problem.controls.costs)
        for wanted in (least, _HITS**2 * least) if len(roots) else ():  # many hits can be one solution
            job = self._job(problem, roots, budget)
            paths, found = beam.alternatives(job, wanted, problem.moves.steps, slack)
            for path in paths:
                shortlist.add(path, {"method": self.name(problem, found)})
            error = None if paths else failure(found, beam, self.settings.seconds)
            shortlist.take(Attempt(None, found.nodes, error=error))
            if shortlist.full or not paths or budget.left() <= 0:
                return

    def _roots(self, problem: Problem) -> np.ndarray:
        """States whose whole solutions each meet the goal. Its arrangements take turns among them."""
        beam, puzzle, goal = self._search(problem).settings, problem.moves.puzzle, problem.target
        assert isinstance(beam, Beam)
        width = beam.width if self.settings.seconds is None else beam.widest
        count, roots = max(1, min(_MOST_ROOTS, ROOTS * width) // len(goal.masks)), [puzzle.goals[:0]]
        for arrangement, whole in enumerate(puzzle.permutation(goal.relative(problem.state))):
            orbit = (
                orbit_of(puzzle, goal.patterns[arrangement].tobytes()) if problem.moves.restricted else None
            )
            if not problem.moves.restricted or (orbit and whole in orbit.group):
                roots.append(whole[completions(puzzle, goal, arrangement, count)[:, puzzle.solved]])
        turns = np.concatenate([np.arange(len(part)) for part in roots])
        return np.concatenate(roots)[turns.argsort(kind="stable")]


def _with_moves(predictor: CheckedPredictor, numbers: np.ndarray | None) -> CheckedPredictor:
    """A predictor with the logits of some moves. A state is worth less as its other moves are more likely."""
    columns = None if numbers is None else upload(numbers, predictor.device).long()

    def narrowed(states: Tensor) -> Prediction:
        logits, values = predictor(states)
        if logits is None or columns is None or logits.shape[1] == 1:
            return Prediction(logits, values)
        kept = logits[:, columns]
        return Prediction(kept, None if values is None else values + logits.logsumexp(1) - kept.logsumexp(1))

    vars(narrowed)["device"] = predictor.device
    return as_predictor(narrowed, "auto" if predictor.compiles else "torch")
