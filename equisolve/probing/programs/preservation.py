"""What the network's move keeps of a state's structure, and what it breaks."""

import numpy as np

from equisolve.probing.anatomy import anatomy_of
from equisolve.probing.subject import DEPTH, Subject

BANDS = ((1, 6), (7, 12), (13, 18), (19, DEPTH))
CHOICES = ("the network's move", "the walk's move", "any move")


def kept_by_moves(subject: Subject, *, states: int = 10_400, seed: int = 0) -> list[dict[str, object]]:
    """Measure how many joined pairs and solved pieces survive the network's preferred move.

    The network's move is compared with the move that undoes the random walk, and with the average move.

    Returns:
        One row for each kind of structure and band of depths. Its keys are "structure", "depths", "count"
        (the structures present before the move), and the surviving fractions under "the network's move", "the
        walk's move" and "any move".
    """
    batch, anatomy = subject.walks(states, seed, 7), anatomy_of(subject.puzzle)
    before, depths, rows = batch.states.numpy(), batch.depths.numpy(), []
    best, home = subject.policy(before).argmax(1), anatomy.home
    structures = {  # whether each is present [n, k], and whether each move keeps it [moves, k]
        "joined pairs": (anatomy.joined(before).T, anatomy.kept),
        "solved pieces": (anatomy.present(before)[home].T, home[anatomy.moved[:, home]]),
    }
    for name, (present, keeps) in structures.items():
        kept = (present @ keeps.T.astype(np.float32)).astype(float)  # [states, moves]
        chosen = [kept[np.arange(states), moves.numpy()] for moves in (best, batch.moves)] + [kept.mean(1)]
        for low, high in BANDS:
            band = (low <= depths) & (depths <= high)
            if total := int(present[band].sum()):
                shares = {who: float(n[band].sum() / total) for who, n in zip(CHOICES, chosen, strict=True)}
                rows.append({"structure": name, "depths": f"{low}–{high}", "count": total, **shares})
    return rows
