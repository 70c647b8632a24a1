"""Test sets whose answers a `Domain` judges."""

from collections.abc import Callable, Iterable
from typing import Any

from equisolve.benchmark.protocols import Case, CaseSet
from equisolve.errors import InputError
from equisolve.records import Record
from equisolve.solving import Domain, Verdict


class DomainSet(CaseSet):
    """Cases of any kind of puzzle. Answers get the same check as the puzzle's own solver gives them.

    >>> from equisolve.cube.domain import CubeDomain
    >>> cases = DomainSet(CubeDomain(), "one cube", [Case("1", "R U")])
    >>> cases.check(cases.cases()[0], "U' R'")
    Verdict(status='solved', metrics={'qtm': 2, 'htm': 2})

    Args:
        domain: Reads each case's problem, and checks its answers.
        name: What tables and plots call the set.
        cases: At least one.
    """

    def __init__(self, domain: Domain[Any], name: str, cases: Iterable[Case]) -> None:
        self.domain, self.name, self._cases = domain, name, list(cases)
        if not self._cases:
            raise InputError(f"a test set needs at least one {domain.unit}")

    def cases(self) -> list[Case]:
        return list(self._cases)

    def check(self, case: Case, solution: str) -> Verdict:
        return self.domain.check(self.domain.read(case.problem), solution)


def record_case(record: Record, problem: Callable[[Record], tuple[str, dict[str, Any]]]) -> Case:
    """A file's row as a case, under its id if it has one. ``problem`` gives its text and its facts."""
    label = record.place if record.fields.get("id") in (None, "") else str(record.fields["id"])
    try:
        return Case(label, *problem(record))
    except InputError as error:
        return Case(label, "", error=str(error))
