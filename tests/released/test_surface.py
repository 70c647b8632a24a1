"""A program written against a release keeps working. Never regenerate a snapshot; add one for a release."""

import importlib
import json

import pytest

from equisolve.cli.app import build_parser
from equisolve.models import shipped_models
from tests.helpers import ROOT
from tests.released.surface import commands, json_keys, public_names

SNAPSHOTS = sorted((ROOT / "tests/data/surface").iterdir())


@pytest.fixture(params=SNAPSHOTS, ids=lambda path: path.stem)
def release(request):
    return json.loads(request.param.read_text("utf-8"))


def accepts_the_same_calls(old, new):
    """Old parameters keep their names, places and defaults, and new ones are optional."""
    places = [word for word in old if ":positional" in word]
    return (
        new[: len(places)] == places
        and set(old) <= set(new)
        and all("=" in word or ":var_" in word for word in set(new) - set(old))
    )


@pytest.mark.parametrize(
    "new",
    [
        ["b:positional=1", "a:positional"],
        ["a:positional", "b:positional=2"],
        ["a:positional", "c:positional=1"],
        ["a:positional", "b:positional=1", "c:keyword_only"],
    ],
)
def test_a_changed_signature_would_be_noticed(new):
    old = ["a:positional", "b:positional=1"]
    assert accepts_the_same_calls(old, [*old, "c:keyword_only=0"])
    assert not accepts_the_same_calls(old, new)


def test_public_names_keep_their_signatures(release):
    now = public_names(release["packages"])
    assert [name for name in release["names"] if name not in now] == []
    assert {
        name: (old, now[name])
        for name, old in release["names"].items()
        if old is not None and not accepts_the_same_calls(old, now[name] or [])
    } == {}


def test_old_import_paths_lead_to_their_classes_and_functions(release):
    lost = {
        f"{module}.{name}"
        for module, names in release["modules"].items()
        if not module.startswith("equisolve.cli.")  # each only parsed one command
        for name in names
        if not hasattr(importlib.import_module(module), name)
    }
    assert sorted(lost) == []


def test_commands_keep_their_flags(release):
    now = commands(build_parser())
    for command, flags in release["commands"].items():
        for flag, (*reading, choices) in flags.items():
            assert now[command][flag][:-1] == reading, (command, flag)
            assert set(choices) <= set(now[command][flag][-1] or choices), (command, flag)
        assert not any(now[command][flag][2] for flag in now[command].keys() - flags.keys()), command


def test_json_keeps_its_keys(release):
    for words, keys in release["json"].values():
        assert set(keys) <= set(json_keys(words)), words


def test_shipped_models_keep_their_names(release):
    for puzzle, names in release["models"].items():
        assert set(names) <= set(shipped_models(None if puzzle == "None" else puzzle))
