"""A GPU must agree with the CPU. Without a real one, the smaller of these tests take the pretend one."""

import copy

import pytest
import torch

from equisolve import probing, puzzles, sliding, sudoku
from equisolve.cayley import (
    AStar,
    Beam,
    Greedy,
    NodeBudget,
    NonCancellingWalks,
    QStar,
    RestartWalks,
    as_predictor,
    endgame_table,
    search,
    seeded_generator,
)
from equisolve.cube import parse_cube, random_scrambles, random_states, solve
from equisolve.graphs import Environment
from equisolve.models import PuzzlePolicy, load_model
from equisolve.runtime.machine import has_fast_bfloat16
from equisolve.storage.files import read_lines
from equisolve.training import train
from tests.helpers import tiny

pytestmark = [pytest.mark.usefixtures("gpu"), pytest.mark.slow]
real = pytest.mark.skipif(not torch.cuda.is_available(), reason="too long for the pretend GPU")
DEVICES = ("cpu", "cuda")
CASES = 16 if torch.cuda.is_available() else 1


def test_outputs_and_gradients():
    found = []
    for device in DEVICES:
        network = load_model("cube-48", device=device).network.double()
        logits, values = network.look_ahead(torch.from_numpy(random_states(64, seed=0)).to(device))
        gradients = torch.autograd.grad(logits.square().mean() + values.mean(), list(network.parameters()))
        found.append([tensor.cpu() for tensor in (logits, values, *gradients)])
    torch.testing.assert_close(*found)


@pytest.mark.parametrize(
    "settings",
    [
        Greedy(max_moves=12),
        Beam.plain(64),
        Beam(width=64, table_depth=4),
        AStar(width=16, table_depth=4),
        QStar(table_depth=4),
        NodeBudget(nodes=200, search=Beam(table_depth=4)),
    ],
    ids=repr,
)
def test_search(cube, settings):
    states = [parse_cube(text) for text in random_scrambles(CASES, 10, metric="qtm", seed=0)]
    cpu, gpu = (
        search(cube, load_model("cube-48", device=d).network.double(), states, settings) for d in DEVICES
    )
    assert [len(result.moves or ()) for result in cpu] == [len(result.moves or ()) for result in gpu]
    assert any(result.solved for result in gpu)


@real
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


@real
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


@real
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


@real
def test_controls_and_sliding_puzzles():
    [cube] = random_scrambles(1, 12, seed=0)
    assert len(solve(cube, solutions=2, costs="B=2", device=DEVICES[1]).solutions) == 2
    [board] = sliding.random_boards(1, seed=0)
    assert sliding.solve(board, device=DEVICES[1]).moves <= sliding.solve(board).moves + 2


@pytest.mark.parametrize("model", ["sudoku-cover", "sudoku-equivariant", "sudoku-cnn", "sudoku-lstm"])
def test_sudoku_answers(model):
    puzzles = sudoku.generate(CASES, clues=60, seed=0).puzzles
    cpu, gpu = ([r.solution for r in sudoku.Solver(model, device=d).solve_many(puzzles)] for d in DEVICES)
    assert cpu == gpu != [None] * CASES


@pytest.mark.parametrize(
    ("puzzle", "options"),
    [
        ("cube-htm", {"chain": "two-phase"}),
        ("cube4", {}),
        pytest.param("cube5", {}, marks=real),
        ("megaminx", {}),
        ("kilominx", {}),
        ("pancake:12", {}),
    ],
)
def test_stages_and_other_networks_solve(puzzle, options):
    solver = puzzles.Solver(puzzle, beam=16, table_depth=1, device="cuda", **options)
    names = solver.puzzle.move_names
    result = solver.solve("R U F' U' R" if options else " ".join(names[1:10:2]))
    assert (result.status, solver.device.type) == ("solved", "cuda")
    assert result.nodes > 0


def test_a_sliding_board():
    result = sliding.solve("1 2 3 4 5 0 7 8 9 6 10 12 13 14 11 15", beam=4, device="cuda")
    assert result.moves == 4


def test_the_environment():
    environment = Environment("pancake:4", 2, walks=NonCancellingWalks(1), device="cuda")
    assert environment.step(environment.states[:, 0].long() - 1).terminated.tolist() == [True, True]


def test_a_probe_report(cube):
    network, states = PuzzlePolicy(cube, widths=[2], blocks=0).double(), random_states(8, seed=0)
    cpu, gpu = (probing.Subject(copy.deepcopy(network), puzzle=cube, device=device) for device in DEVICES)
    energies = (probing.irrep_energy(subject, states)["layers.0"] for subject in (cpu, gpu))
    assert next(energies) == pytest.approx(next(energies))
    report = probing.probe(gpu, probing.ProbeSettings(states=100, features=1, cubes=1, beam=1, effort=0.01))
    assert report.about["hardware"]["gpu"] == torch.cuda.get_device_name()
    assert [row["point"] for row in report.features] == ["layers.0"]
