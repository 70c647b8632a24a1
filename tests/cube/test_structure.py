import numpy as np
import pytest
from hypothesis import given, strategies as st

from equisolve.cube import at_home, blocks, joined_pairs, oriented_edges, parse_cube, random_states
from equisolve.cube.geometry import facelet_permutation
from equisolve.cube.structure import in_domino_group
from tests.helpers import SOLVED, SUPERFLIP


@pytest.mark.parametrize(
    ("scramble", "counts", "oriented"),
    [
        (SOLVED, (20, 24, 8), [12, 12, 12]),
        ("F", (12, 20, 4), [12, 12, 8]),  # a turn parts its four corners from the middle layer's edges
        ("R U", (7, 16, 2), [8, 8, 12]),
        (SUPERFLIP, (8, 0, 0), [0, 0, 0]),
    ],
)
def test_known_states(scramble, counts, oriented):
    state = parse_cube(scramble)
    assert tuple(find(state).sum() for find in (at_home, joined_pairs, blocks)) == counts
    assert oriented_edges(state).sum(1).tolist() == oriented


@pytest.mark.parametrize(("axis", "faces"), [(0, "RL"), (1, "UD"), (2, "FB")])
def test_only_quarter_turns_about_an_axis_flip_edges(cube, axis, faces):
    states = random_states(20, seed=0)
    for name, move in zip(cube.move_names, cube.moves, strict=True):
        flipped = (oriented_edges(move[states]) != oriented_edges(states))[:, axis].sum(1)
        assert set(flipped) == {4 * (name[0] in faces)}


@given(st.lists(st.sampled_from(["U", "D", "R2", "L2", "F2", "B2"]), min_size=1, max_size=30))
def test_kociembas_subgroup(moves):
    inside, outside = (parse_cube(" ".join(moves + last)) for last in ([], ["R"]))
    assert in_domino_group(np.array([inside, outside]))[:, 1].tolist() == [True, False]
    assert not in_domino_group(parse_cube(SUPERFLIP)).any()


def test_the_geometry_places_all_stickers_as_the_puzzle_does(cube):
    states = random_states(20, seed=0).reshape(4, 5, 20)
    assert (facelet_permutation(states) == cube.permutation(states)).all()
