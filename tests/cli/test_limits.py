"""Settings and machines at their limits give one line, and never a traceback."""

import os
import subprocess
import sys

import pytest
import torch

from equisolve import InputError
from equisolve.cayley import Beam
from equisolve.cayley.searches.memory import bytes_needed, places_that_fit
from equisolve.models import load_model
from tests.helpers import ROOT, tiny
from tests.sudoku.grids import PUZZLE

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit and /dev/full")


def in_shell(line, *words, **variables):
    """``"$@"`` in the line is the command."""
    command = ["bash", "-c", line, "bash", sys.executable, "-m", "equisolve", *words]
    return subprocess.run(command, env=os.environ | variables, cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        (
            "benchmark",
            "solvers: []\ntest_set: x\nsolvers: []",
            "line 3: bad YAML: the key 'solvers' is given",
        ),
        ("train", "trainer:\n  devices: 1\n  devices: 2", "line 3: bad YAML: the key 'devices' is given"),
        ("train", f"seed_everything: {'9' * 5000}", "line 1: bad YAML: a number is longer than the limit"),
    ],
    ids=["solvers", "trainer", "digits"],
)
def test_bad_yaml(run, tmp_path, command, text, message):
    (tmp_path / "c.yaml").write_text(text)
    status, _, errors = run(command, "--config", "c.yaml")
    assert (status, errors.count("\n"), message in errors) == (2, 1, True), errors


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["cube", "solve", "R", "--beam", "9" * 401], "limit of 100 digits"),
        (["cube", "solve", "R", "--beam", "9" * 99], "GB of memory"),
        (["train", *tiny("run", "--model.batch_size=10000000000")], "batch_size from 1 to 16,777,216"),
        (["train", *tiny("run", f"--model.batch_size={'9' * 5000}")], "limit of 100 digits"),
    ],
    ids=["digits", "memory", "batch", "override"],
)
def test_huge_numbers(run, words, message):
    status, _, errors = run(*words)
    assert (status, errors.count("\n"), message in errors) == (2, 1, True), errors


def test_a_huge_width_from_python():
    with pytest.raises(InputError, match="100 digits"):
        Beam(width=10**400)


def test_an_emoji_in_a_config_is_kept(run, tmp_path):
    (tmp_path / "name.yaml").write_text("wandb: {name: 🧊}", encoding="utf-8")
    assert run("train", *tiny("run"), "--config=name.yaml")[0] == 0
    assert load_model("run").record["config"]["wandb"]["name"] == "🧊"


@pytest.mark.parametrize("free", [10**6, 10**8, 10**10])
def test_the_widest_beam_that_fits_counts_the_networks_chunk(cube, free):
    for device in map(torch.device, ("cpu", "cuda")):
        places = places_that_fit(cube, 60, free, device)
        assert bytes_needed(cube, 60, places, device) <= free < bytes_needed(cube, 60, places + 1, device)


@linux
def test_output_that_cannot_be_written_is_an_error_and_not_an_unsolved_puzzle():
    done = in_shell('"$@" > /dev/full', "maze", "generate")
    assert (done.returncode, done.stderr) == (2, "error: cannot write the output: No space left on device\n")


@linux
@pytest.mark.slow
def test_a_kernel_cache_that_cannot_be_written_stops_nothing(tmp_path):
    words = "sudoku", "count", PUZZLE
    done = in_shell('trap "" XFSZ; ulimit -f 1; "$@"', *words, NUMBA_CACHE_DIR=str(tmp_path))
    assert (done.returncode, done.stdout) == (0, "1\n"), done.stderr


@linux
def test_the_memory_check_knows_ulimit():
    done = in_shell('ulimit -v 8000000; "$@"', "cube", "solve", "R", "--beam", "6000000")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert float(done.stderr.partition("memory, and ")[2].split()[0]) < 8.2
