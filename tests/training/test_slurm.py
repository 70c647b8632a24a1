"""The batch script under a real SLURM, which `make slurm` starts on this machine's loopback interface."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from equisolve.models import load_model
from equisolve.study import StudyResults
from equisolve.training.checkpoints import read_checkpoint
from tests.helpers import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.skipif("TEST_SLURM" not in os.environ, reason="run `make slurm`")]

CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket,cred_expire=10
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES
"""
TINY, ENDLESS = (
    ROOT / "tests/data/tiny.yaml",
    ["--trainer.max_steps=1000000", "--trainer.log_every_n_steps=10"],
)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.5)


@pytest.fixture(scope="module")
def slurm():
    """Runs a SLURM command, and gives its output."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        ports = free_port(), free_port()
        (folder / "slurm.conf").write_text(CONFIG.format(host="localhost", ports=ports, folder=folder))
        (folder / "key").write_bytes(secrets.token_bytes(64))
        (folder / "key").chmod(0o600)
        variables = os.environ | {
            "SLURM_CONF": str(folder / "slurm.conf"),
            "EQUISOLVE": str(Path(sys.executable).with_name("equisolve")),
            "GLOO_SOCKET_IFNAME": "lo",
            "PYTHONPATH": str(ROOT),
        }
        files = {"socket": "munge.socket", "key-file": "key", "pid-file": "munge.pid", "seed-file": "seed"}
        munge = [
            "munged",
            "--foreground",
            "--force",
            *(f"--{key}={folder / name}" for key, name in files.items()),
        ]
        for daemon in (munge, ["slurmctld", "-D"], ["slurmd", "-D", "-N", "localhost"]):
            process = stack.enter_context(subprocess.Popen(daemon, env=variables))
            stack.callback(process.terminate)
            until((folder / "munge.socket").exists, 30)

        def command(*words, cwd=None):
            done = subprocess.run(words, env=variables, cwd=cwd, text=True, capture_output=True, check=True)
            return done.stdout.strip()

        until(lambda: command("sinfo", "-h", "-o", "%t") == "idle", 60)
        yield command
        command("scancel", "--partition=all")
        until(lambda: not command("squeue", "-h"), 90)


def submit(slurm, folder, options, *words):
    """The script as it is shipped, but for its GPUs."""
    lines = (ROOT / "configs/slurm.sbatch").read_text().splitlines(keepends=True)
    (folder / "job").write_text("".join(line for line in lines if not line.startswith("#SBATCH --gpus")))
    return slurm(
        "sbatch", "--parsable", "--nodes=1", "--cpus-per-task=1", *options, "job", *words, cwd=folder
    )


def shown(slurm, job):
    return dict(word.partition("=")[::2] for word in slurm("scontrol", "show", "job", job).split())


def test_scancel_saves_and_the_job_stays_cancelled(slurm, tmp_path):
    job = submit(slurm, tmp_path, ["--ntasks-per-node=2"], TINY, *ENDLESS)
    until((tmp_path / f"runs/slurm-{job}/metrics.jsonl").exists)
    slurm("scancel", job)
    until(lambda: not slurm("squeue", "-h"), 90)
    assert (shown(slurm, job)["JobState"], shown(slurm, job)["Restarts"]) == ("CANCELLED", "0")
    record = read_checkpoint(tmp_path / f"runs/slurm-{job}/last.ckpt")["equisolve"]["record"]
    assert record["samples"] == 2 * 44 * record["steps"] > 0


def test_the_time_limit_requeues_and_the_run_finishes(slurm, tmp_path):
    options = ["--ntasks-per-node=2", "--time=2", "--signal=USR1@60"]
    job = submit(slurm, tmp_path, options, TINY, *ENDLESS, "--trainer.max_time=00:00:01:10")
    until(lambda: shown(slurm, job)["JobState"] in ("COMPLETED", "FAILED", "TIMEOUT"), 900)
    assert shown(slurm, job)["JobState"] == "COMPLETED"
    stops = (tmp_path / f"slurm-{job}.out").read_text().count("stopped at step")
    assert int(shown(slurm, job)["Restarts"]) == stops > 0
    assert load_model(tmp_path / f"runs/slurm-{job}").record["hardware"]["processes"] == 2


def test_one_task_for_two_devices_is_refused(slurm, tmp_path):
    words = Path(sys.executable).with_name("equisolve"), "train", "--config", TINY, "--trainer.devices=2"
    with pytest.raises(subprocess.CalledProcessError) as caught:
        slurm("srun", "--ntasks=1", *words, cwd=tmp_path)
    assert "--ntasks-per-node=2" in caught.value.stderr


def test_a_study_runs_as_an_array(slurm, tmp_path):
    submit(slurm, tmp_path, ["--array=0-3", "--ntasks-per-node=1"], ROOT / "tests/data/study.yaml")
    until(lambda: not slurm("squeue", "-h"), 400)
    assert len(StudyResults.load(tmp_path / "runs/study-study/study.json").trials) == 4
