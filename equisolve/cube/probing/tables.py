"""A report's findings as flat tables, for the page and for wandb."""

import numpy as np

from equisolve.cube.probing.report import Report, Row


def tables(report: Report) -> dict[str, list[Row]]:
    return {
        "features": [_feature(row) for row in report.features],
        "layers": _layers(report),
        "energy": [{"point": point, **shares} for point, shares in report.energy.items()],
        "probes": _probes(report, "r2"),
        "probes_within_depth": _probes(report, "within_depth"),
        "kept": report.kept,
        "milestones": [_milestones(row) for row in report.stages],
    }


def _feature(row: Row) -> Row:
    firing = np.array(row["firing"])
    return {
        "point": row["point"],
        "channel": row["channel"],
        "loss": row["loss"],
        "solve rate": row["solve_rate"],
        "top": row["examples"][0]["activation"],
        "depth": float(firing @ np.arange(1, len(firing) + 1) / firing.sum()) if firing.any() else None,
        **{name: row[name] for name in ("pieces", "home", "joined", "turned")},
        "promotes": max(row["moves"], key=row["moves"].get),
    }


def _layers(report: Report) -> list[Row]:
    layers = []
    for point, channels in report.about["channels"].items():
        rows = [row for row in report.features if row["point"] == point]
        means = {
            name: float(np.mean(values))
            if (values := [r[name] for r in rows if r[name] is not None])
            else None
            for name in ("loss", "solve_rate", "pieces", "home", "joined", "turned")
        }
        named = {name.replace("_", " "): mean for name, mean in means.items()}
        layers.append({"point": point, "channels": channels, "described": len(rows), **named})
    return layers


def _probes(report: Report, score: str) -> list[Row]:
    lines: dict[tuple[str, str], Row] = {}
    for row in report.probes:
        line = lines.setdefault(
            (row["source"], row["point"]), {"source": row["source"], "point": row["point"]}
        )
        line[row["quantity"]] = row[score]
    return list(lines.values())


def _milestones(row: Row) -> Row:
    means = {name: float(np.mean(left)) for name, left in row["milestones"].items()}
    length = float(np.mean(row["lengths"])) if row["lengths"] else None
    return {
        "solver": row["solver"],
        "solved": f"{len(row['lengths'])}/{row['attempted']}",
        "length": length,
        **means,
    }
