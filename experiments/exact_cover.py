"""The Sudoku network on other exact-cover problems, beside the same search without it."""

import argparse
from collections.abc import Hashable
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

from equisolve import sudoku
from equisolve.runtime.machine import describe_hardware
from equisolve.runtime.progress import progress_bar
from equisolve.storage.files import header, write_json

ROOT = Path(__file__).parents[1]
PENTOMINOES = {
    "F": ".##/##./.#.",
    "I": "#####",
    "L": "####/#...",
    "N": "###./..##",
    "P": "###/##.",
    "T": "###/.#./.#.",
    "U": "###/#.#",
    "V": "###/#../#..",
    "W": "#../##./.##",
    "X": ".#./###/.#.",
    "Y": "####/.#..",
    "Z": "##./.#./.##",
}
Options = list[list[Hashable]]


def tiling(height: int, width: int) -> Options:
    """An option is a placed pentomino, and covers its name and five squares."""
    options: Options = []
    for name, picture in PENTOMINOES.items():
        cells = [
            (r, c) for r, row in enumerate(picture.split("/")) for c, mark in enumerate(row) if mark == "#"
        ]
        placed = set()
        for turn, down, across, top, left in product((1, -1), (1, -1), (1, -1), range(-4, 24), range(-4, 24)):
            squares = [(top + down * r, left + across * c) for r, c in (cell[::turn] for cell in cells)]
            if all(0 <= r < height and 0 <= c < width for r, c in squares):
                placed.add(tuple(sorted(squares)))
        options += [[name, *squares] for squares in sorted(placed)]
    return options


def latin_square(size: int, seed: int) -> Options:
    """Completing a square with one solution. A clue is a cell with one option."""
    [clues] = sudoku.generate(shape=f"latin-{size}x{size}", seed=seed).puzzles.reshape(1, size, size)
    cells = product(range(size), range(size), range(1, size + 1))
    return [[(r, c), ("row", r, n), ("column", c, n)] for r, c, n in cells if clues[r, c] in (0, n)]


def table(rows: list[dict[str, Any]]) -> str:
    lines = ["| Exact cover | Solved | Guesses | Nodes | Seconds |", "|---" * 5 + "|"]
    for row in rows:
        means = f"{row['guesses']:,.0f} | {row['steps']:,.0f} | {row['seconds']:.2f}"
        lines.append(f"| {row['problems']}, {row['solver']} | {row['solved']}/{row['count']} | {means} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--squares", type=int, default=30, help="how many Latin squares")
    parser.add_argument("--seconds", type=float, default=5, help="the most time for one problem")
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/exact-cover.json")
    options = parser.parse_args()
    sets = {
        "Latin squares of order 15": [latin_square(15, seed) for seed in range(options.squares)],
        "Pentomino rectangles": [tiling(height, 60 // height) for height in (3, 4, 5, 6)],
    }
    rows = []
    with progress_bar("solving", 2 * len(sets)) as bar:
        for (name, problems), (solver, model) in product(
            sets.items(), (("network", None), ("plain", "plain"))
        ):
            found = [
                sudoku.solve_cover(problem, model=model, seconds=options.seconds) for problem in problems
            ]
            means = {
                key: fmean(getattr(one, key) for one in found) for key in ("guesses", "steps", "seconds")
            }
            solved = sum(one.status == "solved" for one in found)
            rows.append({"problems": name, "solver": solver, "solved": solved, "count": len(found), **means})
            bar.update()
    write_json(
        options.out,
        header("exact-cover", 1)
        | {"hardware": describe_hardware("cpu"), "seconds": options.seconds, "rows": rows},
    )
    print(table(rows))


if __name__ == "__main__":
    main()
