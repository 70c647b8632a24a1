"""The interfaces of benchmark solvers and test sets, which are the same for every puzzle."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from equisolve.solving import Verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from equisolve.benchmark.results import Results


@dataclass(frozen=True)
class Answer:
    """A solver's reply to one problem, before it is checked.

    Attributes:
        solution: The proposed solution as text, or None if the solver gives up.
        nodes: The number of network evaluations that it took, if the solver counts them.
        effort: Any other costs by name, such as attempts. They are added to the case's metrics.
        invalid: The reason, if the solver refuses the problem as bad input.
    """

    solution: str | None
    nodes: int | None = None
    effort: Mapping[str, float] = field(default_factory=dict)
    invalid: str | None = None


class Solver(Protocol):
    """The interface of a benchmark solver, which any object with a ``solve`` method meets.

    A solver may also have any of these members:

    - ``batch_size`` and ``solve_batch(problems)``, which returns a list of answers.
    - ``fingerprint``, text that changes whenever its answers would, so that a rerun reuses no stale ones.
    - ``content_key``, the same for the puzzles and files that it reads. It is not shown in the results.
    - ``before_timing()``, which is called before each batch, and ``after_benchmark()``, after the last.
    - ``device`` and ``backend``, which are recorded in the results.
    """

    def solve(self, problem: str) -> Answer | str | None:
        """Answer one problem.

        Args:
            problem: The problem of a `Case`, as text.

        Returns:
            An `Answer`, the solution as text, or None to give up.
        """
        ...


@dataclass(frozen=True)
class Entry:
    """A solver with the name and settings under which a benchmark reports it.

    Attributes:
        name: The name in tables and plots, which must be unique in the benchmark.
        solver: The solver.
        series: A label for related entries, which plots join by a line. By default, the entry's name.
        settings: The solver's settings, which are recorded. Earlier answers are not reused if they change.
    """

    name: str
    solver: Solver
    series: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    """One problem of a test set.

    Attributes:
        id: The case's identifier in the results.
        problem: The problem as text, which is all that a solver sees.
        facts: What else is known, such as a scramble depth or an optimal length. It is copied to the results.
        error: Why the case could not be read. Such a case is reported as invalid, and given to no solver.
    """

    id: str
    problem: str
    facts: Mapping[str, Any] = field(default_factory=dict)
    error: str | None = None


class CaseSet:
    """The base class of test sets, which hold the cases and check the answers to them.

    A subclass implements `cases` and `check`, and may add tables and plots.

    Attributes:
        name: The set's name in tables and plots.
        medians: The names of the metrics whose median is reported beside their mean.
        content_key: Text that changes with the puzzle's definition, if a file gives that. Earlier answers
            are not reused when it changes.
    """

    name = "cases"
    medians: tuple[str, ...] = ()
    content_key: str | None = None

    def cases(self) -> list[Case]:
        """Return every `Case` of the set, in order."""
        raise NotImplementedError

    def check(self, case: Case, solution: str) -> Verdict:
        """Check an answer against the puzzle's rules.

        Args:
            case: The case that was answered.
            solution: The solver's answer, as text.

        Returns:
            An `equisolve.solving.Verdict`, with the answer's status and metrics.
        """
        raise NotImplementedError

    def unanswered(self, case: Case) -> Mapping[str, float | bool]:
        """Return the metrics to record when a solver gives up or fails. By default there are none.

        Args:
            case: The case that got no answer.
        """
        return {}

    def tables(self, results: Results) -> dict[str, list[dict[str, Any]]]:
        """Build any extra tables for the report. By default there are none.

        Args:
            results: The benchmark's results.

        Returns:
            Each table's rows, by its file name without a suffix. A row is a dict whose first value is a
            solver's name, and whose other values are shares from 0 to 1.
        """
        return {}

    def plots(self, results: Results) -> dict[str, Figure]:
        """Draw any figures for the report. By default there are none.

        Args:
            results: The benchmark's results.

        Returns:
            Each Matplotlib figure, by its file name without a suffix.
        """
        return {}
