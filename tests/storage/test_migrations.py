"""Every class path that a release's files could name still leads to its class."""

import re
from pkgutil import resolve_name

import pytest

from equisolve.models import catalogue
from equisolve.storage import migrations
from equisolve.storage.migrations import MOVED, migrate, spellings
from equisolve.storage.tensors import read_record
from tests.helpers import ROOT

RELEASED = (ROOT / "tests/data/class_paths.txt").read_text().split()  # add to it, and never remove a line


def class_paths(text):
    return set(re.findall(r"equisolve(?:\.[a-z_]+)+\.[A-Z]\w+", text))


def stored_paths():
    samples = ROOT / "tests/data/formats"
    models = [model.path for model in catalogue()] + list(samples.rglob("*.safetensors"))
    texts = [str(read_record(path, "model", 1)) for path in models]
    texts += [path.read_text("utf-8") for path in samples.rglob("*") if path.suffix in (".yaml", ".json")]
    return class_paths(" ".join(texts))


def resolves(path):
    try:
        return callable(resolve_name(path))
    except (ImportError, AttributeError):
        return False


def test_every_released_or_stored_class_path_resolves():
    """If this fails after a class was moved, add a row to `MOVED`."""
    assert [path for path in sorted({*RELEASED, *stored_paths()}) if not resolves(migrate(path))] == []


def test_our_own_configs_need_no_migration():
    ours = class_paths(" ".join(path.read_text("utf-8") for path in (ROOT / "configs").rglob("*.yaml")))
    assert [path for path in sorted(ours) if migrate(path) != path or not resolves(path)] == []


def test_a_migrated_path_remembers_its_old_spellings():
    for path in RELEASED:
        assert path in spellings(migrate(path))


@pytest.fixture
def moved_twice(monkeypatch):
    rows = {"a.first": "a.second", "a.second": "b", "a.second.Odd": "c.Even"}
    monkeypatch.setattr(migrations, "MOVED", MOVED | rows)


def test_rows_follow_each_other_and_a_class_comes_before_its_module(moved_twice):
    before = {"--model=equisolve.a.first.Task": ["equisolve.a.first.Odd", 1, None]}
    assert migrate(before) == {"--model=equisolve.b.Task": ["equisolve.c.Even", 1, None]}
    old = ["equisolve.c.Even", "equisolve.a.second.Odd", "equisolve.a.first.Odd"]
    assert list(spellings("equisolve.c.Even")) == old
    assert len(set(spellings("equisolve.b.Task with equisolve.c.Even"))) == 9


@pytest.mark.parametrize(
    "text", ["my.equisolve.a.first.Task", "runs/equisolve.a.first.txt", "equisolve.a.first.inner.Task"]
)
def test_other_text_is_left_alone(moved_twice, text):
    assert migrate(text) == text
