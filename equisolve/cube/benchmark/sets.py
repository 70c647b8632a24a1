"""Test sets of cubes. Every problem is 54 facelets, so no solver sees a scramble that it could reverse."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal

from equisolve.benchmark.depths import DepthSet
from equisolve.benchmark.downloads import Download
from equisolve.benchmark.protocols import Case
from equisolve.benchmark.results import Results
from equisolve.benchmark.sets import record_case
from equisolve.cube import apply_moves, random_scrambles, random_states, to_facelets
from equisolve.cube.benchmark import plots as cube_plots
from equisolve.cube.domain import CubeDomain
from equisolve.cube.geometry import SOLVED
from equisolve.cube.puzzle import Metric
from equisolve.errors import InputError
from equisolve.records.record import Record
from equisolve.solving.domain import Verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEEPCUBEA = Download(
    "https://raw.githubusercontent.com/kyo-takano/efficientcube/"
    "976d02b0de3a7cdf3fc7a4f9d80e082f65eafbd5/data/deepcubea-dataset--cube3.json",
    "b63b6ea12fed06cf6682115cbeee8b90fa27a80988764eb738060c84e716a8b0",
)
_FACTS = ("depth", "optimal_qtm", "optimal_htm")


class CubeSet(DepthSet):
    """Base class of the cube's test sets.

    An answer is face turns separated by spaces. Adjacent turns of a face are merged before they are counted.
    """

    published: Sequence[cube_plots.Published] = ()

    def __init__(self, name: str, cases: list[Case]) -> None:
        super().__init__(CubeDomain(), name, cases)

    def check(self, case: Case, solution: str) -> Verdict:
        """Replay a solution, and report its lengths and their gaps to the optimum, where that is known."""
        verdict = super().check(case, solution)
        metrics = dict(verdict.metrics)
        for metric, length in verdict.metrics.items():
            if (best := case.facts.get(f"optimal_{metric}")) is not None:
                metrics |= {f"{metric} gap": length - best, f"{metric} optimal": length <= best}
        return Verdict(verdict.status, metrics)

    def plots(self, results: Results) -> dict[str, Figure]:
        """Plot length against nodes and seconds, and solve rate against depth, where there is data."""
        figures = {
            "length_vs_nodes": cube_plots.length_against_nodes(results, "qtm", self.published),
            "length_vs_nodes_htm": cube_plots.length_against_nodes(results, "htm"),
            "length_vs_seconds": cube_plots.length_against_seconds({"qtm": results, "htm": results}),
        }
        return {name: figure for name, figure in figures.items() if figure} | super().plots(results)


class RandomCubes(CubeSet):
    """A test set of cubes drawn uniformly from all solvable ones.

    Args:
        count: The number of cubes.
        seed: The random seed that selects them.

    Example:
        >>> [len(case.problem) for case in RandomCubes(2).cases()]
        [54, 54]
    """

    def __init__(self, count: int = 100, seed: int = 0) -> None:
        cases = [Case(str(i), to_facelets(state)) for i, state in enumerate(random_states(count, seed=seed))]
        super().__init__(f"random cubes, seed {seed}", cases)


class Scrambles(CubeSet):
    """A test set of random scrambles of several lengths, in which no move cancels another.

    A scramble's length, or depth, is an upper bound on the cube's distance from solved.

    Args:
        depths: The scramble lengths.
        count: The number of scrambles of each length.
        metric: "qtm" scrambles with quarter turns only, and "htm" with half turns too.
        seed: The random seed that selects the scrambles.

    Example:
        >>> [case.facts["depth"] for case in Scrambles([1, 5], count=2).cases()]
        [1, 5, 1, 5]
    """

    def __init__(
        self,
        depths: Sequence[int] = tuple(range(1, 21)),
        count: int = 100,
        metric: Metric = "qtm",
        seed: int = 0,
    ) -> None:
        scrambles = {
            depth: random_scrambles(count, depth, metric=metric, seed=seed << 16 | abs(depth))
            for depth in depths
        }
        cases = [  # depths take turns, so that a limit keeps all of them
            Case(f"d{depth}-{i}", apply_moves(SOLVED, scrambles[depth][i]), {"depth": depth})
            for i in range(count)
            for depth in scrambles
        ]
        super().__init__(f"{metric} scrambles, seed {seed}", cases)


class CubeFile(CubeSet):
    """A test set read from any file that `equisolve cube solve --file` accepts.

    A row that cannot be read is reported as an invalid case.

    Args:
        path: A text, CSV, TSV or JSON file. Columns named id, depth, optimal_qtm and optimal_htm are used
            where present.
    """

    def __init__(self, path: str) -> None:
        super().__init__(str(path), [record_case(record, _problem) for record in CubeDomain().records(path)])


class PublicCubes(CubeSet):
    """A published test set, read from a file that you have downloaded to the data folder.

    Args:
        name: The set's name. The only one is "deepcubea", the 1,000 cubes of Agostinelli et al., in the form
            of Takano's optimal-length scrambles.
        folder: The data folder. By default $EQUISOLVE_DATA, or else ./data.

    Raises:
        InputError: If the file is missing or fails its checksum. The message says where to download it.
    """

    published = cube_plots.DEEPCUBEA_RESULTS

    def __init__(self, name: Literal["deepcubea"] = "deepcubea", folder: str | None = None) -> None:
        if name != "deepcubea":
            raise InputError(f"unknown public set {name!r}; the only one is deepcubea")
        cases = [
            Case(str(i), apply_moves(SOLVED, scramble), {"optimal_qtm": len(scramble.split())})
            for i, scramble in enumerate(json.loads(DEEPCUBEA.read(folder)))
        ]
        super().__init__(name, cases)


def _problem(record: Record) -> tuple[str, dict[str, int | None]]:
    facelets = CubeDomain().problem(record).facelets
    facts = {name: _whole(record.fields.get(name), record.located(name)) for name in _FACTS}
    return facelets, facts


def _whole(value: Any, place: str) -> int | None:
    """None for a value that is missing, however the user's tool spells that."""
    text = str(value).strip()
    if text.lower() in ("", "-", "?", "na", "n/a", "nan", "none", "null"):
        return None
    with suppress(ValueError):
        if (number := float(re.sub(r",(?=0{1,2}$)", ".", text))).is_integer() and 0 <= number < 1e6:
            return int(number)
    raise InputError(f"{place} should be a whole number, not {text[:20]!r}")
