"""Value iteration, Q-learning and self-search, against exact distances."""

import numpy as np
import pytest
import torch
from lightning.pytorch import Trainer
from torch import nn

from equisolve.cayley import Beam, Greedy, NonCancellingWalks, search, seeded_generator
from equisolve.models import PuzzlePolicy, load_model
from equisolve.sliding import SlidingPuzzle
from equisolve.training import (
    Interrupted,
    PolicyTask,
    QLearningTask,
    SelfSearchTask,
    ValueIterationTask,
    train,
)
from equisolve.training.checkpoints import read_checkpoint
from tests.helpers import NARROW, appearance, exact_distances, necklace, same_weights, script, tiny

LEARNERS = {
    ValueIterationTask: {"refresh": 4},
    QLearningTask: {"refresh": 4},
    SelfSearchTask: {"refresh": 20, "searches": 16, "search": Beam(width=8, table_depth=0, max_moves=8)},
    PolicyTask: {},
}
pytestmark = pytest.mark.filterwarnings("ignore:.*LeafSpec")


class Partial(nn.Module):
    def __init__(self, puzzle, outputs):
        super().__init__()
        self.inner, self.outputs = PuzzlePolicy(puzzle, group=2, widths=[48], blocks=1), outputs

    def forward(self, states):
        return self.inner(states)[self.outputs]


def fit(kind, puzzle, network, steps, length):
    options = {"batch_size": 128, "warmup_steps": 1, "walks": NonCancellingWalks(length), **LEARNERS[kind]}
    task = kind(puzzle, network, optimizer=lambda named: torch.optim.Adam(named, 0.01), **options)
    Trainer(max_steps=steps, accelerator="cpu", barebones=True, limit_val_batches=0).fit(task)
    return task.network


def all_states(puzzle):
    states = np.unique(NonCancellingWalks(12)(puzzle, 5000, seeded_generator(1)).states.numpy(), axis=0)
    exact = exact_distances(puzzle)
    return states, np.array([exact[appearance(puzzle, state)] for state in states])


@pytest.mark.parametrize(
    ("kind", "learns_distances"), [(ValueIterationTask, True), (QLearningTask, True), (PolicyTask, False)]
)
def test_bootstrapped_values_are_true_distances_where_walk_depths_are_not(kind, learns_distances):
    puzzle = necklace()
    states, exact = all_states(puzzle)
    network = fit(kind, puzzle, lambda p: Partial(p, slice(None)), 200, 12)
    error = np.abs(network(torch.from_numpy(states))[1].detach().numpy() - exact)[exact > 0].mean()
    assert error < 0.25 if learns_distances else error > 1


@pytest.mark.parametrize("outputs", [0, 1], ids=["logits", "values"])
@pytest.mark.parametrize("kind", LEARNERS)
def test_every_learner_teaches_every_kind_of_network_a_restricted_puzzle(kind, outputs):
    puzzle = SlidingPuzzle(3)
    states = NonCancellingWalks(4)(puzzle, 60, seeded_generator(1)).states.numpy()
    network = fit(kind, puzzle, lambda p: Partial(p, outputs), 70, 6)
    assert all(result.solved for result in search(puzzle, network, states, Greedy(max_moves=4)))


def test_self_search_labels_states_with_solutions_that_replay(cube):
    options = {"walks": NonCancellingWalks(8), "search": Beam(width=8, table_depth=0), "searches": 20}
    task = SelfSearchTask(cube, load_model("cube-24").network, batch_size=40, share=1, **options)
    task.batches = 1
    batch = task.draw(seeded_generator(0))
    short = [row for row in zip(*(tensor.numpy() for tensor in batch), strict=True) if row[2] <= 5]
    assert len(short) > 10
    assert task.nodes > 0
    assert not torch.equal(batch.depths, torch.arange(40) % 8 + 1)
    for state, move, depth, later in short:
        assert cube.is_solved(cube.play(state, [move, *later][:depth]))


@pytest.mark.parametrize(
    ("words", "nodes"),
    [
        (["--model:keep=ValueIterationTask"], 8 * 44 * 13),
        (["--model:keep=QLearningTask"], 8 * 44 * 2),
        (["--model:keep=SelfSearchTask", "--model.searches=6", f"--model.search={NARROW}"], None),
    ],
    ids=["value iteration", "Q-learning", "self-search"],
)
def test_a_run_resumed_between_renewals_ends_with_the_same_weights(tmp_path, words, nodes):
    words = [*words, "--model.refresh=3", "--model.network.lookahead=1"]
    model = load_model(train(tiny(tmp_path / "whole", *words)))
    with pytest.raises(Interrupted):
        train(tiny(tmp_path / "cut", *words, *script(terminate=[3])))
    resumed = load_model(train(["--resume", tmp_path / "cut"]))
    assert same_weights(
        *(read_checkpoint(tmp_path / run / "last.ckpt")["state_dict"] for run in ("whole", "cut"))
    )
    assert resumed.record["nodes"] == model.record["nodes"] == (nodes or model.record["nodes"]) > 8 * 44
