"""Every task trains on the pretend GPU, and its steps wait only where this file says."""

import importlib
import json
import runpy
from types import SimpleNamespace

import pytest
import torch
from lightning.pytorch import Trainer

from equisolve.blocks.training import BlocksTask
from equisolve.cayley import Beam, CostlyWalks, NonCancellingWalks, RestartWalks, seeded_generator
from equisolve.graphs import CnotNetwork, PancakeNetwork
from equisolve.kinds import kinds
from equisolve.models import PuzzlePolicy
from equisolve.nn import GroupLinear
from equisolve.puzzles import load_chain, load_puzzle
from equisolve.sliding import SlidingPuzzle, SlidingWalks
from equisolve.storage.files import read_lines
from equisolve.sudoku.networks import CoverNetwork, EquivariantSudoku, SudokuCNN, SudokuLSTM
from equisolve.sudoku.training import CoverTask, RecurrentSudokuTask, SudokuPuzzles, SudokuTask
from equisolve.symmetry import fourier_basis
from equisolve.training import (
    PolicyTask,
    QLearningTask,
    SelfSearchTask,
    Task,
    ValueIterationTask,
    monitor,
    train,
)
from equisolve.training.task import GPU_STRIDE
from tests.helpers import OTHER_GROUPS, ROOT, DropoutNetwork, tiny, torus

pytestmark = pytest.mark.filterwarnings("ignore:.*LeafSpec")


def walker(kind=PolicyTask, puzzle=None, network=None, walks=None, **more):
    puzzle = puzzle or torus()
    network = network(puzzle) if network else PuzzlePolicy(puzzle, group=None, widths=[2], blocks=0)
    sizes = {"batch_size": 12, "validation_depth": 2, "validation_walks": 2, "validation_rollouts": 2}
    return kind(puzzle, network, walks=walks or NonCancellingWalks(3), **sizes, **more)


def sudoku(kind, network, **more):
    return kind(network, puzzles=SudokuPuzzles(clues=50), batch_size=2, validation_puzzles=2, **more)


def cover():
    sizes = {"steps": 2, "batch_size": 2, "validation_puzzles": 1, "validation_steps": 4}
    return CoverTask(CoverNetwork(channels=8, noisy=True), puzzles=[SudokuPuzzles(clues=30)], **sizes)


def language():
    pytest.importorskip("transformers")
    from equisolve.language import MazeExamples
    from equisolve.language.training import LanguageTask

    return LanguageTask(MazeExamples(sizes=[2]), layers=1, heads=1, width=8, validation_examples=1)


TASKS = {  # the class, how to make one, and the most waits in a step
    "policy": (PolicyTask, walker, 0),
    "stage": (PolicyTask, lambda: walker(puzzle=load_chain("two-phase").stages[1], walks=CostlyWalks(3)), 0),
    "blocked moves": (PolicyTask, lambda: walker(puzzle=SlidingPuzzle(3)), 0),
    "value iteration": (ValueIterationTask, lambda: walker(ValueIterationTask), 0),
    "Q-learning": (QLearningTask, lambda: walker(QLearningTask), 0),
    "between searches": (SelfSearchTask, lambda: walker(SelfSearchTask, searches=2, search=Beam.plain(2)), 0),
    "pancakes": (QLearningTask, lambda: walker(QLearningTask, load_puzzle("pancake:5"), PancakeNetwork), 0),
    "circuits": (QLearningTask, lambda: walker(QLearningTask, load_puzzle("cnot:3"), CnotNetwork), 0),
    # The host needs the number of states at each depth, or of legal children.
    "restarts": (PolicyTask, lambda: walker(walks=RestartWalks(0.5)), 1),
    "legal children": (ValueIterationTask, lambda: walker(ValueIterationTask, SlidingPuzzle(3)), 1),
    # The host makes the batch, and in the last three also plays on from the network's outputs.
    "sliding walks": (PolicyTask, lambda: walker(puzzle=SlidingPuzzle(3), walks=SlidingWalks(5)), 5),
    "CNN": (SudokuTask, lambda: sudoku(SudokuTask, SudokuCNN(layers=2, filters=4)), 3),
    "LSTM": (SudokuTask, lambda: sudoku(SudokuTask, SudokuLSTM(layers=2, units=4, head=4)), 3),
    "language": ("LanguageTask", language, 3),
    "recurrent": (
        RecurrentSudokuTask,
        lambda: sudoku(RecurrentSudokuTask, EquivariantSudoku(channels=8), steps=2, validation_steps=2),
        7,
    ),
    "cover": (CoverTask, cover, 16),
    "blocks": (BlocksTask, lambda: BlocksTask(games=2, batch_size=4, validation_games=1), 4),
}


def waits_in_a_step(gpu, task):
    """Those of the third step, as the first fills caches. The run ends with a validation."""
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    trainer = Trainer(
        accelerator="cuda",
        precision="bf16-mixed",
        max_steps=4,
        num_sanity_val_steps=0,
        enable_model_summary=False,
        **quiet,
    )
    with gpu.steps(Task, "training_step") as steps:
        trainer.fit(task)
    assert steps[2].operations
    assert any(name.startswith("val/") for name in trainer.callback_metrics)
    return steps[2].waits


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name == "policy" else pytest.mark.slow) for name in TASKS]
)
def test_a_task_waits_only_where_it_must(pretend, name):
    _, make, most = TASKS[name]
    waits = waits_in_a_step(pretend, make())
    assert waits.total() <= most, waits


@pytest.mark.slow
def test_no_task_is_left_out():
    def descendants(kind):
        return {kind}.union(*map(descendants, kind.__subclasses__()))

    for module in (module for kind in kinds() for module in kind.trainable):
        importlib.import_module(module)
    shipped = {kind.__name__ for kind in descendants(Task) if kind.__module__.startswith("equisolve.")}
    covered = {getattr(kind, "__name__", kind) for kind, _, _ in TASKS.values()}
    assert shipped - covered == {"Task", "TargetNetworkTask"}


def test_a_network_that_waits_or_mixes_devices_is_caught(pretend):
    class Waiting(DropoutNetwork):
        def forward(self, states):
            return super().forward(states) / int(states.max())

    class Mixing(DropoutNetwork):
        def forward(self, states):
            return super().forward(states + torch.arange(states.shape[1]))

    assert waits_in_a_step(pretend, walker(network=Waiting)).total() == 1
    with pytest.raises(RuntimeError, match="one device"):
        waits_in_a_step(pretend, walker(network=Mixing))


def test_a_layer_with_complex_irreps_does_not_wait(pretend):
    layer = GroupLinear(fourier_basis(OTHER_GROUPS["A4"]), 2, 2).to("cuda")
    with pretend.steps(GroupLinear, "forward") as steps:
        for _ in range(3):
            layer(torch.zeros(1, 12, 2, device="cuda"))
    assert not steps[1].waits


@pytest.mark.parametrize("name", ["cube3", "cube2", "lx:5", "pancake:5"])
def test_a_gpus_walks_are_the_cpus_from_the_same_draws(pretend, name):
    puzzle, walks = load_puzzle(name), NonCancellingWalks(9, shallow=3)
    cpu, gpu = (walks(puzzle, 50, seeded_generator(0, device=device)) for device in ("cpu", "cuda"))
    torch.testing.assert_close(tuple(gpu), tuple(part.cuda() for part in cpu))


def test_a_step_of_the_gpu_config_launches_under_600_operations(pretend):
    """Narrower layers keep the shapes that are equal, so they launch as many."""
    published = json.loads((ROOT / "experiments/results/device-counts.json").read_text())["now"]
    count = runpy.run_path(ROOT / "experiments/device_counts.py")["training_step"]
    step = count(pretend, "--model.network.widths=[4,2]")
    assert step.operations.total() <= published["training: operations"] < 600
    assert step.waits.total() == published["training: waits"] == 0


@pytest.mark.slow
def test_a_run_waits_only_to_confer_and_to_log_and_its_speed_counts_the_wait(pretend, tmp_path, monkeypatch):
    """By this clock, only the monitor's own waits take time, as if every step were still queued."""
    waits, wait = [], pretend.wait
    monkeypatch.setattr(pretend, "wait", lambda: (wait(), waits.extend(pretend.counts.waits))[0])
    clock = SimpleNamespace(perf_counter=lambda: 1000.0 * sum(name.startswith("monitor.") for name in waits))
    monkeypatch.setattr(monitor, "time", clock)
    words = ["--trainer.accelerator=cuda", "--trainer.log_every_n_steps=5", "--model.network.blocks=0"]
    words += [f"--trainer.max_steps={GPU_STRIDE + 2}", "--model.walks.length=2", "--evaluations=0"]
    with pretend.steps(Task, "training_step") as steps:
        train(tiny(tmp_path, *words))
    assert [number for number, step in enumerate(steps, 1) if step.waits] == [5, 10, 15, GPU_STRIDE]
    assert next(iter(read_lines(tmp_path / "metrics.jsonl")))["train/samples_per_second"] == 5 * 44 / 1000
