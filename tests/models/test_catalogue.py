import json

import pytest

from equisolve import InputError, puzzles
from equisolve.models import catalogue, default_model
from equisolve.models.files import read_model
from tests.helpers import ROOT


def test_it_lists_every_file_once():
    files = sorted((ROOT / "equisolve/models").glob("*.safetensors"))
    assert sorted(model.path for model in catalogue()) == files
    assert (
        max(path.stat().st_size for path in files) < 8e6 < sum(path.stat().st_size for path in files) < 60e6
    )


def minutes_in(record):
    limit = record["config"]["trainer"]["max_time"] or f"0:0:0:{record['seconds']}"  # if bounded by steps
    days, hours, minutes, seconds = map(int, limit.split(":"))
    own = (60 * (24 * days + hours) + minutes + seconds / 60) * record["hardware"]["threads"]
    return own + (minutes_in(record["parent"]) if record.get("parent") else 0)


@pytest.mark.parametrize("model", catalogue(), ids=lambda model: model.name)
def test_it_agrees_with_each_files_record(model):
    record = read_model(model.name)[1]
    assert (model.puzzle, model.minutes) == (record["puzzle"]["name"], round(minutes_in(record), 1))


def test_each_puzzle_has_one_default():
    defaults = [model.puzzle for model in catalogue() if model.default]
    assert sorted(defaults) == sorted({model.puzzle for model in catalogue()})


@pytest.mark.parametrize("name", ["sudoku", "cube4", "cube"])
def test_a_default_goes_by_the_rules_and_not_by_the_name(name):
    with pytest.raises(InputError, match=f"no model of {name} is shipped"):
        default_model(puzzles.CustomPuzzle(name, {"a": "(0 1 2)"}))


def test_the_command(run):
    rows = [json.loads(line) for line in run("models", "--json")[1].splitlines()]
    assert {"name": "cube-24", "puzzle": "cube-qtm", "metric": "qtm", "minutes": 45, "default": False} in rows
    assert [line.split()[0] for line in run("models")[1].splitlines()] == ["name", *(r["name"] for r in rows)]
