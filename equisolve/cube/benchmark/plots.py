"""Plots of cube benchmarks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from equisolve.benchmark.depths import title_of, titled_axes
from equisolve.benchmark.results import Results
from equisolve.benchmark.statistics import Estimate
from equisolve.drawing.figures import literal, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Published(NamedTuple):
    """Another solver's published results, as mean node counts and mean solution lengths."""

    name: str
    nodes: Sequence[float]
    lengths: Sequence[float]
    marker: str


# Mean quarter turns on all 1,000 cubes, from kyo-takano/efficientcube and forestagostinelli/DeepCubeA.
DEEPCUBEA_RESULTS = (
    Published(
        "EfficientCube",  # beams 2⁷ to 2¹⁸
        (2984, 5630, 10802, 20943, 40322, 77606, 150901, 294988, 565998, 1102074, 2167733, 4181483),
        (25.179, 24.397, 23.791, 23.295, 22.911, 22.555, 22.219, 21.971, 21.753, 21.553, 21.405, 21.259),
        "s",
    ),
    Published("EfficientCube's 62-minute notebook", (46e3,), (25.49,), "D"),
    Published("DeepCubeA", (8.19e6,), (21.35,), "^"),
)
_UNITS = {"qtm": "quarter turns", "htm": "half turns"}

Series = dict[str, list[dict[str, Estimate]]]


def length_against_nodes(results: Results, metric: str, published: Sequence[Published] = ()) -> Figure | None:
    """Plot mean solution length against network evaluations, or return None if nothing was solved.

    Each series is one line. A solver that counts no nodes is drawn as a horizontal line.
    """
    if not (series := _series(results, metric)):
        return None
    figure, axes = titled_axes(
        results, "mean network evaluations a cube", f"mean length in {_UNITS[metric]}", "cubes"
    )
    _draw_series(axes, series, "nodes", metric)
    for name, xs, ys, marker in published:
        style = "-" if len(xs) > 1 else "none"
        axes.plot(xs, ys, color="0.45", marker=marker, mfc="white", ls=style, label=f"{name} (published)")
    optima = [row["facts"].get(f"optimal_{metric}") for row in results.rows_of(results.solvers[0]["name"])]
    if optima and None not in optima:
        axes.axhline(sum(optima) / len(optima), color="black", ls=":", label="optimal")
        axes.set_ylim(bottom=min(axes.get_ylim()[0], sum(optima) / len(optima) - 0.2))
    figure.legend(loc="outside right upper", fontsize=8, frameon=False)
    return figure


def length_against_seconds(results: Mapping[str, Results]) -> Figure | None:
    """Plot mean length against time, in one panel for each metric, or return None if nothing was solved."""
    if not all(panels := [_series(part, metric) for metric, part in results.items()]):
        return None
    figure = new_figure(5 * len(panels), 4.2)
    for number, ((metric, part), series) in enumerate(zip(results.items(), panels, strict=True), start=1):
        axes = figure.add_subplot(1, len(panels), number, xlabel="mean seconds a cube")
        axes.set(ylabel=f"mean length in {_UNITS[metric]}", title=title_of(part, "cubes"))
        axes.grid(alpha=0.25)
        _draw_series(axes, series, "seconds", metric)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.legend(fontsize=8, frameon=False)
    return figure


def _series(results: Results, metric: str) -> Series:
    series: Series = {}
    for solver in results.solvers:
        if metric in (found := results.estimates(solver["name"])):
            series.setdefault(solver["series"], []).append(found)
    return series


def _draw_series(axes: Axes, series: Series, cost: str, metric: str) -> None:
    for number, (name, points) in enumerate(series.items()):
        colour = f"C{number}"
        counted = sorted((p for p in points if cost in p and p[cost].mean > 0), key=lambda p: p[cost].mean)
        if not counted:
            for index, point in enumerate(points):
                axes.axhline(
                    point[metric].mean, color=colour, ls="--", label=None if index else literal(name)
                )
            continue
        costs, lengths = [p[cost].mean for p in counted], [p[metric].mean for p in counted]
        margins = [(p[metric].high or p[metric].mean) - p[metric].mean for p in counted]
        axes.errorbar(costs, lengths, margins, color=colour, marker="o", capsize=2, label=literal(name))
        axes.set_xscale("log")
        for x, y, point in zip(costs, lengths, counted, strict=True):
            if point["solved"].mean < 1:  # a mean over the solved cubes alone flatters a solver
                share = f"{point[metric].n}/{point['solved'].n} solved"
                axes.annotate(share, (x, y), (6, 4), textcoords="offset points", color=colour, fontsize=8)
