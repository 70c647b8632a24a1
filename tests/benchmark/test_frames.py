"""What a benchmark hands on: the input's columns, paired differences, and whole tables for wandb."""

import json
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import torch
import wandb

from equisolve.benchmark import Answer, WandbSettings, run_benchmark, runner
from equisolve.cube.benchmark import CubeFile
from equisolve.puzzles.benchmark import PuzzleStates
from equisolve.sudoku.benchmark import SudokuFile
from tests.sudoku.grids import PUZZLE
from tests.wandb_files import read_runs

QUIET = WandbSettings(mode="disabled")


def answering(*answers, **more):
    replies = iter(answers)
    return SimpleNamespace(solve=lambda problem: Answer(next(replies)), **more)


@pytest.fixture
def cubes(tmp_path):
    (tmp_path / "c.csv").write_text("scramble\nR\nR U\nR U F\n")
    return CubeFile(tmp_path / "c.csv")


@pytest.mark.parametrize(
    ("kind", "column", "cell"),
    [
        (CubeFile, "scramble", "R"),
        (lambda path: PuzzleStates("megaminx", path), "scramble", "R"),
        (SudokuFile, "puzzle", PUZZLE),
    ],
)
def test_the_inputs_other_columns_reach_the_frame(tmp_path, kind, column, cell):
    (tmp_path / "f.csv").write_text(f"Rating,{column},source,status\n7.5,{cell},007,new\n,?!,b,old")
    frame = run_benchmark(kind(tmp_path / "f.csv"), {"none": answering(None)}, tmp_path, wandb=QUIET).frame()
    assert (frame.rating[0], frame.source.tolist()) == (7.5, ["007", "b"])
    assert (frame.status.tolist(), frame["facts/status"].tolist()) == (
        ["unsolved", "invalid"],
        ["new", "old"],
    )
    assert column not in frame


def test_lengths_are_also_compared_on_the_cases_that_both_solved(cubes, tmp_path):
    solvers = {"strong": answering("R'", "U' R'", "F' U' R'"), "weak": answering("R' U D U' D'", None, None)}
    solvers["fair"] = answering("R'", None, None)
    results = run_benchmark(cubes, solvers, tmp_path, wandb=QUIET)
    assert results.estimates("fair")["qtm"].mean < results.estimates("strong")["qtm"].mean
    assert results.difference("fair", "strong", "qtm") == (0, None, None, 1)
    assert "+0.00 (n = 1)" in (tmp_path / "differences.md").read_text()


def test_a_gpu_is_named_and_measured_only_for_a_solver_on_it(cubes, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "describe_hardware", lambda device: {"on": device})
    monkeypatch.setattr(torch.cuda, "reset_peak_memory_stats", Mock())
    monkeypatch.setattr(torch.cuda, "max_memory_allocated", lambda device: 7e6)
    for device, measured in (("cpu", None), ("cuda:1", 7)):
        results = run_benchmark(
            cubes, {"s": answering(None, device=device)}, tmp_path, limit=1, restart=True, wandb=QUIET
        )
        assert (results.hardware, results.summary()[0].get("peak_gpu_mb")) == ({"on": device}, measured)


def test_offline_tables_are_whole_and_inside_the_run_folder(cubes, tmp_path, monkeypatch):
    monkeypatch.setattr(wandb.Table, "MAX_ROWS", 2)
    run_benchmark(cubes, {"s": answering(None, None, None)}, tmp_path, wandb=WandbSettings(mode="offline"))
    [run] = read_runs(tmp_path)
    assert sorted(
        len(json.loads(path.read_text())["data"]) for path in run.files.glob("media/table/cases*")
    ) == [1, 2]
    staged = [entry.local_path for record in run.records for entry in record.artifact.manifest.contents]
    assert staged
    assert all(path.startswith(str(tmp_path)) for path in staged)
