"""Functions that only old programs call, by their old import paths."""

import numpy as np
import pytest
import torch
from equisolve.io.tables import Record, parse_records

from equisolve.cayley import Beam, Puzzle
from equisolve.cayley.solver import batch_size
from equisolve.cube.files import record_stickers
from equisolve.cube.geometry import SOLVED, facelet_permutation
from equisolve.cube.puzzle import parity
from equisolve.errors import InputError
from equisolve.maze.text import maze_records
from equisolve.puzzles import load_puzzle
from equisolve.puzzles.files import read_puzzle_states, record_state
from equisolve.puzzles.reach import Reach, stays_within
from equisolve.sudoku.files import located


def test_records(tmp_path):
    (tmp_path / "states.csv").write_text("id,scramble\n1,R R'\n2,K\n")
    puzzle = load_puzzle("cube2")
    good, bad = read_puzzle_states(tmp_path / "states.csv", puzzle)
    assert puzzle.is_solved(record_state(puzzle, good))
    assert "".join(record_stickers(good)) == SOLVED
    for read in (record_stickers, lambda record: record_state(puzzle, record)):
        with pytest.raises(InputError, match=r"^line 3: "):
            read(bad)
    assert located(Record("line 7", ""), "short") == "line 7: short"
    assert [record.place for record in maze_records(["A maze", "+--+", "|**|", "+--+"])] == ["line 2"]
    rows = parse_records(
        "Title\nid,n\n1,5\n", "text", ["n"], lambda row: row[-1] if row[-1].isdigit() else None
    )
    assert [row.text for row in rows] == ["5"]


def test_permutations():
    assert facelet_permutation(np.eye(3)).tolist() == list(range(54))
    assert facelet_permutation(-np.eye(3))[4] == 31  # from the centre of U to that of D
    assert parity(np.array([[1, 0, 2], [1, 2, 0]])).tolist() == [1, 0]


def test_a_given_width_replaces_the_beams_own():
    puzzle, cpu = load_puzzle("cube2"), torch.device("cpu")
    assert batch_size(puzzle, Beam(width=1), cpu, 64) == Beam(width=64).batch_size(puzzle, cpu) > 0


def test_loops_of_a_stage():
    moves = {"turn": [1, 2, 0], "back": [2, 0, 1], "swap": [1, 0, 2]}
    whole, stage = Puzzle("three", moves), Puzzle("last", moves, colours=[0, 0, 1])
    assert stays_within(stage, whole.moves, Reach(whole, whole.moves[2:]))
    assert not stays_within(stage, whole.moves, Reach(whole, whole.moves[:1]))
