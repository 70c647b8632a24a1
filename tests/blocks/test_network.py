import numpy as np
import pytest
import torch
from hypothesis import given, settings
from torch import nn

from equisolve import InputError, blocks
from equisolve.blocks.network import BLOCKS, as_function, risks
from equisolve.blocks.pieces import from_words, words
from equisolve.blocks.selfplay import look_ahead
from equisolve.models import load_model, save_model
from equisolve.nn import equivariance_error
from equisolve.training import train
from equisolve.training.checkpoints import read_checkpoint
from tests.blocks import reference as plain
from tests.helpers import ROOT

CONFIG = ROOT / "configs/blocks/blocks-evaluator.yaml"


class Crowded(nn.Module):
    """A user's own network: the filled cells are the risk."""

    def __init__(self, scale: float = 1.0):
        super().__init__()
        self.scale = nn.Parameter(torch.tensor(scale))

    def forward(self, features):
        return self.scale * features[:, :81].sum(1, keepdim=True)


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    network = blocks.BoardEvaluator(widths=[5, 3])
    for parameter in network.parameters():
        nn.init.normal_(parameter, std=0.3)
    return network.double()


@settings(max_examples=10)
@given(board=plain.boards(0.2, 0.6))
def test_the_value_is_the_same_under_all_eight_symmetries(network, board):
    images = [np.rot90(side, turns) for side in (board, board.T) for turns in range(4)]
    x = torch.from_numpy(blocks.board_features([*images, plain.clear(np.roll(board, 1))[0]])).double()
    action, values = blocks.feature_action(), network(x)
    assert {tuple(x[0, action.sources(g)].tolist()) for g in range(8)} == set(map(tuple, x[:8].tolist()))
    assert equivariance_error(network, x, action, None) < 1e-10
    assert (values[:8] - values[0]).abs().max() < 1e-10 < (values[8] - values[0]).abs()
    assert equivariance_error(nn.Linear(460, 1).double(), x, action, None) > 1e-3


def test_the_plain_matrices_and_the_file_give_the_same_values(network, tmp_path):
    save_model(tmp_path / "m", network, BLOCKS)
    boards = np.random.default_rng(0).integers(1 << 27, size=(2, 20)) & 0x5555555
    expected = network(torch.from_numpy(blocks.board_features(map(from_words, *boards))).double())
    assert as_function(network)(*boards) == pytest.approx(expected.tolist(), rel=1e-4, abs=1e-4)
    assert risks(load_model(tmp_path / "m").network, *boards).tolist() == pytest.approx(
        expected.tolist(), rel=1e-4, abs=1e-4
    )


@settings(max_examples=5)
@given(plain.boards(0.3, 0.7))
def test_targets_average_to_the_exact_backup(board):
    def chances(lows, highs):
        return np.array([from_words(*pair).bit_count() / 81 for pair in zip(lows, highs, strict=True)])

    each = [
        min(
            (0.9 * plain.place(board, piece, *spot)[0].mean() for spot in plain.legal(board, piece)),
            default=1,
        )
        for piece in range(59)
    ]
    boards = np.tile(np.array(words(plain.bits(board)))[:, None], 400)
    assert look_ahead(boards, chances, 0.9, np.random.default_rng(0))[0].mean() == pytest.approx(
        np.mean(each), abs=0.01
    )


def test_the_network_decides():
    board, lover = "#######.." + "." * 72, Crowded(-1.0)
    for player in (blocks.NetworkPlayer, lambda n: blocks.TreePlayer(network=n, leaves=81)):
        assert [
            blocks.best_placements(board, ["##"], player=player(n)).points for n in (Crowded(), lover)
        ] == [1, 0]
    with pytest.raises(InputError, match="one number for each"):
        blocks.play(blocks.NetworkPlayer(nn.Identity()))


def test_ours_and_a_users_own_network_train_and_play(run, tmp_path):
    small = [
        "--config",
        CONFIG,
        "--trainer.accelerator=cpu",
        "--trainer.max_time=null",
        "--trainer.max_steps=3",
    ]
    small += [
        "--model.games=4",
        "--model.memory=8",
        "--model.batch_size=8",
        "--wandb.mode=disabled",
        "--model.validation_games=1",
        "--evaluations=1",
    ]
    ours = load_model(train([*small, "--trainer.default_root_dir=ours"]))
    assert (ours.record["architecture"], ours.record["samples"]) == ("value", 24)
    assert [len(t.T) for t in read_checkpoint(tmp_path / "ours/last.ckpt")["equisolve"]["carried"][:2]] == [
        4,
        8,
    ]
    theirs = (
        '--model.network={"class_path": "tests.blocks.test_network.Crowded", "init_args": {"scale": 0.1}}'
    )
    train([*small, theirs, "--trainer.default_root_dir=theirs"])
    words = ["blocks", "play", "--json", "--max-rounds=2", "--model"]
    assert (
        run(*words, "ours")[0] == run(*words, "theirs", "--network=tests.blocks.test_network.Crowded")[0] == 0
    )
    assert "never imports a class" in run(*words, "theirs")[2]
    assert "cannot solve blocks" in run(*words, "cube-24")[2]


def test_the_shipped_network_has_learned():
    alone, random = (
        sum(game.score for game in blocks.play_many(name, 10, threads=1)) for name in ("network", "random")
    )
    assert alone > 10 * random > 0
    assert blocks.play(max_rounds=200).capped
