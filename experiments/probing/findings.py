"""Measure what the results page says about the networks, and draw its pictures.

It takes the report of `equisolve probe --out runs/probe`, and adds an account of the megaminx's stages.
"""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import Any

from equisolve import probing
from equisolve.drawing.figures import save_figure
from equisolve.probing.layers.linear import untrained_subject
from equisolve.probing.layers.plans import ORDINALS
from equisolve.probing.reports.plots import plots
from equisolve.probing.reports.tables import tables
from equisolve.runtime.progress import notice
from equisolve.storage.files import header, write_json

ROOT = Path(__file__).parents[2]
MODELS = ["minx-1", "minx-2", "minx-3", "minx-4"]

Row = dict[str, Any]


def account(model: str, effort: float) -> Row:
    """A network's program, plan and statements, without the rest of a report."""
    notice(model)
    subject, scaled = probing.Subject(model), probing.ProbeSettings(effort=effort).scaled
    scrambles = scaled(48, 1)
    explanation = probing.explain_policy(
        subject, width=scaled(64, 1), states=scaled(1100), scrambles=scrambles
    )
    found, chance = (
        probing.find_statements(one, states=scaled(18_000))
        for one in (subject, untrained_subject(subject, 0))
    )
    best = max(found.values(), key=lambda statement: statement.r2)
    return {
        "model": model,
        "solves": probing.Ablations(subject, scrambles=scrambles).performance().solve_rate,
        "program": explanation.as_data(),
        "plan": asdict(probing.find_plan(subject, states=scaled(30_000))),
        "statements": {
            "features": len(found),
            **{
                quality + suffix: sum(statement.quality == quality for statement in said.values())
                for suffix, said in (("", found), (", untrained", chance))
                for quality in ("good", "partial")
            },
        },
        "best": [best.r2, best.text],
    }


def summary(network: Row) -> Row:
    program, said = network["program"], network["statements"]
    last = program["by_ahead"][-1]
    return {
        "Network": f"`{network['model']}`",
        "Explained": f"{program['explained']:.2f} ± {1.96 * program['error']:.2f}",
        "Median state": program["median"],
        "Idle moves alone": program["by_idle"],
        "Untrained": last["explained, untrained"],
        "Same move": last["agreement"],
        "Program solves": last["solves"],
        "Network solves": network["solves"],
        "Features": said["features"],
        **{name.title(): f"{said[name]} ({said[f'{name}, untrained']})" for name in ("good", "partial")},
    }


def best_readings(network: Row) -> list[Row]:
    model, plan = network["model"], network["plan"]
    names = {"network": f"`{model}`", "input": f"the input of `{model}`", "control": f"`{plan['control']}`"}
    return [
        {"Read from": name, **{move: max(row[move] for row in rows) for move in ORDINALS}}
        for source, name in names.items()
        if (rows := [row for row in plan["readings"] if row["source"] == source])
    ]


def table(findings: Row) -> str:
    networks, lines = findings["networks"], []
    readings = [row for network in networks for row in best_readings(network)]
    for rows in (list(map(summary, networks)), readings, *findings["tables"].values()):
        lines += [f"| {' | '.join(rows[0])} |", "|---" * len(rows[0]) + "|"]
        for row in rows:
            cells = (
                f"{v:z.2f}" if isinstance(v, float) else "–" if v is None else str(v) for v in row.values()
            )
            lines.append(f"| {' | '.join(cells)} |")
        lines.append("")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--report", type=Path, default=Path("runs/probe/report.json"))
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--effort", type=float, default=1)
    parser.add_argument("--images", type=Path, default=ROOT / "docs/images")
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/probing.json")
    options = parser.parse_args()
    report = probing.Report.load(options.report)
    for name, figure in plots(report).items():
        save_figure(figure, options.images / f"probe-{name}.png")
    about, found = report.about, tables(report)
    networks = [account(model, options.effort) for model in options.models]
    if report.program:
        own = {"program": report.program, "plan": report.plan, "statements": found["statements"][-1]}
        networks.insert(0, {"model": about["model"], "solves": about["solve_rate"], **own})
    shown = {name: found[name] for name in ("by_ahead", "patches", "kept", "milestones") if name in found}
    findings = {"about": about, "tables": shown, "networks": networks}
    write_json(options.out, header("probing-findings", 2) | findings)
    print(table(findings))


if __name__ == "__main__":
    main()
