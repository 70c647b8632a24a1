"""Which layers hold a quantity of your own: here, the corners that are at home."""

import argparse

from equisolve import cube, probing

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default="cube-48")
parser.add_argument("--states", type=int, default=20_000)
options = parser.parse_args()

corners = {"corners": lambda states, depths: cube.at_home(states)[:, :8].sum(1)}
subject = probing.Subject(options.model)
for score in probing.linear_probes(subject, states=options.states, quantities=corners, progress=True):
    print(f"{score.source:10} {score.point:15} R² {score.r2:.2f}")
