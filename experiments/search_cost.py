"""The default search's memory, time, and where that goes, against the beam's width, on one random cube."""

import argparse
import cProfile
import pstats
from pathlib import Path
from typing import Any

from equisolve.cube import Solver, random_states, to_facelets
from equisolve.runtime.machine import describe_hardware, keep_freed_memory, peak_memory, reset_peak_memory
from equisolve.storage.files import header, write_json

ROOT = Path(__file__).parents[1]
PARTS = {"network": "judge_moves", "table": "survey", "selection": "advance"}  # a step's three calls


def measure(model: str, width: int, facelets: str) -> dict[str, Any]:
    solver = Solver(model, beam=width)
    solver.solve("R")  # loads everything
    reset_peak_memory()
    [result] = solver.solve_many([facelets], progress=True)
    peak = peak_memory()
    with cProfile.Profile() as profile:
        solver.solve(facelets)
    spent = {name: times[3] for (_, _, name), times in pstats.Stats(profile).stats.items()}
    return {
        "beam": width,
        **{key: getattr(result, key) for key in ("status", "qtm", "nodes", "seconds")},
        **{f"share_in_{part}": spent[name] / spent["beam_search"] for part, name in PARTS.items()},
        "peak_mb": round(peak / 1e6),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="cube-48")
    parser.add_argument("--beams", type=int, nargs="+", default=[2**6, 2**10, 2**12, 2**14, 2**18])
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/search-cost.json")
    options = parser.parse_args()
    keep_freed_memory()
    facelets = to_facelets(random_states(1, seed=0)[0])
    rows = [measure(options.model, width, facelets) for width in sorted(options.beams)]
    about = {"hardware": describe_hardware(), "model": options.model, "cube": facelets}
    write_json(options.out, header("search-cost", 1) | about | {"rows": rows})
    print("| Beam | Nodes | Seconds | Microseconds a node | Network | Table | Selection | Peak MB |")
    print("|---" * 8 + "|")
    for row in rows:
        shares = " | ".join(f"{row[f'share_in_{part}']:.0%}" for part in PARTS)
        print(
            f"| {row['beam']:,} | {row['nodes']:,} | {row['seconds']:.3g} "
            f"| {1e6 * row['seconds'] / row['nodes']:.1f} | {shares} | {row['peak_mb']:,} |"
        )


if __name__ == "__main__":
    main()
