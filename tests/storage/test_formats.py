"""Files that earlier releases wrote. Never regenerate them: add a folder for each new release.

The folder v3 was written by commit 680e276.
"""

import json
import shutil
from pathlib import Path

import pytest
import torch

from equisolve import InputError
from equisolve.benchmark import Results, run_config
from equisolve.blocks import board_features
from equisolve.blocks.network import BLOCKS
from equisolve.cube import apply_moves, parse_cube
from equisolve.language import Example, LanguageModel
from equisolve.models import load_model
from equisolve.probing import Report, write_report
from equisolve.puzzles import PuzzleFile, Solver, Stage, learn, parse_state
from equisolve.study import StudyResults, run_study
from equisolve.sudoku import parse_grid
from equisolve.training import export_checkpoint, train
from tests.helpers import ROOT

pytestmark = pytest.mark.usefixtures("rough_figures")

VERSIONS = sorted((ROOT / "tests/data/formats").iterdir())


@pytest.fixture
def v3(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(VERSIONS[2], tmp_path / "v3"))


@pytest.fixture
def stored(tmp_path):
    """Version 1 of every format."""
    return shutil.copytree(VERSIONS[0], tmp_path / "stored")


def test_models_and_checkpoints_give_the_same_outputs(stored):
    expected = json.loads((stored / "expected.json").read_text())
    export_checkpoint(stored / "run", stored / "exported")
    for name in ("model.safetensors", "exported"):
        logits, value = load_model(stored / name).network(
            torch.from_numpy(parse_cube(expected["cube"])[None])
        )
        assert [*logits[0].tolist(), value.item()] == pytest.approx(expected["outputs"], abs=1e-4)


def test_a_model_with_pair_inputs_gives_the_same_outputs(stored):
    expected = json.loads((stored / "expected.json").read_text())
    state = torch.from_numpy(parse_cube(expected["cube"])[None])
    logits, value = load_model(stored / "pairs.safetensors").network.look_ahead(state)
    assert [*logits.flatten().tolist(), value.item()] == pytest.approx(expected["pairs"], abs=1e-4)


def test_an_interrupted_run_resumes(stored):
    assert load_model(train(["--resume", stored / "run"])).record["samples"] == 8 * 44


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_a_benchmark_opens_and_resumes(version, tmp_path):
    stored = shutil.copytree(version, tmp_path / "stored")
    before = Results.load(stored / "benchmark/results.json")
    assert before.summary()[0]["qtm"] == 3
    assert run_config(stored / "benchmark.yaml", out=stored / "benchmark").rows == before.rows


def test_a_benchmark_of_networks_resumes_under_its_old_class_paths(stored, capsys):
    before = Results.load(stored / "networks/results.json")
    results = run_config(stored / "networks.yaml", out=stored / "networks")
    assert results.rows_of("puzzle") == before.rows_of("puzzle")
    assert "cube: reusing" not in capsys.readouterr().err  # that beam never switched, and today's does


def test_an_interrupted_sudoku_run_resumes(stored):
    assert load_model(train(["--resume", stored / "sudoku-run"])).record["samples"] == 4 * 2


def test_sudoku_models_give_the_same_outputs(stored):
    expected = json.loads((stored / "sudoku/expected.json").read_text())
    puzzle = torch.from_numpy(parse_grid(expected["puzzle"])[None])
    for name, outputs in expected["outputs"].items():
        logits = load_model(stored / f"sudoku/{name}.safetensors").network(puzzle)
        assert logits[0, 1].tolist() == pytest.approx(outputs, abs=1e-3)


def test_a_language_model_gives_the_same_loss(stored):
    pytest.importorskip("transformers")
    model = LanguageModel.load(stored / "language.safetensors")
    example = model.encode(Example(apply_moves("R", ""), "R'"))
    assert model([example]).item() == pytest.approx(4.21506, abs=1e-4)


def test_a_probe_report_still_makes_its_page(stored):
    assert "layers.0" in write_report(Report.load(stored / "report.json"), stored / "page").read_text("utf-8")


def test_a_value_network_gives_the_same_outputs(stored):
    expected = json.loads((stored / "blocks/expected.json").read_text())
    network = load_model(stored / "blocks/model.safetensors", puzzle=BLOCKS).network
    assert network(torch.from_numpy(board_features(expected["boards"]))).tolist() == pytest.approx(
        expected["outputs"], abs=1e-4
    )


def test_a_puzzle_file_still_fits_its_model_with_complex_irreps(stored):
    expected, ring = (
        json.loads((stored / "ring/expected.json").read_text()),
        PuzzleFile(stored / "ring/ring.yaml"),
    )
    network = load_model(stored / "ring/model.safetensors", puzzle=ring).network
    logits = network(torch.from_numpy(parse_state(ring, expected["scramble"])[None]))[0]
    assert logits[0].tolist() == pytest.approx(expected["outputs"], abs=1e-4)


def test_a_chain_file_still_fits_its_stages_model(stored):
    expected = json.loads((stored / "chain/expected.json").read_text())
    stage = Stage(stored / "chain/chain.yaml", 2)
    network = load_model(stored / "chain/model.safetensors", puzzle=stage).network
    state = stage.project(parse_state(stage.whole, expected["scramble"]))
    assert network(torch.from_numpy(state[None]))[0][0].tolist() == pytest.approx(
        expected["outputs"], abs=1e-4
    )


def test_a_learned_solver_still_solves_with_its_network(stored):
    result = Solver(model=stored / "solver", table_depth=1).solve("a d g c")
    assert (result.status, result.nodes > 0) == ("solved", True)


def test_a_learned_solver_of_two_stages_with_parities_still_solves(stored):
    result = Solver(model=stored / "staged-solver").solve("m4 m2 m0 m3 m1")
    assert (result.status, result.method, len(result.stages)) == ("solved", "stages", 2)


def test_a_study_opens_and_resumes(stored):
    before = StudyResults.load(stored / "study/study/study.json")
    assert before.summary()[0]["qtm"] == 1
    assert run_study(stored / "study/study.yaml", out=stored / "study/study").trials == before.trials


def test_a_run_of_v3_resumes_under_its_id(v3):
    before = Path("run/run.json").read_text()
    assert load_model(train(["--resume", "run"])).record["samples"] == 8 * 44
    assert Path("run/run.json").read_text() == before


def test_a_study_of_v3_resumes_under_its_old_class_paths(v3):
    before, journal = (
        StudyResults.load("study"),
        Path("study/dense-88-samples/seed-0/benchmark/journal.jsonl"),
    )
    answers = journal.read_text()
    assert run_study("study.yaml", out="study").trials == before.trials
    assert journal.read_text() == answers


def test_a_sudoku_benchmark_of_v3_resumes(v3):
    before = Results.load("sudoku/results.json")
    assert run_config("sudoku.yaml", out="sudoku").rows == before.rows


def test_a_learned_solver_of_v3_solves_and_goes_on_with_its_chain(v3):
    assert Solver(model="solver").solve("= 6 5 4 3 2 1 0").status == "solved"
    assert len(learn(out="solver", minutes=0.3).stages) == 3


def test_a_probe_report_of_v3_keeps_its_statements_and_solutions(v3):
    report, written = (
        Report.load("probe/report.json"),
        json.loads(Path("probe/report.json").read_text("utf-8")),
    )
    parts = written.keys() - {"format", "version", "crc32"}
    assert {part: getattr(report, part) for part in parts} == {part: written[part] for part in parts}
    assert "layers.0" in write_report(report, "page").read_text("utf-8")


def test_a_probe_report_replaces_only_its_own_files(stored):
    report = Report.load(stored / "report.json")
    (stored / "run/index.html").write_text("mine")
    with pytest.raises(InputError, match=r"index\.html"):
        write_report(report, stored / "run")
    assert (stored / "run/index.html").read_text() == "mine"
    assert write_report(report, stored).exists()
