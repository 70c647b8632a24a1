"""Which channels the recurrent Sudoku network needs: zero each in turn, and count the puzzles solved."""

import argparse

from equisolve import probing, sudoku
from equisolve.models import load_model

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--puzzles", type=int, default=32)
parser.add_argument("--steps", type=int, default=32)
options = parser.parse_args()

network = load_model("sudoku-equivariant").network
solver = sudoku.Solver(network, steps=options.steps, attempts=1)
puzzles = sudoku.generate(options.puzzles, seed=0).puzzles


def solved() -> int:
    return sum(result.status == "solved" for result in solver.solve_many(puzzles))


print(f"whole: {solved()} of {len(puzzles)}")
for channel in range(network.channels):
    with probing.ablate(network, "state", channel):
        print(f"without channel {channel}: {solved()}")
