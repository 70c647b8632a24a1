"""Find the game's bank: minimise generated grids, and keep those that reach few clues."""

import argparse
from itertools import count, islice
from pathlib import Path

from equisolve import sudoku
from equisolve.runtime.progress import progress_bar
from equisolve.storage.files import write_atomically


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=16, help="puzzles to keep")
    parser.add_argument("--clues", type=int, default=18, help="the most clues in one")
    parser.add_argument("--seconds", type=float, default=0.5, help="the time for each grid")
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    grids = (sudoku.generate(seed=0, start=number).solutions for number in count())
    found = (sudoku.minimize(grid, seconds=options.seconds) for grid in grids)
    lines = ["# Found by experiments/unsolve_bank.py. A change here changes the game that each seed gives."]
    with progress_bar("puzzles", options.count) as bar:
        for result in islice((r for r in found if (r.clues or 81) <= options.clues), options.count):
            lines.append(str(result.puzzle))
            bar.update()
    write_atomically(options.out, "\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
