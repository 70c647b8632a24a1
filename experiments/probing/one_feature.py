"""One feature of a cube network: its strongest states, and the pieces that it reads in each."""

import argparse

from equisolve import cube, probing

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default="cube-48")
parser.add_argument("--point", default="layers.0")
parser.add_argument("--channel", type=int, default=0)
parser.add_argument("--states", type=int, default=1_000_000)
options = parser.parse_args()

subject = probing.Subject(options.model)
top = probing.top_states(
    subject, options.states, features=[(options.point, options.channel)], min_depth=10, progress=True
)
[found] = probing.describe_features(probing.Ablations(subject), top)
if found.maximised is None:
    raise SystemExit("it never fires in these states")
for example in [*found.examples, found.maximised]:
    pieces = ", ".join(f"{piece.name} at {piece.slot}" for piece in example.pieces)
    print(f"activation {example.activation:.2f}, from {pieces}\n{cube.draw_text(example.facelets)}\n")
print(f"it promotes {max(found.moves, key=found.moves.get)}; without it the loss rises by {found.loss:.4f}")
