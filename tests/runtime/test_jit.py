import importlib
import sys

from equisolve.runtime.jit import kernel

KERNEL = "from equisolve.runtime.jit import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"


def test_a_cached_kernel_follows_one_that_it_calls_in_another_file(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "caller.py").write_text(KERNEL.format("from callee import inner", "outer", "inner()"))
    found = []
    for value in (1, 1, 20):
        (tmp_path / "callee.py").write_text(KERNEL.format("", "inner", value))
        importlib.invalidate_caches()
        outer = importlib.import_module("caller").outer
        found.append((outer(), bool(outer.stats.cache_hits)))
        del sys.modules["caller"], sys.modules["callee"]
    assert found == [(1, False), (1, True), (20, False)]


def test_a_cache_that_cannot_be_read_is_started_again(tmp_path, monkeypatch):
    (tmp_path / "doubling.py").write_text("def double(x):\n    return 2 * x\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    function = importlib.import_module("doubling").double

    def is_cached():
        compiled = kernel(function)
        assert compiled(2) == 4
        return bool(compiled.stats.cache_hits)

    assert [is_cached(), is_cached()] == [False, True]
    [index] = tmp_path.rglob("*.nbi")
    index.write_bytes(b"damaged")
    assert [is_cached(), is_cached()] == [False, True]
