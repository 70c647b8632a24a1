"""Every search runs on the pretend GPU, and its steps wait only where this file says."""

import json
import runpy

import numpy as np
import pytest
import torch

from equisolve import puzzles, sudoku
from equisolve.cayley import AStar, Beam, Greedy, QStar, as_predictor, search
from equisolve.cayley.predictors import CheckedPredictor
from equisolve.cayley.searches.frontier import Frontier
from equisolve.cayley.tables import classes
from equisolve.cube import parse_cube, random_states
from equisolve.models import PuzzlePolicy
from equisolve.puzzles.methods.network import _with_moves
from tests.helpers import ROOT, SUPERFLIP, DropoutNetwork, scrambled

HARD = "1....7.9..3..2...8..96..5....53..9...1..8...26....4...3......1..4......7..7...3.."


@pytest.fixture
def network(cube, pretend):
    return PuzzlePolicy(cube, widths=[2], blocks=0).to("cuda")


def waits(steps):
    assert len(steps) > 2
    return {step.waits.total() for step in steps}


@pytest.mark.parametrize(
    "settings",
    [
        Greedy(max_moves=6),  # for the states that go on
        Beam(width=8, value=False, inverse=False, table_depth=0, max_moves=6),  # for its size and hits
        Beam(width=16, table_depth=2, max_moves=6),
        AStar(width=2, table_depth=2, max_nodes=100),  # for the outputs, which the host's queue needs
        QStar(width=2, table_depth=2, max_nodes=12),
    ],
    ids=["greedy", "plain", "beam", "A*", "Q*"],
)
def test_a_search_waits_once_a_step(cube, pretend, network, settings):
    with pretend.steps(CheckedPredictor, "__call__") as steps:
        search(cube, network, random_states(1, seed=0), settings)
    assert waits(steps[1:]) == {1}  # the first call only warms the device up


def test_a_network_with_some_of_its_moves_does_not_wait(pretend, network):
    predictor = _with_moves(as_predictor(network), np.array([0, 3]))
    states = torch.from_numpy(random_states(1, seed=0)).to("cuda")
    pretend.counts.waits.clear()
    assert predictor(states).logits.shape == (1, 2)
    assert not pretend.counts.waits


def test_a_predictor_that_waits_or_mixes_devices_is_caught(cube, pretend):
    network, beam = DropoutNetwork(cube).to("cuda"), Beam(width=4, table_depth=0, max_moves=5)
    network.register_forward_hook(lambda _, inputs, logits: logits / float(logits.max()))
    with pretend.steps(Frontier, "survey") as steps:
        search(cube, network, random_states(1, seed=0), beam)
    assert waits(steps) == {2}
    network.register_forward_hook(lambda _, inputs, logits: logits + torch.zeros(12))
    with pytest.raises(RuntimeError, match="one device"):
        search(cube, network, random_states(1, seed=0), beam)


@pytest.mark.parametrize("kind", [AStar, QStar])
def test_a_best_first_search_hashes_in_compiled_code(cube, network, kind, monkeypatch):
    monkeypatch.delattr(classes.Classes, "_keys")
    assert search(cube, network, scrambled(1, 4), kind(table_depth=2))[0].solved


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"chain": "two-phase"},
        {"chain": "two-phase", "across": False},
        {"solutions": 2, "costs": "B=2", "max_moves": 8},
    ],
    ids=["across stages", "stages in turn", "costs"],
)
def test_late_roots_costs_and_further_solutions_add_no_wait(pretend, options):
    solver = puzzles.Solver("cube-htm", beam=16, table_depth=4, device="cuda", **options)
    with pretend.steps(Frontier, "survey") as steps:
        assert solver.solve("R U F' L D B' R F").status == "solved"
    assert waits(steps) == {1}
    assert all(step.operations["frontier.advance"] for step in steps)


def test_a_beam_that_meets_too_many_ties_asks_again_and_then_waits(cube, pretend, network, monkeypatch):
    monkeypatch.setattr(classes, "_TIES_SPARE", 0)
    monkeypatch.setattr(classes, "_TIES_EACH", 0)
    beam = Beam(width=4, table_depth=4, max_moves=4, inverse=False)
    assert {(result.solved, result.nodes) for result in search(cube, network, scrambled(40, 5), beam)} == {
        (True, 0)
    }
    with pretend.steps(Frontier, "survey") as steps:
        search(cube, network, [parse_cube(SUPERFLIP)], beam)
    assert waits(steps[2:]) == {3}


def test_ties_are_settled_without_a_wait_or_else_reported(cube, pretend):
    table_classes, device, states = (
        classes.table_classes(cube),
        torch.device("cuda"),
        random_states(20, seed=0),
    )
    states[:, :8] = cube.solved[:8]  # the corners rank a state's images, so now all of them tie
    for copies, missed in ((1, False), (4, True)):
        many, ties = np.tile(states, (copies, 1)), classes.Ties(device, exact=False)
        exact = table_classes.after_moves(many, cube.no_move, compiled=True)[0][:, 0]
        keys = table_classes.keys(torch.from_numpy(many).to(device), ties).cpu().numpy()
        assert bool(ties.missed) == (keys != exact).any() == missed


@pytest.mark.slow
def test_a_beams_step_moves_under_half_of_the_last_releases_bytes(pretend):
    published = json.loads((ROOT / "experiments/results/device-counts.json").read_text())
    script = runpy.run_path(ROOT / "experiments/device_counts.py")
    step = script["beam_step"](pretend)
    kilobytes = round(step.bytes.total() / script["WIDTH"] / 1000)
    assert kilobytes <= published["now"]["beam: kB a place"] < published["680e276"]["beam: kB a place"] / 2
    looking = sum(size for name, size in step.bytes.items() if name.startswith(("classes.", "endgame.")))
    assert looking < step.bytes.total() / 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "attempts", "most"),
    [
        ("sudoku-cnn", None, 16),  # for the puzzles that go on, and their grids
        ("sudoku-lstm", None, 16),
        ("sudoku-equivariant", 1, 7),
        ("sudoku-cover", 1, 15),  # the host holds the memory, and decides on guesses
        ("sudoku-cover", None, 15),
    ],
)
def test_the_waits_in_eight_steps_of_a_sudoku(pretend, model, attempts, most):
    counts = []
    for steps in (16, 16, 24):  # the first fills caches
        solver = sudoku.Solver(model, steps=steps, attempts=attempts, device="cuda")
        pretend.counts.waits.clear()
        assert solver.solve(HARD).steps == steps
        counts.append(pretend.counts.waits.copy())
    assert 0 < (counts[2] - counts[1]).total() <= most, counts[2] - counts[1]
