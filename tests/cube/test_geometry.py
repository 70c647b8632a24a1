from itertools import combinations

import numpy as np
import pytest
import torch
from hypothesis import given, strategies as st
from scipy import stats

from equisolve.cayley import Symmetry
from equisolve.cube import Cube, apply_moves, parse_cube, random_scrambles, random_states, to_facelets
from equisolve.cube.geometry import CORNERS, EDGES
from equisolve.cube.notation import merge_turns, quarter_turns
from equisolve.models import PuzzlePolicy
from tests.helpers import SOLVED, SUPERFLIP

HTM = Cube("htm")
sequences = st.lists(st.sampled_from(HTM.move_names), max_size=25)


def play(moves, state=HTM.solved):
    return HTM.play(state, HTM.indices(moves))


@given(sequences)
def test_moves_agree_with_kociembas_cubies(moves):
    cubies = pytest.importorskip("kociemba.pykociemba.cubiecube")
    reference = cubies.CubieCube()
    for move in moves:
        for _ in range({"": 1, "2": 2, "'": 3}[move[1:]]):
            reference.multiply(cubies.moveCube["URFDLB".index(move[0])])
    facelets = reference.toFaceCube().to_String()
    assert to_facelets(play(moves)) == apply_moves(SOLVED, " ".join(moves)) == facelets
    assert (parse_cube(facelets) == play(moves)).all()


@given(sequences, sequences)
def test_inverse_and_relative_states(first, second):
    backwards = [HTM.move_names[HTM.inverse_moves[m]] for m in HTM.indices(first[::-1])]
    assert (HTM.inverse(play(first)) == play(backwards)).all()
    assert HTM.is_solved(play(second, HTM.relative(play(first), play(first + second))))


@given(sequences)
def test_merging_keeps_the_effect_and_leaves_nothing_to_merge(moves):
    merged = merge_turns(moves)
    assert (play(merged) == play(moves)).all()
    assert quarter_turns(merged) <= quarter_turns(moves)
    faces = ["URFDLB".index(move[0]) for move in merged]
    for i, face in enumerate(faces):
        assert face not in faces[i + 1 : i + 2]
        assert faces[i + 1 : i + 3] != [(face + 3) % 6, face]


def test_the_encodings_have_480_and_288_inputs(cube):
    assert [Symmetry(cube, 24).encoding(name)[1].size for name in ("pieces", "stickers")] == [480, 288]


def test_a_pair_input_is_two_slots_and_the_rotation_between_their_pieces(cube):
    rotations, states = cube.symmetries[24], random_states(400, seed=0)
    network, group = PuzzlePolicy(cube, group=1, encoding="pairs", widths=[1]), rotations.group
    inputs = network.pairs(torch.from_numpy(states)).T.tolist()
    slot_of = {position: slot for slot, piece in enumerate(cube.pieces) for position in piece}
    seen = set()
    for state, row in zip(states, inputs, strict=True):
        turns = (rotations.permutations[:, cube.solved] == state).argmax(0)  # each piece's, from its home
        for number, pair in zip(
            row, combinations(zip(map(slot_of.get, state), turns, strict=True), 2), strict=True
        ):
            (a, g), (b, h) = sorted(pair)
            seen.add((number, (a, b, group.table[g, group.inverse[h]])))
    # 28 pairs of corners and 66 of edges cannot hold one piece twice; 96 pairs are mixed.
    assert (
        len(seen) == len(dict(seen)) == len({relation for _, relation in seen}) == 28 * 21 + 66 * 22 + 96 * 24
    )
    assert network.input_size == 480 + len(seen) == 4824


def test_mirrors_reverse_turns_and_rotations_do_not(cube):
    symmetry = Symmetry(cube, 48)
    for matrix, images in zip(symmetry.group.matrices, symmetry.moves.permutations, strict=True):
        assert cube.move_names[images[0]].endswith("'") == (np.linalg.det(matrix) < 0)


def test_the_superflip_has_every_symmetry(cube):
    state, symmetry = parse_cube(SUPERFLIP), Symmetry(cube, 48)
    assert all((symmetry.transform(g, state) == state).all() for g in range(48))


def test_random_cubes_are_possible_uniform_and_seeded():
    states = random_states(12_000, seed=0)
    assert all((parse_cube(to_facelets(state)) == state).all() for state in states[:100])
    for piece, column in enumerate(states.T):
        counts = np.bincount(column, minlength=54)[np.ravel(CORNERS if piece < 8 else EDGES)]
        assert stats.chisquare(counts).pvalue > 1e-4
    assert (random_states(5, seed=0) == states[:5]).all()
    assert (random_states(5, seed=1) != states[:5]).any()


@pytest.mark.parametrize(("metric", "measure"), [("qtm", quarter_turns), ("htm", len)])
def test_scrambles_keep_their_length_when_merged(metric, measure):
    assert {measure(merge_turns(s.split())) for s in random_scrambles(50, 17, metric=metric, seed=0)} == {17}
