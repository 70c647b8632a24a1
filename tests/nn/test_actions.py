"""Layers over any permuted points, and the bridge to e3nn."""

from itertools import product

import numpy as np
import pytest
import torch
from e3nn import o3
from torch import nn

from equisolve import InputError
from equisolve.cayley import Symmetry
from equisolve.cube import Cube, random_states
from equisolve.models import PuzzlePolicy
from equisolve.nn import ActionAttention, ActionLinear, IrrepsBridge, equivariance_error
from equisolve.symmetry import Action
from tests.helpers import OTHER_GROUPS, randomise

SYMMETRY = Symmetry(Cube(), 48)
ACTIONS = {
    "pieces": SYMMETRY.pieces,
    "stickers": SYMMETRY.positions,
    "moves": SYMMETRY.moves,
    "regular": Action.regular(SYMMETRY.group),
    "trivial": Action.trivial(SYMMETRY.group),
}


def features(action, channels):
    return torch.randn(3, action.size, channels, dtype=torch.float64)


def fixed_points(action):
    return (action.permutations == np.arange(action.size)).sum(1)


@pytest.mark.parametrize(("inputs", "outputs"), list(product(ACTIONS, repeat=2)))
def test_the_linear_layer_is_equivariant_and_spans_all_such_maps(inputs, outputs):
    inputs, outputs = ACTIONS[inputs], ACTIONS[outputs]
    layer = randomise(ActionLinear(inputs, outputs, 2, 3))
    assert equivariance_error(layer, features(inputs, 2), inputs, outputs) < 1e-10
    assert len(layer.weight) == (fixed_points(inputs) * fixed_points(outputs)).mean()  # Burnside's lemma
    assert len(layer.bias) == fixed_points(outputs).mean()


@pytest.mark.parametrize(
    "action", [ACTIONS["pieces"], ACTIONS["stickers"], Action.regular(OTHER_GROUPS["A4"])]
)
def test_attention_keeps_the_groups_symmetry_and_no_more(action):
    layer, x = randomise(ActionAttention(action, 6, heads=2)), features(action, 6)
    assert equivariance_error(layer, x, action, action) < 1e-10
    swap = Action.from_generators([[1, 0, *range(2, action.size)]])
    assert equivariance_error(layer, x, swap, swap) > 1e-3


def test_slots_follow_the_states(cube):
    """The piece in slot q of a state is, once turned by g, the piece g·p in slot g·q."""
    slot = {sticker: number for number, piece in enumerate(cube.pieces) for sticker in piece}
    [state] = random_states(1, seed=0)
    for g, image in enumerate(SYMMETRY.pieces.permutations):
        turned = SYMMETRY.transform(g, state)
        assert [slot[at] for at in turned[image]] == [image[slot[at]] for at in state]


@pytest.mark.parametrize("action", [*ACTIONS.values(), Action.regular(OTHER_GROUPS["C3 in space"])], ids=repr)
def test_the_bridge_loses_nothing_and_turns_as_e3nn_says(action):
    bridge, x = IrrepsBridge(action, 2).double(), features(action, 2)
    y = bridge.to_irreps(x)
    torch.testing.assert_close(bridge.from_irreps(y), x, atol=1e-10, rtol=0)
    torch.testing.assert_close(y.norm(), x.norm())
    turns = bridge.irreps.D_from_matrix(torch.tensor(action.group.matrices))
    # e3nn builds its matrices from float32 constants.
    assert equivariance_error(bridge.to_irreps, x, action, lambda g, y: y @ turns[g].T) < 1e-4
    assert action.size == 1 or equivariance_error(bridge.to_irreps, x, action, None) > 0.1


@pytest.mark.parametrize("equivariant", [True, False])
def test_an_e3nn_layer_inside_a_cube_network(cube, equivariant):
    bridge = IrrepsBridge(ACTIONS["regular"], 2)
    inner = o3.Linear(bridge.irreps, bridge.irreps) if equivariant else nn.Linear(*[bridge.irreps.dim] * 2)
    network = PuzzlePolicy(cube, group=48, widths=[2], blocks=0)
    randomise(nn.ModuleList([network, bridge, inner]))
    network.layers.register_forward_hook(
        lambda _, __, h: bridge.from_irreps(inner(bridge.to_irreps(h))).relu()
    )
    states = torch.from_numpy(random_states(3, seed=0))
    error = equivariance_error(network, states, SYMMETRY.transform, [SYMMETRY.moves, None])
    assert error < 1e-9 if equivariant else error > 1e-3


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ActionLinear(ACTIONS["moves"], Action.regular(OTHER_GROUPS["A4"]), 1, 1), "share one group"),
        (lambda: ActionLinear(ACTIONS["moves"], ACTIONS["moves"], 9999, 9999), "limit"),
        (lambda: ActionLinear(ACTIONS["moves"], ACTIONS["moves"], 2, 2)(torch.zeros(1, 2, 12)), "expected"),
        (lambda: ActionAttention(ACTIONS["moves"], 6, heads=4), "equally"),
        (lambda: IrrepsBridge(Action.regular(OTHER_GROUPS["A4"]), 1), "3×3 matrices"),
    ],
)
def test_misfits_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
