"""Measure what the results page says about features, and draw its pictures.

It takes the report of `equisolve probe --out runs/probe`, and searches several networks for statements.
"""

import argparse
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from equisolve import probing
from equisolve.drawing.figures import save_figure
from equisolve.probing.plots import plots
from equisolve.probing.tables import tables
from equisolve.runtime.progress import notice
from equisolve.storage.files import header, write_json

ROOT = Path(__file__).parents[2]
MODELS = ["cube-48-v2", "megaminx-60", "minx-1", "minx-2", "minx-3", "minx-4"]
CHECKED = 24


def statements(model: str, states: int) -> dict[str, Any]:
    """Every feature's statement is scored, and the best are checked by edits."""
    notice(f"statements of {model}")
    subject = probing.Subject(model)
    control = probing.Subject(probing.untrained_copy(subject.network), puzzle=subject.puzzle)
    found, chance = (probing.find_statements(one, states=states) for one in (subject, control))
    best = sorted(found, key=lambda feature: -found[feature].r2)[:CHECKED]
    ablations, fresh = probing.Ablations(subject, scrambles=1), subject.deep_states(states // 3, 10, 1)
    checks = [probing.check_statement(ablations, feature, found[feature], fresh) for feature in best]
    row: dict[str, Any] = {"model": model, "features": len(found), "states": states}
    for name, said in (("trained", found.values()), ("untrained", chance.values())):
        median = round(float(np.median([one.r2 for one in said])), 4)
        row[name] = {"good": 0, "partial": 0, **Counter(one.quality for one in said), "median": median}
    row["kinds"] = dict(
        Counter(found[feature].kinds[0] for feature in best if found[feature].kinds).most_common()
    )
    row["effects"] = [round(check.effect, 3) for check in checks if check]
    row["best"] = [[*feature, round(found[feature].r2, 3), found[feature].text] for feature in best[:3]]
    return row


def table(findings: dict[str, Any]) -> str:
    summary = [
        {
            "Network": f"`{row['model']}`",
            "Features": row["features"],
            **{
                title: f"{row['trained'][key]:{style}} ({row['untrained'][key]:{style}})"
                for title, key, style in (
                    ("Good", "good", ""),
                    ("Partial", "partial", ""),
                    ("Median R²", "median", "z.2f"),
                )
            },
            "Effect of edits": float(np.median(row["effects"])) if row["effects"] else None,
            "Commonest first predicate": next(
                (f"{kind} ({count})" for kind, count in row["kinds"].items()), None
            ),
        }
        for row in findings["statements"]
    ]
    lines = []
    for rows in (summary, *findings["tables"].values()):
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
    parser.add_argument("--states", type=int, default=18_000)
    parser.add_argument("--images", type=Path, default=ROOT / "docs/images")
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/probing.json")
    options = parser.parse_args()
    report = probing.Report.load(options.report)
    for name, figure in plots(report).items():
        save_figure(figure, options.images / f"probe-{name}.png")
    findings = {
        "about": report.about,
        "tables": {name: tables(report)[name] for name in ("kept", "milestones", "layers", "probes")},
        "statements": [statements(model, options.states) for model in options.models],
    }
    write_json(options.out, header("probing-findings", 1) | findings)
    print(table(findings))


if __name__ == "__main__":
    main()
