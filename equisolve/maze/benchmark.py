"""Test sets of mazes. Every problem is a drawing."""

from collections.abc import Sequence

from equisolve import maze
from equisolve.benchmark.protocols import Case
from equisolve.benchmark.sets import DomainSet
from equisolve.maze.solver import MazeDomain
from equisolve.maze.text import parse_maze
from equisolve.solving.domain import Verdict


class MazeSet(DomainSet):
    """An answer is arrows, or a drawing that holds them. The share solved is also given for each size."""

    def __init__(self, name: str, cases: list[Case]) -> None:
        super().__init__(MazeDomain(), name, cases)

    def check(self, case: Case, solution: str) -> Verdict:
        status = super().check(case, solution).status
        return Verdict(status, dict.fromkeys(self.unanswered(case), status == "solved"))

    def unanswered(self, case: Case) -> dict[str, float | bool]:
        rows, columns = parse_maze(case.problem)[0].shape
        return {f"{rows // 2}×{columns // 2}": False}


class GeneratedMazes(MazeSet):
    """Mazes from `equisolve.maze.generate`.

    Args:
        sizes: Cells a side.
        count: How many of each size.
        loops: Further walls taken out of each.
        seed: Picks the mazes.
    """

    def __init__(
        self, sizes: Sequence[int] = (4, 5), count: int = 100, loops: int = 0, seed: int = 0
    ) -> None:
        made = {size: maze.generate(count, size=size, loops=loops, seed=seed) for size in sizes}
        cases = [Case(f"{size}-{i}", made[size][i], {"size": size}) for i in range(count) for size in made]
        super().__init__(f"mazes with {loops} loops, seed {seed}", cases)
