"""Each script runs end to end, at a tiny size."""

import json
import runpy
import shutil
import sys
import threading

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from equisolve.blocks.costs import TUNED
from equisolve.cayley import endgame_table
from equisolve.models import load_model
from equisolve.puzzles import load_puzzle
from equisolve.sudoku import count_file, generate
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.shapes import CLASSIC
from equisolve.training import Task
from tests.helpers import ROOT, run_script as run

TINY = ROOT / "tests/data/formats/v1/model.safetensors"


def test_the_demo_reports_an_untrained_networks_failure(tmp_path):
    pytest.importorskip("kociemba")
    done = run("demo.py", "--cubes=1", "--beam=2", "--trainer.max_steps=1", "--evaluations=0", cwd=tmp_path)
    assert done.returncode == 1
    assert "network   unsolved" in done.stdout
    assert "Kociemba  " in done.stdout
    assert "training: 100%" in done.stderr


@pytest.mark.slow
def test_speed(tmp_path):
    run("speed.py", "--out=s.json", "--repeats=1", "--configs=ablation", cwd=tmp_path)
    results = json.loads((tmp_path / "s.json").read_text())
    assert results["superflip"]["status"] == "solved"
    row = results["training"]["ablation, 32-true"]
    # Multiply-adds of one state: Σd³ = 64 for each pair of channels, and 24² for each channel's transform.
    forward = 64 * (20 * 64 + 64 * 24 + 2 * 24 * 24) + 24**2 * (20 + 2 * 64 + 5 * 24)
    counted = 1e9 * row["gflops"] / row["samples_per_second"]["lightning"]
    assert counted == pytest.approx(6 * forward, rel=0.25)  # two operations each, in three passes


def test_compiled_speed(tmp_path):
    done = run(
        "compiled_speed.py",
        "--models",
        "cube2",
        "two-phase-2",
        "--states=32",
        "--repeats=1",
        "--out=s.json",
        cwd=tmp_path,
    )
    assert "| `two-phase-2` |" in done.stdout
    assert all(0 < row["mean_error"] < 0.01 for row in json.loads((tmp_path / "s.json").read_text())["rows"])


def test_puzzle_info(tmp_path):
    done = run(
        "puzzle_info.py", str(ROOT / "tests/data/formats/v1/ring/ring.yaml"), "--out=i.json", cwd=tmp_path
    )
    assert "agrees with sympy's on 1 of the 1" in done.stdout


def test_definitions(tmp_path):
    ring = str(ROOT / "tests/data/formats/v1/ring/ring.yaml")
    for minutes in (0, 1):
        done = run("definitions.py", ring, f"--minutes={minutes}", "--count=2", "--out=l.json", cwd=tmp_path)
    assert done.stdout.count("| table |") == 2
    [row], puzzle = json.loads((tmp_path / "l.json").read_text())["rows"], load_puzzle(ring)
    counts = endgame_table(puzzle).counts
    assert 0 < row["bound"] <= sum(depth * count for depth, count in enumerate(counts)) / sum(counts) + 0.005


@pytest.mark.slow
def test_workers_scaling(tmp_path):
    run("workers_scaling.py", "--cubes=3", "--beam=512", "--small=5", "--out=w.json", cwd=tmp_path)
    assert json.loads((tmp_path / "w.json").read_text())["same_answers"]


def test_ship_stages(tmp_path):
    folder = shutil.copytree(ROOT / "tests/data/formats/v1/solver", tmp_path / "solver")
    assert run("ship_stages.py", "solver", "ring", "--out=.", cwd=tmp_path).stdout.startswith("ring-1: ")
    [learned], shipped = (
        map(load_model, folder.glob("*.safetensors")),
        load_model(tmp_path / "ring-1.safetensors"),
    )
    assert shipped.record["puzzle"] == learned.record["puzzle"] | {"name": "ring-1"}
    assert all(map(torch.equal, shipped.network.parameters(), learned.network.parameters()))


def test_santa(tmp_path):
    (tmp_path / "puzzle_info.csv").write_text("puzzle_type,allowed_moves\nwreath_3,\"{'l': [1, 2, 0]}\"")
    (tmp_path / "puzzles.csv").write_text(
        "id,puzzle_type,solution_state,initial_state,num_wildcards\n0,wreath_3,A;B;C,B;C;A,0"
    )
    (tmp_path / "reference_lengths.csv").write_text("id,moves\n0,7")
    assert (
        "| Wreaths | 1/1 | 1 | 7 |"
        in run("santa.py", ".", "--minutes=1", "--out=s.json", cwd=tmp_path).stdout
    )


def test_submit_scaling(tmp_path):
    run("submit_scaling.py", "--rows", "2", "4", "--out=s.json", cwd=tmp_path)
    assert [row["solved"] for row in json.loads((tmp_path / "s.json").read_text())["runs"]] == [2, 4]


def test_headline(tmp_path):
    run("headline.py", "--out=h.png", cwd=tmp_path)
    assert all((tmp_path / name).read_bytes().startswith(b"\x89PNG") for name in ("h.png", "seconds.png"))


def test_sudoku_speed(tmp_path):
    (tmp_path / "blank").write_text("." * 81)
    run("sudoku_speed.py", "blank", "--generate=2", "--repeats=1", "--out=s.json", cwd=tmp_path)
    assert [row["unique"] for row in json.loads((tmp_path / "s.json").read_text())["rows"]] == [0, 2, 2, 2]


def test_exact_cover(tmp_path):
    run("exact_cover.py", "--squares=1", "--seconds=0.01", "--out=e.json", cwd=tmp_path)
    assert [row["count"] for row in json.loads((tmp_path / "e.json").read_text())["rows"]] == [1, 1, 4, 4]
    assert (
        len(runpy.run_path(ROOT / "experiments/exact_cover.py")["tiling"](6, 10)) == 2056
    )  # as Knuth counts


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["cover", "shares"])
def test_summaries_run_every_config_of_a_folder(public_sudokus, monkeypatch, folder):
    (public_sudokus / "data/shapes").mkdir(parents=True)
    for shape in ("16x16", "jigsaw", "samurai"):
        [(puzzle, _)] = generate(shape=shape, difficulty="easy", seed=0).lines()
        (public_sudokus / f"data/shapes/{shape}.jsonl").write_text(json.dumps({"problem": puzzle}))
    monkeypatch.chdir(public_sudokus)
    monkeypatch.setenv("WANDB_MODE", "disabled")
    monkeypatch.setattr(sys, "argv", ["", folder, "--data=.", "--limit=1", "--out=s.json"])
    runpy.run_path(ROOT / "experiments/summaries.py", run_name="__main__")
    ours = json.loads((public_sudokus / "s.json").read_text())["sets"]
    assert {line["solved"] for found in ours.values() for line in found["summary"]} == {1}
    if folder == "cover":
        monkeypatch.setattr(sys, "argv", ["", "--data=.", "--limit=1", "--out=c.json", "--image=c.png"])
        runpy.run_path(ROOT / "experiments/sudoku_curves.py", run_name="__main__")
        curves = json.loads((public_sudokus / "c.json").read_text())["sets"].values()
        assert {counts[-1] for found in curves for counts in found["solved"].values()} == {1}


def test_the_multiply_adds_of_a_sudoku_step_are_those_that_torch_counts():
    network, [puzzle] = load_model("sudoku-cover").network, generate(seed=0).puzzles
    in_place = {torch.ops.aten.addmm_: lambda _, a, b, **__: 2 * a[0] * a[1] * b[1]}
    with FlopCounterMode(display=False, custom_mapping=in_place) as counter:
        network(torch.from_numpy(puzzle)[None], steps=1)
    ours = runpy.run_path(ROOT / "experiments/sudoku_curves.py")["multiply_adds"]
    assert 2 * ours(network, Board(CLASSIC, puzzle)) == counter.get_total_flops()


def test_sudoku_hardening(public_sudokus, monkeypatch, capsys):
    monkeypatch.chdir(public_sudokus)
    monkeypatch.setattr(sys, "argv", ["", "--data=.", "--count=1", "--swaps=10", "--out=h.json"])
    runpy.run_path(ROOT / "experiments/sudoku_hardening.py", run_name="__main__")
    assert "| 10 swaps (1) |" in capsys.readouterr().out


def test_the_ablations_factor_is_interpolated_and_never_extrapolated():
    def ended(loss, seconds):
        return {"curve": {"val/loss": [loss]}, "training": {"seconds": seconds}}

    factor, ladder = (
        runpy.run_path(ROOT / "experiments/ablation.py")["factor"],
        [ended(1.7, 10), ended(1.5, 40)],
    )
    assert [factor(ended(loss, 300), ladder, "seconds") for loss in (1.6, 1.8)] == [pytest.approx(15), None]


@pytest.mark.slow
def test_the_gpu_command_runs_small_on_a_cpu_and_goes_on_after_a_part(tmp_path, monkeypatch):
    words = ["--device=cpu", "--small", "--minutes=0.02", "--out=g"]
    monkeypatch.setenv("WANDB_MODE", "disabled")
    with (
        monkeypatch.context() as patch
    ):  # the part's alarm goes off at the first step of the model's training
        patch.setattr(
            threading.Timer,
            "start",
            lambda timer: patch.setattr(Task, "on_train_batch_end", lambda *_: timer.function(*timer.args)),
        )
        assert run("gpu.py", *words, "--part=9", cwd=tmp_path).returncode == 75
    before = json.loads((tmp_path / "g/gpu.json").read_text())["steps"]
    assert (tmp_path / "g/model/last.ckpt").exists()
    assert run("gpu.py", *words, cwd=tmp_path).returncode == 0
    steps = json.loads((tmp_path / "g/gpu.json").read_text())["steps"]
    assert steps == before | {"model": steps["model"], "benchmark": steps["benchmark"]} != before
    assert steps["tests"].startswith("not run")
    assert 40 < steps["stages, cube4"]["64"]["moves"] < 80
    assert all(
        steps[name]["samples_per_second"] > 0 for name in ("poster-cnn", "poster-lstm", "sudoku-cover")
    )
    assert steps["model"]["samples"] == load_model(tmp_path / "g/model").record["samples"] > 88
    assert [line["solver"] for line in steps["benchmark"]] == ["new, beam 4", "cube-48, beam 4"]


@pytest.mark.parametrize(
    ("script", "words", "printed"),
    [
        ("one_feature.py", ["--model", TINY, "--states=100"], "it promotes"),
        ("own_quantity.py", ["--model", TINY, "--states=1000"], "untrained"),
        (
            "findings.py",
            [
                "--report",
                TINY.with_name("report.json"),
                "--models",
                TINY,
                "--effort=0.01",
                "--images=.",
                "--out=f.json",
            ],
            "Median state",
        ),
        ("sudoku_channels.py", ["--puzzles=1", "--steps=2"], "without channel 47"),
    ],
)
def test_probing_scripts(script, words, printed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [script, *map(str, words)])
    runpy.run_path(ROOT / "experiments/probing" / script, run_name="__main__")
    assert printed in capsys.readouterr().out


def test_the_games_bank_and_clicks(tmp_path):
    run("unsolve_bank.py", "--count=2", "--clues=26", "--seconds=0", "--out=bank", cwd=tmp_path)
    assert [found.count for found in count_file(tmp_path / "bank")] == [1, 1]
    run("unsolve_clicks.py", "--games=1", "--out=c.json", cwd=tmp_path)
    assert json.loads((tmp_path / "c.json").read_text())["clicks"] == 81


def test_tuning_the_blocks_cost(tmp_path):
    run("blocks_tune.py", "--generations=1", "--pieces=100", "--out=t.json", cwd=tmp_path)
    assert max(map(abs, json.loads((tmp_path / "t.json").read_text())["weights"].values())) == 100
    assert (
        json.loads((ROOT / "experiments/results/blocks-tune.json").read_text())["weights"] == TUNED._asdict()
    )
