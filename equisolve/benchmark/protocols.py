"""What the runner needs from a solver and from a test set. Nothing here knows a puzzle."""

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
    """A solution, or None for giving up, with the network evaluations that it took.

    ``effort`` is any other count, such as attempts. It joins the case's metrics.
    ``invalid`` says why the solver refuses the problem as bad input.
    """

    solution: str | None
    nodes: int | None = None
    effort: Mapping[str, float] = field(default_factory=dict)
    invalid: str | None = None


class Solver(Protocol):
    """Anything with this one method.

    Optionally, a solver has a ``batch_size`` and a method ``solve_batch(problems)`` that returns a list,
    and a ``fingerprint``: text that changes when its answers would, so that a rerun reuses none of them.
    Its ``before_timing()`` is called before each batch, and ``after_benchmark()`` after the last. Its
    ``device`` and ``backend`` are recorded.
    """

    def solve(self, problem: str) -> Answer | str | None: ...


@dataclass(frozen=True)
class Entry:
    """A solver in a benchmark. Entries of one ``series`` are joined by a line in plots."""

    name: str
    solver: Solver
    series: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    """One problem. Solvers see only ``problem``; ``facts``, such as a depth or an optimum, go in its rows.

    A case with an ``error`` could not be read. It is reported, and given to no solver.
    """

    id: str
    problem: str
    facts: Mapping[str, Any] = field(default_factory=dict)
    error: str | None = None


class CaseSet:
    """Base of the test sets: the cases, the judge of their answers, and the plots that suit them."""

    name = "cases"
    medians: tuple[str, ...] = ()  # the metrics whose median is reported beside their mean

    def cases(self) -> list[Case]:
        raise NotImplementedError

    def check(self, case: Case, solution: str) -> Verdict:
        """Judge an answer by playing it out."""
        raise NotImplementedError

    def unanswered(self, case: Case) -> Mapping[str, float | bool]:
        """The metrics of a case that a solver gave up or failed on."""
        return {}

    def tables(self, results: Results) -> dict[str, list[dict[str, Any]]]:
        """Further tables by file name. A row has a solver's name first, and then shares."""
        return {}

    def plots(self, results: Results) -> dict[str, Figure]:
        """Figures by file name, without a suffix."""
        return {}
