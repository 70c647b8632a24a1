"""Test sets whose answers a `Domain` judges."""

from collections.abc import Callable, Iterable
from typing import Any

from equisolve.benchmark.protocols import Case, CaseSet
from equisolve.errors import InputError
from equisolve.records import Record
from equisolve.solving import Domain, Verdict


class DomainSet(CaseSet):
    """A test set for any puzzle that has an `equisolve.solving.Domain`.

    Answers get the same check that the puzzle's own solver gives them.

    Args:
        domain: The domain, which reads each case's problem and checks its answers.
        name: The set's name in tables and plots.
        cases: The cases, of which there must be at least one.

    Example:
        >>> from equisolve.cube.domain import CubeDomain
        >>> cases = DomainSet(CubeDomain(), "one cube", [Case("1", "R U")])
        >>> cases.check(cases.cases()[0], "U' R'")
        Verdict(status='solved', metrics={'qtm': 2, 'htm': 2})
    """

    def __init__(self, domain: Domain[Any], name: str, cases: Iterable[Case]) -> None:
        self.domain, self.name, self._cases = domain, name, list(cases)
        if not self._cases:
            raise InputError(f"a test set needs at least one {domain.unit}")

    def cases(self) -> list[Case]:
        """Return every `Case` of the set, in order."""
        return list(self._cases)

    def check(self, case: Case, solution: str) -> Verdict:
        """Check an answer with the domain, and return its `equisolve.solving.Verdict`.

        Args:
            case: The case that was answered.
            solution: The solver's answer, as text.
        """
        return self.domain.check(self.domain.read(case.problem), solution)


def record_case(record: Record, problem: Callable[[Record], tuple[str, dict[str, Any]]]) -> Case:
    """A file's row as a case, under its id if it has one. ``problem`` gives its text and its facts."""
    label = record.place if record.fields.get("id") in (None, "") else str(record.fields["id"])
    try:
        return Case(label, *problem(record))
    except InputError as error:
        return Case(label, "", error=str(error))
