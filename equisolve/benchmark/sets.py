"""Test sets whose answers a `Domain` judges."""

import json
import re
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


def with_gap(verdict: Verdict, best: object) -> Verdict:
    """A verdict that counts "moves", with their gap to the optimum if that is known."""
    if not isinstance(best, int | float) or "moves" not in verdict.metrics:
        return verdict
    moves = verdict.metrics["moves"]
    return Verdict("solved", {"moves": moves, "gap": moves - best, "optimal": moves <= best})


def record_case(record: Record, problem: Callable[[Record], tuple[str, dict[str, Any]]]) -> Case:
    """A file's row as a case, under its id if it has one. ``problem`` gives its text and its facts.

    The row's other columns are facts too, unless ``problem`` gives None for them.
    """
    label = record.place if record.fields.get("id") in (None, "") else str(record.fields["id"])
    try:
        text, facts = problem(record)
    except InputError as error:
        return Case(label, "", other_columns(record), str(error))
    return Case(label, text, {k: v for k, v in (other_columns(record) | facts).items() if v is not None})


def other_columns(record: Record) -> dict[str, Any]:
    """The rest of a record's row, without empty cells. A cell that is plainly a number becomes one."""
    others = ((name, value) for name, value in record.fields.items() if name not in (record.column, "id", ""))
    return {name: _typed(value) for name, value in others if value not in (None, "")}


def _typed(value: Any) -> Any:
    plain = isinstance(value, str) and re.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,17})?", value)
    return json.loads(value) if plain else value
