"""Permutation puzzles as the batch solver sees them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, islice
from typing import Any, Literal, NamedTuple

import numpy as np

from equisolve import solving
from equisolve.cayley import Puzzle
from equisolve.drawing.notebook import result_html
from equisolve.errors import InputError
from equisolve.models.catalogue import default_model
from equisolve.puzzles.custom import CustomPuzzle
from equisolve.puzzles.files import SolutionLayout
from equisolve.puzzles.goals import Goal, goals_of, invalid_goal, read_mask
from equisolve.puzzles.named import load_puzzle
from equisolve.puzzles.notation import notation_of
from equisolve.puzzles.placing import from_colours
from equisolve.puzzles.reach import is_reachable
from equisolve.puzzles.text import colouring, parse_moves
from equisolve.records import Record
from equisolve.records.record import flatten
from equisolve.runtime.paths import PathLike
from equisolve.solving import Domain, Verdict
from equisolve.solving.domain import Problem

_READ_AHEAD = 10_000  # records
_ROW_KEYS = ("puzzle_type", "solution_state", "num_wildcards")


Method = Literal[
    "network",
    "stages",
    "table",
    "formulas",
    "network+formulas",
    "stages+formulas",
    "table+formulas",
    "shortening",
]


@dataclass(frozen=True, kw_only=True)
class Result:
    """The outcome of solving one state.

    Attributes:
        status: "solved", "unsolved" if the search gave up, or "invalid" if the input is not a solvable state.
        solution: The puzzle's own move names with spaces between them, or None.
        moves: The solution's length.
        nodes: The number of states that networks evaluated.
        seconds: The time spent searching.
        error: Why the state is unsolved or invalid, or None.
        beam: The last beam width tried, or the widest under a time budget. It is None without a beam.
        stages: Each stage's length, before moves are merged where stages meet. It is None without a chain.
        method: What found the solution: one "network", a chain of "stages", a "table" of exact distances, or
            "formulas". With "+formulas", the first method solved a part of the puzzle, and formulas the rest.
            `Solver.shorten` gives "shortening".
        solutions: The distinct solutions that were asked for, with the best first. There may be fewer.
        cost: The summed cost of the solution's moves, if costs were given.
        costs: That of each of ``solutions``.
    """

    status: Literal["solved", "unsolved", "invalid"]
    solution: str | None = None
    moves: int | None = None
    nodes: int = 0
    seconds: float = 0.0
    error: str | None = None
    beam: int | None = None
    stages: tuple[int, ...] | None = None
    method: Method | None = None
    solutions: tuple[str, ...] | None = None
    cost: float | None = None
    costs: tuple[float, ...] | None = None

    def _repr_html_(self) -> str:
        return result_html(self)


class Instance(NamedTuple):
    """A state, how many positions may still be wrong when it counts as solved, and any moves to shorten.

    If it has ``goals``, meeting one of those counts as solved instead.
    """

    puzzle: Puzzle
    state: np.ndarray
    wildcards: int = 0
    known: Sequence[int] = ()
    goals: tuple[Goal, ...] = ()

    def is_solved(self, state: np.ndarray) -> bool:
        if self.goals and any(goal.is_met(state) for goal in self.goals):
            return True
        if self.goals and not self.wildcards:
            return False
        wrong = self.puzzle.colours_of(state) != self.puzzle.colours_of(self.puzzle.goals)
        return bool(wrong.sum(axis=1).min() <= self.wildcards)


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

    def instance(self, problem: Problem) -> Instance:
        """Where the search starts."""
        raise NotImplementedError

    def solution(self, problem: Problem, moves: list[int]) -> Any:
        """The moves that a search found, as `check` takes them."""
        return moves


class PuzzleDomain(PermutationDomain[Instance]):
    """An input is a scramble or a colouring, and each move of an answer counts as one.

    A row of a table may also name its own puzzle, goal and wildcards, as those of Santa 2023 do.

    Args:
        puzzle: The puzzle.
        choices: What `load_puzzle` takes for each name in a column ``puzzle_type``. If there are any, every
            input must name one.
        goal: A state or a mask to reach in place of the solved puzzle.
        any_orientation: Whether the goal counts however the puzzle is held.
    """

    unit = "state"

    def __init__(
        self,
        puzzle: Puzzle,
        choices: Mapping[str, str] | None = None,
        goal: str | None = None,
        *,
        any_orientation: bool = False,
    ) -> None:
        super().__init__(puzzle)
        self._goal, self._any_orientation = goal, any_orientation
        self._goals = lru_cache(maxsize=4)(self._read_goals)
        if not choices:
            self._goals(puzzle)
        self.layout, self._choices = notation_of(puzzle).layout, choices
        self._load = lru_cache(maxsize=4)(load_puzzle)

    def _read_goals(self, puzzle: Puzzle) -> tuple[Goal, ...]:
        if self._goal is None:
            return goals_of(puzzle, any_orientation=True) if self._any_orientation else ()
        try:
            mask = read_mask(puzzle, self._goal)
            state = self._read(puzzle, self._goal).state if mask is None else None
        except InputError as error:
            raise invalid_goal(puzzle, error) from None
        return goals_of(puzzle, state, mask, any_orientation=self._any_orientation)

    def problem(self, item: Any) -> Instance:
        instance = super().problem(item)
        return instance._replace(goals=self._goals(instance.puzzle))

    def read(self, text: str | np.ndarray) -> Instance:
        if hasattr(text, "__array__"):
            puzzle = self._chosen(None)
            return _checked(Instance(puzzle, puzzle.check_states(np.asarray(text)[None])[0]))
        if not isinstance(text, str):
            raise InputError(
                f"a state is a string of moves or colours, or an array, not {type(text).__name__}"
            )
        return self._read(self._chosen(None), text)

    def read_record(self, record: Record) -> Instance:
        kind, goal, wild = (flatten(record.fields.get(key, "")) for key in _ROW_KEYS)
        puzzle, text = self._chosen(kind or None), record.text
        if not re.fullmatch(r"[0-9]{0,9}(\.0*)?", wild):
            raise InputError(f"num_wildcards must be a whole number, not {wild[:20]!r}")
        wildcards = int(wild.partition(".")[0] or 0)
        if not goal or record.column != "initial_state":
            listed = record.column in ("facelets", "initial_state") and not text.lstrip().startswith("=")
            return self._read(puzzle, "=" * listed + text, wildcards)
        wanted, shown = (notation_of(puzzle).row_colours(cell, kind or None) for cell in (goal, text))
        puzzle, names = _with_goal(puzzle, tuple(wanted))
        if Counter(shown) != Counter(wanted):
            raise InputError("initial_state and solution_state have different colours, or different counts")
        return _checked(
            Instance(puzzle, from_colours(puzzle, [names[colour] for colour in shown]), wildcards)
        )

    def _chosen(self, kind: str | None) -> Puzzle:
        if not self._choices:
            return self.puzzle
        if kind is None:
            example = next(iter(self._choices.values()))
            raise InputError(
                f"the file has several puzzles: choose one, as in {example}, or give puzzle_type"
            )
        if kind not in self._choices:
            raise InputError(f"the definitions have no puzzle_type {kind[:30]!r}")
        return self._load(self._choices[kind])

    def _read(self, puzzle: Puzzle, text: str, wildcards: int = 0) -> Instance:
        state, reached = notation_of(puzzle).read(text)
        return Instance(puzzle, state, wildcards) if reached else _checked(Instance(puzzle, state, wildcards))

    def instance(self, problem: Instance) -> Instance:
        return problem

    def solution(self, problem: Instance, moves: list[int]) -> list[int]:
        """With wildcards, a solution ends as soon as few enough positions are wrong."""
        if not problem.wildcards:
            return moves
        states = accumulate(
            moves, lambda state, move: problem.puzzle.moves[move][state], initial=problem.state
        )
        return moves[: next((count for count, state in enumerate(states) if problem.is_solved(state)), None)]

    def check(self, problem: Instance, solution: str | Sequence[int]) -> Verdict:
        """The moves are text, or numbers: a name that a program gave a move need not be one word."""
        try:
            moves = parse_moves(problem.puzzle, solution) if isinstance(solution, str) else solution
        except InputError:
            return Verdict("malformed")
        if not problem.is_solved(problem.puzzle.play(problem.state, moves)):
            return Verdict("wrong")
        return Verdict("solved", {"moves": len(moves)})

    def format(self, problem: Instance | None, result: solving.Result) -> Result:
        status, moves, nodes, seconds, error, details = result
        names = problem.puzzle.move_names if problem else ()
        solution = None if moves is None else " ".join(names[i] for i in moves)
        if "solutions" in details:
            details["solutions"] = tuple(" ".join(names[i] for i in path) for path in details["solutions"])
        return Result(status=status, solution=solution, nodes=nodes, seconds=seconds, error=error, **details)


class SolutionDomain(PuzzleDomain):
    """An input is a sequence of moves, and stands for the state that it solves."""

    unit = "solution"

    def __init__(self, puzzle: Puzzle, choices: Mapping[str, str] | None = None) -> None:
        super().__init__(puzzle, choices)
        self.layout = SolutionLayout(puzzle, lambda text: notation_of(puzzle).reads(text.replace(".", " ")))

    def read_record(self, record: Record) -> Instance:
        return self._read(self._chosen(flatten(record.fields.get("puzzle_type", "")) or None), record.text)

    def _read(self, puzzle: Puzzle, text: str, wildcards: int = 0) -> Instance:
        """Kaggle's submissions have dots between moves."""
        dotted = set(words := text.strip().split(".")) <= set(puzzle.move_names)
        moves = puzzle.indices(words) if dotted else parse_moves(puzzle, text)
        return Instance(puzzle, puzzle.play(puzzle.solved, puzzle.inverse_moves[moves[::-1]]), known=moves)


def _checked(instance: Instance) -> Instance:
    if not instance.wildcards and is_reachable(instance.puzzle, instance.state) is False:
        raise InputError("no moves solve this colouring: pieces are twisted, flipped or swapped")
    return instance


@lru_cache(maxsize=4)
def _with_goal(puzzle: Puzzle, goal: tuple[str, ...]) -> tuple[Puzzle, dict[str, str]]:
    """The puzzle with these moves and this goal, and its name for each of the goal's colours."""
    if len(goal) != puzzle.size:
        raise InputError(f"{puzzle.name} has {puzzle.size} stickers, and solution_state has {len(goal)}")
    pairs = set(zip(goal, colouring(puzzle, puzzle.solved), strict=True))
    if len(pairs) == len(set(goal)) == len(puzzle.colour_names):
        return puzzle, dict(pairs)
    moves = dict(zip(puzzle.move_names, puzzle.moves, strict=True))
    recoloured = CustomPuzzle(puzzle.name, moves, goal=goal, pieces=puzzle.pieces)
    recoloured.unlisted_moves = puzzle.unlisted_moves
    return recoloured, {name: name for name in goal}
