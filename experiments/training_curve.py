"""Keep what a finished run logged, and report whether its memory stayed flat."""

import argparse
from pathlib import Path

from equisolve.models import load_model
from equisolve.storage.files import header, read_lines, write_json

COLUMNS = ("step", "samples", "seconds", "train/loss", "train/samples_per_second", "train/memory_mb")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run folder")
    parser.add_argument("--out", type=Path, required=True, help="the JSON file to write")
    options = parser.parse_args()
    rows = list(read_lines(options.run / "metrics.jsonl"))
    record = load_model(options.run).record
    logged = [row for row in rows if "train/loss" in row]
    fifths = [logged[len(logged) * i // 5 : len(logged) * (i + 1) // 5] for i in range(5)]
    memory = [round(max(row["train/memory_mb"] for row in fifth)) for fifth in fifths if fifth]
    results = header("training-curve", 1) | {
        **{key: record[key] for key in ("hardware", "precision", "seed", "samples", "parameters")},
        "peak_mb_by_fifth": memory,
        "final": rows[-1],
        "curve": {
            name: [round(row[name], 4) for row in logged[:: max(1, len(logged) // 50)]] for name in COLUMNS
        },
    }
    write_json(options.out, results)
    print(f"peak MB in each fifth of the run: {memory}")


if __name__ == "__main__":
    main()
