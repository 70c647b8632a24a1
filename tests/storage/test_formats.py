"""Files that earlier releases wrote. Never regenerate them: add a folder for each new version."""

import json
import shutil

import pytest
import torch

from equisolve.benchmark import Results, run_config
from equisolve.blocks import board_features
from equisolve.cayley import Beam, search, table
from equisolve.cube import Cube, apply_moves, parse_cube
from equisolve.language import Example, LanguageModel
from equisolve.models import BLOCKS, load_model
from equisolve.probing import Report, write_report
from equisolve.puzzles import PuzzleFile, Solver, Stage, parse_state
from equisolve.study import StudyResults, run_study
from equisolve.sudoku import parse_grid
from equisolve.training import export_checkpoint, train
from tests.helpers import ROOT, Indifferent

VERSIONS = sorted((ROOT / "tests/data/formats").iterdir())


@pytest.fixture
def stored(tmp_path):
    """Version 1 of every format."""
    return shutil.copytree(VERSIONS[0], tmp_path / "stored")


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_a_cached_table_is_read_and_ends_a_search(version, tmp_path, monkeypatch):
    monkeypatch.setenv("EQUISOLVE_CACHE", str(shutil.copytree(version / "cache", tmp_path / "cache")))
    monkeypatch.delattr(table, "build_levels")
    cube = Cube()
    assert table.endgame_table(cube, 3).counts == [1, 12, 114, 1068]
    for backend in ("auto", "torch"):
        [found] = search(
            cube, Indifferent(cube), [parse_cube("R U F D")], Beam(table_depth=3), backend=backend
        )
        assert (len(found.moves), found.nodes) == (4, 0)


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
    assert run_config(stored / "networks.yaml", out=stored / "networks").rows == before.rows
    assert capsys.readouterr().err.count("beams that never switched") == 1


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


def test_a_study_opens_and_resumes(stored):
    before = StudyResults.load(stored / "study/study/study.json")
    assert before.summary()[0]["qtm"] == 1
    assert run_study(stored / "study/study.yaml", out=stored / "study/study").trials == before.trials
