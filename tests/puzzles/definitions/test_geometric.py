import json

import numpy as np
import pytest
import torch
from hypothesis import given, settings, strategies as st
from sympy.combinatorics import Permutation, PermutationGroup

from equisolve import InputError, cube, puzzles
from equisolve.benchmark import Results, run_config
from equisolve.benchmark.journal import parameters_only
from equisolve.cayley import Beam, NonCancellingWalks, Symmetry, endgame_table, search, seeded_generator
from equisolve.models import PuzzlePolicy, load_model
from equisolve.nn import assert_equivariant, equivariance_error
from equisolve.puzzles import colouring, load_puzzle, parse_state
from equisolve.puzzles.benchmark import PuzzleScrambles
from equisolve.storage.tensors import weights_checksum
from tests.helpers import ROOT, Indifferent, randomise

TURNS = [face + suffix for face in "URFDLB" for suffix in ("", "'", "2")]
scrambles = st.lists(st.sampled_from([*TURNS, "Rw", "Uw'", "Fw2", "x", "y'", "z"]), max_size=12).map(" ".join)


def shown(name, text):
    return "".join(colouring(load_puzzle(name), parse_state(load_puzzle(name), text)))


@given(st.lists(st.sampled_from(TURNS), min_size=1, max_size=12).map(" ".join))
def test_outer_turns_do_to_any_cube_what_they_do_to_the_3x3x3(scramble):
    faces = np.array(list(cube.apply_moves(scramble, ""))).reshape(6, 3, 3)
    for size in (2, 3, 4, 5):
        lines = [0, *[1] * (size - 2), 2]
        assert shown(f"cube{size}", scramble) == "".join(faces[:, lines][:, :, lines].ravel())


@given(scrambles)
def test_wide_turns_do_to_the_4x4x4_what_face_turns_do_to_the_2x2x2(scramble):
    wide = " ".join(
        word if "w" in word or word[0] in "xyz" else f"{word[0]}w{word[1:]}" for word in scramble.split()
    )
    faces = np.array(list(shown("cube2", scramble.replace("w", "")))).reshape(6, 2, 2)
    assert shown("cube4", wide) == "".join(faces.repeat(2, 1).repeat(2, 2).ravel())


def test_the_megaminx_has_its_known_counts():
    minx = load_puzzle("megaminx")
    assert (sorted(map(len, minx.pieces)), sorted(minx.symmetries)) == ([2] * 30 + [3] * 20, [1, 60, 120])
    assert (minx.moves != np.arange(120)).sum(1).tolist() == [25] * 24
    two_faces = PermutationGroup([Permutation(minx.moves[i].tolist()) for i in minx.indices(["U", "R"])])
    assert two_faces.order() == 20160 * 3**7 * 181440  # 8!/2 corners, their twists, and 9!/2 edges
    assert shown("megaminx", "U5") == shown("megaminx", "R U R' U' " * 6) == shown("megaminx", "")
    after = np.array(colouring(minx, parse_state(minx, "U"))).reshape(12, 10)
    assert set(after[1]) == {"F", "R"}  # as on the cube, U brings the right face's top row to the front


@pytest.mark.parametrize(("name", "order"), [("cube4", 48), ("cube5", 24), ("megaminx", 60)])
def test_the_policy_is_equivariant_and_its_dense_twin_is_not(name, order):
    puzzle = load_puzzle(name)
    symmetry = Symmetry(puzzle, order)
    states = NonCancellingWalks(20)(puzzle, 20, seeded_generator(0)).states[-2:]
    law = (states, lambda g, s: torch.from_numpy(symmetry.transform(g, s.numpy())), [symmetry.moves, None])
    assert_equivariant(randomise(PuzzlePolicy(puzzle, group=order, widths=[3, 2])), *law, tolerance=1e-9)
    assert equivariance_error(randomise(PuzzlePolicy(puzzle, group=1, widths=[9, 9])), *law) > 1e-3


@pytest.mark.parametrize("name", ["cube2", "cube4", "cube5", "megaminx"])
@settings(max_examples=5)
@given(st.integers(0, 2**32))
def test_a_colouring_reads_back(name, seed):
    puzzle = load_puzzle(name)
    colours = colouring(puzzle, NonCancellingWalks(40)(puzzle, 40, seeded_generator(seed)).states[-1].numpy())
    assert colouring(puzzle, parse_state(puzzle, "= " + " ".join(colours))) == colours


def test_swapping_identical_centres_is_solved_and_only_the_2x2x2_may_be_held_any_way():
    four, two = load_puzzle("cube4"), load_puzzle("cube2")
    state = four.solved.copy()
    state[[-1, -2]] = state[[-2, -1]]
    assert four.is_solved(state)
    assert two.is_solved(parse_state(two, "x y"))
    assert not four.is_solved(parse_state(four, "x y"))


def test_every_distance_of_the_2x2x2():
    counts = [1, 6, 27, 120, 534, 2256, 8969, 33058, 114149, 360508, 930588, 1350852, 782536, 90280, 276]
    assert endgame_table(load_puzzle("cube2")).counts == [24 * count for count in counts]
    two = load_puzzle("cube2")
    near, states = endgame_table(two, 4), NonCancellingWalks(7)(two, 700, seeded_generator(0)).states
    assert near.counts == [24 * count for count in counts[:5]]
    assert (
        two.exact_distances(states.numpy()).clip(max=5) == near.distances(states).clamp(max=5).numpy()
    ).all()


def test_a_beam_holds_no_state_twice_however_it_is_held():
    two = load_puzzle("cube2")
    [found] = search(two, Indifferent(two), [parse_state(two, "R U F R")], Beam.plain(534))
    assert (len(found.moves), found.nodes) == (4, 1 + 6 + 27 + 120)


def test_the_command(run):
    rows = f"id\tscramble\n1\tR U2 F' D L\n2\tR Q\n3\t{shown('cube2', 'B2 L')}\n4\tx\n"
    status, out, _ = run(
        "puzzle", "solve", "--puzzle=cube2", "--file=-", "--json", "--plain", "--beam=64", stdin=rows
    )
    results = list(map(json.loads, out.splitlines()))
    assert (status, [result["moves"] for result in results]) == (2, [6, None, 3, 0])
    assert "line 3: word 2, 'Q', is not a move" in results[1]["error"]
    assert run("puzzle", "solve", "R U F L D", "--puzzle=cube2", "--greedy", "--max-moves=2")[0] == 1
    for words, message in [
        (["--puzzle=cube6", "--greedy"], "no model of cube6 is shipped"),
        ([], "name the puzzle"),
        (["--puzzle=cube9"], "the built-in puzzles are"),
        (["--puzzle=cube4", "--model=cube2"], "cannot solve cube4"),
    ]:
        assert message in run("puzzle", "solve", "R", *words)[2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("U" * 23, "has 24 stickers"),
        ("U" * 24, "24 of 'U'"),
        ("RUUUURRRFFFFDDDDLLLLBBBB", "lacks a piece"),
        ("R " * 60_000, "limit"),
    ],
    ids=range(4),
)
def test_bad_states(text, message):
    with pytest.raises(InputError, match=message):
        parse_state(load_puzzle("cube2"), text)


@pytest.mark.parametrize("name", ["cube2", "cube4", "megaminx"])
def test_a_twisted_corner_is_invalid_at_once(name):
    puzzle = load_puzzle(name)
    colours, corner = np.array(colouring(puzzle, parse_state(puzzle, "R U F"))), list(puzzle.pieces[0])
    solver = puzzles.Solver(puzzle, Indifferent(puzzle), greedy=True, max_moves=1)
    assert solver.solve(" ".join(["=", *colours])).status == "unsolved"
    colours[corner] = np.roll(colours[corner], 1)
    assert "no moves solve this colouring" in solver.solve(" ".join(["=", *colours])).error


def test_the_benchmark_and_its_committed_results(tmp_path):
    config = tmp_path / "c.yaml"
    config.write_text((ROOT / "configs/benchmark/puzzles/cube2.yaml").read_text().replace("500", "2"))
    *_, line = run_config(config, out=tmp_path, wandb_mode="disabled").summary()
    assert (line["solved"], 0 <= line["gap"] < 2, (tmp_path / "solved_by_depth.md").exists()) == (
        1,
        True,
        True,
    )
    [case] = (short := PuzzleScrambles("cube2", [2], 1)).cases()
    assert [short.check(case, answer).status for answer in ("R", "Q")] == ["wrong", "malformed"]
    *_, solver = Results.load(ROOT / "experiments/results/cube2.json").solvers
    assert solver["fingerprint"].startswith(parameters_only(weights_checksum(load_model("cube2").network)))
