"""A report's findings as flat tables, for the page and for wandb."""

import numpy as np

from equisolve.probing.features.descriptions import favoured_move
from equisolve.probing.features.statements import GOOD, PARTIAL
from equisolve.probing.reports.findings import findings
from equisolve.probing.reports.report import Report, Row
from equisolve.probing.uncertainty import mean_of


def tables(report: Report) -> dict[str, list[Row]]:
    found = {
        "findings": [{"finding": sentence} for sentence in findings(report)],
        **{name: report.program.get(name, []) for name in ("by_ahead", "by_depth", "by_score")},
        **{name: report.plan.get(name, []) for name in ("readings", "patches")},
        "statements": _statements(report),
        "features": [_feature(row) for row in report.features],
        "kept": report.kept,
        "milestones": [_milestones(row) for row in report.stages],
        "energy": [{"point": point, **shares} for point, shares in report.energy.items()],
        "probes": _probes(report, "r2"),
        "probes_within_depth": _probes(report, "within_depth"),
    }
    return {name: rows for name, rows in found.items() if rows}


def fires(feature: Row) -> bool:
    """An older report gave examples even to a feature that is always 0."""
    return bool(feature["examples"] and feature["examples"][0]["activation"])


def _statements(report: Report) -> list[Row]:
    """For each probe point and for all, how many features have a statement, beside the untrained copy."""
    stated, lines = [row for row in report.features if "statement" in row], []
    for point in [*report.about["channels"], "all"] if stated else []:
        rows = [row for row in stated if point in (row["point"], "all")]
        line: Row = {"point": point, "features": len(rows)}
        for name, scores in (
            ("", np.array([row["statement"]["r2"] for row in rows])),
            (", untrained", np.array([row["untrained_r2"] for row in rows])),
        ):
            line[f"good{name}"] = int((scores >= GOOD).sum())
            line[f"partial{name}"] = int(((scores >= PARTIAL) & (scores < GOOD)).sum())
            line[f"median R²{name}"] = float(np.median(scores))
        lines.append(line)
    return lines


def _feature(row: Row) -> Row:
    firing, said, check = np.array(row["firing"]), row.get("statement", {}), row.get("check") or {}
    return {
        "point": row["point"],
        "channel": row["channel"],
        "statement": said.get("text"),
        "quality": said.get("quality"),
        "R²": said.get("r2"),
        "R² error": said.get("error"),
        "edit effect": check.get("effect"),
        "edit effect error": check.get("effect_error"),
        "loss": row["loss"],
        "loss error": row.get("loss_error"),
        "solve rate": row.get("solve_rate"),
        "solve rate error": row.get("solve_rate_error"),
        "top": row["examples"][0]["activation"] if fires(row) else None,
        "depth": float(firing @ np.arange(1, len(firing) + 1) / firing.sum()) if firing.any() else None,
        **{name: row[name] for name in ("pieces", "home", "joined", "turned")},
        "promotes": favoured_move(row["moves"]) if fires(row) else None,
    }


def _probes(report: Report, score: str) -> list[Row]:
    lines: dict[tuple[str, str], Row] = {}
    for row in report.probes:
        source, point = row["source"], row["point"]
        lines.setdefault((source, point), {"source": source, "point": point})[row["quantity"]] = row[score]
    return list(lines.values())


def _milestones(row: Row) -> Row:
    solved = f"{len(row['lengths'])}/{row['attempted']}"
    means = {name: mean_of(left) for name, left in row["milestones"].items()}
    return {"solver": row["solver"], "solved": solved, "length": mean_of(row["lengths"]), **means}
