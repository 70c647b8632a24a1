"""Training in this process."""

import json
import shutil

import pytest
import torch
import yaml
from lightning.pytorch import Trainer
from lightning.pytorch.accelerators import MPSAccelerator

from equisolve import EquisolveError, InputError
from equisolve.models import load_model
from equisolve.storage.files import append_line, read_lines
from equisolve.training import Interrupted, export_checkpoint, launcher, task, train
from equisolve.training.checkpoints import read_checkpoint
from tests.helpers import ROOT, same_weights, script, tiny
from tests.wandb_files import read_runs


def weights(model):
    return load_model(model).network.state_dict()


def metrics(folder):
    return list(read_lines(folder / "metrics.jsonl"))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return train(tiny(tmp_path_factory.mktemp("run"))).parent


def test_the_model_records_how_it_was_made(finished):
    record = load_model(finished).record
    assert (record["seed"], record["steps"], record["samples"]) == (0, 8, 8 * 44)
    assert record["config"] == yaml.safe_load((finished / "config.yaml").read_text())
    assert not (finished / "wandb").exists()


def test_the_network_learns(tmp_path):
    train(tiny(tmp_path, "--trainer.max_steps=60", "--model.batch_size=99", "--model.walks.length=3"))
    assert metrics(tmp_path)[-1]["val/loss"] < 0.8
    assert metrics(tmp_path)[-1]["solve_rate/depth_02"] == 1


def test_the_seed_decides_the_weights(finished, tmp_path):
    assert same_weights(weights(train(tiny(tmp_path / "a"))), weights(finished))
    assert not same_weights(weights(train(tiny(tmp_path / "b", "--seed_everything=1"))), weights(finished))


@pytest.mark.parametrize(
    "extra",
    [
        [],
        ["--trainer.accumulate_grad_batches=3", "--model.cpu_chunk=16"],
        ["--model.network=tests.helpers.DropoutNetwork", "--model.optimizer=torch.optim.AdamW"],
    ],
    ids=["default", "accumulating", "dropout and AdamW"],
)
def test_a_resumed_run_ends_with_the_same_weights(tmp_path, extra):
    train(tiny(tmp_path / "whole", *extra))
    with pytest.raises(Interrupted, match=f"step 4; continue with: equisolve train --resume {tmp_path}/cut"):
        train(tiny(tmp_path / "cut", *extra, *script(terminate=[3])))
    train(["--resume", tmp_path / "cut"])
    whole, cut = (read_checkpoint(tmp_path / name / "last.ckpt") for name in ("whole", "cut"))
    assert same_weights(whole["state_dict"], cut["state_dict"])
    assert whole["equisolve"]["record"]["samples"] == cut["equisolve"]["record"]["samples"]


def test_wandb_gets_the_config_and_metrics_and_one_run_over_a_resume(tmp_path):
    with pytest.raises(Interrupted):
        train(tiny(tmp_path, "--wandb.mode=null", "--seed_everything=5", *script(terminate=[3])))
    train(["--resume", tmp_path])
    parts = read_runs(tmp_path)
    assert [part.id for part in parts] == [json.loads((tmp_path / "run.json").read_text())["id"]] * 2
    assert parts[0].config["seed_everything"] == 5
    assert parts[0].config["trainer"]["max_steps"] == 8
    assert parts[0].config["model"]["init_args"]["network"]["init_args"]["widths"] == [6, 4]
    history = [row for part in parts for row in part.history]
    assert [row["step"] for row in history if row.get("train/samples_per_second", 0) > 0] == list(range(1, 9))
    assert history[-1]["solve_rate/depth_03"] == metrics(tmp_path)[-1]["solve_rate/depth_03"]


def test_online_without_a_login_is_an_error_not_a_prompt(tmp_path):
    with pytest.raises(EquisolveError, match="wandb login"):
        train(tiny(tmp_path, "--wandb.mode=online"))
    assert train(tiny(tmp_path)).exists()


def test_another_optimiser_keeps_its_own_defaults(tmp_path):
    train(tiny(tmp_path, "--model.optimizer=torch.optim.AdamW"))
    assert metrics(tmp_path)[0]["train/lr"] == pytest.approx(0.001 / 2)


def test_the_rate_follows_steps(finished):
    rates = [row["train/lr"] for row in metrics(finished) if "train/lr" in row]
    assert rates == pytest.approx([0.015, *(0.03 * (1 - step / 8) for step in range(1, 8))])


def test_the_rate_follows_time_across_a_resume(tmp_path, monkeypatch):
    """The clock advances by one second with each batch."""
    clock, step = [0], task.Task.training_step

    def timed_step(self, batch):
        clock[0] += 1
        return step(self, batch)

    monkeypatch.setattr(task.Task, "training_step", timed_step)
    monkeypatch.setattr(
        "lightning.pytorch.callbacks.timer.time", type("Time", (), {"monotonic": lambda: clock[0]})
    )
    with pytest.raises(Interrupted):
        train(
            tiny(tmp_path, "--trainer.max_steps=-1", "--trainer.max_time=00:00:00:05", *script(terminate=[1]))
        )
    clock[0] += 1000
    train(["--resume", tmp_path])
    rates = [row["train/lr"] for row in metrics(tmp_path) if "train/lr" in row]
    assert rates == pytest.approx([0.015, 0.024, 0.018, 0.012, 0.006])


def test_a_new_run_never_overwrites_another(finished, tmp_path, monkeypatch):
    before = {path: path.read_bytes() for path in finished.iterdir()}
    with pytest.raises(InputError, match="already holds a run"):
        train(tiny(finished))
    with pytest.raises(InputError, match=r"batch_size was 44, and is now 45"):
        train(["--resume", finished, "--model.batch_size=45"])
    assert {path: path.read_bytes() for path in finished.iterdir()} == before
    monkeypatch.chdir(tmp_path)
    assert len({train(tiny("null", "--trainer.max_steps=1")) for _ in range(2)}) == 2


def test_resuming_a_finished_run_changes_no_weight(finished, tmp_path):
    shutil.copytree(finished, tmp_path / "moved")
    assert same_weights(weights(train(["--resume", tmp_path / "moved"])), weights(finished))


def test_a_resume_without_a_checkpoint_does_not_replace_the_model(finished, tmp_path):
    shutil.copytree(finished, tmp_path / "run", ignore=shutil.ignore_patterns("*.ckpt"))
    with pytest.raises(InputError, match=r"last\.ckpt is gone"):
        train(["--resume", tmp_path / "run"])


def test_another_jobs_slurm_checkpoint_is_refused(tmp_path):
    (tmp_path / "hpc_ckpt_1.ckpt").touch()
    with pytest.raises(InputError, match="hpc_ckpt"):
        train(tiny(tmp_path))


def test_a_non_finite_loss_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path):
    with pytest.raises(EquisolveError, match=r"not finite at step 6; .*last\.ckpt is the last good"):
        train(tiny(tmp_path, "--checkpoint_seconds=0", *script(poison=5)))
    assert not (tmp_path / "model.safetensors").exists()
    export_checkpoint(tmp_path, tmp_path / "rescued")
    assert load_model(tmp_path / "rescued").record["steps"] == 5
    assert all(tensor.isfinite().all() for tensor in weights(tmp_path / "rescued").values())


def test_a_full_disk_is_an_error_and_the_last_checkpoint_survives(tmp_path, full_disk, monkeypatch):
    step = task.Task.training_step

    def filling_step(self, batch):
        if self.global_step == 3:
            full_disk()
        return step(self, batch)

    monkeypatch.setattr(task.Task, "training_step", filling_step)
    with pytest.raises(EquisolveError, match=r"cannot write .*last\.ckpt: No space left"):
        train(tiny(tmp_path, "--checkpoint_seconds=0"))
    assert read_checkpoint(tmp_path / "last.ckpt")["global_step"] == 3


def test_an_unwritable_folder_is_an_error(unwritable):
    with pytest.raises(EquisolveError, match=f"cannot write {unwritable}"):
        train(tiny(unwritable))


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-100], lambda data: data[:30000] + b"????" + data[30004:]]
)
def test_a_damaged_checkpoint_is_named(finished, tmp_path, damage):
    shutil.copytree(finished, tmp_path / "run")
    (tmp_path / "run/last.ckpt").write_bytes(damage((finished / "last.ckpt").read_bytes()))
    with pytest.raises(InputError, match=r"last\.ckpt is damaged"):
        train(["--resume", tmp_path / "run"])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("max_steps", "max_stpes"), "max_stpes"),
        (("evaluations", "evalutions"), "evalutions"),
        (("batch_size", "bacth_size"), "bacth_size"),
        (("widths", "widhts"), "widhts"),
        (("{mode", "{mdoe"), "mdoe"),
        (("cube.Cube", "cube.Cueb"), "Cueb"),
        (("44", "many"), "batch_size"),
        (("44", "0"), "batch_size"),
        (("widths: [6, 4]", "group: 7"), "order 7; choose from 1, 24, 48"),
        (("max_steps: 8, ", ""), "needs a bound"),
        (("max_steps", "max_epochs"), "no epochs"),
        (("max_steps: 8", "max_time: soon"), "soon"),
        (("accelerator: cpu", "accelerator: abacus"), "abacus"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_config_is_named_in_one_line_and_claims_no_folder(tmp_path, edit, message):
    (tmp_path / "c.yaml").write_text((ROOT / "tests/data/tiny.yaml").read_text().replace(*edit))
    with pytest.raises(InputError, match=message) as caught:
        train(["--config", tmp_path / "c.yaml", "--trainer.default_root_dir", tmp_path / "run"])
    assert "\n" not in str(caught.value)
    assert not (tmp_path / "run/config.yaml").exists()


def test_a_model_starts_a_further_run_on_fresh_data(finished, tmp_path):
    recorded = ["--model.walks=tests.helpers.RecordedWalks", f"--model.walks.folder={tmp_path}"]
    frozen = [
        "--model.optimizer=equisolve.training.Muon",
        "--model.optimizer.lr=0",
        "--model.optimizer.adam_lr=0",
    ]
    train(tiny(tmp_path / "first", *recorded))
    further = train(tiny(tmp_path / "second", f"--model.init_from={finished}", *recorded, *frozen))
    assert same_weights(weights(further), weights(finished))
    assert load_model(further).record["samples"] == 2 * load_model(further).record["parent"]["samples"]
    assert len(set((tmp_path / "data0.txt").read_text().splitlines())) == 16
    with pytest.raises(InputError, match="does not fit"):
        train(tiny(tmp_path / "third", f"--model.init_from={finished}", "--model.network.widths=[3]"))
    assert not (tmp_path / "third/config.yaml").exists()


def test_another_metric_starts_from_the_hidden_layers(finished, tmp_path):
    start = [f"--model.init_from={finished}", "--model.new_heads=true", "--model.puzzle.metric=htm"]
    frozen = [
        "--model.optimizer=equisolve.training.Muon",
        "--model.optimizer.lr=0",
        "--model.optimizer.adam_lr=0",
    ]
    new, old = weights(train(tiny(tmp_path / "a", *start, *frozen, "--seed_everything=1"))), weights(finished)
    assert all(torch.equal(new[name], old[name]) for name in old if name.startswith(("layers", "blocks")))
    assert new["policy.weight"].shape == (18, 4)
    with pytest.raises(InputError, match=r"it has activation relu, and the config has activation silu"):
        train(tiny(tmp_path / "b", *start, "--model.network.activation=silu"))


def test_a_lookahead_learns_the_later_moves(tmp_path, cube):
    longer = ["--trainer.max_steps=80", "--model.batch_size=99", "--model.walks.length=2"]
    faster = ["--model.optimizer=equisolve.training.Muon", "--model.optimizer.adam_lr=0.03"]
    network = load_model(train(tiny(tmp_path / "a", *longer, *faster, "--model.network.lookahead=1"))).network
    state = torch.from_numpy(cube.play(cube.solved, cube.indices(["R", "U'"])))
    logits, _ = network.look_ahead(state[None])
    assert logits[0].argmax(1).tolist() == cube.indices(["U", "R'"])
    assert torch.equal(logits[:, 0], network(state[None])[0])
    with pytest.raises(InputError, match="looks 5 moves ahead, but the walks label 4"):
        train(tiny(tmp_path / "b", "--model.network.lookahead=5"))


@pytest.mark.parametrize("fast", [True, False])
def test_mixed_precision_trains_or_falls_back(finished, tmp_path, monkeypatch, fast):
    for module in (launcher, task):
        monkeypatch.setattr(module, "has_fast_bfloat16", lambda device: fast)
    model = train(tiny(tmp_path, "--trainer.precision=bf16-mixed"))
    assert load_model(model).record["precision"] == ("bf16-mixed" if fast else "32-true")
    assert same_weights(weights(model), weights(finished)) != fast
    assert weights(model)["policy.weight"].dtype == torch.float32
    assert metrics(tmp_path)[-1]["val/loss"] == pytest.approx(metrics(finished)[-1]["val/loss"], abs=0.03)


@pytest.mark.parametrize("config", sorted((ROOT / "configs/cube").glob("*.yaml")), ids=lambda path: path.stem)
def test_every_config_trains(config, tmp_path):
    small = ["--trainer.max_steps=1", "--trainer.accelerator=cpu", "--model.batch_size=22", "--evaluations=0"]
    model = train(
        ["--config", config, "--trainer.default_root_dir", tmp_path, "--wandb.mode=disabled", *small]
    )
    record = load_model(model).record
    assert record["samples"] == 22 + (record["parent"] or {"samples": 0})["samples"]


def test_the_metrics_hold_each_step_once_after_a_hard_kill(finished, tmp_path):
    with pytest.raises(Interrupted):
        train(tiny(tmp_path, *script(terminate=[2])))
    for step in (4, 5, 20):  # logged after the last checkpoint
        append_line(tmp_path / "metrics.jsonl", {"step": step, "lost": 1})
    train(tiny(tmp_path, "--resume"))
    assert [row["step"] for row in metrics(tmp_path)] == list(range(1, 9))
    assert [row.keys() for row in metrics(tmp_path)] == [row.keys() for row in metrics(finished)]


@pytest.mark.parametrize("name", ["run.json", "metrics.jsonl"])
def test_neither_training_nor_exporting_touches_a_file_of_a_users(finished, tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(InputError, match=name):
        train(tiny(tmp_path, "--resume"))
    with pytest.raises(InputError, match="not a model"):
        export_checkpoint(finished, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ['{"mine": 1}']


def test_a_run_does_not_resume_on_other_rules(tmp_path):
    ring = (ROOT / "tests/data/formats/v1/ring/ring.yaml").read_text()
    (tmp_path / "ring.yaml").write_text(ring)
    puzzle = ["--model.puzzle=PuzzleFile", f"--model.puzzle.path={tmp_path}/ring.yaml"]
    train(tiny(tmp_path / "run", *puzzle, "--model.network.group=1"))
    (tmp_path / "ring.yaml").write_text(ring.replace("a: (0 1 2)", "a: (0 2 1)"))
    with pytest.raises(InputError, match="rules of ring have changed"):
        train(["--resume", tmp_path / "run", "--trainer.max_steps=9"])


@pytest.mark.parametrize("word", ["--model:keep=QLearnTask", "--model=equisolve.training.QLearnTask"])
def test_a_mistyped_task_lists_the_tasks(tmp_path, word):
    with pytest.raises(InputError, match=r"QLearnTask.*PolicyTask, QLearningTask"):
        train(tiny(tmp_path, word))


@pytest.mark.skipif(torch.cuda.is_available(), reason="stands in for a machine without CUDA")
def test_apple_silicon_trains_on_its_cpu_without_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(MPSAccelerator, "is_available", staticmethod(lambda: True))
    monkeypatch.setattr(MPSAccelerator, "parse_devices", staticmethod(lambda _: [0]))
    monkeypatch.setattr(MPSAccelerator, "get_parallel_devices", staticmethod(lambda _: [torch.device("mps")]))
    Trainer(accelerator="cpu", barebones=True)  # as other tests make one
    assert load_model(train(tiny(tmp_path / "a", "--trainer.accelerator=auto"))).record["steps"] == 8
    with pytest.raises(InputError, match="mps lacks"):
        train(tiny(tmp_path / "b", "--trainer.accelerator=mps"))
