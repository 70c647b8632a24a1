"""Plots of Sudoku benchmarks."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from equisolve.benchmark.depths import titled_axes
from equisolve.benchmark.results import Results
from equisolve.drawing.figures import literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def solved_against_steps(results: Results) -> Figure:
    """Plot the share solved by each step. A solver that counts no steps is drawn as a horizontal line."""
    figure, axes = titled_axes(results, "steps (network evaluations)", "share solved", "puzzles")
    axes.set(xscale="log", ylim=(-0.02, 1.02))
    count = len(results.rows_of(results.solvers[0]["name"]))
    for number, solver in enumerate(results.solvers):
        rows, label = results.rows_of(solver["name"]), literal(solver["name"])
        solved = [row["nodes"] or 1 for row in rows if row["status"] == "solved"]
        if most := max((row["nodes"] or 0 for row in rows), default=0):
            steps = np.unique([1, *solved, most])
            shares = np.searchsorted(sorted(solved), steps, side="right") / count
            axes.step(steps, shares, "o-", where="post", markevery=[-1], color=f"C{number}", label=label)
        else:
            axes.axhline(len(solved) / max(1, count), color=f"C{number}", ls="--", label=label)
    figure.legend(loc="outside right upper", fontsize=8, frameon=False)
    return figure
