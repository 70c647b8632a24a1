"""One pass of a beam search over many states at once."""

import time
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import torch

from equisolve.cayley.classes import Classes
from equisolve.cayley.engine import Engine, engine_for
from equisolve.cayley.frontiers import CompiledFrontier, Frontier, TorchFrontier
from equisolve.cayley.predictors import judge_moves
from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.searches import Found, SearchJob
from equisolve.cayley.table import EndgameTable
from equisolve.runtime.progress import progress_bar

Widths = Callable[[int, int, float], int]
"""Chooses the next beam width, or 0 to give up.

It is given the step's index, the number of states evaluated in it, and the seconds that this took.
"""


def beam_search(
    job: SearchJob,
    table: EndgameTable,
    classes: Classes,
    widths: Widths,
    steps: int,
    *,
    value: bool,
    inverse: bool,
    switching: float = 0,
    history: float = 0,
) -> list[Found]:
    """Run one beam for each of the job's states, for at most `steps` steps, and return its first solution.

    Each result's width is the largest that `widths` allowed. The keyword arguments are those of `Beam`.
    """
    puzzle, compiled = job.puzzle, job.predictor.compiled_steps
    engine = engine_for(puzzle, job.predictor.device)
    frontier: Frontier = (CompiledFrontier if compiled else TorchFrontier)(
        engine, table, classes, *roots(job, inverse)
    )
    paths: dict[int, list[int]] = {}
    rows, nodes, widest = np.arange(len(job.states)), np.zeros(len(job.states), int), 0
    with progress_bar("beam search", steps, show=job.progress, delay=3, leave=False, unit="step") as bar:
        for step in range(steps + 1):
            sizes, places = frontier.survey()
            if len(done := np.flatnonzero(places >= 0)):
                sides, starts, ends = frontier.trace(done, places[done])
                endings = table._descend(ends, compiled=compiled)
                for row, root, start, end in zip(rows[done], sides, starts.tolist(), endings, strict=True):
                    paths[row] = unwound(puzzle, start + end, root)
            going = np.flatnonzero((places < 0) & (sizes > 0))
            if not len(going) or step == steps:
                break
            if len(going) < len(rows):
                frontier.keep(going)
                rows, sizes = rows[going], sizes[going]
            count, began = int(sizes.sum()), time.perf_counter()
            logits, values, cost = judge_moves(engine, job.predictor, frontier.states(count))
            nodes[rows] += np.add.reduceat(cost, sizes.cumsum() - sizes)
            if not (width := widths(step, count, time.perf_counter() - began)):
                break
            # Where every child fits, inverses take only the places that are left.
            spare, inverses = width - int(sizes.max()) * engine.move_count, int(switching * width)
            inverses = inverses if spare < 0 else min(inverses, spare)
            frontier.advance(logits, values if value else None, width - inverses, history)
            if inverses:
                frontier.switch(inverses)
            widest = max(widest, width)
            bar.update()
    return [Found(paths.get(row), count, widest) for row, count in enumerate(nodes.tolist())]


def roots(job: SearchJob, inverse: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return each beam's starting states [state, root, pieces], and their number [state].

    The second root is the inverse state, if that is wanted and differs from the state itself.
    """
    sides = (
        [job.states, job.puzzle.inverse(job.states)] if inverse and job.puzzle.invertible else [job.states]
    )
    return np.stack(sides, axis=1), 1 + (sides[0] != sides[-1]).any(axis=1).astype(np.int64)


def unwound(puzzle: Puzzle, path: list[int], root: int) -> list[int]:
    """Return the solution that a path from one of `roots` gives.

    Moves that were made on the inverse are undone, last first, at the solution's end. A path switches
    between the state and its inverse after each move that has the number of moves added to it.
    """
    sides, side = (list[int](), list[int]()), bool(root)
    for switches, move in (divmod(step, len(puzzle.moves)) for step in path):
        sides[side].append(move)
        side ^= bool(switches)
    return sides[0] + puzzle.inverse_moves[sides[1][::-1]].tolist()


@lru_cache(maxsize=8)
def load_kernels(engine: Engine, table: EndgameTable, classes: Classes) -> None:
    """Load the compiled kernels before timing starts, by taking one beam step from the goal."""
    frontier = CompiledFrontier(engine, table, classes, engine.puzzle.goals[:1, None], np.ones(1, np.int64))
    frontier.survey()
    frontier.advance(torch.zeros(1, engine.move_count), None, 1)
