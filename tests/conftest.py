import io
import os
import shutil
import sys

import matplotlib
import pytest
import torch
from hypothesis import settings

from equisolve import sudoku
from equisolve.cli import main
from equisolve.cube import Cube
from tests.sudoku.grids import PUZZLE, TIE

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
def rough_figures(monkeypatch):
    """For tests whose plots are a by-product: each is still drawn and saved, but small and not laid out."""
    monkeypatch.setattr("matplotlib.figure.Figure.get_layout_engine", lambda _: None)
    with matplotlib.rc_context({"savefig.dpi": 30}):
        yield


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


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def public_sudokus(tmp_path, monkeypatch):
    """A stand-in for each public set, under its source's file name."""
    from equisolve.sudoku.benchmark import sets as sudoku_sets

    checksum = sudoku_sets.puzzles_checksum([sudoku.count(PUZZLE)])
    for name, source in sudoku_sets.PUBLIC.items():
        (tmp_path / source.file).write_text(f"# a note\n{PUZZLE}\n" + f"{TIE}\n" * 9 * ("17" in name))
        monkeypatch.setitem(sudoku_sets.PUBLIC, name, source._replace(sha256=checksum))
    return tmp_path
