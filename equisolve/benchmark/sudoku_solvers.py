"""Our Sudoku networks as benchmark solvers."""

from equisolve.benchmark.protocols import Answer
from equisolve.cayley.networks import device_of
from equisolve.io.classes import import_class
from equisolve.io.tensors import weights_checksum
from equisolve.models import SUDOKU, load_model
from equisolve.sudoku import Solver
from equisolve.sudoku.solver import DEFAULT_MODEL


class SudokuNetwork:
    """A trained network. It answers with its last grid, right or wrong, so that its cells can be scored.

    Args:
        model: A shipped model's name, a model file or a run folder.
        steps: The most network evaluations for one puzzle. With 1, a CNN or LSTM fills all cells at once.
        attempts: The most times that a recurrent network may start.
        seed: Of the guesses in a recurrent network's later attempts.
        device: Where to run.
        batch_size: Puzzles solved together. They share their time equally.
        network: The class of a network of your own, as module.Class.
    """

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        *,
        steps: int | None = None,
        attempts: int | None = None,
        seed: int = 0,
        device: str = "cpu",
        batch_size: int = 32,
        network: str | None = None,
    ) -> None:
        loaded = load_model(model, network=import_class(network) if network else None, puzzle=SUDOKU)
        self._solver = Solver(loaded, steps=steps, attempts=attempts, seed=seed, device=device)
        self._solver.solve("4" * 81)  # loads the compiled code, so that no puzzle's time includes that
        self.batch_size, self.device = batch_size, device_of(loaded.network)
        self.fingerprint = f"{weights_checksum(loaded.network)} {steps} {attempts} {seed}"

    def solve(self, problem: str) -> Answer:
        return self.solve_batch([problem])[0]

    def solve_batch(self, problems: list[str]) -> list[Answer]:
        return [
            Answer(result.solution or result.guess, result.steps, {"attempts": result.attempts})
            for result in self._solver.solve_many(problems)
        ]
