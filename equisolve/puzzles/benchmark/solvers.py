"""The networks of permutation puzzles as benchmark solvers."""

from dataclasses import replace
from typing import Any

from equisolve.benchmark.solvers import SolverAdapter
from equisolve.cayley import Beam, Greedy, NodeBudget, Search, as_predictor
from equisolve.cayley.backends import Backend
from equisolve.cayley.searches.batches import TIMED_WIDTH
from equisolve.errors import InputError
from equisolve.models.catalogue import no_model
from equisolve.puzzles.definitions.named import load_puzzle
from equisolve.puzzles.solver import PermutationSolver, Solver
from equisolve.storage.classes import as_class


class NetworkSolver(SolverAdapter):
    """Loads a solver's searches before any timing, and says what runs them."""

    def __init__(self, solver: PermutationSolver[Any], batch_size: int) -> None:
        super().__init__(solver, batch_size)
        if solver.network is None:  # an exhaustive search's answers must not count as a network's
            raise InputError(no_model(solver.puzzle))
        solver.load()
        self.device, self.backend = (
            solver.device,
            as_predictor(solver.network, solver.settings.backend).backend,
        )


class PuzzleNetwork(NetworkSolver):
    """A trained network, or one for each stage, and a search of a fixed width.

    Args:
        puzzle: A built-in puzzle's name, or a puzzle file.
        model: A learned solver's folder, a model file or a run folder. By default, the shipped one. With a
            chain, one for each stage.
        chain: A built-in chain's name, or a chain file.
        beam: The beam's width; 1,024 by default.
        max_width: Retry as `Beam` describes, up to this width. By default there is no retry.
        greedy: Greedy rollout instead of a beam.
        plain: The published beam search.
        table_depth: Depth of the endgame table; 0 for none.
        max_moves: Steps after which the search gives up.
        device: Where to search.
        batch_size: States searched together. They share their time equally.
        network: The class of a network of your own, itself or as module.Class.
        seconds: A time budget for each case. The beam's width is then only a limit.
        backend: "auto", "compiled" or "torch".
        search: Another search, such as `equisolve.cayley.AStar`, in place of the beam's settings.
        nodes: A budget of network evaluations for each case. The search then chooses its own width.
        across: Search across a chain's stages, as `equisolve.puzzles.Solver` does by default.
        switching: The share of the beam that holds inverses. See `equisolve.cayley.Beam`.
    """

    def __init__(
        self,
        puzzle: str | None = None,
        model: str | list[str] | None = None,
        *,
        chain: str | None = None,
        beam: int | None = None,
        max_width: int | None = None,
        greedy: bool = False,
        plain: bool = False,
        table_depth: int | None = None,
        max_moves: int | None = None,
        device: str = "cpu",
        batch_size: int = 1,
        network: str | type | None = None,
        seconds: float | None = None,
        backend: Backend = "auto",
        search: Search | None = None,
        across: bool = True,
        nodes: int | None = None,
        switching: float | None = None,
    ) -> None:
        limits = {"max_width": max_width, "table_depth": table_depth, "max_moves": max_moves}
        settings = fixed_search(
            greedy, plain, seconds, search, nodes, width=beam, switching=switching, **limits
        )
        kind = as_class(network)
        options: dict[str, Any] = {"device": device, "network": kind, "seconds": seconds, "backend": backend}
        super().__init__(
            Solver(
                puzzle and load_puzzle(puzzle),
                model,
                chain=chain,
                search=settings,
                method="network",
                across=across,
                **options,
            ),
            batch_size,
        )


def fixed_search(
    greedy: bool,
    plain: bool,
    seconds: float | None,
    search: Search | None,
    nodes: int | None = None,
    **given: Any,
) -> Search:
    """The search with the settings that are not None. Unlike a solver's default, it does not retry."""
    if nodes is not None:
        return NodeBudget(fixed_search(greedy, plain, None, search, **given), nodes)
    changes = {name: setting for name, setting in given.items() if setting is not None}
    if search is not None:
        if greedy or plain or changes:
            raise InputError("a search brings its own settings, so it takes no beam settings")
        return search
    if greedy:
        if plain or changes.keys() - {"max_moves"}:
            raise InputError("greedy rollout has no beam, so it takes no beam settings")
        return Greedy(**changes)
    if seconds is not None and "width" not in changes:
        changes.setdefault("max_width", TIMED_WIDTH)
    return replace(Beam.plain() if plain else Beam(), **changes)
