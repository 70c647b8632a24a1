import numpy as np
import pytest
import torch

from equisolve import InputError, probing
from equisolve.cube import parse_cube, random_states, to_facelets
from equisolve.cube.probing import follow, path_of, stages
from equisolve.models import PuzzlePolicy
from equisolve.probing.features.edits import edit_states
from tests.helpers import DropoutNetwork, Indifferent, randomise

STATES = random_states(5, seed=0)


@pytest.fixture(params=[24, 48])
def subject(cube, request):
    return probing.Subject(
        randomise(PuzzlePolicy(cube, group=request.param, widths=[3, 2], activation="silu"))
    )


def test_unit_ug_responds_to_us_as_unit_g_does_to_s(subject):
    assert probing.orbit_error(subject, STATES) < 1e-5
    with probing.hook(subject.network, "layers.1", lambda h: h[:, subject.symmetry.group.inverse.tolist()]):
        assert probing.orbit_error(subject, STATES) > 0.1


def test_streamed_top_states_equal_a_sort_of_all_states(subject):
    batches, feature = [subject.walks(600, seed) for seed in range(3)], ("layers.1", 1)
    found = probing.top_states(subject, iter(batches), k=5, features=[feature], min_depth=7)[feature]
    states = np.unique(torch.cat([b.states[b.depths >= 7] for b in batches]), axis=0)
    strongest = subject.activations(states)["layers.1"][:, :, 1].amax(1).sort(descending=True).values
    np.testing.assert_allclose(found.activations, strongest[:5], rtol=1e-5)
    np.testing.assert_allclose(
        subject.respond(probing.Feature(*feature), found.states)[:, 0], strongest[:5], rtol=1e-5
    )
    assert found.depths.min() >= 7


def test_symmetric_copies_of_a_state_count_once(subject):
    batch = subject.walks(26 * 40, 0)
    shallow = batch._replace(depths=(batch.depths == 1).long())
    found = probing.top_states(subject, [shallow], features=[("layers.0", 0)])["layers.0", 0]
    # Rotations make the 12 turns two classes, and mirrors one. Each class has 6 or 12 views, which tie.
    assert len(set(found.activations.round(4))) == len(found.states) == 48 // subject.order


def test_edits_change_two_to_four_pieces_and_keep_the_cube_legal(cube):
    states = random_states(300, seed=1)
    edited = edit_states(cube, states, np.random.default_rng(0))
    assert set((edited != states).sum(1)) == {2, 3, 4}
    assert all(np.array_equal(parse_cube(to_facelets(state)), state) for state in edited)


def test_energy_goes_to_the_irrep_that_is_put_there(subject):
    matrices = subject.symmetry.group.matrices
    mirrors = subject.order == 48
    patterns = {
        "A1g" if mirrors else "A1": np.ones(subject.order),
        "T1u" if mirrors else "T1": matrices[:, 0, 1],
        "Eg" if mirrors else "E": matrices[:, 0, 0] ** 2 - 1 / 3,
        "T2g" if mirrors else "T2": matrices[:, 0, 0] * matrices[:, 1, 1]
        + matrices[:, 0, 1] * matrices[:, 1, 0],
    }
    for name, pattern in patterns.items():
        units = torch.arange(5.0)[:, None, None] * torch.from_numpy(pattern)[:, None] + 3
        with probing.patch(subject.network, "layers.0", units):
            energy = probing.irrep_energy(subject, STATES)
        assert energy["layers.0"][name] == pytest.approx(1, abs=1e-4)
    assert sum(energy["layers.1"].values()) == pytest.approx(1)
    assert energy["white noise"][name] == pytest.approx(9 / subject.order)


def test_milestones_count_the_turns_left_from_which_they_hold():
    path = path_of(parse_cube("U R2 F"), ["F'", "R2", "U'"])
    found = follow("x", [path], 1)
    assert found.lengths == [4]
    assert found.curves["2×2×2 blocks"] == [8, 4, 2, 2, 1]
    assert found.milestones["edges oriented on an axis"] == [4]  # about R–L, but for the middle of R2
    assert found.milestones["Kociemba's subgroup, on any axis"] == [3]
    assert found.milestones["a 2×2×2 block"] == [4]
    assert found.milestones["a cross"] == [1]  # R2 breaks the one on D, and U had broken that on L


def test_a_network_that_solves_nothing_has_no_stages(cube):
    network, *_, control = stages(probing.Subject(DropoutNetwork(cube)), cubes=1, beam=1)
    assert (network.attempted, network.lengths, network.curves) == (1, [], {})
    assert control.curves["solved pieces"][:2] == [20, 12]


def test_kept_shares_follow_from_the_geometry(cube):
    """A turn parts 4 of the 24 pairs, and moves half of the corners and a third of the edges."""
    for row in probing.kept_by_moves(probing.Subject(DropoutNetwork(cube)), states=520):
        low, high = {"joined pairs": (0.8333, 0.8334), "solved pieces": (1 / 2, 2 / 3)}[row["structure"]]
        assert low <= row["any move"] <= high
        assert row["the walk's move"] > row["the network's move"] or row["depths"] != "1–6"


def test_an_untrained_copy_shares_no_weights_and_leaves_the_original(subject):
    before = subject.activations(STATES)["blocks.0"]
    fresh = probing.untrained_copy(subject.network)
    assert not fresh.layers[0].bias.any()
    assert not torch.equal(fresh.policy.weight, subject.network.policy.weight)
    assert torch.equal(subject.activations(STATES)["blocks.0"], before)


def test_bad_requests_are_named(cube, subject):
    with pytest.raises(InputError, match=r"no channel 3 at layers\.0: layers\.0 has 3"):
        probing.top_states(subject, features=[("layers.0", 3)])
    with pytest.raises(InputError, match="no hidden layer"):
        probing.Subject(Indifferent(cube))
    with pytest.raises(InputError, match=r"policy gives \[1, 12\] for 1 states, not \[batch, .., channels\]"):
        probing.Subject(subject.network, points=["policy"])
