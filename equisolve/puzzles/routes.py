"""Solving a puzzle by one network, or by one for each stage of a chain."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple, Protocol

import numpy as np

from equisolve.cayley import Puzzle, Search, SearchJob, as_predictor
from equisolve.cayley.predictors import Backend, PredictorSource
from equisolve.cayley.solver import run_search
from equisolve.puzzles.reach import may_be_solvable
from equisolve.puzzles.stages import Words


class View(Protocol):
    """How a stage sees the whole puzzle, and spells its own moves in the whole puzzle's."""

    @property
    def words(self) -> Words: ...

    def project(self, state: np.ndarray) -> np.ndarray | None: ...


class Leg(NamedTuple):
    """One search. Without a view, it is on the whole puzzle."""

    puzzle: Puzzle
    network: PredictorSource
    settings: Search
    view: View | None = None


@dataclass(frozen=True)
class Journey:
    """The moves of each leg so far, the effort, and why it ended early if it did."""

    parts: tuple[list[int], ...] = ()
    nodes: int = 0
    seconds: float = 0.0
    width: int | None = None
    error: str | None = None

    @property
    def moves(self) -> list[int]:
        return [move for part in self.parts for move in part]


def travel(
    puzzle: Puzzle,
    legs: Sequence[Leg],
    states: np.ndarray,
    progress: bool,
    seconds: float | None,
    backend: Backend,
) -> list[Journey]:
    """Search each leg from where the one before it ended.

    With ``seconds`` there is one state. A leg gets an equal share of what is left, and more while it has
    no answer.
    """
    journeys = [Journey()] * len(states)
    for number, (stage, network, settings, view) in enumerate(legs, start=1):
        place, starts = f"stage {number}: " if view else "", {}
        for row, journey in enumerate(journeys):
            if journey.error is None:
                state = puzzle.play(states[row], journey.moves)
                seen = view.project(puzzle.solved if puzzle.is_solved(state) else state) if view else state
                if seen is None or (view and not may_be_solvable(stage, seen)):
                    journeys[row] = replace(journey, error=f"{place}its moves cannot reach this state")
                else:
                    starts[row] = seen
        if not starts:
            break
        left = 0 if seconds is None else max(0, seconds - journeys[0].seconds)
        share = left / (len(legs) - number + 1)
        job = SearchJob(
            puzzle=stage,
            predictor=as_predictor(network, backend),
            states=stage.check_states(list(starts.values())),
            overtime=left - share,
            progress=progress,
        )
        results = run_search(job, settings, None if seconds is None else share)
        for row, found in zip(starts, results, strict=True):
            before, names = journeys[row], found.moves or ()
            part = [move for name in names for move in view.words[name]] if view else puzzle.indices(names)
            journeys[row] = Journey(
                (*before.parts, part),
                before.nodes + found.nodes,
                before.seconds + found.seconds,
                max(filter(None, (before.width, found.width)), default=None),
                None if found.solved else place + found.failure(settings, seconds),
            )
    return journeys


def shorten(puzzle: Puzzle, moves: Sequence[int]) -> list[int]:
    """The same effect, with moves merged where they cancel or add up, as they may where two stages meet."""
    identity, table = np.arange(puzzle.size, dtype=np.uint8), puzzle.moves
    shorter = {identity.tobytes(): [], **{move.tobytes(): [number] for number, move in enumerate(table)}}
    kept, waiting = list[int](), list(reversed(moves))
    while waiting:
        move = waiting.pop()
        first = len(kept)  # the moves from here on commute with this one, and with each other
        while first and all(
            (table[kept[first - 1], table[other]] == table[other, table[kept[first - 1]]]).all()
            for other in (move, *kept[first:])
        ):
            first -= 1
        for places in (c for count in (1, 2) for c in combinations(range(first, len(kept)), count)):
            merged = shorter.get(puzzle.play(table[move], [kept[place] for place in places]).tobytes())
            if merged is not None:
                kept = [earlier for place, earlier in enumerate(kept) if place not in places]
                waiting += merged
                break
        else:
            kept.append(move)
    return kept
