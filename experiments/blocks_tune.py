"""Tune the hand-made cost by the cross-entropy method, on the game that deals one piece at a time.

The real game ends too seldom to tune on.
"""

import argparse
from pathlib import Path

import numpy as np
from numba import njit

from equisolve.blocks.costs import SIMPLE, Weights, weigh
from equisolve.blocks.rules import PIECE_COUNT, add_children, clear_all
from equisolve.runtime.progress import progress_bar
from equisolve.runtime.splitmix import State, below, new_state
from equisolve.storage.files import header, write_json


@njit
def pieces_a_game(weights: Weights, state: State, pieces: int) -> float:
    nodes, low, high, games = np.empty((4, 82), np.int64), np.int64(0), np.int64(0), 1
    for _ in range(pieces):
        size = add_children(low, high, below(state, PIECE_COUNT), np.int64(0), nodes, np.int64(0))
        clear_all(nodes[0, :size], nodes[1, :size])
        weigh(nodes[0, :size], nodes[1, :size], weights, nodes[3, :size])
        best = nodes[3, :size].argmin() if size else 0
        low, high, games = (nodes[0, best], nodes[1, best], games) if size else (0, 0, games + 1)
    return pieces / games


def whole(vector: np.ndarray) -> Weights:
    return Weights(*(100 * vector / np.abs(vector).max()).round().astype(int).tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=20)
    parser.add_argument("--pieces", type=int, default=50_000, help="played by each candidate")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "results/blocks-tune.json")
    options, random, state = parser.parse_args(), np.random.default_rng(0), new_state(1 << 65)
    mean, spread = np.array(SIMPLE, float), np.full(len(SIMPLE), 1.5)
    with progress_bar("generations", options.generations) as bar:
        for generation in range(options.generations):
            candidates = random.normal(mean, spread, (48, len(mean)))
            lives = [pieces_a_game(whole(candidate), state, options.pieces) for candidate in candidates]
            elite = candidates[np.argsort(lives)[-10:]]
            mean, spread = elite.mean(0), elite.std(0) + 0.3 * (1 - generation / options.generations)
            bar.update()
    lives = {
        name: pieces_a_game(w, state, 20 * options.pieces)
        for name, w in (("simple", SIMPLE), ("tuned", whole(mean)))
    }
    found = {"weights": whole(mean)._asdict(), "pieces_a_game": lives, "pieces": 20 * options.pieces}
    write_json(options.out, header("blocks-tune", 1) | found)
    print(found)


if __name__ == "__main__":
    main()
