"""Our Sudoku networks as benchmark solvers."""

from equisolve.benchmark.protocols import Answer
from equisolve.benchmark.solvers import SolverAdapter
from equisolve.cayley.networks import device_of
from equisolve.storage.classes import as_class
from equisolve.sudoku import Solver
from equisolve.sudoku.networks.base import load_network
from equisolve.sudoku.solver import Result


class SudokuNetwork(SolverAdapter):
    """A trained Sudoku network as a benchmark solver.

    It answers with its final grid, right or wrong, so that the accuracy of its cells can be scored.

    Args:
        model: A shipped model's name, a model file or a run folder. By default, the one that `Solver` uses.
        steps: The most network evaluations for one puzzle. With 1, a CNN or LSTM fills all cells at once.
        attempts: With 1, a recurrent network never guesses.
        seed: Draws the network's noise, and chooses among guesses that are equally good.
        device: The device to run on: "cpu", "cuda", "cuda:N" or "auto".
        batch_size: The number of puzzles solved together. Each is charged an equal share of the time.
        network: The class of a network of your own, as "module.Class".
        shape: The puzzles' shape, as `equisolve.sudoku.Solver` takes it.
        seconds: A time budget for each puzzle.
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        steps: int | None = None,
        attempts: int | None = None,
        seed: int = 0,
        device: str = "cpu",
        batch_size: int = 32,
        network: str | None = None,
        shape: str | None = None,
        seconds: float | None = None,
    ) -> None:
        loaded = load_network(model, as_class(network))
        solver = Solver(
            loaded, steps=steps, attempts=attempts, seed=seed, device=device, shape=shape, seconds=seconds
        )
        super().__init__(solver, batch_size)
        solver.load()
        self.device = device_of(loaded)

    def _answer(self, result: Result) -> Answer:
        invalid = result.error if result.status == "invalid" else None
        effort = {"attempts": result.attempts}
        if result.guesses is not None:
            effort["guesses"] = result.guesses
        return Answer(result.solution or result.guess, result.steps, effort, invalid)
