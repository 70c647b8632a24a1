"""The plots and tables of ablation.py."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from equisolve.benchmark.statistics import estimate
from equisolve.drawing.figures import new_figure, save_figure

NETWORKS = ("dense", "24-fold", "48-fold")
VARIANTS = (
    *(f"24-fold, 60 s{end}" for end in ("", ", restart walks", ", stickers", ", pairs")),
    "dense, 60 s, pairs",
)
COLOURS = {name: f"C{i}" for i, name in enumerate([*NETWORKS, *VARIANTS])}

Run = dict[str, Any]


def report(results: dict[str, Any], images: Path) -> str:
    """Draw the plots, and return the tables as Markdown."""
    _plot_losses(results, NETWORKS, images / "ablation-symmetry.png", short=True)
    _plot_losses(results, VARIANTS, images / "ablation-data.png", short=False)
    _plot_search(results, images / "ablation-search.png")
    lines = [
        "| Network | Widths | Parameters | Batch | Muon rate | Samples | Loss, by seed |",
        "|---" * 7 + "|",
    ]
    for name, runs in results["runs"].items():
        setting, losses = runs[0]["setting"], ", ".join(f"{run['loss'][-1]:.3f}" for run in runs)
        lines.append(
            f"| {name} | {'/'.join(map(str, setting['widths']))} | {runs[0]['parameters'] / 1e3:.0f}k "
            f"| {setting['batch']:,} | {setting['rates'][0]} "
            f"| {_final(runs, 'samples') / 1e6:.1f}M | {losses} |"
        )
    lines += ["", "| Network | Factor in time | Factor in samples |", "|---" * 3 + "|"]
    for name, factors in results["factors"].items():
        lines.append(f"| {name} | {_factor(factors['seconds'])} | {_factor(factors['samples'])} |")
    lines += ["", "| Network | Search | Solved | Quarter turns | Nodes |", "|---" * 5 + "|"]
    for name, search, rows in _searches(results):
        (mean, margin), solved = _length(rows), sum(row["qtm"] is not None for row in rows)
        nodes = np.mean([row["nodes"] for row in rows]) / 1e3
        lines.append(
            f"| {name} | {search} | {solved}/{len(rows)} | {mean:.2f} ± {margin:.2f} | {nodes:.1f}k |"
        )
    return "\n".join(lines)


def _final(runs: list[Run], key: str) -> float:
    return float(np.mean([run[key][-1] for run in runs]))


def _factor(values: list[Any]) -> str:
    return (
        "not measured" if None in values else f"{np.mean(values):.1f} ({min(values):.1f}–{max(values):.1f})"
    )


def _searches(results: dict[str, Any]) -> list[tuple[str, str, list[Run]]]:
    return [(name, *search) for name, searches in results["search"].items() for search in searches.items()]


def _length(rows: list[Run]) -> tuple[float, float]:
    found = estimate([row["qtm"] for row in rows if row["qtm"] is not None])
    return (found.mean, (found.high or found.mean) - found.mean) if found else (np.nan, np.nan)


def _plot_losses(results: dict[str, Any], names: tuple[str, ...], path: Path, *, short: bool) -> None:
    figure = new_figure(10, 4.2)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, cost, unit in zip(panels, ("samples", "seconds"), (1e6, 1), strict=True):
        for name in names:
            for run in results["runs"][name]:
                label = None if run["seed"] else name
                axes.plot(np.divide(run[cost], unit), run["loss"], color=COLOURS[name], lw=1.1, label=label)
            if short and name in results["short_runs"]:
                ends = np.array(
                    [
                        (run[cost][-1] / unit, run["loss"][-1])
                        for runs in results["short_runs"][name]
                        for run in runs
                    ]
                )
                axes.plot(
                    *ends.T, "o", color=COLOURS[name], ms=4, mfc="white", label=f"{name}, whole short runs"
                )
        if short:
            axes.axhline(_final(results["runs"]["dense"], "loss"), color="0.4", ls=":", label="dense, final")
        axes.set(
            xscale="log", xlabel="million samples" if cost == "samples" else "training seconds on one core"
        )
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 3)), major_formatter=StrMethodFormatter("{x:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.grid(alpha=0.25)
    panels[0].set_ylabel("validation loss (a line for each seed)")
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False, fontsize=9
    )
    save_figure(figure, path)


def _plot_search(results: dict[str, Any], path: Path) -> None:
    searches = _searches(results)[::-1]
    figure = new_figure(8, 4.2)
    axes = figure.add_subplot(xlabel=f"mean quarter turns at beam {results['beam']}, with 95% intervals")
    for y, (name, _, rows) in enumerate(searches):
        mean, margin = _length(rows)
        axes.errorbar(mean, y, xerr=margin, color=COLOURS[name], marker="o", capsize=3)
    axes.set_yticks(range(len(searches)), [f"{name}: {search}" for name, search, _ in searches])
    axes.grid(alpha=0.25)
    save_figure(figure, path)
