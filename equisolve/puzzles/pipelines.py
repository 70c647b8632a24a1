"""A pipeline: searches that solve a puzzle in turn, one for each stage of a chain, or one for the whole."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from equisolve.cayley import Puzzle, Search, SearchJob, as_predictor
from equisolve.cayley.backends import Backend
from equisolve.cayley.predictors import PredictorSource
from equisolve.cayley.solver import run_search
from equisolve.models.catalogue import no_model
from equisolve.puzzles.meeting import meet_in_the_middle
from equisolve.puzzles.reach import may_be_solvable
from equisolve.puzzles.stages import Words


class Projection(Protocol):
    """How a stage sees the whole puzzle, and spells its own moves in the whole puzzle's.

    ``group`` and ``subgroup`` are generators, as permutations of the whole puzzle.
    """

    group: np.ndarray
    subgroup: np.ndarray

    @property
    def words(self) -> Words: ...

    @property
    def precision(self) -> float: ...

    def project(self, state: np.ndarray) -> np.ndarray | None: ...

    def project_many(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...

    def in_subgroup(self, states: np.ndarray) -> np.ndarray: ...


class StageSearch(NamedTuple):
    """One search. Without a projection it is on the whole puzzle, and without a network it is exhaustive."""

    puzzle: Puzzle
    network: PredictorSource | None
    settings: Search
    projection: Projection | None = None


@dataclass(frozen=True)
class PartialSolution:
    """The moves of each stage so far, the effort, and why it ended early if it did."""

    parts: tuple[list[int], ...] = ()
    nodes: int = 0
    seconds: float = 0.0
    width: int | None = None
    error: str | None = None
    whole: list[int] | None = None
    """The solution, if it is not just the parts in turn."""

    @property
    def moves(self) -> list[int]:
        return [move for part in self.parts for move in part] if self.whole is None else self.whole


def search_stages(
    puzzle: Puzzle,
    pipeline: Sequence[StageSearch],
    states: np.ndarray,
    progress: bool,
    seconds: float | None,
    backend: Backend,
) -> list[PartialSolution]:
    """Search each stage from where the one before it ended.

    With ``seconds`` there is one state. A stage gets an equal share of what is left, and more while it has
    no answer.
    """
    partials = [PartialSolution()] * len(states)
    for number, (stage, network, settings, projection) in enumerate(pipeline, start=1):
        place, starts = f"stage {number}: " if projection else "", {}
        for row, partial in enumerate(partials):
            if partial.error is None:
                state = puzzle.play(states[row], partial.moves)
                seen = (
                    projection.project(puzzle.solved if puzzle.is_solved(state) else state)
                    if projection
                    else state
                )
                if seen is None or (projection and not may_be_solvable(stage, seen)):
                    partials[row] = replace(partial, error=f"{place}its moves cannot reach this state")
                else:
                    starts[row] = seen
        if not starts:
            break
        left = 0 if seconds is None else max(0, seconds - partials[0].seconds)
        share = left / (len(pipeline) - number + 1)
        batch = stage.check_states(list(starts.values()))
        if network is None:
            results = [meet_in_the_middle(stage, start, None if seconds is None else left) for start in batch]
        else:
            predictor = as_predictor(network, backend)
            job = SearchJob(
                puzzle=stage, predictor=predictor, states=batch, overtime=left - share, progress=progress
            )
            results = run_search(job, settings, None if seconds is None else share)
        too_far = f"the state is too far from the goal for a table, and {no_model(stage)}"
        for row, found in zip(starts, results, strict=True):
            before, names = partials[row], found.moves or ()
            part = (
                [move for name in names for move in projection.words[name]]
                if projection
                else puzzle.indices(names)
            )
            partials[row] = PartialSolution(
                (*before.parts, part),
                before.nodes + found.nodes,
                before.seconds + found.seconds,
                max(filter(None, (before.width, found.width)), default=None),
                None
                if found.solved
                else place + (found.failure(settings, seconds) if network is not None else too_far),
            )
    return partials
