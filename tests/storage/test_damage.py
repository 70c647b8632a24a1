"""Stored files that a flipped bit or a killed writer has left behind."""

import json

import pytest
import torch

from equisolve import InputError
from equisolve.cayley import endgame_table
from equisolve.cube import Cube
from equisolve.models import load_model
from equisolve.storage.folders import lock_folder, run_id
from equisolve.storage.tensors import read_tensors, write_tensors
from tests.helpers import ROOT

FORMATS = ROOT / "tests/data/formats"


def flips(data, end=None):
    for place in range(end or len(data)):
        yield data[:place] + bytes([data[place] ^ 1 << place % 8]) + data[place + 1 :]


def test_no_flipped_bit_changes_what_a_tensor_file_holds(tmp_path):
    path, tensors = tmp_path / "t", {"a": torch.arange(3, dtype=torch.int32), "b": torch.ones(2, 2)}
    write_tensors(path, tensors, "model", 1, {"seed": 7})
    whole, record, refused = path.read_bytes(), read_tensors(path, "model", 1)[1], 0
    for damaged in [*flips(whole), whole.replace(b"F32", b"I32"), whole.replace(b'"a"', b'"_"')]:
        path.write_bytes(damaged)
        try:
            found = read_tensors(path, "model", 1)
        except InputError:
            refused += 1
            continue
        torch.testing.assert_close(found[0], tensors, atol=0, rtol=0)
        assert found[1] == record
    assert refused > len(whole) / 2


def test_a_changed_type_in_a_released_model_is_refused(tmp_path):
    (tmp_path / "m").write_bytes((FORMATS / "v1/model.safetensors").read_bytes().replace(b"F32", b"I32", 1))
    with pytest.raises(InputError, match="int32"):
        load_model(tmp_path / "m")


def test_a_run_never_goes_on_under_a_damaged_id(tmp_path):
    original, path = run_id(tmp_path), tmp_path / "run.json"
    for damaged in list(flips(path.read_bytes())):
        path.write_bytes(damaged)
        found = run_id(tmp_path)
        assert found == original or sum(a != b for a, b in zip(found, original, strict=True)) > 1
        assert json.loads(path.read_text())["id"] == found


def test_what_a_killed_writer_left_in_the_cache_goes_unless_a_writer_is_at_work(tmp_path, monkeypatch):
    monkeypatch.setenv("EQUISOLVE_CACHE", str(tmp_path))
    leftover = tmp_path / ".table.safetensors.0123abcd.partial"
    with lock_folder(tmp_path):
        leftover.touch()
        endgame_table(Cube(), 1)
        assert leftover.exists()
    endgame_table(Cube(), 1)
    assert not leftover.exists()
