"""A report's pictures."""

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from equisolve.drawing.figures import literal, new_figure
from equisolve.probing.features.descriptions import favoured_move
from equisolve.probing.layers.plans import ORDINALS
from equisolve.probing.reports.diagrams import Diagram
from equisolve.probing.reports.report import Report, Row
from equisolve.probing.reports.tables import fires

_STYLES = {"network": ("C0", "-"), "Kociemba": ("C1", "-")}
_GALLERY = (6, 5)  # the most points, and features at each
_LONGEST = 22  # characters of a name


def plots(report: Report) -> dict[str, Figure]:
    wanted = {
        "program": (_program, report.program),
        "plan": (_plan, report.plan),
        "features": (_gallery, any(map(fires, report.features))),
        "stages": (_stages, report.stages),
    }
    return {name: draw(report) for name, (draw, found) in wanted.items() if found}


def _name(text: str) -> str:
    """A user's name as a label. A long one loses its middle, since names tend to differ at their ends."""
    half = _LONGEST // 2
    return literal(text if len(text) <= _LONGEST else f"{text[:half]}…{text[1 - half :]}")


def _draw(axes: Axes, layout: Diagram, example: Row) -> None:
    """Draw a state, and fade the pieces that the feature does not depend on."""
    lit = {at for piece in example["pieces"] for at in layout["slots"][piece["slot"]]}
    axes.add_collection(PolyCollection(layout["ignored"], facecolors="none", edgecolors="#eeeeee"))
    text = example["facelets"]
    colours = (text.split() if " " in text else text)[-len(layout["polygons"]) :]
    stickers = [
        (polygon, layout["palette"][c]) for polygon, c in zip(layout["polygons"], colours, strict=True)
    ]
    for alpha, shapes in (
        (0.16, [*layout.get("centres", []), *(one for at, one in enumerate(stickers) if at not in lit)]),
        (1, [stickers[at] for at in lit]),
    ):
        if filled := [(polygon, fill) for polygon, fill in shapes if fill != "none"]:
            polygons, fills = zip(*filled, strict=True)
            axes.add_collection(
                PolyCollection(polygons, facecolors=fills, edgecolors="#222222", lw=0.5, alpha=alpha)
            )
    for x, y, text in layout["labels"]:
        axes.text(x, y, literal(text), ha="center", va="center", fontsize=5)
    axes.autoscale_view()
    axes.set(aspect="equal", frame_on=False, xticks=[], yticks=[])
    axes.invert_yaxis()


def _gallery(report: Report) -> Figure:
    """Draw the features whose ablation raises the loss most, each as its most activating state."""
    points, across = list(report.about["channels"])[: _GALLERY[0]], _GALLERY[1]
    figure = new_figure(2.0 * across, 1.9 * len(points))
    for down, point in enumerate(points):
        rows = [row for row in report.features if row["point"] == point and fires(row)]
        rows.sort(key=lambda row: -row["loss"])
        for place, row in enumerate(rows[:across], start=1):
            example, axes = row["examples"][0], figure.add_subplot(len(points), across, down * across + place)
            _draw(axes, report.layouts["own"], example)
            move = favoured_move(row["moves"])
            axes.set_title(
                f"{_name(point)} #{row['channel']}" + (f"\n→ {_name(move)}" if move else ""), fontsize=9
            )
    return figure


def _program(report: Report) -> Figure:
    figure = new_figure(8.5, 3.4)
    panels = zip(
        figure.subplots(1, 2, sharey=True), ("by_ahead", "by_depth"), ("moves ahead", "walk"), strict=True
    )
    for axes, table, key in panels:
        rows = report.program[table]
        for measure, label, style in (
            ("explained", "variance explained", "C0o-"),
            ("agreement", "same move", "C1o-"),
            ("explained, untrained", "variance explained, untrained", "C0:"),
            ("agreement, untrained", "same move, untrained", "C1:"),
        ):
            axes.plot(
                [row[key] for row in rows], [row[measure] for row in rows], style, label=label, markersize=4
            )
        axes.grid(alpha=0.25)
    figure.axes[0].set(xlabel="moves ahead", ylabel="share, on held-out states")
    figure.axes[1].set(xlabel="moves of the random walk")
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=4, fontsize=8, frameon=False
    )
    return figure


def _plan(report: Report) -> Figure:
    rows, colours = report.plan["readings"], {"network": "C0", "input": "0.4", "control": "C1"}
    figure = new_figure(9.5, 1.1 + 0.24 * min(len(rows), 100))
    for axes, move in zip(figure.subplots(1, len(ORDINALS), sharex=True, sharey=True), ORDINALS, strict=True):
        axes.barh(
            range(len(rows)), [row[move] for row in rows], color=[colours[row["source"]] for row in rows]
        )
        axes.set(title=f"{move} move", xlabel="share read rightly")
        axes.grid(axis="x", alpha=0.25)
    names = [("control: " if row["source"] == "control" else "") + _name(row["point"]) for row in rows]
    axes.set_yticks(range(len(rows)), names)
    axes.invert_yaxis()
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
