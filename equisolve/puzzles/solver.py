"""Solving any puzzle, and shortening its solutions."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.models.catalogue import default_model as default_model
from equisolve.puzzles.domain import Instance, PuzzleDomain, Result, SolutionDomain
from equisolve.puzzles.searcher import TABLE_SHARE, Searcher
from equisolve.puzzles.shortening import shorten, solve_stretches, take_shortcuts
from equisolve.records import Record
from equisolve.runtime.paths import PathLike
from equisolve.solving import Attempt, BatchJob, BatchSolver

SHORTENING_SECONDS = 5.0


class Solver(Searcher):
    """A puzzle, a network and a search, set up once for many states.

    A puzzle that is a built-in one in another numbering gets that one's models, and answers in its own move
    names. One without a model is solved by an exhaustive search as far as that reaches, and then by formulas.

    Args:
        puzzle: A built-in puzzle's name, a definition file, or a `Puzzle`. With Santa 2023's
            ``puzzle_info.csv``, each row that `solve_file` reads names its own puzzle.
        model: A folder that `learn` made, a model file, a run folder, a loaded `Model`, or any predictor: a
            module or a function of states. By default, the puzzle's shipped model. With a chain, a list with
            one for each stage.
        chain: Solve by stages: one of `CHAINS`, a chain file, or a `Chain`. It names its own puzzle. With no
            model or chain, a large built-in puzzle gets a brief search by one network, and then its chain.
        beam: The beam width, or a `Beam` with all of its settings. By default the search starts at 1,024, and
            widens after each failure up to 65,536.
        greedy: Play the policy's best move at each step, without a beam or an endgame table.
        plain: Use the published beam search, without the value, the inverse state or the endgame table.
        max_moves: Steps after which a search gives up. By default 60 for a beam, and 100 for greedy rollout.
        device: The device to search on. By default, the network's own.
        network: The class of a network of your own, to load ``model`` into.
        search: A `Search` of your own, which replaces ``beam``, ``greedy`` and ``plain``.
        seconds: A time budget for each state, not counting loading. The shortest solution found in that time
            is returned. The search then chooses its own widths, and ``beam`` is only their upper limit.
        table_depth: The depth of the endgame table, or 0 for no table. By default it is chosen by size.
        backend: How to run the network: "auto", "compiled" or "torch". See `equisolve.cayley.as_predictor`.
        across: Let many solutions of each stage compete in the next stage's beam. When false, or with another
            search than the default beam, each stage keeps its first solution.
        method: "network" uses networks, stages and tables. "formulas" solves any reachable state, untrained.
            "auto" turns to formulas where the others fail, and is the default unless you choose a model, a
            chain or a search. Formulas finish their first solution even if that overruns ``seconds``.
        seed: Picks among equally good formulas.
        solutions: Find this many distinct solutions, up to 1,000, and list them in each result.
        moves: The only moves to use, such as "R U". Each brings its inverse and its other powers. A state
            that they cannot solve is "invalid".
        costs: What moves cost, such as "F=2 B=3" or a dict, where the others cost 1. The search then looks
            for cheap solutions in place of short ones.
        any_orientation: Let the goal count however the puzzle is held.

    Raises:
        InputError: If the puzzle or a model cannot be loaded, they do not fit, or the options conflict.

    Example:
        >>> Solver("megaminx", greedy=True).solve("R U'").solution
        "U R'"
    """

    @cached_property
    def domain(self) -> PuzzleDomain:
        """How it reads states, and checks answers."""
        return PuzzleDomain(self.puzzle, self.choices, any_orientation=self.controls.any_orientation)

    def _towards(self, goal: str | None) -> BatchSolver[Instance]:
        turned = self.controls.any_orientation
        return self._batches(
            self.domain
            if goal is None
            else PuzzleDomain(self.puzzle, self.choices, goal, any_orientation=turned)
        )

    def solve(self, state: str | np.ndarray, *, goal: str | None = None) -> Result:
        """Solve one state. A bad one gives the status "invalid", and raises nothing.

        Args:
            state: A scramble, the colour at each position, or an array [pieces] as `random_states` gives.
            goal: Another state to reach, or a mask: the solved colours, with a dot for each sticker to
                ignore.
        """
        return next(self.solve_many([state], goal=goal))

    def solve_many(
        self, states: Iterable[str | np.ndarray | Record], *, goal: str | None = None, progress: bool = False
    ) -> Iterator[Result]:
        """Solve states in batches, and yield one `Result` for each, in order.

        Args:
            states: Scrambles, colourings or arrays.
            goal: As for `solve`.
            progress: Show a progress bar.
        """
        return self._towards(goal).solve_many(states, progress=progress)

    def solve_file(
        self, path: PathLike, *, goal: str | None = None, progress: bool = False
    ) -> Iterator[Result]:
        """Solve every state in a file, and yield one `Result` for each, in order.

        Args:
            path: A text, CSV, TSV or JSON file, a file of states in the definition's own format, or "-" for
                standard input.
            goal: As for `solve`.
            progress: Show a progress bar.
        """
        return self._towards(goal).solve_file(path, progress=progress)

    def shorten(self, solution: str) -> Result:
        """Return moves that solve the same state as some others, and are no more.

        It merges moves, takes shortcuts between the solution's states, and solves stretches again with the
        puzzle's networks. That takes up to the solver's ``seconds``, or else five.

        Args:
            solution: Moves in the puzzle's notation, or with dots between them as Kaggle has it.

        Example:
            >>> Solver("cube6", seconds=0.1).shorten("R L R R 2U F F' 2U'").solution
            "R' L"
        """
        return next(self._shortening().solve_many([solution]))

    def shorten_file(self, path: PathLike, *, progress: bool = False) -> Iterator[Result]:
        """Shorten every solution in a file, and yield one `Result` for each, in order.

        Args:
            path: A file with a solution on each line, or a column named solution, moves or path.
            progress: Show a progress bar.
        """
        return self._shortening().solve_file(path, progress=progress)

    def _shortening(self) -> BatchSolver[Instance]:
        domain = SolutionDomain(self.puzzle, self.choices)
        return BatchSolver(domain, self._shorten, seconds=self.seconds or SHORTENING_SECONDS)

    def _shorten(self, job: BatchJob[Instance]) -> list[Attempt]:
        [(puzzle, state, _, known, _)], seconds, tried = job.problems, job.seconds or 0, list[Attempt]()
        self._load(plan := self._plan(puzzle, part=True))

        def again(state: np.ndarray, seconds: float) -> list[int] | None:
            tried.append(self._by_networks(plan, job, Instance(puzzle, state), seconds))
            return tried[-1].solution

        began, networked = time.perf_counter(), any(s.network is not None for s in plan.routes[-1])
        share = seconds * (1 - TABLE_SHARE if networked else TABLE_SHARE)
        moves = solve_stretches(puzzle, state, shorten(puzzle, known), again, began + share)
        moves = min(take_shortcuts(puzzle, state, moves, began + 0.9 * seconds), list(known), key=len)
        nodes = sum(attempt.nodes for attempt in tried)
        return [Attempt(moves, nodes, time.perf_counter() - began, details={"method": "shortening"})]


def solve(
    state: str, puzzle: PathLike | Puzzle | None = None, *, goal: str | None = None, **options: Any
) -> Result:
    """Solve one state. Each call loads the model, so use a `Solver` for many states.

    Args:
        state: A scramble, or the colour at each position.
        puzzle: A built-in puzzle's name, a definition file, or a `Puzzle`.
        goal: As for `Solver.solve`.
        **options: Any other arguments of `Solver`.
    """
    return Solver(puzzle, **options).solve(state, goal=goal)
