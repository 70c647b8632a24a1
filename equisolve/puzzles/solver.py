"""Solving any puzzle with a network."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal

import numpy as np
import torch
from torch import nn

from equisolve.cayley import Beam, Greedy, Puzzle, search
from equisolve.cayley.networks import device_of
from equisolve.cayley.solver import batch_size, check_memory, search_settings
from equisolve.errors import InputError
from equisolve.io.files import PathLike
from equisolve.io.machine import resolve_device
from equisolve.io.progress import progress_bar
from equisolve.io.tables import Record
from equisolve.models import Model, load_model, shipped_models
from equisolve.models.files import NetworkSource
from equisolve.puzzles.files import read_puzzle_states
from equisolve.puzzles.named import load_puzzle
from equisolve.puzzles.text import parse_state


@dataclass(frozen=True, kw_only=True)
class Result:
    """``solution`` is ``moves`` names with spaces between them. ``nodes`` counts network evaluations."""

    status: Literal["solved", "unsolved", "invalid"]
    solution: str | None = None
    moves: int | None = None
    nodes: int = 0
    seconds: float = 0.0
    error: str | None = None
    beam: int | None = None


class Solver:
    """A puzzle, a network and a search, set up once for many states.

    Args:
        puzzle: A built-in puzzle's name, a puzzle file, or a `Puzzle`.
        model: A model file, a run folder, a loaded `Model`, or any module that maps states to move logits. By
            default, the shipped model of the puzzle, if it has one.
        beam: The beam's width, or a `Beam` for every setting. By default the search starts at 1,024,
            and retries as `Beam` describes, up to 65,536.
        greedy: Take the policy's best move at each step, with no other help.
        plain: The published beam search: no value, no inverse and no endgame table.
        max_moves: Steps after which a search gives up. By default 60 for a beam, and 100 for greedy rollout.
        device: Where to search. By default, where the network is.
        network: The class of a network of your own, to load ``model`` into.
    """

    def __init__(
        self,
        puzzle: PathLike | Puzzle,
        model: PathLike | Model | nn.Module | None = None,
        *,
        beam: int | Beam | None = None,
        greedy: bool = False,
        plain: bool = False,
        max_moves: int | None = None,
        device: str | torch.device | None = None,
        network: NetworkSource | None = None,
    ) -> None:
        self.puzzle = load_puzzle(puzzle)
        self.settings: Beam | Greedy = search_settings(beam, greedy=greedy, plain=plain)
        if max_moves is not None:
            self.settings = replace(self.settings, max_moves=max_moves)
        if model is None and not (model := next(iter(shipped_models(self.puzzle.name)), "")):
            raise InputError(
                f"no model of {self.puzzle.name} is shipped: train one, and name it with --model"
            )
        if not isinstance(model, Model | nn.Module):
            model = load_model(model, network=network, puzzle=self.puzzle)
        if isinstance(model, Model):
            model.check_puzzle(self.puzzle)
        self.network = model.network if isinstance(model, Model) else model
        if device is not None:
            self.network.to(resolve_device(device))
        self.device = device_of(self.network)
        check_memory(self.puzzle, self.settings, self.device)

    def solve(self, state: str) -> Result:
        """Solve one scramble or colouring. A bad one is an "invalid" result, not an exception."""
        return next(self.solve_many([state]))

    def solve_many(self, states: Iterable[str], *, progress: bool = False) -> Iterator[Result]:
        """One result for each, in order. They are searched in batches."""
        if isinstance(states, str):
            raise InputError("solve_many takes several states; use solve for one")
        return self._solve([Record("", text) for text in states], progress)

    def solve_file(self, path: PathLike, *, progress: bool = False) -> Iterator[Result]:
        """The same for each record of a text, CSV, TSV or JSON file. "-" is standard input."""
        return self._solve(read_puzzle_states(path, self.puzzle), progress)

    def _solve(self, records: list[Record], progress: bool) -> Iterator[Result]:
        remaining, size = iter(records), max(1, batch_size(self.puzzle, self.settings, self.device))
        with progress_bar("solving", len(records), show=progress and len(records) > 1, delay=1) as bar:
            while batch := list(map(self._read, islice(remaining, size))):
                states = [state for state in batch if not isinstance(state, Result)]
                solved = self._search(np.array(states), progress)
                results = [state if isinstance(state, Result) else next(solved) for state in batch]
                bar.clear()
                yield from results
                bar.update(len(batch))

    def _read(self, record: Record) -> np.ndarray | Result:
        try:
            if record.error:
                raise InputError(record.error)
            return parse_state(self.puzzle, "=" * (record.column == "facelets") + record.text)
        except InputError as error:
            return Result(status="invalid", error=f"{record.place}: {error}" if record.place else str(error))

    def _search(self, states: np.ndarray, progress: bool) -> Iterator[Result]:
        for found in search(self.puzzle, self.network, states, self.settings, progress=progress):
            effort: dict[str, Any] = {"nodes": found.nodes, "seconds": found.seconds, "beam": found.width}
            if found.moves is None:
                yield Result(status="unsolved", error=found.failure(self.settings), **effort)
            else:
                yield Result(
                    status="solved", solution=" ".join(found.moves), moves=len(found.moves), **effort
                )


def solve(state: str, puzzle: PathLike | Puzzle, **options: Any) -> Result:
    """Solve one scramble or colouring. The options are those of `Solver`."""
    return Solver(puzzle, **options).solve(state)
