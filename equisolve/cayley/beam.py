"""Beam search over many states at once. Every tensor is [state being solved, place in its beam, ...]."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from equisolve.cayley.engine import Engine
from equisolve.cayley.greedy import check_max_moves
from equisolve.cayley.networks import predict
from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.table import ABSENT, EndgameTable
from equisolve.errors import InputError

WIDENING = 4


@dataclass(frozen=True, kw_only=True)
class Beam:
    """Settings of a beam search.

    Args:
        width: States kept at each step.
        value: Rank a child by log π(move) − value(parent). When false, or if the network has no value,
            rank by the summed log-probability of the path.
        inverse: Put the inverse state in the same beam, if the puzzle has inverses.
        table_depth: Stop on reaching the table of states this near the goal. None takes the default
            table, and 0 searches all the way to the goal.
        max_moves: Steps after which the search gives up.
        max_width: After a failure, search again from a few moves away, and then four times as wide each
            time, up to this width.
    """

    width: int = 1024
    value: bool = True
    inverse: bool = True
    table_depth: int | None = None
    max_moves: int = 60
    max_width: int | None = None

    def __post_init__(self) -> None:
        check_max_moves(self.max_moves)
        if not isinstance(self.width, int) or self.width < 1:
            raise InputError(f"a beam's width must be a whole number of at least 1, not {self.width}")

    @classmethod
    def plain(cls, width: int = 1024, *, max_width: int | None = None) -> Beam:
        """The published method: summed log-probability, no inverse and no table."""
        return cls(width=width, value=False, inverse=False, table_depth=0, max_width=max_width)

    def widths(self) -> list[int]:
        """The width of each attempt."""
        widths = [self.width]
        while widths[-1] * WIDENING <= (self.max_width or 0):
            widths.append(widths[-1] * WIDENING)
        return widths


def bytes_per_place(puzzle: Puzzle, settings: Beam) -> int:
    """An upper estimate of the memory that one place in a beam takes."""
    return 48 * len(puzzle.moves) + 32 * len(puzzle.pieces) + 8 * settings.max_moves + 200


class Found(NamedTuple):
    paths: Tensor  # [n, moves], with −1 for no move
    roots: Tensor  # [n]: the root that each path starts from, or −1 for a failure
    nodes: Tensor  # [n]: network evaluations


def beam_search(
    engine: Engine,
    network: nn.Module,
    table: EndgameTable,
    roots: Tensor,
    width: int,
    settings: Beam,
    on_step: Callable[[], object],
) -> Found:
    """Search from unsolved roots [n, roots, pieces]. The roots of one row share a beam."""
    count, moves, device = len(roots), engine.move_count, engine.device
    found = Found(
        torch.full((count, settings.max_moves + table.depth + 1), -1, device=device),
        torch.full((count,), -1, device=device),
        torch.zeros(count, dtype=torch.long, device=device),
    )
    active, states = torch.arange(count, device=device), roots
    scores = torch.zeros(roots.shape[:2], device=device)  # −∞ marks an empty place
    contexts = torch.zeros(roots.shape[:2], dtype=torch.long, device=device)
    history: list[tuple[Tensor, Tensor]] = []  # for each step: the active rows, and parent × moves + move

    for step in range(settings.max_moves + 1):
        # With a table, look one move ahead: it costs no evaluation. Without one, test only what was kept.
        near = table.child_distances(states).amin(2) if table.depth else table.distances(states)
        distance, place = near.masked_fill(scores.isinf(), ABSENT).min(1)
        done = distance < ABSENT
        if done.any():
            rows, place = active[done], place[done]
            found.paths[rows, step : step + table.depth + 1] = table._descend(states[done, place])
            for earlier, (then_active, choices) in reversed(list(enumerate(history))):
                choice = choices[torch.searchsorted(then_active, rows), place]
                place, found.paths[rows, earlier] = choice // moves, choice % moves
            found.roots[rows] = place
        going = ~done & scores.isfinite().any(1)
        active, states, scores, contexts = active[going], states[going], scores[going], contexts[going]
        if not len(active) or step == settings.max_moves:
            break

        alive = scores.isfinite()
        found.nodes[active] += alive.sum(1)
        logits, values = predict(network, states[alive], moves)
        base = -values if settings.value and values is not None else scores[alive]
        ranks = scores.new_full((*scores.shape, moves), -torch.inf)
        ranks[alive] = (logits.log_softmax(1) + base[:, None]).nan_to_num(-torch.inf, -torch.inf, -torch.inf)
        following = engine.automaton[contexts]
        states, scores, choices = _select(
            engine, states, ranks.masked_fill_(following < 0, -torch.inf), width
        )
        contexts = following.flatten(1).gather(1, choices).clamp_(min=0)
        history.append((active, choices))
        on_step()
    return found


def _select(engine: Engine, states: Tensor, ranks: Tensor, width: int) -> tuple[Tensor, Tensor, Tensor]:
    """The best distinct children, with their ranks and their indices among all children.

    Duplicates come from the two orders of commuting moves, so twice the width leaves enough.
    """
    rows = torch.arange(len(states), device=engine.device)[:, None]
    ranks, choices = ranks.flatten(1).topk(min(2 * width, ranks[0].numel()))
    children = engine.move(states[rows, choices // engine.move_count], choices % engine.move_count)
    keys, order = engine.class_keys(children).sort(stable=True)  # stable, so the best copy comes first
    repeated = torch.zeros_like(order, dtype=torch.bool).scatter_(
        1, order[:, 1:], keys[:, 1:] == keys[:, :-1]
    )
    ranks, best = ranks.masked_fill_(repeated, -torch.inf).topk(min(width, ranks.shape[1]))
    return children[rows, best], ranks, choices.gather(1, best)
