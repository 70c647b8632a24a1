"""A puzzle as rules that always hold, and clues that may be removed."""

import random
import time
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from equisolve.errors import EquisolveError, InputError
from equisolve.runtime.progress import progress_bar

MAX_SECONDS = 1_000_000

Assignment = dict[str, Any]


@dataclass(frozen=True)
class Uniqueness:
    """Whether a puzzle has exactly one solution, as `ConstraintPuzzle.check` reports it.

    Attributes:
        status: "unique", "multiple", "none", or "unknown" if Z3 ran out of time or gave up.
        solution: A solution, if one was found, as a dict from the variables' names to their values.
        other: A second solution, if the status is "multiple".
        reason: Why the status is "unknown".
    """

    status: Literal["unique", "multiple", "none", "unknown"]
    solution: Assignment | None = None
    other: Assignment | None = None
    reason: str | None = None


@dataclass(frozen=True)
class MinimalClues:
    """The clues that `ConstraintPuzzle.minimize` kept.

    Attributes:
        status: "minimal" if no kept clue can be removed, though a smaller set may exist. "unknown" if Z3 left
            that open. "multiple" or "none" if the puzzle has that many solutions with all of its clues.
        clues: The names of the kept clues, which are proven to have exactly one solution. None if that could
            not be proven even with all clues.
        solution: A solution, if one was found, as a dict from the variables' names to their values.
        reason: Why the status is "unknown".
    """

    status: Literal["minimal", "multiple", "none", "unknown"]
    clues: tuple[Hashable, ...] | None = None
    solution: Assignment | None = None
    reason: str | None = None


class ConstraintPuzzle:
    """A puzzle written for the Z3 solver, as rules that always hold and clues that may be removed.

    Args:
        variables: The Z3 variables or terms that make up a solution. Two solutions differ if any of these
            does. Other variables in the rules are auxiliary.
        rules: The Z3 constraints that always hold.
        clues: The removable Z3 constraints, by name. Those in a sequence are named by their index.

    Example:
        >>> import z3  # doctest: +SKIP
        >>> x = z3.Int("x")  # doctest: +SKIP
        >>> clues = {"positive": x > 0, "small": x < 9}  # doctest: +SKIP
        >>> puzzle = ConstraintPuzzle([x], [x * x == 4], clues)  # doctest: +SKIP
        >>> puzzle.check().solution, puzzle.minimize().clues  # doctest: +SKIP
        ({'x': 2}, ('positive',))
    """

    def __init__(
        self, variables: Iterable[Any], rules: Iterable[Any], clues: Mapping[Any, Any] | Sequence[Any]
    ) -> None:
        z3 = import_z3()
        self.variables = _listed(variables, "variables")
        if not self.variables or not all(map(z3.is_expr, self.variables)):
            raise InputError("variables must be a flat list of Z3 variables, with at least one")
        self.clues = dict(clues if isinstance(clues, Mapping) else enumerate(_listed(clues, "clues")))
        self.rules = _listed(rules, "rules")
        for kind, named in (("rule", enumerate(self.rules)), ("clue", self.clues.items())):
            for name, value in named:
                if not z3.is_bool(value):  # a Python bool is nearly always a comparison without its variable
                    raise InputError(f"{kind} {name!r} must be a Z3 constraint, not {type(value).__name__}")

    def check(self, keep: Iterable[Hashable] | None = None, *, seconds: float = 60.0) -> Uniqueness:
        """Find out whether the puzzle has exactly one solution.

        Args:
            keep: The names of the clues to use. By default, all of them.
            seconds: The time limit, after which the status is "unknown".
        """
        names = list(self.clues if keep is None else keep)
        if unknown := [name for name in names if name not in self.clues]:
            raise InputError(f"the puzzle has no clue named {unknown[0]!r}")
        return _Questions(self, seconds).uniqueness(names)

    def minimize(self, *, seconds: float = 60.0, seed: int = 0, progress: bool = False) -> MinimalClues:
        """Remove clues in a random order, keeping each one without which the solution is not unique.

        Args:
            seconds: The time limit. When it is reached, or on Ctrl-C, the clues left so far are returned with
                the status "unknown".
            seed: The seed of the order.
            progress: Show a progress bar.
        """
        questions, kept = _Questions(self, seconds), list(self.clues)
        whole, reason = questions.uniqueness(kept), None
        if whole.status != "unique":
            return MinimalClues(whole.status, None, whole.solution, whole.reason)
        with progress_bar("minimising", len(kept), show=progress, unit=" clues", delay=2) as bar:
            try:
                for name in random.Random(seed).sample(kept, len(kept)):
                    fewer = [other for other in kept if other != name]
                    if (answer := questions.ask(fewer)) == "unsat":
                        kept = fewer
                    elif answer == "unknown":
                        reason = questions.reason
                        if questions.stopped:
                            break
                    bar.update()
            except KeyboardInterrupt:
                reason = "interrupted"
        return MinimalClues("unknown" if reason else "minimal", tuple(kept), whole.solution, reason)


class _Questions:
    """An incremental Z3 solver with a deadline. Clues are assumptions, so Z3 reuses what it learns."""

    def __init__(self, puzzle: ConstraintPuzzle, seconds: float) -> None:
        if not 0 <= seconds <= MAX_SECONDS:
            raise InputError(f"seconds must be from 0 to {MAX_SECONDS:,}, not {seconds}")
        z3 = self.z3 = import_z3()
        self.deadline, self.variables = time.monotonic() + seconds, puzzle.variables
        self.switches = {name: z3.FreshBool() for name in puzzle.clues}
        self.solver, self.reason, self.stopped = z3.Solver(), "", False
        self.solver.add(*puzzle.rules, *(z3.Implies(self.switches[n], c) for n, c in puzzle.clues.items()))

    def ask(self, names: Sequence[Hashable]) -> str:
        """Z3's "sat", "unsat" or "unknown"."""
        answer, self.reason = "unknown", "timeout"
        if (left := self.deadline - time.monotonic()) > 0:
            self.solver.set(timeout=max(1, round(1000 * left)))  # 0 would mean no limit
            answer = str(self.solver.check(*(self.switches[name] for name in names)))
            self.reason = self.solver.reason_unknown()
        self.stopped = any(word in self.reason for word in ("timeout", "cancel", "interrupt"))
        return answer

    def uniqueness(self, names: Sequence[Hashable]) -> Uniqueness:
        """Check uniqueness, and exclude the first solution, so that from here on "unsat" means unique."""
        if (answer := self.ask(names)) != "sat":
            return Uniqueness("none") if answer == "unsat" else Uniqueness("unknown", reason=self.reason)
        values = self._values()
        self.solver.add(self.z3.Or([v != value for v, value in zip(self.variables, values, strict=True)]))
        if (answer := self.ask(names)) == "sat":
            return Uniqueness("multiple", self._plain(values), self._plain(self._values()))
        if answer == "unsat":
            return Uniqueness("unique", self._plain(values))
        return Uniqueness("unknown", self._plain(values), reason=self.reason)

    def _values(self) -> list[Any]:
        model = self.solver.model()
        return [model.eval(variable, model_completion=True) for variable in self.variables]

    def _plain(self, values: list[Any]) -> Assignment:
        """Python's numbers and booleans, where a value is one."""
        z3 = self.z3

        def plain(value: Any) -> Any:
            if z3.is_int_value(value) or z3.is_bv_value(value):
                return value.as_long()
            if z3.is_rational_value(value):
                return value.as_fraction()
            return z3.is_true(value) if z3.is_bool(value) else value

        return {str(variable): plain(value) for variable, value in zip(self.variables, values, strict=True)}


def _listed(items: Iterable[Any], name: str) -> list[Any]:
    try:
        return list(items)
    except TypeError:
        raise InputError(f"{name} must be a list, and is {type(items).__name__}") from None


def import_z3() -> Any:
    try:
        import z3
    except ImportError:
        raise EquisolveError("constraint puzzles are an extra: run `pip install z3-solver`") from None
    return z3
