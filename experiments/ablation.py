"""How much sooner weight sharing reaches the dense network's final loss, in the ablation study.

equisolve study --config configs/studies/ablation.yaml
python experiments/ablation.py runs/study-ablation/study.json
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from equisolve.study import StudyResults

Trial = dict[str, Any]


def factor(dense: Trial, ladder: list[Trial], cost: str) -> float | None:
    """The dense run's cost over that of reaching its loss, interpolated between two whole shorter runs.

    It is None where the loss lies outside the ladder. A point part-way through a learning-rate schedule would
    understate a run of that length.
    """
    losses, costs = np.array(
        sorted((run["curve"]["val/loss"][-1], run["training"][cost]) for run in ladder)
    ).T
    needed = np.exp(
        np.interp(dense["curve"]["val/loss"][-1], losses, np.log(costs), left=np.nan, right=np.nan)
    )
    return None if np.isnan(needed) else float(dense["training"][cost] / needed)


def table(results: StudyResults) -> str:
    """The mean and the range over seeds."""
    lines = ["| Network | Factor in time | Factor in samples |", "|---|---|---|"]
    baselines = [trial for trial in results.trials if trial["variant"] == "dense"]
    for name in ("24-fold", "48-fold"):
        ladders = [
            [t for t in results.trials if (t["variant"], t["seed"]) == (name, d["seed"])] for d in baselines
        ]
        cells = []
        for cost in ("seconds", "samples"):
            found: list[Any] = [factor(*pair, cost) for pair in zip(baselines, ladders, strict=True)]
            cells.append(
                "not measured"
                if None in found
                else f"{np.mean(found):.1f} ({min(found):.1f}–{max(found):.1f})"
            )
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("results", nargs="?", default=Path(__file__).with_name("results") / "ablation.json")
    print(table(StudyResults.load(parser.parse_args().results)))
