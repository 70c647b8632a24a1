"""Our networks as benchmark solvers."""

from equisolve.cayley import Search
from equisolve.cayley.backends import Backend
from equisolve.cube import Solver
from equisolve.puzzles.benchmark.solvers import NetworkSolver, fixed_search
from equisolve.storage.classes import import_class


class CubeNetwork(NetworkSolver):
    """A trained network and one search of a fixed width, with no retry; or a time budget.

    Args:
        model: A shipped model's name, a model file or a run folder. By default, the default model.
        beam: The beam's width; 1,024 by default.
        greedy: Greedy rollout instead of a beam.
        plain: The published beam search. The next three settings then default to off.
        value: Rank by the parent's value.
        inverse: Put the inverse cube in the beam.
        table_depth: Depth of the endgame table; 0 for none.
        device: Where to search.
        batch_size: Cubes searched together. They share their time equally.
        network: The class of a network of your own, as module.Class.
        seconds: A time budget for each case. The beam's width is then only a limit.
        backend: "auto", "compiled" or "torch".
        search: A search of your own, in place of the beam's settings.
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        beam: int | None = None,
        greedy: bool = False,
        plain: bool = False,
        value: bool | None = None,
        inverse: bool | None = None,
        table_depth: int | None = None,
        device: str = "cpu",
        batch_size: int = 1,
        network: str | None = None,
        seconds: float | None = None,
        backend: Backend = "auto",
        search: Search | None = None,
    ) -> None:
        settings = fixed_search(
            greedy, plain, seconds, search, width=beam, value=value, inverse=inverse, table_depth=table_depth
        )
        kind = import_class(network) if network else None
        super().__init__(
            Solver(model, search=settings, device=device, network=kind, seconds=seconds, backend=backend),
            batch_size,
        )
