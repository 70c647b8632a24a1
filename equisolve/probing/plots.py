"""A report's pictures."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from equisolve.drawing.figures import literal, new_figure
from equisolve.probing.diagrams import Diagram
from equisolve.probing.report import Report, Row

_STYLES = {"network": ("C0", "-"), "Kociemba": ("C1", "-")}
_GALLERY = (6, 5)  # the most points, and features at each


def plots(report: Report) -> dict[str, Figure]:
    wanted = {
        "features": (_gallery, True),
        "probes": (_probes, report.probes),
        "stages": (_stages, report.stages),
        "energy": (_energy, report.about["group"] > 1),
    }
    return {name: draw(report) for name, (draw, found) in wanted.items() if found}


def _draw(axes: Axes, layout: Diagram, example: Row) -> None:
    """Draw a state, and fade the pieces that the feature does not depend on."""
    lit = {at for piece in example["pieces"] for at in layout["slots"][piece["slot"]]}
    axes.add_collection(PolyCollection(layout["ignored"], facecolors="none", edgecolors="#eeeeee"))
    text = example["facelets"]
    colours = (text.split() if " " in text else text)[-len(layout["polygons"]) :]
    for at, (polygon, colour) in enumerate(zip(layout["polygons"], colours, strict=True)):
        fill, alpha = layout["palette"][colour], 1 if at in lit else 0.16
        if fill != "none":
            axes.fill(*np.transpose(polygon), facecolor=fill, edgecolor="#222222", linewidth=0.5, alpha=alpha)
    for x, y, text in layout["labels"]:
        axes.text(x, y, literal(text), ha="center", va="center", fontsize=5)
    axes.autoscale_view()
    axes.set(aspect="equal", frame_on=False, xticks=[], yticks=[])
    axes.invert_yaxis()


def _gallery(report: Report) -> Figure:
    """Draw the features whose ablation raises the loss most, each as its most activating state."""
    points, across = list(report.about["channels"])[: _GALLERY[0]], _GALLERY[1]
    figure = new_figure(2.0 * across, 1.75 * len(points))
    for down, point in enumerate(points):
        rows = sorted((row for row in report.features if row["point"] == point), key=lambda row: -row["loss"])
        for place, row in enumerate(rows[:across], start=1):
            example, axes = row["examples"][0], figure.add_subplot(len(points), across, down * across + place)
            _draw(axes, report.layouts["own"], example)
            move = max(row["moves"], key=row["moves"].get)
            axes.set_title(literal(f"{point} #{row['channel']} → {move}"), fontsize=9)
    return figure


def _probes(report: Report) -> Figure:
    quantities = list(dict.fromkeys(row["quantity"] for row in report.probes))
    points, figure = list(report.about["channels"]), new_figure(2.3 * len(quantities), 3.6)
    for axes, quantity in zip(figure.subplots(1, len(quantities), sharey=True), quantities, strict=True):
        for source, colour in (("trained", "C0"), ("untrained", "C1"), ("input", "0.3")):
            rows = [row for row in report.probes if (row["source"], row["quantity"]) == (source, quantity)]
            scores = np.array([row["r2"] for row in rows], float)
            if source == "input":
                axes.plot([0, len(points) - 1], scores.repeat(2), "_--", color=colour, label="raw input")
            else:
                axes.plot(scores, "o-", color=colour, markersize=4, label=source)
        axes.set_xticks(range(len(points)), map(literal, points), rotation=60, ha="right", fontsize=8)
        axes.set(title=quantity, ylim=(-0.05, 1.05))
        axes.grid(alpha=0.25)
    figure.axes[0].set_ylabel("held-out R²")
    figure.axes[0].legend(fontsize=8, frameon=False, loc="lower left")
    return figure


def _stages(report: Report) -> Figure:
    names = list(report.stages[-1]["curves"])
    figure = new_figure(2.9 * len(names), 3.4)
    for axes, name in zip(figure.subplots(1, len(names)), names, strict=True):
        for row in report.stages:
            if row["curves"]:
                colour, style = _STYLES.get(row["solver"], ("0.3", "--"))
                label = f"{row['solver']} ({len(row['lengths'])})"
                axes.plot(row["curves"][name], style, color=colour, label=label)
        axes.set(title=name, xlabel="quarter turns left")
        axes.invert_xaxis()
        axes.grid(alpha=0.25)
    figure.axes[0].legend(fontsize=8, frameon=False)
    return figure


def _energy(report: Report) -> Figure:
    figure, labels = new_figure(8.5, 1.2 + 0.35 * len(report.energy)), list(map(literal, report.energy))
    axes, left = figure.add_subplot(xlabel="share of variance", xlim=(0, 1)), np.zeros(len(labels))
    for irrep in report.energy["white noise"]:
        shares = np.array([layer[irrep] for layer in report.energy.values()])
        axes.barh(labels, shares, left=left, label=irrep)
        left += shares
    axes.invert_yaxis()
    figure.legend(loc="outside right upper", fontsize=8, frameon=False)
    return figure
