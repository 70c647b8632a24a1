"""Training as schedulers, sweep agents and other people's trainers meet it."""

import json
import re
import shutil
import tomllib
from functools import wraps
from unittest.mock import Mock

import pytest
import torch
import wandb
import yaml
from lightning.pytorch import Trainer
from lightning.pytorch.callbacks import EarlyStopping
from lightning.pytorch.loggers import CSVLogger
from lightning.pytorch.strategies import SingleDeviceStrategy

from equisolve import InputError
from equisolve.cayley import Batch, NonCancellingWalks
from equisolve.models import PuzzlePolicy, load_model
from equisolve.storage.files import read_lines
from equisolve.training import Interrupted, PolicyTask, Task, train
from tests.helpers import ROOT, same_weights, script, tiny
from tests.wandb_files import read_runs

pytestmark = pytest.mark.filterwarnings("ignore:.*LeafSpec")
QUIET = {"accelerator": "cpu", "enable_checkpointing": False, "enable_progress_bar": False}
FROZEN = ["--model.optimizer=torch.optim.SGD", "--model.optimizer.lr=0"]


def small_task(cube, **options):
    sizes = {"validation_depth": 3, "validation_walks": 8, "validation_rollouts": 2, "batch_size": 44}
    return PolicyTask(cube, PuzzlePolicy(cube, widths=[4]), **sizes, **options)


@pytest.fixture
def clock(monkeypatch):
    """Each batch takes a second, and each validation a hundred."""
    now, step, evaluate = [0], Task.training_step, PolicyTask.evaluate

    def taking(seconds, method):
        @wraps(method)
        def timed(*arguments):
            now[0] += seconds
            return method(*arguments)

        return timed

    monkeypatch.setattr(Task, "training_step", taking(1, step))
    monkeypatch.setattr(PolicyTask, "evaluate", taking(100, evaluate))
    monkeypatch.setattr("lightning.pytorch.callbacks.timer.time", Mock(monotonic=lambda: now[0]))
    return now


def test_a_plain_trainer_gets_the_metrics(cube, tmp_path):
    task, logger = small_task(cube), CSVLogger(tmp_path)
    before = task.evaluate()
    trainer = Trainer(
        max_steps=30, log_every_n_steps=10, logger=logger, callbacks=[EarlyStopping("val/loss")], **QUIET
    )
    trainer.fit(task)
    assert trainer.callback_metrics["val/loss"] < before["val/loss"]
    assert {"train/loss", "val/solve_rate"} <= set(
        (tmp_path / "lightning_logs/version_0/metrics.csv").read_text().split()[0].split(",")
    )
    assert trainer.validate(task, verbose=False) == [pytest.approx(task.evaluate())]


def test_early_stopping_stops_a_plain_trainer_and_the_command(cube, tmp_path):
    task = small_task(cube, optimizer=lambda named: torch.optim.SGD(named, 0))
    stopping = EarlyStopping("val/loss", patience=2)
    trainer = Trainer(max_steps=99, val_check_interval=5, callbacks=[stopping], logger=False, **QUIET)
    trainer.fit(task)
    assert trainer.global_step == 15
    words = [
        "--trainer.callbacks+=EarlyStopping",
        "--trainer.callbacks.monitor=val/loss",
        "--trainer.callbacks.patience=1",
    ]
    assert load_model(train(tiny(tmp_path, *FROZEN, *words))).record["steps"] == 4


def test_validation_is_not_training_time(cube, tmp_path, clock):
    words = ["--trainer.max_steps=-1", "--trainer.max_time=00:00:00:06", "--evaluations=3"]
    assert (load_model(train(tiny(tmp_path, *words))).record["steps"], clock) == (6, [306])
    trainer = Trainer(max_time={"seconds": 6}, val_check_interval=2, logger=False, **QUIET)
    trainer.fit(small_task(cube))
    assert trainer.global_step == 6


@pytest.mark.parametrize(
    ("words", "steps"), [(["--max_samples=200"], 5), (["--max_nodes=200", "--model:keep=QLearningTask"], 3)]
)
def test_budgets_in_samples_and_nodes(tmp_path, words, steps):
    assert load_model(train(tiny(tmp_path, "--trainer.max_steps=-1", *words))).record["steps"] == steps
    assert load_model(train(["--resume", tmp_path])).record["steps"] == steps


def test_on_a_gpus_stride_the_ranks_confer_only_now_and_then(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(Task, "_stride", 4)
    monkeypatch.setattr(SingleDeviceStrategy, "reduce", lambda _, x, *__, **___: calls.append(x) or x)
    with pytest.raises(Interrupted, match="step 8"):
        train(tiny(tmp_path, "--trainer.max_steps=20", *script(terminate=[5])))
    assert len(calls) == 2


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("g++"), reason="torch.compile needs a C++ compiler")
@pytest.mark.filterwarnings("ignore:::torch")
def test_a_compiled_network_trains_to_the_same_weights(tmp_path, monkeypatch):
    # Torch would first try out each instruction set, by compiling a program and loading it in a new process.
    monkeypatch.setattr("torch._inductor.config.cpp.vec_isa_ok", True)
    words = ["--model.optimizer=torch.optim.SGD", "--model.network.lookahead=1", "--model.network.blocks=0"]
    torch._dynamo.utils.counters.clear()
    plain, compiled = (
        load_model(train(tiny(tmp_path / on, *words, f"--model.compile={on}"))) for on in ("false", "true")
    )
    assert torch._dynamo.utils.counters["stats"]["unique_graphs"] > 0
    torch.testing.assert_close(
        compiled.network.state_dict(), plain.network.state_dict(), atol=1e-4, rtol=1e-3
    )


def test_lightning_is_bounded_and_used_only_through_its_public_names():
    [needed] = (
        r
        for r in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
        if r.startswith("lightning")
    )
    assert "<" in needed
    sources = "".join(path.read_text() for path in (ROOT / "equisolve/training").glob("*.py"))
    assert re.findall(r"(?:trainer|strategy|timer)\._\w+|\._trainer\b", sources) == []


def test_a_random_seed_differs_is_recorded_and_survives_a_requeue(tmp_path):
    first = load_model(train(tiny(tmp_path / "a", "--seed_everything=true")))
    with pytest.raises(Interrupted):
        train(tiny(tmp_path / "b", "--seed_everything=true", "--resume", *script(terminate=[3])))
    second = load_model(train(tiny(tmp_path / "b", "--seed_everything=true", "--resume")))
    seed = yaml.safe_load((tmp_path / "b/config.yaml").read_text())["seed_everything"]
    assert first.record["seed"] != second.record["seed"] == seed
    again = load_model(train(tiny(tmp_path / "c", f"--seed_everything={seed}")))
    assert same_weights(again.network.state_dict(), second.network.state_dict())


def test_a_one_task_slurm_job_cannot_use_four_devices(tmp_path, monkeypatch):
    for name, value in {
        "NTASKS": "1",
        "PROCID": "0",
        "LOCALID": "0",
        "NODEID": "0",
        "JOB_NAME": "job",
    }.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    with pytest.raises(InputError, match=r"has 1 tasks.* 4 × 1: ask for --ntasks-per-node=4"):
        train(tiny(tmp_path, "--trainer.devices=4"))


def test_a_two_node_run_is_not_resumed_on_one_without_saying_so(tmp_path):
    with pytest.raises(Interrupted):
        train(tiny(tmp_path, *script(terminate=[3])))
    config = tmp_path / "config.yaml"
    config.write_text(
        config.read_text().replace("num_nodes: 1", "num_nodes: 2").replace("strategy: auto", "strategy: ddp")
    )
    with pytest.raises(InputError, match=r"pass --trainer\.num_nodes 1"):
        train(["--resume", tmp_path])
    assert (
        load_model(train(["--resume", tmp_path, "--trainer.num_nodes=1", "--trainer.strategy=auto"])).record[
            "steps"
        ]
        == 8
    )


def test_a_sweeps_trial_goes_online_under_its_own_id_and_reads_pythons_none(tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_SWEEP_ID", "sweep")
    monkeypatch.setenv("WANDB_RUN_ID", "trial7")
    monkeypatch.setattr(wandb, "login", lambda **_: True)
    monkeypatch.setattr(wandb, "init", init := Mock())
    train(
        tiny(
            tmp_path,
            "--wandb.mode=None",
            "--model.cpu_chunk=None",
            "--model.network.group=None",
            "--trainer.profiler=None",
            "--wandb={'name': None}",
        )
    )
    assert (init.call_args.kwargs["mode"], init.call_args.kwargs["id"]) == ("online", "trial7")
    assert json.loads((tmp_path / "run.json").read_text())["id"] == "trial7"
    assert "val/loss" in init.return_value.log.call_args.args[0]
    assert len(load_model(tmp_path).network.group_table) == 48


def test_a_stalled_upload_is_cut_short_and_comes_after_the_model(tmp_path, monkeypatch):
    monkeypatch.setattr(wandb, "init", init := Mock())
    had_model = []
    init.return_value.finish = lambda exit_code: had_model.append((tmp_path / "model.safetensors").exists())
    train(tiny(tmp_path, "--wandb.mode=offline"))
    assert had_model == [True]
    assert 0 < init.call_args.kwargs["settings"].finish_timeout < 120  # the batch script's grace time


def test_offline_parts_are_marked_as_interrupted_and_as_resumed(tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_NAME", "mine")
    monkeypatch.setenv("WANDB_RUN_ID", "chosen")
    with pytest.raises(Interrupted):
        train(tiny(tmp_path, "--wandb.mode=offline", *script(terminate=[3])))
    train(["--resume", tmp_path])
    parts = read_runs(tmp_path)
    assert [(part.id, part.record.display_name) for part in parts] == [("chosen", "mine")] * 2
    assert [any(record.HasField("preempting") for record in part.records) for part in parts] == [True, False]
    assert [[r.exit.exit_code for r in part.records if r.HasField("exit")] for part in parts] == [[1], [0]]
    assert parts[1].record.resume


@pytest.mark.parametrize("name", ["0e3143615843", "1.5e3", "123456"])
def test_a_run_whose_id_looks_like_a_number_resumes(name, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_RUN_ID", name)
    with pytest.raises(Interrupted):
        train(tiny(tmp_path, f"--wandb.id={name}", "--wandb.mode=offline", *script(terminate=[3])))
    train(["--resume", tmp_path])
    assert [part.id for part in read_runs(tmp_path)] == [name] * 2


def test_init_from_brings_its_architecture_or_names_the_difference(tmp_path):
    words = ["--model.init_from=cube-24", *FROZEN]
    with pytest.raises(
        InputError, match=r"cube-24 does not fit .* widths \[.*config has .*widths \[6, 4\].*network null"
    ):
        train(tiny(tmp_path / "a", *words))
    with pytest.raises(Interrupted):
        train(tiny(tmp_path / "b", *words, "--model.network=null", *script(terminate=[1])))
    model = load_model(train(["--resume", tmp_path / "b"]))
    assert same_weights(model.network.state_dict(), load_model("cube-24").network.state_dict())


def test_an_unused_lookahead_needs_no_later_moves(cube):
    class Bare(NonCancellingWalks):
        def __call__(self, *arguments):
            return Batch(*super().__call__(*arguments)[:3])

    def loss(weight):
        network = PuzzlePolicy(cube, widths=[4], lookahead=2)
        return PolicyTask(cube, network, walks=Bare(), lookahead_weight=weight).loss_on(torch.Generator())

    assert loss(0).isfinite()
    with pytest.raises(InputError, match="label 0 later moves"):
        loss(0.5)


def test_an_interrupted_run_as_a_model_suggests_what_to_do(tmp_path):
    with pytest.raises(Interrupted):
        train(tiny(tmp_path, *script(terminate=[1])))
    with pytest.raises(InputError, match=f"train --resume {tmp_path}.*equisolve export {tmp_path}"):
        load_model(tmp_path)
    assert [row["nodes"] for row in read_lines(tmp_path / "metrics.jsonl")] == [44, 88]
