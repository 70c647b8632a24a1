"""A beam search that starts from many states at once, and goes on past its first solution."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np
import torch

from equisolve.cayley.beam import Beam
from equisolve.cayley.classes import plain_classes
from equisolve.cayley.engine import engine_for
from equisolve.cayley.frontiers import CompiledFrontier, Frontier, TorchFrontier
from equisolve.cayley.predictors import judge_moves
from equisolve.cayley.searches import SearchJob
from equisolve.cayley.stepping import unwound
from equisolve.cayley.table import endgame_table

_MOST_HITS = 2000  # of one step
_THRIFT = 1.0  # how much a move's worth of extra cost counts against a path, in moves


class Crop(NamedTuple):
    """One step's solutions, the nodes that it took, and the usual length of later solutions."""

    paths: list[list[int]]
    nodes: int
    later: int


def harvest(job: SearchJob, settings: Beam, costs: np.ndarray | None = None) -> Iterator[Crop]:
    """Run one beam from all of the job's states, and yield a `Crop` for each step until the caller stops.

    Symmetric copies are kept, since they give different solutions. With ``costs`` [moves], the beam leans
    towards paths that cost less than others of their length.
    """
    puzzle, compiled = job.puzzle, job.predictor.compiled_steps
    engine = engine_for(puzzle, job.predictor.device)
    table = endgame_table(puzzle, settings.table_depth, job.predictor.device)
    roots, automaton = job.states, engine_for(puzzle).automaton.numpy()
    if settings.inverse and puzzle.invertible:
        roots = np.concatenate([roots, puzzle.inverse(roots)])
    frontier: Frontier = (CompiledFrontier if compiled else TorchFrontier)(
        engine, table, plain_classes(puzzle), roots[None], np.array([len(roots)])
    )
    for step in range(settings.max_moves):
        if not (count := int(frontier.survey()[0][0])) or job.seconds_left() <= 0:
            return
        states = frontier.states(count)
        starts, paths, ends = frontier.trace(np.zeros(count, int), np.arange(count))
        inverted = starts >= len(job.states)
        distances = table._after_moves(ends, puzzle.moves, compiled=compiled)
        contexts = reduce(lambda context, moves: automaton[context, moves], paths.T, np.zeros(count, int))
        own = table._after_moves(ends, puzzle.no_move, compiled=compiled)
        rows, moves = ((distances < own) & (automaton[contexts] >= 0)).nonzero()
        best = distances[rows, moves].argsort(kind="stable")[:_MOST_HITS]
        endings = table._descend(puzzle.moves[moves[best, None], ends[rows[best]]], compiled=compiled)
        found = [
            unwound(puzzle, [*paths[row].tolist(), int(move), *ending], inverted[row])
            for row, move, ending in zip(rows[best], moves[best], endings, strict=True)
        ]
        yield Crop(found, 0, step + 2 + table.depth)

        logits, values, nodes = judge_moves(engine, job.predictor, states)
        ranks = logits.log_softmax(1)
        ranks[engine.tensor(rows), engine.tensor(moves)] = -torch.inf  # those children are harvested
        values = values if settings.value else None
        if costs is not None:
            prices = _THRIFT * np.stack([costs, costs[puzzle.inverse_moves]]) / costs.mean()
            ranks -= engine.tensor(prices[inverted.astype(int)]).float()
            if values is not None:
                values = values + engine.tensor(prices[inverted.astype(int)[:, None], paths].sum(1)).float()
        # A frontier normalises the logits again, which this undoes.
        frontier.advance(ranks, None if values is None else values - ranks.logsumexp(1), settings.width)
        yield Crop([], int(nodes.sum()), step + 2 + table.depth)
