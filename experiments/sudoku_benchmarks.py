"""Run the benchmarks on the public Sudoku sets, and keep their summaries. The rows would take 15 MB."""

import argparse
from pathlib import Path
from typing import Any

from equisolve.benchmark import Results, run_config
from equisolve.storage.files import header, read_json, write_json

ROOT = Path(__file__).parents[1]
LANGUAGE = ROOT / "experiments/results/language-sudoku.json"
FORMAT = ("sudoku-summaries", 1)
SETS = ("kaggle_5000", "kyubyong_test30", "17_clue_4916", "top95", "forum_hardest_1106")


def summarise(results: Results) -> dict[str, Any]:
    return {key: getattr(results, key) for key in ("hardware", "solvers")} | {"summary": results.summary()}


def table(sets: dict[str, Any]) -> str:
    lines = ["| Set | Solver | Solved | Blanks right | All cells | Steps | Attempts | ms |", "|---" * 8 + "|"]
    summaries = [(name, sets[name]["summary"]) for name in SETS if name in sets]
    if LANGUAGE.exists():
        summaries.insert(1, ("kaggle_5000", Results.load(LANGUAGE).summary()))
    for name, summary in summaries:
        for number, line in enumerate(summary):
            cells = [
                "" if number else f"{name} ({line['cases']:,})",
                line["solver"],
                f"{round(line['solved'] * line['cases']):,} ({line['solved']:.2%})",
                f"{line['blanks %']:.2f}%",
                f"{line['cells %']:.2f}%",
                *(f"{line[key]:,.1f}" if key in line else "" for key in ("nodes", "attempts")),
                f"{1000 * line['seconds']:,.1f}",
            ]
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="*", choices=SETS, default=SETS, help="none only prints the table")
    parser.add_argument("--data", type=Path, help="the folder with the public sets")
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/sudoku.json")
    options = parser.parse_args()
    sets = read_json(options.out, *FORMAT)["sets"] if options.out.exists() else {}
    for name in options.sets:
        sets[name] = summarise(run_config(ROOT / f"configs/benchmark/sudoku/{name}.yaml", data=options.data))
        write_json(options.out, header(*FORMAT) | {"sets": sets})
    print(table(sets))


if __name__ == "__main__":
    main()
