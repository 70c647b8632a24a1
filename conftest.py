"""Keeps tests and doctests away from the user's cache, wandb account and network."""

import gc
import os
import signal

import pytest

os.environ.setdefault("OMP_NUM_THREADS", "1")
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with Ctrl-C ignored
gc.set_threshold(100_000)  # by default, imports and compiling spend much of their time on collections


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """Workers share one cache, which is new in each run unless TEST_CACHE names a folder to keep it in."""
    home, base = tmp_path_factory.mktemp("home"), tmp_path_factory.getbasetemp()
    cache = (
        os.environ.get("TEST_CACHE")
        or (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    )
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("WANDB_", "SLURM_", "EQUISOLVE_"))]:
            patch.delenv(name)
        for name in ("WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR", "NETRC"):
            patch.setenv(name, str(home / name.lower()))
        patch.setenv("EQUISOLVE_CACHE", str(cache))
        patch.setenv("WANDB_ERROR_REPORTING", "false")
        yield
