"""The share of cases solved at each scramble depth, as a table and as a plot."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from equisolve.benchmark.results import Results
from equisolve.benchmark.sets import DomainSet
from equisolve.benchmark.statistics import Estimate, estimate
from equisolve.drawing.figures import literal, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class DepthSet(DomainSet):
    """A test set that also reports the share solved at each scramble depth, if its cases have depths."""

    def tables(self, results: Results) -> dict[str, list[dict[str, Any]]]:
        rows = [
            {"solver": name, **{str(depth): rate.mean for depth, rate in rates.items()}}
            for name, rates in rates_by_depth(results).items()
        ]
        return {"solved_by_depth": rows} if rows else {}

    def plots(self, results: Results) -> dict[str, Figure]:
        if not rates_by_depth(results):
            return {}
        return {"solve_rate_vs_depth": solve_rate_against_depth(results, f"{self.domain.unit}s")}


def rates_by_depth(results: Results) -> dict[str, dict[int, Estimate]]:
    """Each solver's share solved at each depth. Empty if the cases have no depths."""
    outcomes: dict[str, dict[int, list[bool]]] = {}
    for row in results.rows:
        if isinstance(row["facts"].get("depth"), int | float) and row["status"] != "invalid":
            by_depth = outcomes.setdefault(row["solver"], {})
            by_depth.setdefault(row["facts"]["depth"], []).append(row["status"] == "solved")
    return {
        solver: {depth: rate for depth in sorted(by_depth) if (rate := estimate(by_depth[depth]))}
        for solver, by_depth in outcomes.items()
    }


def solve_rate_against_depth(results: Results, cases: str = "cases") -> Figure:
    """A line for each solver, with its 95% band."""
    figure, axes = titled_axes(results, "scramble depth", "share solved", cases)
    for number, (name, rates) in enumerate(rates_by_depth(results).items()):
        means, lows, highs, _ = zip(*rates.values(), strict=True)
        [line] = axes.plot(list(rates), means, marker="osv^Dx+"[number % 7], mfc="none", label=literal(name))
        axes.fill_between(list(rates), lows, highs, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set_ylim(-0.02, 1.02)
    axes.locator_params(axis="x", integer=True)
    if min(rates) > 0 and max(rates) > 40:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set_xticks([x for x in (1, 2, 3, 5, 10, 20, 50, 100, 1000) if min(rates) <= x <= max(rates)])
    figure.legend(loc="outside right upper", fontsize=8, frameon=False)
    return figure


def titled_axes(results: Results, xlabel: str, ylabel: str, cases: str = "cases") -> tuple[Figure, Axes]:
    figure = new_figure(8.5, 4.5)
    axes = figure.add_subplot(xlabel=xlabel, ylabel=ylabel, title=title_of(results, cases))
    axes.grid(alpha=0.25)
    return figure, axes


def title_of(results: Results, cases: str) -> str:
    return literal(f"{results.test_set}: {len(results.rows_of(results.solvers[0]['name'])):,} {cases}")
