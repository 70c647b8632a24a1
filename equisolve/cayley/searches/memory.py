"""The memory that a beam needs."""

import torch

from equisolve.cayley.networks import CPU_CHUNK, GPU_CHUNK
from equisolve.cayley.puzzle import Puzzle
from equisolve.runtime.machine import free_memory

_MAX_CHILDREN = 2**32 - 1  # of one beam, which a compiled step numbers in 32 bits
_SURELY_FREE = 2**28  # bytes that are not worth asking the system about
_BYTES_PER_EVALUATION = 2**17  # of one state in a network's chunk; cube-48 takes about 110 kB in torch


def bytes_needed(puzzle: Puzzle, steps: int, places: int, device: torch.device) -> int:
    """An upper estimate for so many places, with the activations of the states evaluated at once."""
    return places * _bytes_per_place(puzzle, steps) + min(places, _chunk(device)) * _BYTES_PER_EVALUATION


def places_that_fit(puzzle: Puzzle, steps: int, free: int, device: torch.device) -> int:
    """The most places for which `bytes_needed` is at most ``free``."""
    each = _bytes_per_place(puzzle, steps)
    return max(
        0, free // (each + _BYTES_PER_EVALUATION), (free - _chunk(device) * _BYTES_PER_EVALUATION) // each
    )


def available_places(puzzle: Puzzle, steps: int, wanted: int, device: torch.device) -> int:
    """As many of the wanted places as fit in the memory that is free now."""
    wanted = min(wanted, _MAX_CHILDREN // len(puzzle.moves))
    if bytes_needed(puzzle, steps, wanted, device) < _SURELY_FREE:
        return wanted
    return min(wanted, places_that_fit(puzzle, steps, free_memory(device), device))


def _bytes_per_place(puzzle: Puzzle, steps: int) -> int:
    return 48 * len(puzzle.moves) + 32 * len(puzzle.pieces) + 8 * steps + 200


def _chunk(device: torch.device) -> int:
    return CPU_CHUNK if device.type == "cpu" else GPU_CHUNK
