"""The beam's loop in torch, for any device. It is the reference for the compiled one."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import torch

from equisolve.cayley.engine import engine_for
from equisolve.cayley.predictors import judge_moves
from equisolve.cayley.searches.beam_task import BeamSetup, BeamTask, Effort, Hits
from equisolve.cayley.searches.budget import SpentError
from equisolve.cayley.searches.frontier import Frontier, Layer
from equisolve.cayley.tables.classes import Ties
from equisolve.cayley.tables.endgame import ABSENT


def run_in_torch(
    setup: BeamSetup, task: BeamTask, show: Callable[[int], object]
) -> tuple[list[Hits], Effort]:
    """Run the beams together, with one wait for the device in each step. ``show`` is told of each step."""
    assert setup.predictor is not None
    engine, numbers = engine_for(setup.puzzle, setup.predictor.device), np.arange(task.arrivals.size)
    ties = Ties(engine.device, exact=engine.device.type == "cpu")
    frontier = Frontier(engine, partial(setup.classes.keys, ties=ties), len(numbers), setup.costs)
    beams, bounds, met = np.arange(len(task.roots)), task.bounds.copy(), list[tuple[int, Layer]]()
    nodes, counts, widest = np.zeros(len(beams), int), np.zeros(len(beams), int), 0
    latest = task.arrivals.max(axis=1)  # the last step at which each beam had a state or gets a root
    for step in range(task.pace.schedule.steps + 1):
        due = task.arrivals[beams] == step
        if due.any():
            at = np.ix_(beams, due.any(axis=0))
            joining = np.where(task.arrivals[at] == step, numbers.reshape(task.arrivals.shape)[at], -1)
            frontier.join(task.roots[at], joining, task.bars[at])
        hits, (sizes, new, nearest) = frontier.survey(setup.table, ties, ahead=task.ahead)
        if setup.leaders:
            present = frontier.layer.scores.isfinite() | hits
            best = present & (present.cumsum(1) <= setup.leaders)
            leaders = frontier.pick(best, int(np.minimum(sizes + new, setup.leaders).sum()))
            leaders.bars.fill_(ABSENT)
            met.append((step, leaders))
        if new.any():
            met.append((step, frontier.pick(hits, int(new.sum()))))
            counts[beams] += new
            limits = np.where(new, step + nearest + task.ahead + setup.slack + 1, np.inf)
            bounds[beams] = np.minimum(bounds[beams], limits)
        latest[beams] = np.maximum(latest[beams], np.where(sizes > 0, step, -1))
        floor = step + 1 + setup.table.depth + task.ahead  # no later solution takes fewer steps
        going = (
            (latest + frontier.longest_wait > step) & (bounds > floor) & (counts < task.wanted[:, step])
        )[beams]
        if step == task.pace.schedule.steps or not going.any():
            break
        if not going.all():
            frontier.keep(np.flatnonzero(going))
            beams, sizes = beams[going], sizes[going]
        try:
            logits, values, asked, width = evaluate(
                setup, task, step, frontier.states(int(sizes.sum())), sizes
            )
        except SpentError:
            break
        nodes[beams] += asked
        if not width:
            break
        # Where every child fits, inverses take only the places that are left.
        spare, inverses = width - int(sizes.max()) * engine.move_count, int(setup.switching * width)
        inverses = inverses if spare < 0 else min(inverses, spare)
        frontier.advance(logits, values, width - inverses, setup.history)
        if inverses:
            frontier.switch(inverses, engine.invert)
        widest = max(widest, width)
        show(step + 1)
    return [_fetched(frontier, met, ahead=task.ahead)] if met else [], Effort(nodes, widest, step)


def _fetched(frontier: Frontier, met: list[tuple[int, Layer]], *, ahead: bool) -> Hits:
    """Bring the places that each step picked to the host."""
    steps, layers = zip(*met, strict=True)
    picked = Layer(*map(torch.cat, zip(*layers, strict=True)))
    states, bars = picked.states.cpu().numpy(), picked.bars.cpu().numpy().astype(int)
    counts, distances = [len(layer.nodes) for layer in layers], np.where(bars == ABSENT, bars, bars + ahead)
    return Hits(*frontier.trace(picked.nodes), states, np.repeat(steps, counts), distances)


def evaluate(
    setup: BeamSetup, task: BeamTask, step: int, states: torch.Tensor, sizes: np.ndarray
) -> tuple[torch.Tensor, torch.Tensor | None, np.ndarray, int]:
    """Return the logits and values of beams of these sizes, each beam's evaluations, and the next width."""
    assert setup.predictor is not None
    engine, began = engine_for(setup.puzzle, setup.predictor.device), time.perf_counter()
    logits, values, asked = torch.empty(0, engine.move_count, device=engine.device), None, sizes[:0]
    if len(states):
        logits, values, asked = judge_moves(engine, setup.predictor, states)
    width = task.pace(engine.move_count, step, len(states), time.perf_counter() - began)
    each = np.diff(np.append(0, asked).cumsum()[np.append(0, sizes).cumsum()])
    return logits, values if setup.value else None, each, width
