import importlib
import sys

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
