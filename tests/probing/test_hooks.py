import pytest
import torch
from torch import nn

from equisolve import InputError
from equisolve.cube import random_states
from equisolve.models import PuzzlePolicy, load_model
from equisolve.probing import ablate, hook, patch, probe_points, run_with_cache
from equisolve.sudoku.networks import EquivariantSudoku, SudokuCNN, SudokuLSTM
from tests.helpers import randomise
from tests.sudoku.made import made

CUBES = torch.from_numpy(random_states(6, seed=0))
GRIDS = torch.from_numpy(made(6).puzzles)


@pytest.fixture(params=["relu", "silu"])
def policy(cube, request):
    return randomise(PuzzlePolicy(cube, widths=(3, 4), blocks=1, activation=request.param))


def test_the_shipped_models_points_keep_their_names():
    blocks = ["blocks.0.inner", "blocks.0", "blocks.1.inner", "blocks.1"]
    assert probe_points(load_model("cube-48").network) == ["layers.0", "layers.1", *blocks]
    assert probe_points(load_model("sudoku-cnn").network) == [f"hidden.{i}" for i in range(15)]
    assert probe_points(load_model("sudoku-lstm").network) == ["hidden.0", "hidden.1", "hidden.2"]
    assert probe_points(load_model("sudoku-equivariant").network) == ["state"]


def test_the_cache_holds_each_layers_output_and_its_gradient(policy):
    (logits, _), cache = run_with_cache(policy, CUBES)
    first = policy.layers[0].reference(policy.lift(policy.encode(CUBES)))
    torch.testing.assert_close(cache["layers.0"], first)
    torch.testing.assert_close(cache["layers.1"], policy.layers[1].reference(first))
    torch.testing.assert_close(policy.policy(cache["blocks.0"]), logits)
    assert torch.equal(logits, policy(CUBES)[0])
    assert cache["layers.1"].requires_grad


def test_ablating_a_channel_is_like_cutting_its_weights(policy):
    with ablate(policy, "blocks.0", [1, 3]):
        logits = policy(CUBES)[0]
    assert not torch.allclose(logits, policy(CUBES)[0])
    policy.policy.weight.data[:, [1, 3]] = 0
    torch.testing.assert_close(logits, policy(CUBES)[0])


@pytest.mark.parametrize(
    ("make", "inputs", "point", "shape"),
    [
        (lambda cube: PuzzlePolicy(cube, widths=(3, 2)), CUBES, "layers.0", (3, 24, 3)),
        (lambda _: SudokuCNN(layers=3, filters=4).eval(), GRIDS, "hidden.0", (3, 9, 9, 4)),
        (lambda _: SudokuLSTM(layers=2, units=3, exchange=False), GRIDS, "hidden.0", (3, 81, 6)),
    ],
    ids=["cube", "cnn", "lstm"],
)
def test_patching_a_whole_layer_gives_the_other_inputs_output(cube, make, inputs, point, shape):
    network = make(cube)
    output, cache = run_with_cache(network, inputs[:3], points=point)
    assert cache[point].shape == shape
    with patch(network, point, cache[point]):
        torch.testing.assert_close(network(inputs[3:]), output)


def test_a_recurrent_point_is_seen_and_changed_at_every_step():
    network = EquivariantSudoku(channels=4, hidden=5, contests=2)
    logits, cache = run_with_cache(network, GRIDS, steps=3)
    assert cache["state"].shape == (6, 3, 9, 9, 9, 4)
    assert torch.equal(logits, network(GRIDS, 3))
    assert torch.equal(cache["state"][:, 1], network.advance(GRIDS, None, 2)[1])
    with ablate(network, "state", 0):
        changed, cache = run_with_cache(network, GRIDS, steps=3)
    assert not cache["state"][..., 0].any()
    assert not torch.allclose(changed, logits)


def test_a_later_layer_that_works_in_place_does_not_spoil_the_cache():
    network = nn.Sequential(nn.Linear(2, 8), nn.ReLU(inplace=True))
    assert run_with_cache(network, torch.randn(4, 2), points="0")[1]["0"].min() < 0


def test_mistakes_are_named_and_leave_no_hook_behind(policy):
    before = policy(CUBES)[0]
    for context, message in [
        (ablate(policy, "layers.7"), "no probe point 'layers.7'; it has layers.0, layers.1"),
        (ablate(policy, "layers.0", 3), r"channels 3 of values \[\] do not fit \[6, 24, 3\]"),
        (patch(policy, "layers.0", torch.ones(2)), "do not fit"),
        (hook(policy, "layers.0", lambda h: h[:1]), r"turned \[6, 24, 3\] into \[1, 24, 3\]"),
        (ablate(policy, ""), "gives a tuple"),
    ]:
        with pytest.raises(InputError, match=message), context:
            policy(CUBES)
    with pytest.raises(InputError, match="'later' is never called"):
        run_with_cache(policy, CUBES, points=["layers.0", "later"])
    assert torch.equal(policy(CUBES)[0], before)
