"""How to train one stage: the walks' length, the network's size, and the config that says so."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from equisolve.cayley import Puzzle, Symmetry, endgame_table
from equisolve.cayley.pairs import neighbours, pair_encoding
from equisolve.errors import InputError

MAX_WALK = 400
_DETOUR = 1.2  # a walk needs this many times the least steps that could reach every state
_PAIR_PIECES, _PAIR_ORDER, _PAIR_CHANNELS = 26, 16, 160  # limits within which pair inputs repay their cost
_MAX_PARAMETERS = 1_500_000  # so that a model stays under 8 MB


def walk_length(stage: Puzzle, digits: float) -> int | None:
    """The steps of a training walk, or None if the stage's endgame table holds every state.

    The table's growth is extrapolated to 10^digits states. Walks that prefer cheap moves spread more slowly,
    so they take more steps.
    """
    table = endgame_table(stage)
    if table.is_complete():
        return None
    growth = max(1.1, table.counts[-1] / table.counts[-2])
    missing = digits - math.log10(sum(table.counts) / len(stage.goals))
    steps = table.depth + max(1, missing / math.log10(growth))
    uneven = len(np.unique(getattr(stage, "costs", 1))) > 1
    return min(MAX_WALK, round((_DETOUR + 0.15 * uneven) * steps + 2))


def network_settings(stage: Puzzle, seconds: float, *, dense: bool) -> dict[str, Any]:
    """The arguments of a `PuzzlePolicy` that learns the most in so many seconds of one core."""
    order = 1 if dense else max(stage.symmetries)
    encoding, inputs = _encoding(stage, order)
    blocks = 1 + (seconds > 400)
    width = 140 * (max(5, seconds) / 180) ** 0.25 / order**0.55
    inputs_each = inputs / order
    while order * width * (1.5 * inputs_each + (1.5 + 2 * blocks) * width) > _MAX_PARAMETERS:
        width *= 0.9
    widths = [
        max(8, unit * round(size / unit))
        for size, unit in ((1.6 * width, 16), (width, 4 if width < 40 else 16))
    ]
    return {
        "group": order,
        "encoding": encoding,
        "widths": widths,
        "blocks": blocks,
        "activation": "silu",
        "lookahead": 2,
    }


def _encoding(stage: Puzzle, order: int) -> tuple[str, int]:
    """The richest inputs that repay their cost, and their number."""
    choices: dict[str, np.ndarray | None] = {"neighbours": neighbours(stage)}
    if len(stage.pieces) <= _PAIR_PIECES and stage.invertible:
        choices = {"pairs": None} | choices
    for encoding, slots in choices.items() if order >= _PAIR_ORDER else ():
        with suppress(InputError):
            if (
                len((inputs := pair_encoding(Symmetry(stage, order), slots)[2]).representatives)
                <= _PAIR_CHANNELS
            ):
                return encoding, inputs.size
    return "pieces", stage.looks.max()


def configured(path: str, /, **arguments: Any) -> dict[str, Any]:
    """One of our classes with its arguments, as a config names it."""
    return {"class_path": f"equisolve.{path}", "init_args": arguments}


def training_config(
    named: dict[str, Any],
    stage: Puzzle,
    network: dict[str, Any],
    length: int,
    init_from: str | None,
    cores: int,
) -> dict[str, Any]:
    """A config of ``equisolve train``, without its time and its folder. ``named`` builds the stage."""
    # Well under the true growth, as a stage needs its costly moves more often than a count of sequences says.
    growth = round(len(stage.moves) ** 0.4, 1)
    task = {
        "puzzle": named,
        "network": configured("models.PuzzlePolicy", **network),
        "walks": configured("cayley.CostlyWalks", length=length, growth=growth),
        "loss": configured("training.PolicyLoss", value_weight=min(0.05, 20 / length**2)),
        "optimizer": configured("training.Muon", lr=0.03, weight_decay=0.02),
        "batch_size": 2112 if network["group"] > 16 else 4224,
        "cpu_chunk": 528 * cores,  # so that each core has enough of every operation, and it fits its cache
        "validation_depth": min(length, 60),
        "validation_walks": 64,
        "validation_rollouts": 8,
        "init_from": init_from,
    }
    return {
        "trainer": {"precision": "bf16-mixed", "enable_progress_bar": False, "devices": 1},
        "model": configured("training.PolicyTask", **task),
        "evaluations": 2,
        "checkpoint_seconds": 20.0,
    }
