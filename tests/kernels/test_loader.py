"""The cache of compiled code, and the fallback when there is no compiler."""

import multiprocessing
import sys

import numpy as np
import pytest

from equisolve import cube
from equisolve.cayley import as_predictor
from equisolve.kernels import Kernel, available, compiler, loader
from equisolve.kernels.target import Target
from tests.helpers import SOLVED, threads


@pytest.fixture
def index(tmp_path, monkeypatch):
    """Runs a small kernel as a new process would, with an empty cache at first."""
    monkeypatch.setenv("EQUISOLVE_CACHE", str(tmp_path))
    monkeypatch.setattr(loader, "_say_once", loader.notice)

    def run():
        starts = np.zeros(3, np.uint32)
        with monkeypatch.context() as patch:
            patch.setattr(loader, "_load", loader.cache(loader._load.__wrapped__))
            Kernel("keys.index_keys")(np.array([-5, 1, 7]), 63, starts)
        return starts.tolist()

    return run


def test_a_kernel_is_compiled_once_and_again_when_its_source_changes(index, monkeypatch, capsys):
    assert index() == [0, 1, 3]
    assert "compiling" in capsys.readouterr().err
    assert (index(), capsys.readouterr().err) == ([0, 1, 3], "")
    monkeypatch.setattr(loader, "_sources", lambda: "edited")
    assert index() == [0, 1, 3]
    assert "compiling" in capsys.readouterr().err


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:200] + b"\xcc" * 50 + data[250:]]
)
def test_damaged_code_is_never_run(index, tmp_path, damage, capsys):
    index()
    [path] = (tmp_path / "kernels").glob("*.bin")
    path.write_bytes(damaged := damage(path.read_bytes()))
    assert index() == [0, 1, 3]
    assert path.read_bytes() != damaged


def test_an_unwritable_cache_costs_only_a_note(index, unwritable, monkeypatch, capsys):
    monkeypatch.setenv("EQUISOLVE_CACHE", str(unwritable))
    assert index() == [0, 1, 3]
    assert "not cached" in capsys.readouterr().err


def test_without_a_compiler_torch_solves(tmp_path, monkeypatch, capsys, request):
    request.addfinalizer(available.cache_clear)
    available.cache_clear()
    monkeypatch.setenv("EQUISOLVE_CACHE", str(tmp_path))
    monkeypatch.setattr(loader, "_load", loader._load.__wrapped__)
    monkeypatch.setattr(compiler, "compile_kernel", lambda *_: 1 / 0)
    solver = cube.Solver(beam=8, table_depth=2)
    solver.cube = cube.Cube()  # a new one has no table in memory
    assert cube.apply_moves("R U F D L", solver.solve("R U F D L").solution) == SOLVED
    assert as_predictor(solver.network).backend == "torch"
    assert capsys.readouterr().err.count("searching with torch") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_worker_searches_on_threads_of_its_own():
    solver, scramble = cube.Solver(beam=128, table_depth=2), "R U F D L B R U"
    with threads(2):
        expected = solver.solve(scramble).solution
        worker = multiprocessing.get_context("fork").Process(
            target=lambda: sys.exit(solver.solve(scramble).solution != expected), daemon=True
        )
        worker.start()
        worker.join(60)
    assert worker.exitcode == 0


@pytest.mark.parametrize(
    ("triple", "features", "expected"),
    [
        ("x86_64-linux", "+avx2,+avx512f,+avx512bw", ("AVX-512", 16)),
        ("x86_64-linux", "+avx2,+avx512f,+avx512bw,-avx512f", ("AVX2", 8)),
        ("x86_64-linux", "", ("128-bit", 4)),
        ("arm64-apple-darwin", "", ("NEON", 4)),
    ],
)
def test_the_vectors_follow_the_processors_features(triple, features, expected):
    target = Target(triple, "", features)
    assert (target.instructions, target.lanes) == expected
