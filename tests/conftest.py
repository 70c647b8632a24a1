import io
import os
import sys

import pytest
import torch
from hypothesis import settings

from equisolve.cli import main
from equisolve.cube import Cube

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """The slowest first, so that no worker is left alone with them at the end."""
    items.sort(key=lambda item: item.path.name != "test_processes.py")


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def cube():
    return Cube()


@pytest.fixture
def unwritable(tmp_path):
    """A folder that not even root can make: its parent is a file."""
    (tmp_path / "file").touch()
    return tmp_path / "file" / "folder"


@pytest.fixture
def full_disk(monkeypatch):
    def fsync(_):
        raise OSError(28, os.strerror(28))

    return lambda: monkeypatch.setattr(os, "fsync", fsync)


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command in an empty folder, and gives its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def command(*words, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        try:
            status = main(list(map(str, words)))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return command
