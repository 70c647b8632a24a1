"""Our networks as benchmark solvers."""

from equisolve.cayley import Search
from equisolve.cayley.backends import Backend
from equisolve.cube import Solver
from equisolve.puzzles.benchmark.solvers import NetworkSolver, fixed_search
from equisolve.storage.classes import as_class


class CubeNetwork(NetworkSolver):
    """A trained cube network as a benchmark solver.

    It runs one search of a fixed width with no retries, or else searches within a time budget.

    Args:
        model: A shipped model's name, a model file or a run folder. By default, the shipped quarter-turn
            model.
        beam: The beam width, which is 1,024 by default.
        greedy: Use greedy rollout instead of a beam search.
        plain: Use the published beam search, in which value, inverse and table_depth default to off.
        value: Rank moves with the network's distance estimate as well as its policy.
        inverse: Also search from the inverse cube, in the same beam.
        table_depth: The depth of the endgame table, or 0 for no table.
        device: The device to search on: "cpu", "cuda", "cuda:N" or "auto".
        batch_size: The number of cubes searched together. Each is charged an equal share of the time.
        network: The class of a network of your own, itself or as module.Class.
        seconds: A time budget for each cube. The beam width is then only an upper limit.
        backend: How to run the network: "auto", "compiled" or "torch".
        search: Another search, such as `equisolve.cayley.AStar`, which replaces all of the beam's settings.
        nodes: A budget of network evaluations for each case. The search then chooses its own width.
        switching: The share of the beam that holds inverses. See `equisolve.cayley.Beam`.

    Example::

        solvers = {"beam 256": CubeNetwork(beam=256), "greedy": CubeNetwork(greedy=True)}
        run_benchmark(RandomCubes(100), solvers, "runs/cubes")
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
        network: str | type | None = None,
        seconds: float | None = None,
        backend: Backend = "auto",
        search: Search | None = None,
        nodes: int | None = None,
        switching: float | None = None,
    ) -> None:
        settings = fixed_search(
            greedy,
            plain,
            seconds,
            search,
            nodes,
            width=beam,
            value=value,
            inverse=inverse,
            switching=switching,
            table_depth=table_depth,
        )
        kind = as_class(network)
        super().__init__(
            Solver(model, search=settings, device=device, network=kind, seconds=seconds, backend=backend),
            batch_size,
        )
