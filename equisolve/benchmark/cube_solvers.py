"""Our networks as benchmark solvers."""

from dataclasses import replace
from typing import Any

from equisolve.benchmark.protocols import Answer
from equisolve.cayley import Beam, endgame_table
from equisolve.cube import Solver
from equisolve.errors import InputError
from equisolve.io.classes import import_class
from equisolve.models.files import weights_checksum


class CubeNetwork:
    """A trained network and one search of a fixed width, with no retry.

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
    ) -> None:
        settings = fixed_search(
            greedy, plain, width=beam, value=value, inverse=inverse, table_depth=table_depth
        )
        kind = import_class(network) if network else None
        self._solver = Solver(model, beam=settings, greedy=greedy, device=device, network=kind)
        if settings:
            endgame_table(self._solver.cube, settings.table_depth, self._solver.device)  # before any timing
        self.batch_size = batch_size
        self.fingerprint = f"{weights_checksum(self._solver.network)} {self._solver.settings}"

    def solve(self, problem: str) -> Answer:
        return self.solve_batch([problem])[0]

    def solve_batch(self, problems: list[str]) -> list[Answer]:
        return [Answer(result.solution, result.nodes) for result in self._solver.solve_many(problems)]


def fixed_search(greedy: bool, plain: bool, **given: Any) -> Beam | None:
    """A beam with the settings that are not None; or None, for greedy rollout."""
    changes = {name: setting for name, setting in given.items() if setting is not None}
    if greedy and (changes or plain):
        raise InputError("greedy rollout has no beam, so it takes no beam settings")
    return None if greedy else replace(Beam.plain() if plain else Beam(), **changes)
