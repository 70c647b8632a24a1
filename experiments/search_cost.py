"""Time and memory of the default search against the beam's width, on one random cube."""

import argparse
import time
from pathlib import Path
from typing import Any

from equisolve.cayley import endgame_table
from equisolve.cube import Solver, random_states, to_facelets
from equisolve.io.files import header, write_json
from equisolve.io.machine import describe_hardware, keep_freed_memory, peak_memory, reset_peak_memory

ROOT = Path(__file__).parents[1]


def measure(model: str, width: int, facelets: str) -> dict[str, Any]:
    solver, starts, ends = Solver(model, beam=width), [], []
    solver.network.register_forward_pre_hook(lambda *_: starts.append(time.perf_counter()))
    solver.network.register_forward_hook(lambda *_: ends.append(time.perf_counter()))
    endgame_table(solver.cube)
    reset_peak_memory()
    [result] = solver.solve_many([facelets], progress=True)
    return {
        "beam": width,
        **{key: getattr(result, key) for key in ("status", "qtm", "nodes", "seconds")},
        "share_in_network": (sum(ends) - sum(starts)) / result.seconds,
        "peak_mb": round(peak_memory() / 1e6),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="cube-48")
    parser.add_argument("--beams", type=int, nargs="+", default=[2**10, 2**12, 2**14, 2**18])
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/search-cost.json")
    options = parser.parse_args()
    keep_freed_memory()
    facelets = to_facelets(random_states(1, seed=0)[0])
    rows = [measure(options.model, width, facelets) for width in sorted(options.beams)]
    about = {"hardware": describe_hardware(), "model": options.model, "cube": facelets}
    write_json(options.out, header("search-cost", 1) | about | {"rows": rows})
    print("| Beam | Nodes | Seconds | Microseconds a node | In the network | Peak MB |\n" + "|---" * 6 + "|")
    for row in rows:
        print(
            f"| {row['beam']:,} | {row['nodes']:,} | {row['seconds']:.1f} "
            f"| {1e6 * row['seconds'] / row['nodes']:.0f} | {row['share_in_network']:.0%} "
            f"| {row['peak_mb']:,} |"
        )


if __name__ == "__main__":
    main()
