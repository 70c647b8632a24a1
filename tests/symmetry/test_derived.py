"""Symmetries, isomorphisms, pieces and colourings of small random puzzles, against brute force."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest
import torch
from hypothesis import given, strategies as st
from scipy.stats import chisquare

from equisolve.cayley import Symmetry
from equisolve.models import PuzzlePolicy
from equisolve.puzzles import CustomPuzzle, describe, is_reachable, load_puzzle, random_states
from equisolve.puzzles.definitions.recognition import translation
from tests.helpers import appearance, exact_distances, randomise, relabelled


@st.composite
def puzzles(draw, size=6):
    moving = st.permutations(range(size)).filter(lambda move: move != sorted(move))
    moves = draw(st.lists(moving, min_size=1, max_size=3, unique_by=tuple))
    goal = draw(st.just(range(size)) | st.lists(st.integers(0, 2), min_size=size, max_size=size))
    return CustomPuzzle("random", {f"m{i}": move for i, move in enumerate(moves)}, goal=goal)


def effects_by_brute_force(puzzle):
    """Each way in which a permutation that keeps the moves and the goal's pattern permutes the moves."""
    numbers, found = {tuple(move): i for i, move in enumerate(puzzle.moves.tolist())}, set()
    for image in map(np.array, permutations(range(puzzle.size))):
        if len(set(zip(puzzle.colours, puzzle.colours[image], strict=True))) == len(puzzle.colour_names):
            turned = image[puzzle.moves[:, np.argsort(image)]].tolist()
            found.add(tuple(numbers.get(tuple(move)) for move in turned))
    return {effect for effect in found if None not in effect}


@given(puzzles())
def test_symmetries_agree_with_brute_force(puzzle):
    expected = effects_by_brute_force(puzzle)
    assert describe(puzzle).symmetries == len(expected)
    used = Symmetry(puzzle, max(puzzle.symmetries)).moves.permutations
    assert set(map(tuple, used.tolist())) <= expected


@given(puzzles(), st.permutations(range(6)))
def test_states_and_reachability_agree_with_a_search(puzzle, state):
    reached = exact_distances(puzzle)
    assert describe(puzzle).states == len(reached)
    assert is_reachable(puzzle, np.array(state)) == (appearance(puzzle, state) in reached)


@given(puzzles(9), st.integers(0, 99))
def test_a_relabelled_puzzle_has_the_same_figures(puzzle, seed):
    ours, theirs = describe(puzzle), describe(relabelled(puzzle, seed))
    for key in ("symmetries", "order", "states", "orbits", "pieces"):
        assert getattr(ours, key) == getattr(theirs, key)


@given(puzzles(), st.integers(0, 99))
def test_a_translation_keeps_every_distance(puzzle, seed):
    other = relabelled(puzzle, seed)
    ours, theirs, found = exact_distances(puzzle), exact_distances(other), translation(puzzle, other)
    assert (found is None) == (len(ours) == 1)
    for state in random_states(puzzle, 5 * bool(found), seed=seed):
        assert theirs[appearance(other, found.state(state))] == ours[appearance(puzzle, state)]


@pytest.mark.parametrize(
    ("name", "symmetries", "pieces"), [("cube-qtm", 48, 20), ("cube4", 96, 56), ("megaminx", 120, 50)]
)
def test_the_moves_alone_give_a_built_in_puzzle(name, symmetries, pieces):
    info = describe(relabelled(load_puzzle(name), 0))
    assert (info.symmetries, info.pieces, info.same_as, info.same_goal) == (symmetries, pieces, name, True)
    assert max(info.network_symmetries) == symmetries


def test_other_moves_are_not_recognised():
    cube = load_puzzle("cube-qtm")
    moves = dict(zip(cube.move_names[::2], cube.moves[::2], strict=True))
    moves["U"] = moves["U"][moves["D"]]
    assert describe(CustomPuzzle("almost", moves)).same_as is None


@pytest.mark.parametrize(("name", "encoding"), [("cube4", "pieces"), ("megaminx", "stickers")])
def test_a_network_is_equivariant_under_derived_symmetries(name, encoding):
    puzzle = relabelled(load_puzzle(name), 1)
    network = randomise(PuzzlePolicy(puzzle, encoding=encoding, group=None, widths=[2], blocks=0))
    symmetry, states = Symmetry(puzzle, max(puzzle.symmetries)), random_states(puzzle, 2, seed=0)
    logits, values = network(torch.from_numpy(states))
    for g, moves in enumerate(symmetry.moves.permutations):
        turned, same = network(torch.from_numpy(symmetry.transform(g, states)))
        assert torch.allclose(turned[:, moves], logits)
        assert torch.allclose(same, values)
        assert torch.allclose(turned, logits) == (g == 0)


@pytest.mark.parametrize("seed", range(2))
def test_a_turned_state_is_that_of_the_turned_moves_where_centres_can_twist(seed):
    cube, moves = load_puzzle("cube-qtm"), {}
    for face, (name, move) in enumerate(zip(cube.move_names[::2], cube.moves[::2], strict=True)):
        centres = cube.size + np.arange(24).reshape(6, 4)
        centres[face] = np.roll(centres[face], 1)
        moves[name] = [*move.tolist(), *centres.ravel().tolist()]
    puzzle = relabelled(CustomPuzzle("supercube", moves), seed)
    symmetry, scramble = Symmetry(puzzle, 48), np.random.default_rng(seed).integers(12, size=50)
    state = puzzle.play(puzzle.solved, scramble)
    for g, turned in enumerate(symmetry.moves.permutations):
        assert symmetry.transform(g, state).tolist() == puzzle.play(puzzle.solved, turned[scramble]).tolist()


def test_a_group_too_large_for_the_layers_gives_a_subgroup():
    swaps = {f"s{i}{j}": f"({i} {j})" for j in range(6) for i in range(j)}
    info = describe(CustomPuzzle("swaps", swaps))
    assert (info.symmetries, max(info.network_symmetries)) == (720, 120)


def test_random_states_are_uniform_over_colourings():
    puzzle = CustomPuzzle("beads", {"a": "(0 1 2)", "b": "(2 3 4)"}, goal="aabbc")
    drawn = Counter(appearance(puzzle, state) for state in random_states(puzzle, 3000, seed=0))
    assert drawn.keys() == exact_distances(puzzle).keys()
    assert chisquare(list(drawn.values())).pvalue > 0.01
