"""Keeps tests and doctests away from the user's cache, wandb account and network."""

import gc
import os

import pytest

os.environ.setdefault("OMP_NUM_THREADS", "1")
gc.set_threshold(100_000)  # by default, imports and compiling spend much of their time on collections


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("WANDB_", "SLURM_", "EQUISOLVE_"))]:
            patch.delenv(name)
        for name in ("EQUISOLVE_CACHE", "WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR", "NETRC"):
            patch.setenv(name, str(home / name.lower()))
        patch.setenv("WANDB_ERROR_REPORTING", "false")
        yield
