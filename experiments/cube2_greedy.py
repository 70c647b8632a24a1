"""How often a 2×2×2 policy's first choice is an optimal move, on fully scrambled cubes."""

import argparse
from pathlib import Path

import numpy as np
import torch

from equisolve.benchmark.statistics import estimate
from equisolve.cube.pocket import cube2_distances, cube2_table
from equisolve.models import load_model
from equisolve.models.files import weights_checksum
from equisolve.puzzles import load_puzzle, parse_state
from equisolve.puzzles.benchmark import PuzzleScrambles
from equisolve.storage.files import header, write_json


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="cube2")
    parser.add_argument("--count", type=int, default=5000, help="cubes of each parity")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "results/cube2-greedy.json")
    options, cube = parser.parse_args(), load_puzzle("cube2")
    network = load_model(options.model, puzzle=cube).network
    cases = PuzzleScrambles("cube2", [100, 101], options.count).cases()
    states = np.array([parse_state(cube, case.problem) for case in cases])
    nearer = np.array([cube2_distances(move[states]) for move in cube.moves]) < cube2_distances(states)
    with torch.no_grad():
        chosen = network(torch.from_numpy(states))[0].argmax(1).numpy()
    found = {
        "model": weights_checksum(network),
        "states_by_distance": cube2_table().counts,
        "greedy_move_optimal": estimate(nearer[chosen, range(len(states))].tolist())._asdict(),
        "any_move_optimal": nearer.mean(),
    }
    write_json(options.out, header("cube2-greedy", 1) | found)
    print(found)


if __name__ == "__main__":
    main()
