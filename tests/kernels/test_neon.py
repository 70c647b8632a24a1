"""The kernels on an emulated Arm processor against this one's. `make neon` names its Python in TEST_NEON."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch

from equisolve.cayley import Beam, PairHeuristic, as_predictor, endgame_table, search
from equisolve.cayley.tables.classes import plain_classes
from equisolve.models import PuzzlePolicy, load_model
from equisolve.puzzles import load_puzzle, random_states
from tests.helpers import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.skipif("TEST_NEON" not in os.environ, reason="run `make neon`")]

EMULATED = """
import os, pickle, shlex, sys, tempfile
from tests.kernels.emulation import forward
names = forward(shlex.split(os.environ["TEST_NEON"]))
from equisolve.kernels import TARGET
from tests.kernels.test_neon import results
with tempfile.TemporaryDirectory() as os.environ["EQUISOLVE_CACHE"]:  # so that its kernels build the table
    pickle.dump(results() | {"instructions": TARGET.instructions, "kernels": names}, sys.stdout.buffer)
"""
NETWORKS = ["cube-48-v2", "cube-24", "megaminx-60", "dense"]


def results():
    torch.manual_seed(0)
    cube, found = load_puzzle("cube-qtm"), {}
    for name in NETWORKS:
        puzzle = load_puzzle("megaminx") if "minx" in name else cube
        network = (
            PuzzlePolicy(cube, group=1, widths=[37, 21]) if name == "dense" else load_model(name).network
        )
        for parameter in network.parameters() if name == "dense" else ():
            torch.nn.init.normal_(parameter, std=0.2)
        states = torch.from_numpy(random_states(puzzle, 21, seed=0))
        found[name] = torch.column_stack(list(as_predictor(network, "compiled")(states))).numpy()

    walks = np.random.default_rng(0).integers(len(cube.moves), size=(40, 8))
    near, far = (np.array([cube.play(cube.solved, walk[:length]) for walk in walks]) for length in (4, 8))
    found["keys"] = plain_classes(cube).after_moves(far, cube.moves, compiled=True)[0].tolist()
    table, heuristic = endgame_table(cube, 4), PairHeuristic(cube)
    found["table"] = list(table.counts), table.after_moves(near, cube.moves, compiled=True).tolist()
    found["pairs"] = torch.column_stack(list(heuristic(torch.from_numpy(far)))).numpy()
    for name, guide in (("pair beam", heuristic), ("network beam", load_model("cube-48-v2").network)):
        solved = search(cube, guide, far[:4], Beam(width=32, table_depth=4, max_moves=12))
        found[name] = [(one.moves, one.nodes) for one in solved]
    return found


@pytest.fixture(scope="module")
def host():
    return results()


@pytest.fixture(scope="module")
def arm():
    return pickle.loads(subprocess.check_output([sys.executable, "-c", EMULATED], cwd=ROOT))


def test_every_kernel_ran_as_neon(arm):
    kernels = {
        "beam.run",
        "keys.after_moves",
        "keys.index_keys",
        "keys.look_up",
        "network.forward",
        "pairs.forward",
    }
    assert (arm["instructions"], arm["kernels"]) == ("NEON", kernels)


@pytest.mark.parametrize("name", ["keys", "table", "pair beam", "network beam"])
def test_keys_tables_and_searches_are_the_same(arm, host, name):
    assert arm[name] == host[name]
    assert "beam" not in name or any(moves for moves, _ in arm[name])


@pytest.mark.parametrize("name", [*NETWORKS, "pairs"])
def test_predictions_differ_only_by_rounding(arm, host, name):
    """With VNNI, the host rounds activations to 16 bits."""
    assert np.abs(arm[name] - host[name]).max() < 1e-3 * host[name].std()
