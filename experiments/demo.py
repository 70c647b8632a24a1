"""Train a small 24-fold policy from scratch, then solve random cubes beside Kociemba.

Arguments that this script does not know go to `equisolve train`.
"""

import argparse
import sys
from pathlib import Path

from equisolve import EquisolveError, cube
from equisolve.cube.notation import quarter_turns
from equisolve.cube.two_phase import Kociemba
from equisolve.training import train


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cubes", type=int, default=5)
    parser.add_argument("--beam", type=int, help="default: 1024, and wider after a failure")
    options, overrides = parser.parse_known_args()
    kociemba = Kociemba()
    model = train(["--config", Path(__file__).parents[1] / "configs/cube/demo.yaml", *overrides])
    if model is None:  # another rank reports
        return 0
    solver = cube.Solver(model, beam=options.beam)
    print(f"Trained {model}. Uniformly random cubes, in quarter turns (qtm) and half turns (htm):")

    unsolved = 0
    for facelets in map(cube.to_facelets, cube.random_states(options.cubes)):
        ours, theirs = solver.solve(facelets), kociemba.solve(facelets).split()
        print(f"\n{facelets}")
        if ours.status == "solved":
            print(f"  network   {ours.qtm:2} qtm {ours.htm:2} htm  {ours.solution}")
        else:
            unsolved += 1
            print(f"  network   unsolved: {ours.error}")
        print(
            f"  Kociemba  {quarter_turns(theirs):2} qtm {len(theirs):2} htm  {' '.join(theirs)}", flush=True
        )
    print("\nThe network minimises quarter turns. Kociemba minimises half turns, and is much faster.")
    return 1 if unsolved else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except EquisolveError as error:
        sys.exit(f"error: {error}")
