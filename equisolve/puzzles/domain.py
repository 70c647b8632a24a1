"""Permutation puzzles as the batch solver sees them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Literal

import numpy as np

from equisolve import solving
from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.models.catalogue import default_model
from equisolve.puzzles.files import PuzzleLayout
from equisolve.puzzles.reach import may_be_solvable
from equisolve.puzzles.text import parse_moves, parse_state
from equisolve.records import Record
from equisolve.runtime.paths import PathLike
from equisolve.solving import Domain, Verdict
from equisolve.solving.domain import Problem

_READ_AHEAD = 10_000  # records


@dataclass(frozen=True, kw_only=True)
class Result:
    """``solution`` is ``moves`` names with spaces between them. ``nodes`` counts network evaluations.

    ``stages`` has each stage's moves, before any are merged where stages meet. It is None without a chain.
    """

    status: Literal["solved", "unsolved", "invalid"]
    solution: str | None = None
    moves: int | None = None
    nodes: int = 0
    seconds: float = 0.0
    error: str | None = None
    beam: int | None = None
    stages: tuple[int, ...] | None = None


class PermutationDomain(Domain[Problem]):
    """A domain whose problems a search of one `Puzzle` solves."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle

    @property
    def default_model(self) -> str:
        return default_model(self.puzzle).name

    def records(self, path: PathLike) -> Iterable[Record]:
        """The start is read at once, so that a bad file fails early, and a short one's length is known."""
        records = iter(super().records(path))
        first = list(islice(records, _READ_AHEAD))
        return first if len(first) < _READ_AHEAD else chain(first, records)

    def state(self, problem: Problem) -> np.ndarray:
        """Where the search starts."""
        raise NotImplementedError

    def solution(self, moves: list[int]) -> Any:
        """The moves that a search found, as `check` takes them."""
        return moves


class PuzzleDomain(PermutationDomain[np.ndarray]):
    """An input is a scramble or a colouring, and each move of an answer counts as one."""

    unit = "state"

    def __init__(self, puzzle: Puzzle) -> None:
        super().__init__(puzzle)
        self.layout = PuzzleLayout(puzzle)

    def read(self, text: str) -> np.ndarray:
        if not isinstance(text, str):
            raise InputError(f"a state is a string of moves or colours, not {type(text).__name__}")
        if not may_be_solvable(self.puzzle, state := parse_state(self.puzzle, text)):
            raise InputError("no moves solve this colouring: pieces are twisted, flipped or swapped")
        return state

    def read_record(self, record: Record) -> np.ndarray:
        return self.read("=" * (record.column == "facelets") + record.text)

    def state(self, problem: np.ndarray) -> np.ndarray:
        return problem

    def check(self, problem: np.ndarray, solution: str | Sequence[int]) -> Verdict:
        """The moves are text, or numbers: a name that a program gave a move need not be one word."""
        try:
            moves = parse_moves(self.puzzle, solution) if isinstance(solution, str) else solution
        except InputError:
            return Verdict("malformed")
        if not self.puzzle.is_solved(self.puzzle.play(problem, moves)):
            return Verdict("wrong")
        return Verdict("solved", {"moves": len(moves)})

    def format(self, problem: np.ndarray | None, result: solving.Result) -> Result:
        status, moves, nodes, seconds, error, details = result
        solution = None if moves is None else " ".join(self.puzzle.move_names[move] for move in moves)
        return Result(status=status, solution=solution, nodes=nodes, seconds=seconds, error=error, **details)
