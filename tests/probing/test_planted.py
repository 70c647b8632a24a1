"""The tools must find a feature that was put into a network by hand.

Channel 1 of the planted network fires when one corner and one edge lie as the move R leaves them, and it
alone drives the policy, towards R'. Channels 0 and 2 are random, and nothing reads them.
"""

from dataclasses import replace

import numpy as np
import pytest
import torch

from equisolve import probing
from equisolve.cayley import Symmetry
from equisolve.cube import parse_cube, random_states
from equisolve.cube.structure import NAMES
from equisolve.models import PuzzlePolicy
from equisolve.probing.features.predicates import predicates_of

FEATURE, PIECES, PATTERN = ("layers.0", 1), [NAMES.index("URF"), NAMES.index("UR")], parse_cube("R")


def matches(states):
    return (states[..., PIECES] == PATTERN[PIECES]).all(-1)


@pytest.fixture(scope="module", params=[24, 1], ids=["24-fold", "dense"])
def subject(cube, request):
    torch.manual_seed(0)
    network = PuzzlePolicy(cube, group=request.param, widths=[3], blocks=0).requires_grad_(False)
    layer, order = network.layers[0], request.param
    inputs = Symmetry(cube, order).encoding()[0][PIECES, PATTERN[PIECES], 0]
    wanted = torch.isin(network.lift.index, torch.from_numpy(inputs)).flatten() * 4 / network.input_scale
    # The expanded matrix is an orthogonal map of the weights, so its transpose sets unit 0's row.
    layer.requires_grad_(True)
    steps = torch.autograd.grad(layer.expanded()[1] @ (wanted - layer.expanded()[1].detach()), layer.weights)
    layer.requires_grad_(False)
    for stack, step in zip(layer.weights, steps, strict=True):
        stack += step * order / (stack.shape[1] // 3)
    layer.bias[1] = -4
    network.policy.weight.zero_()[cube.indices(["R'"]), 1] = order**0.5
    return probing.Subject(network)


def test_the_plant_is_as_described(subject):
    states = subject.walks(2000, 0).states.numpy()
    np.testing.assert_allclose(
        subject.activations(states)["layers.0"][:, 0, 1], 4 * matches(states), atol=1e-4
    )


def test_the_description_recovers_it(subject):
    top = probing.top_states(subject, 3000, k=8, min_depth=4)
    assert matches(top[FEATURE].states).all()
    assert len({state.tobytes() for state in top[FEATURE].states}) == 8
    ablations = probing.Ablations(subject, scrambles=4)
    idle, found, _ = probing.describe_features(ablations, top)
    for example in (*found.examples, found.maximised):
        assert {(p.name, p.slot, p.home, p.joined) for p in example.pieces} == {
            ("URF", "UBR", False, True),
            ("UR", "BR", False, True),
        }
    assert (found.pieces, found.home, found.joined, found.turned) == (2, 0, 1, 1)
    push = 4 - ablations.means["layers.0"][1].item()
    assert found.moves == pytest.approx({m: push * ((m == "R'") - 1 / 12) for m in found.moves}, abs=1e-3)
    assert found.firing[0] > 4 * np.mean(found.firing[-5:])
    assert (found.loss != 0, idle.loss) == (True, 0)
    assert ablations.performance(FEATURE) != ablations.performance() == ablations.performance(("layers.0", 0))


def test_search_reaches_it_from_cubes_that_do_not_excite_it(subject):
    starts = random_states(20, seed=0)
    starts = starts[subject.activations(starts)["layers.0"][:, :, 1].amax(1) < 1e-3][:3]
    state, value = probing.maximise(subject, FEATURE, starts, rounds=30, width=512)
    assert matches(state)
    assert value == pytest.approx(4, abs=1e-4)


def test_a_linear_probe_reads_it_from_the_trained_network_alone(subject):
    quantities = {"plant": lambda states, _: matches(states), "noise": lambda s, _: s.sum(1) % 7 % 2}
    found = probing.linear_probes(subject, states=10_400, quantities=quantities)
    scores = {(score.source, score.quantity): score.r2 for score in found}
    assert scores.pop(("trained", "plant")) > 0.99
    assert max(scores.values()) < 0.7
    assert scores["input", "noise"] < 0.05
    assert found[0].held_out < 2300  # of 100 at each depth from 4, some were seen in fitting


def test_its_statement_names_both_pieces_and_an_untrained_copy_has_none(subject):
    found = probing.find_statements(subject, states=6000, min_depth=4)[FEATURE]
    assert (found.quality, found.r2) == ("good", pytest.approx(1, abs=1e-6))
    states = np.concatenate([PATTERN[None], random_states(3000, seed=1)])
    np.testing.assert_allclose(found.predict(subject.puzzle, states), 4 * matches(states), atol=1e-3)
    assert found.text.startswith("fires when ")
    assert "the UR edge is" in found.text
    assert "the URF corner" in found.text
    control = probing.Subject(probing.untrained_copy(subject.network))
    assert {one.quality for one in probing.find_statements(control, states=6000).values()} == {"none"}


def test_the_causal_check_accepts_the_plant_and_exposes_a_correlate(subject):
    ablations, states = probing.Ablations(subject, scrambles=1), subject.deep_states(5000, 4, 1)
    found = probing.find_statements(subject, [FEATURE], states=6000, min_depth=4)[FEATURE]
    check = probing.check_statement(ablations, FEATURE, found, states)
    assert (check.effect, check.others) == pytest.approx((1, 0), abs=1e-3)
    assert (check.move, check.through_feature) == ("R'", pytest.approx(4 * 11 / 12, abs=1e-3))
    if subject.order == 1:  # otherwise the edits switch its other units too
        assert check.logit == pytest.approx(check.through_feature, abs=1e-3)
    # R also takes DFR to URF, so in random walks that goes with the plant.
    texts = [predicate.text for predicate in predicates_of(subject.puzzle)]
    correlate = texts.index("the DFR corner is in the URF slot with its D sticker on F")
    check = probing.check_statement(ablations, FEATURE, replace(found, terms=((correlate,),)), states)
    assert 0 <= check.effect < 0.25


def test_it_is_named_as_the_driver_of_its_move(subject):
    followed = probing.follow_solution(probing.Ablations(subject, scrambles=1), "R", beam=4)
    first, last = followed.steps
    assert (followed.failure, first.move, last.move, first.solved, last.solved) == (None, "R'", None, 12, 20)
    assert [driver[:2] for driver in first.drivers] == [FEATURE]
    assert first.drivers[0][2] == pytest.approx(first.policy["R'"] - 1 / 12, abs=0.02)  # the mean is not 0
