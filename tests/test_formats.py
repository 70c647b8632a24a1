"""Files that earlier releases wrote. Never regenerate them: add a folder for each new version."""

import json
import shutil

import pytest
import torch

from equisolve.benchmark import Results, run_config
from equisolve.cube import parse_cube
from equisolve.models import load_model
from equisolve.training import export_checkpoint, train
from tests.helpers import ROOT

VERSIONS = sorted((ROOT / "tests/data/formats").iterdir())


@pytest.fixture(params=VERSIONS, ids=lambda path: path.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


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


def test_a_benchmark_opens_and_resumes(stored):
    before = Results.load(stored / "benchmark/results.json")
    assert before.summary()[0]["qtm"] == 3
    assert run_config(stored / "benchmark.yaml", out=stored / "benchmark").rows == before.rows
