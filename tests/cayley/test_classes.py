"""Keys of symmetry classes, against classes that are worked out state by state."""

import numpy as np
import pytest
import torch

from equisolve.cayley import Beam, Puzzle, RestartWalks, Symmetry, endgame_table, search, seeded_generator
from equisolve.cayley.engine import engine_for
from equisolve.cayley.tables.classes import beam_classes, plain_classes, table_classes
from equisolve.cube import parse_cube
from equisolve.puzzles import Stage, load_puzzle
from equisolve.symmetry import Action, Group
from tests.helpers import SUPERFLIP, Indifferent, necklace, torus

PUZZLES = [
    torus(),
    necklace(),
    *map(load_puzzle, ["cube-qtm", "cube2", "cube4", "megaminx"]),
    Stage("two-phase", 1),
]
each_puzzle = pytest.mark.parametrize("puzzle", PUZZLES, ids=lambda p: p.name)


def near_states(puzzle, count=40):
    """So near the goal that many are symmetric, or copies of each other."""
    return np.concatenate(
        [puzzle.goals[:2], RestartWalks(0.3)(puzzle, count, seeded_generator(0)).states.numpy()]
    )


def conjugates(puzzle, states):
    """[symmetry, state, pieces]."""
    symmetry = Symmetry(puzzle, max(puzzle.symmetries))
    return np.array([symmetry.transform(g, states) for g in range(symmetry.group.order)])


def orbits(puzzle, images):
    pieces = np.arange(len(puzzle.pieces))
    return [
        frozenset(map(np.ndarray.tobytes, np.sort(puzzle.looks[pieces, copies])))
        for copies in images.swapaxes(0, 1)
    ]


@each_puzzle
@pytest.mark.parametrize("kind", ["table", "beam"])
def test_keys_are_equal_exactly_within_a_class(puzzle, kind):
    states = near_states(puzzle)
    images = conjugates(puzzle, states)
    if kind == "beam":
        classes, images = beam_classes(puzzle), np.concatenate(puzzle.rotations[:, images])
    else:
        classes = table_classes(puzzle)
        images = np.concatenate([images, puzzle.inverse(images)]) if puzzle.invertible else images
    expected = orbits(puzzle, images)
    keys, copies = classes.after_moves(states, puzzle.no_move, compiled=True)
    keys = keys[:, 0].tolist()
    assert len(set(keys)) == len(set(expected)) == len(set(zip(keys, expected, strict=True))) < len(states)
    assert (classes.order // copies[:, 0]).tolist() == list(map(len, expected))
    assert classes.after_moves(images[-1], puzzle.no_move, compiled=True)[0][:, 0].tolist() == keys


@each_puzzle
def test_compiled_keys_are_torchs(puzzle):
    states = near_states(puzzle, 12)
    for classes in (plain_classes(puzzle), table_classes(puzzle), beam_classes(puzzle)):
        compiled, reference = (
            classes.after_moves(states, puzzle.moves, compiled=flag) for flag in (True, False)
        )
        np.testing.assert_array_equal(compiled, reference)
    tensor = torch.from_numpy(states)
    assert torch.equal(plain_classes(puzzle).keys(tensor), engine_for(puzzle).keys(tensor))


@each_puzzle
def test_compiled_look_ups_are_torchs(puzzle):
    states, table = near_states(puzzle, 200), endgame_table(puzzle, 2)
    found = table.after_moves(states, puzzle.moves, compiled=True)
    np.testing.assert_array_equal(found, table.child_distances(torch.from_numpy(states)))
    assert {0, 1, 2, 255} == set(found.ravel().tolist())


@pytest.mark.parametrize("backend", ["auto", "torch"])
@pytest.mark.parametrize("scramble", [SUPERFLIP, "U2 D2 R2 L2 F2 B2", "R U F D"])
def test_a_beam_holds_no_symmetric_copies(cube, backend, scramble):
    steps = []

    def record(states):
        steps.append(orbits(cube, conjugates(cube, states.numpy())))
        return torch.zeros(len(states), 12)

    settings = Beam(width=100, inverse=False, table_depth=0, max_moves=4)
    search(cube, record, [parse_cube(scramble)], settings, backend=backend)
    assert all(len(set(step)) == len(step) for step in steps)
    assert (len(steps[1]) == 1) == (scramble != "R U F D")  # the others are fully symmetric


def test_a_false_symmetry_is_not_used():
    mirror = Action(Group.from_generators([-np.eye(3)]), np.array([[0, 1, 2, 3], [3, 2, 1, 0]]))
    puzzle = Puzzle("p", {"a": [1, 0, 2, 3], "b": [0, 2, 1, 3]}, symmetries=[mirror])
    assert endgame_table(puzzle).counts == [1, 2, 2, 1]
    assert search(puzzle, Indifferent(puzzle), [[1, 0, 2, 3]])[0].moves == ("a",)


def test_pieces_that_are_only_a_part_of_what_moves_have_no_inverse():
    puzzle = Puzzle("p", {"a": [1, 2, 3, 0], "b": [3, 0, 1, 2], "c": [1, 0, 2, 3]}, pieces=[[0], [1]])
    assert not table_classes(puzzle).inverts
    assert sum(endgame_table(puzzle).counts) == 4 * 3
