"""The GPU must agree with the CPU."""

import pytest
import torch

from equisolve import sliding, sudoku
from equisolve.cayley import (
    AStar,
    Beam,
    Greedy,
    NonCancellingWalks,
    QStar,
    RestartWalks,
    as_predictor,
    endgame_table,
    search,
    seeded_generator,
)
from equisolve.cube import parse_cube, random_scrambles, random_states, solve
from equisolve.models import load_model
from equisolve.runtime.machine import has_fast_bfloat16
from equisolve.storage.files import read_lines
from equisolve.training import train
from tests.helpers import tiny

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
DEVICES = ("cpu", "cuda")


def test_outputs_and_gradients():
    found = []
    for device in DEVICES:
        network = load_model("cube-48", device=device).network.double()
        logits, values = network(torch.from_numpy(random_states(64, seed=0)).to(device))
        gradients = torch.autograd.grad(logits.square().mean() + values.mean(), list(network.parameters()))
        found.append([tensor.cpu() for tensor in (logits, values, *gradients)])
    torch.testing.assert_close(*found)


@pytest.mark.parametrize(
    "settings",
    [Greedy(), Beam.plain(64), Beam(width=64, table_depth=4), AStar(table_depth=4), QStar(table_depth=4)],
    ids=repr,
)
def test_search(cube, settings):
    states = [parse_cube(text) for text in random_scrambles(16, 10, metric="qtm", seed=0)]
    cpu, gpu = (
        search(cube, load_model("cube-48", device=d).network.double(), states, settings) for d in DEVICES
    )
    assert [len(result.moves or ()) for result in cpu] == [len(result.moves or ()) for result in gpu]
    assert any(result.solved for result in gpu)


def test_the_default_search_runs_in_bfloat16_with_or_without_a_budget(cube):
    network = load_model("cube-48", device=DEVICES[1]).network
    assert as_predictor(network).backend == (
        "torch, bfloat16" if has_fast_bfloat16(torch.device("cuda")) else "torch"
    )
    for seconds in (None, 2):
        results = search(cube, network, random_states(8, seed=0), seconds=seconds)
        assert sum(len(result.moves) for result in results) / 8 < 24


@pytest.mark.parametrize("walks", [NonCancellingWalks(4, shallow=3), RestartWalks(0.9)])
def test_walks_are_made_on_the_gpu_and_obey_the_cpus_table(cube, walks):
    batch = walks(cube, 200, seeded_generator(0, device=DEVICES[1]))
    assert {tensor.device.type for tensor in batch} == {DEVICES[1]}
    distances = endgame_table(cube, 5).distances(batch.states.cpu())
    assert torch.equal(distances, endgame_table(cube, 5, DEVICES[1]).distances(batch.states).cpu())
    assert (distances <= batch.depths.cpu()).all()


@pytest.mark.parametrize("precision", ["32-true", "bf16-mixed", "16-mixed"])
def test_training_learns_in_each_precision(tmp_path, precision):
    easy = [
        "--trainer.max_steps=80",
        "--model.batch_size=99",
        "--model.walks.length=3",
        "--trainer.devices=1",
    ]
    train(tiny(tmp_path, f"--trainer.accelerator={DEVICES[1]}", f"--trainer.precision={precision}", *easy))
    assert list(read_lines(tmp_path / "metrics.jsonl"))[-1]["val/loss"] < 0.8


@pytest.mark.parametrize("learner", ["ValueIterationTask", "QLearningTask", "SelfSearchTask"])
@pytest.mark.parametrize("puzzle", ["equisolve.cube.Cube", "equisolve.sliding.SlidingPuzzle"])
def test_every_learner_learns_the_last_move(tmp_path, learner, puzzle):
    words = [
        f"--model:keep={learner}",
        f"--model.puzzle={puzzle}",
        "--model.network.group=null",
        "--model.walks.length=3",
    ]
    words += [
        "--trainer.max_steps=120",
        "--model.batch_size=99",
        "--trainer.devices=1",
        "--trainer.precision=bf16-mixed",
    ]
    train(tiny(tmp_path, f"--trainer.accelerator={DEVICES[1]}", *words))
    assert list(read_lines(tmp_path / "metrics.jsonl"))[-1]["solve_rate/depth_01"] == 1


def test_controls_and_sliding_puzzles():
    [cube] = random_scrambles(1, 12, seed=0)
    assert len(solve(cube, solutions=2, costs="B=2", device=DEVICES[1]).solutions) == 2
    [board] = sliding.random_boards(1, seed=0)
    assert sliding.solve(board, device=DEVICES[1]).moves <= sliding.solve(board).moves + 2


@pytest.mark.parametrize("model", ["sudoku-cover", "sudoku-equivariant", "sudoku-cnn", "sudoku-lstm"])
def test_sudoku_answers(model):
    puzzles = sudoku.generate(8, clues=50, seed=0).puzzles
    cpu, gpu = ([r.solution for r in sudoku.Solver(model, device=d).solve_many(puzzles)] for d in DEVICES)
    assert cpu == gpu != [None] * 8
