"""Test sets of mazes. Every problem is a drawing."""

from collections.abc import Sequence

from equisolve import maze
from equisolve.benchmark.protocols import Case
from equisolve.benchmark.sets import DomainSet
from equisolve.maze.solver import MazeDomain
from equisolve.maze.text import parse_maze
from equisolve.solving.domain import Verdict


class MazeSet(DomainSet):
    """A test set of mazes, which also reports the share solved at each size.

    An answer is a list of arrows, or a drawing of the maze with the arrows in it.

    Args:
        name: The set's name in tables and plots.
        cases: The cases, each with a maze's drawing as its problem.
    """

    def __init__(self, name: str, cases: list[Case]) -> None:
        super().__init__(MazeDomain(), name, cases)

    def check(self, case: Case, solution: str) -> Verdict:
        """Follow the path in ``solution`` through the maze of ``case``, and record it under its size."""
        status = super().check(case, solution).status
        return Verdict(status, dict.fromkeys(self.unanswered(case), status == "solved"))

    def unanswered(self, case: Case) -> dict[str, float | bool]:
        """Return the metrics of a ``case`` with no answer, which is a failure at its size."""
        rows, columns = parse_maze(case.problem)[0].shape
        return {f"{rows // 2}×{columns // 2}": False}


class GeneratedMazes(MazeSet):
    """A test set of square mazes from `equisolve.maze.generate`.

    Args:
        sizes: The side lengths, in cells.
        count: The number of mazes of each size.
        loops: The number of extra walls removed from each maze, each of which makes a loop.
        seed: The seed of the generator.
    """

    def __init__(
        self, sizes: Sequence[int] = (4, 5), count: int = 100, loops: int = 0, seed: int = 0
    ) -> None:
        made = {size: maze.generate(count, size=size, loops=loops, seed=seed) for size in sizes}
        cases = [Case(f"{size}-{i}", made[size][i], {"size": size}) for i in range(count) for size in made]
        super().__init__(f"mazes with {loops} loops, seed {seed}", cases)
