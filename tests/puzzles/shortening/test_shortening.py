"""A shortened solution solves the same state, and is never longer."""

import json
import math

import numpy as np
import pytest
from hypothesis import given, strategies as st

from equisolve.cayley.tables.bidirectional import shortest_path
from equisolve.puzzles import CustomPuzzle, Solver, load_puzzle
from equisolve.puzzles.notation.text import parse_moves
from equisolve.puzzles.shortening.shortcuts import shorten, take_shortcuts
from tests.helpers import torus
from tests.puzzles.formulas.test_formulas import random_puzzle


def solved_by(puzzle, moves):
    return puzzle.play(puzzle.solved, puzzle.inverse_moves[moves[::-1]])


@given(st.integers(0, 2**32))
def test_merging_keeps_the_permutation(seed):
    puzzle = random_puzzle(seed, 5)
    moves = np.random.default_rng(seed).integers(len(puzzle.moves), size=60).tolist()
    merged = shorten(puzzle, moves)
    assert (solved_by(puzzle, merged) == solved_by(puzzle, moves)).all()
    assert len(merged) <= len(moves)
    assert shorten(puzzle, moves + puzzle.inverse_moves[moves[::-1]].tolist()) == []


@pytest.mark.parametrize(
    ("name", "given", "merged"),
    [("cube-htm", "U D U", "U2 D"), ("megaminx", "U D U U", "U' U' D"), ("cube5", "R 2R L R' 3R", "2R L 3R")],
)
def test_moves_merge_across_those_that_commute(name, given, merged):
    puzzle = load_puzzle(name)
    assert shorten(puzzle, parse_moves(puzzle, given)) == parse_moves(puzzle, merged)


def test_a_long_turn_goes_the_other_way_round():
    ring = CustomPuzzle("ring", {"a": np.roll(range(100), 1)})
    assert shorten(ring, ring.indices(["a"] * 97)) == ring.indices(["a'"] * 3)


@given(st.lists(st.integers(0, 11), max_size=150))
def test_shortcuts_find_the_optimum_of_a_small_puzzle_with_identical_pieces(moves):
    state = solved_by(TORUS, moves)
    found = take_shortcuts(TORUS, state, moves, math.inf)
    assert TORUS.is_solved(TORUS.play(state, found))
    assert len(found) == len(shortest_path(TORUS, state))


TORUS = torus()


def test_a_network_solves_a_long_solution_again():
    cube = load_puzzle("cube-qtm")
    moves = np.random.default_rng(0).integers(12, size=200).tolist()
    result = Solver(cube, seconds=1).shorten(" ".join(cube.move_names[move] for move in moves))
    assert cube.is_solved(cube.play(solved_by(cube, moves), parse_moves(cube, result.solution)))
    assert (result.moves < 60, result.method) == (True, "shortening")


def test_the_command_reads_files_and_goes_on_past_a_bad_row(run, tmp_path):
    (tmp_path / "p.yaml").write_text("moves: {a: (0 1 2 3), b: (0 4)}")
    (tmp_path / "s.csv").write_text("id,moves\n1,a.a.a\n2,a.c\n3,b b\n")
    status, out, _ = run("puzzle", "shorten", "--puzzle=p.yaml", "--file=s.csv", "--json")
    rows = list(map(json.loads, out.splitlines()))
    assert (status, [row["solution"] for row in rows], "line 3" in rows[1]["error"]) == (
        2,
        ["a'", None, ""],
        True,
    )
    assert run("puzzle", "shorten", "--puzzle=p.yaml", "a b b a'  b")[1].startswith(
        "b  // 1 move, after shortening"
    )
