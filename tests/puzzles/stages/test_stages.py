"""Chains of subgroups, against published counts and against sympy's membership test."""

from functools import cache
from itertools import permutations

import numpy as np
import pytest
import torch
from hypothesis import given, settings, strategies as st
from sympy.combinatorics import Permutation, PermutationGroup

from equisolve import InputError, cube, puzzles
from equisolve.cayley import Beam, LeavingWalks, Puzzle, Symmetry, endgame_table, seeded_generator
from equisolve.models import PuzzlePolicy
from equisolve.nn import assert_equivariant, equivariance_error
from equisolve.puzzles import Chain, CustomPuzzle, Stage, colouring, load_chain, load_puzzle, parse_state
from equisolve.puzzles.definitions.reach import may_be_solvable
from equisolve.puzzles.notation.text import parse_moves
from equisolve.puzzles.shortening.shortcuts import shorten
from equisolve.puzzles.stages.coset_puzzle import products
from tests.helpers import SOLVED, Indifferent, exact_distances, randomise

BUILT_IN = [("two-phase", 0), ("two-phase", 1), ("reduction", 0), ("reduction", 1), ("reduction", 2)]
draws = st.lists(st.integers(0, 999), max_size=25)


@cache
def thistlethwaite():
    return Chain("cube-htm", ["U U2 D D2 R R2 L L2 F2 B2", "U U2 D D2 R2 L2 F2 B2", "U2 D2 R2 L2 F2 B2"])


def played(chain, group, numbers, state=None):
    words = list(chain.groups[group].values())
    moves = [move for number in numbers for move in words[number % len(words)]]
    return chain.puzzle.play(chain.puzzle.solved if state is None else state, moves)


def test_the_stages_have_their_published_sizes():
    """Kociemba's tables of both phases, and the count of the squares group by depth."""
    one, two = load_chain("two-phase").stages
    assert endgame_table(one, 4).counts == [1, 4, 50, 592, 7156]
    assert endgame_table(two, 4).counts == [1, 10, 67, 456, 3079]
    assert [max(stage.symmetries) for stage in (one, two)] == [16, 16]
    edges, _, tetrads, squares = thistlethwaite().stages
    assert endgame_table(edges, 20).counts == [1, 2, 25, 202, 620, 900, 285, 13]
    assert (len(tetrads.goals), endgame_table(squares, 4).counts) == (96, [1, 6, 27, 120, 519])


@pytest.mark.parametrize(("name", "number"), BUILT_IN)
@settings(max_examples=8)
@given(draws, draws)
def test_a_stage_follows_the_whole_puzzle_and_cannot_see_its_subgroup(name, number, inside, after):
    chain = load_chain(name)
    stage = chain.stages[number]
    start = played(chain, number + 1, inside) if number + 1 < len(chain.groups) else chain.puzzle.solved
    assert stage.is_solved(seen := stage.project(start))
    moves = [draw % len(stage.moves) for draw in after]
    whole = chain.puzzle.play(start, [m for move in moves for m in stage.words[stage.move_names[move]]])
    # Through its colours, which forgets which centre piece is which.
    shown = parse_state(chain.puzzle, "".join(colouring(chain.puzzle, whole)))
    assert colouring(stage, stage.project(shown)) == colouring(stage, stage.play(seen, moves))


def test_thistlethwaites_third_stage_ends_exactly_in_the_squares_group():
    chain = thistlethwaite()
    squares = PermutationGroup([Permutation(p.tolist()) for p in products(chain.puzzle, chain.groups[3])])
    stage, inside = chain.stages[2], played(chain, 3, range(20))
    tetrad = [i for i, home in enumerate(chain.puzzle.solved) if home in squares.orbit(int(inside[0]))]
    cycled = inside.copy()  # every piece is still in its orbit, and every parity is even
    cycled[tetrad[:3]] = inside[np.roll(tetrad[:3], 1)]
    for state, expected in ((inside, True), (cycled, False), (played(chain, 2, [0], inside), False)):
        assert squares.contains(Permutation(chain.puzzle.permutation(state).tolist())) == expected
        assert stage.is_solved(stage.project(state)) == expected


def test_the_4x4x4s_stages_see_both_parities():
    chain = load_chain("reduction")
    (centres, _, pairs), four = chain.stages, chain.puzzle
    flipped = parse_state(four, "2R2 B2 U2 2L U2 2R' U2 2R U2 F2 2R F2 2L' B2 2R2")
    swapped = parse_state(four, "2R2 U2 2R2 Uw2 2R2 2U2")
    for stage, state in ((centres, flipped), (pairs, swapped)):
        assert np.not_equal(colouring(four, state), colouring(four, four.solved)).sum() == 4
        assert not stage.is_solved(stage.project(state))
    assert pairs.project(parse_state(four, "2R")) is None


@given(draws)
def test_a_reduced_4x4x4_reads_as_the_3x3x3(numbers):
    finish = load_chain("reduction").finish
    scramble = " ".join(finish.puzzle.move_names[number % 12] for number in numbers)
    assert cube.to_facelets(finish.project(parse_state(finish.whole, scramble))) == cube.apply_moves(
        SOLVED, scramble
    )


@pytest.mark.parametrize(("name", "number"), BUILT_IN[1:])
def test_a_stages_policy_has_the_symmetry_that_the_stage_keeps(name, number):
    stage = load_chain(name).stages[number]
    symmetry = Symmetry(stage, max(stage.symmetries))
    states = LeavingWalks(9)(stage, 9, seeded_generator(0)).states[-2:]
    law = (states, lambda g, s: torch.from_numpy(symmetry.transform(g, s.numpy())), [symmetry.moves, None])
    assert_equivariant(randomise(PuzzlePolicy(stage, group=None, widths=[3, 2])), *law, tolerance=1e-9)
    assert equivariance_error(randomise(PuzzlePolicy(stage, group=1, widths=[9, 9])), *law) > 1e-3


def test_leaving_walks_never_stand_still_or_return():
    stage = load_chain("reduction").stages[1]
    batch = LeavingWalks(5)(stage, 500, seeded_generator(0))
    states = batch.states.numpy()
    before = stage.moves[batch.moves.numpy()[:, None], states]
    assert not stage.is_solved(states).any()
    assert (stage.is_solved(before) == (batch.depths == 1).numpy()).all()
    assert all(colouring(stage, a) != colouring(stage, b) for a, b in zip(states, before, strict=True))


@given(st.lists(st.sampled_from(["R", "R'", "R2", "L", "L'", "U", "U2"]), max_size=14))
def test_shortening_agrees_with_merging_face_turns(names):
    for metric, length in (("qtm", cube.notation.quarter_turns), ("htm", len)):
        puzzle = load_puzzle(f"cube-{metric}")
        moves = shorten(puzzle, parse_moves(puzzle, " ".join(names)))
        assert (puzzle.play(puzzle.solved, moves) == parse_state(puzzle, " ".join(names))).all()
        assert len(moves) == length(cube.notation.merge_turns(names))


def test_a_chain_of_a_users_puzzle_with_a_sequence_as_a_generator():
    ring = CustomPuzzle("ring", {"a": "(0 1)", "b": "(1 2)", "c": "(2 3)", "d": "(3 4)"})
    chain = Chain(ring, [["a", "b", "c"], ["a b", "b c"]])  # S5, S4, A4
    assert [sum(endgame_table(stage, 20).counts) for stage in chain.stages] == [5, 2, 12]
    solver = puzzles.Solver(chain=chain, model=list(map(Indifferent, chain.stages)), beam=Beam.plain(12))
    for result, order in zip(
        solver.solve_many(orders := ["=43210", "=10234", "=01234"]), orders, strict=True
    ):
        assert ring.is_solved(ring.play(parse_state(ring, order), ring.indices(result.solution.split())))
        assert len(result.stages) == 3
    failed = puzzles.solve("=43210", chain=chain, model=list(map(Indifferent, chain.stages)), greedy=True)
    assert (failed.status, failed.solution, failed.error[:8]) == ("unsolved", None, "stage 1:")


@settings(max_examples=15)
@given(
    st.lists(st.permutations(range(5)), min_size=1, max_size=2, unique_by=tuple),
    st.text("abcde", min_size=5, max_size=5),
)
def test_no_solvable_colouring_is_refused_and_with_distinct_pieces_all_others_are(moves, colours):
    for goal in (colours, "abcde"):
        named = {f"m{i}": move for i, move in enumerate([*moves, *map(np.argsort, moves)])}
        puzzle = Puzzle("p", named, colours=goal)
        reached = exact_distances(puzzle)
        for shown in set(permutations(goal)):
            try:
                accepted = may_be_solvable(puzzle, parse_state(puzzle, "=" + "".join(shown)))
            except InputError:
                accepted = False
            solvable = tuple(map(puzzle.colour_names.index, shown)) in reached
            assert accepted == solvable or (accepted and len(set(goal)) < 5)


@pytest.mark.parametrize(
    ("subgroups", "options", "message"),
    [
        ("U D", {}, "must be a list"),
        (["U Q"], {}, "subgroup 1: word 1, 'Q'"),
        ([None], {}, "subgroup 1: give 1 to"),
        ([["U U'"]], {}, "do nothing"),
        (["U R2", "U R"], {}, "subgroup 2: R is not in the subgroup before it"),
        (["U D R L F"], {}, "stage 1 .* no smaller"),
        (["R U"], {"finish": "megaminx"}, "lacks some of its moves"),
    ],
)
def test_bad_chains(subgroups, options, message):
    with pytest.raises(InputError, match=message):
        Stage(Chain("cube-qtm", subgroups, **options), 1)


@pytest.mark.parametrize("flips", [0, 3])
def test_a_stage_with_many_parities_ends_exactly_in_its_subgroup(flips):
    moves = {f"m{i}": f"({2 * i} {2 * i + 1})({22 + i} {23 + i})" for i in range(11)}
    moves |= {f"f{i}": f"({34 + 2 * i} {35 + 2 * i})" for i in range(flips)}
    chain = Chain(CustomPuzzle("switches", moves), ["m0 m1"])
    stage, puzzle, random = chain.stages[0], chain.puzzle, np.random.default_rng(0)
    inside = PermutationGroup([Permutation(move.tolist()) for move in puzzle.moves[:2]])
    assert endgame_table(stage, 1).counts[1] == len(stage.goals) * (len(moves) - 2)
    for word in [[0, 1] * 3, [2, 3] * 3, [1, 0, 1], *random.integers(len(moves), size=(5, 30))]:
        state = puzzle.play(puzzle.solved, word)
        seen = stage.play(stage.solved, stage.indices(puzzle.move_names[move] for move in word))
        assert colouring(stage, stage.project(state)) == colouring(stage, seen)
        assert stage.is_solved(seen) == inside.contains(Permutation(state.tolist()))


def test_a_state_is_relabelled_for_each_goal_that_it_can_reach():
    moves = {"a": [1, 0, 2, 3, 4], "b": [0, 2, 1, 3, 4]}
    puzzle = Puzzle("row", moves, goals=[[0, 1, 2, 4, 3], [1, 2, 0, 4, 3]])
    chain, state = Chain(puzzle, ["a"]), np.array([2, 1, 0, 4, 3], np.uint8)
    results = puzzles.Solver(chain=chain).solve_many(list(chain.starts(state)))
    ends = [puzzle.play(state, puzzle.indices(result.solution.split())) for result in results]
    assert np.array_equal(ends, puzzle.goals[1:])
    assert puzzles.Solver(chain=chain).solve(state).method == "stages"


def test_limits_are_named():
    with pytest.raises(InputError, match="a list of up to 64"):
        Chain("cube2", ["U"] * 65)
    with pytest.raises(InputError, match="stages 1 to 3 to train, and not 4"):
        Stage("reduction", 4)


def test_a_state_that_is_solved_in_another_orientation_takes_no_move():
    chain = Chain("cube2", ["U D R2 F2"])
    assert (
        puzzles.solve("x y", chain=chain, model=list(map(Indifferent, chain.stages)), greedy=True).moves == 0
    )


def test_a_chain_file_finds_its_puzzle_beside_it_and_names_its_faults(tmp_path):
    (tmp_path / "ring.yaml").write_text("moves: {a: (0 1), b: (1 2)}")
    (path := tmp_path / "steps.yaml").write_text("puzzle: ring.yaml\nsubgroups: [a]")
    assert [stage.name for stage in load_chain(path).stages] == ["steps-1", "steps-2"]
    for text, message in [
        ("puzzle: ring.yaml", "subgroups is missing"),
        ("puzzle: ring.yaml\nsubgroups: [c]", "steps.yaml: subgroup 1"),
        ("puzzle: [1]\nsubgroups: [a]", "no puzzle file"),
        ("version: 2\npuzzle: ring.yaml\nsubgroups: [a]", "version 2"),
    ]:
        path.write_text(text)
        with pytest.raises(InputError, match=message):
            load_chain(path)


def test_a_model_file_brings_its_built_in_puzzle():
    assert puzzles.solve("R U", model="megaminx-60", greedy=True).solution == "U' R'"
    with pytest.raises(InputError, match="trained on minx-1"):
        puzzles.Solver(model="minx-1")
