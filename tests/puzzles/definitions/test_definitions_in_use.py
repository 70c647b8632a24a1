"""Definitions and states as the users of other tools write them."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, strategies as st

from equisolve import InputError
from equisolve.puzzles import (
    CustomPuzzle,
    PuzzleFile,
    Solver,
    describe,
    load_puzzle,
    parse_state,
    random_states,
)
from equisolve.puzzles.benchmark.sets import PuzzleScrambles
from equisolve.puzzles.learning.folder import save_chain
from equisolve.puzzles.notation.files import layout_of
from equisolve.puzzles.notation.text import state_text
from equisolve.records import read_records

RINGS = "Set BEADS 6 1\nSolved\nBEADS\n1 2 3 4 5 6\nEnd\n"
RINGS += "Move A\nBEADS\n2 3 4 1 5 6\nEnd\nMove B\nBEADS\n1 2 4 5 6 3\nEnd\n"
TIED = RINGS.replace("Solved", "Set HUB 1 1\nSolved").replace("Move A\n", "Move A\nHUB\n1\n1\n")
STATES = "Scramble the first\nBEADS\n2 3 4 1 5 6\nEnd\n\nScrambleAlg second\nA B\nB A\nEnd\n"
KPUZZLE = {
    "orbits": [{"orbitName": "BEADS", "numPieces": 6, "numOrientations": 1}],
    "defaultPattern": {"BEADS": {"pieces": [0, 1, 2, 3, 4, 5]}},
    "moves": {
        "A": {"BEADS": {"permutation": [1, 2, 3, 0, 4, 5]}},
        "B": {"BEADS": {"permutation": [0, 1, 3, 4, 5, 2]}},
    },
}
GAP = "a := (1,2,3,4);\nb := (3,4,5,6);\n"
COMMUNITY = {"solved_state": [0, 1, 2, 3, 4], "moves": {"a": [1, 2, 0, 3, 4], "b": [0, 1, 3, 4, 2]}}
CONVENTION = {"permutation_convention": "new[j] = old[move[j]]"}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="rings.txt"):
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return name


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (f"Name Two small rings\n{RINGS}", "Two small rings"),
        (f"Name PuzzleGeometryPuzzle\n{RINGS}", "rings"),
        (f"{RINGS}Ignore\nBEADS\n1 1 0 0 0 0\nEnd\nParallelMoves\nEnd\n", "rings"),
        (KPUZZLE | {"name": "PG3D #2", "experimentalPuzzleDescription": "t v 0.5"}, "rings"),
        (KPUZZLE | {"derivedMoves": {"A": "_", "C": "[A: B]"}}, "rings"),
        (f"{GAP}c := (1,2);\naa := a*a;\nrings := Group(a,b);\nturns := [a,aa,b,b^2,c];\n", "rings"),
        (f"{GAP}c := (1,2);\nturns := [a,b,c];\nSize(Group(a,b));\n", "rings"),
        ('G := Group((1,2,3,4),(3,4,5,6));;\nSize(G);\nPrint("#; ", G);\nn := Size(G);\nquit;\n', "rings"),
        (f"```json\n// saved today\n{json.dumps(KPUZZLE)}\n```\n", "rings"),
        ("allowed_moves;puzzle_type\n{'a': [1, 2, 3, 4, 0], 'b': [1, 0, 2, 3, 4]};five\n", "five"),
        ("gap> rings := Group(\n> (1,2,3,4),\n> (3,4,5,6) );;\n", "rings"),
        ("gap> a := (1,2,3,4);\n(1,2,3,4)\ngap> G := Group(a,\n(3,4,5,6));\nGroup([ a ])\ngap> ", "rings"),
    ],
)
def test_a_definition_loads_with_its_120_states(content, name):
    puzzle = load_puzzle(saved(content))
    assert (puzzle.name, describe(puzzle).states) == (name, 120)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{TIED}Block\nBEADS\n1\nHUB\n1\nEnd\n", "line 18: 'Block'"),
        (f"{RINGS}ForbiddenPairs\nA B\nEnd\n", "line 14: 'ForbiddenPairs'"),
        (f"{GAP}gens := [a];\nAdd(gens, b);\n", "line 4: .*Add"),
        (f"{GAP}G := Group(a);\nH := Group(a, b);\n", "line 4: a second set"),
        (COMMUNITY, "either way"),
        (COMMUNITY | {"permutation_convention": "new[move[j]] = old[j]"}, "permutation_convention"),
        (COMMUNITY | CONVENTION | {"move_costs": [1, 2]}, "move_costs"),
        ({"generators": {"(0 1)": [1, 0]}}, "one word"),
    ],
)
def test_what_changes_the_problem_is_refused_by_name(content, message):
    with pytest.raises(InputError, match=message):
        load_puzzle(saved(content))


def test_a_community_file_has_cayleypys_convention(capsys):
    puzzle = load_puzzle(saved(COMMUNITY | CONVENTION | {"schema_version": 1}))
    assert describe(puzzle).states == 60
    assert np.array_equal(parse_state(puzzle, "a"), parse_state(puzzle, "= 1 2 0 3 4"))
    assert "schema_version" in capsys.readouterr().err


def test_a_negative_twist_goes_the_other_way():
    def dials(twist):
        orbits = [{"orbitName": "D", "numPieces": 2, "numOrientations": 12}]
        moves = {"U": {"D": {"permutation": [0, 1], "orientationDelta": [1, twist]}}}
        return load_puzzle(saved({"orbits": orbits, "defaultPattern": {}, "moves": moves})).fingerprint

    assert dials(-1) == dials(11) != dials(1)


@pytest.mark.parametrize(
    "start", ["", "QTM\n\n", "Slack 2\n", "HTM\nQTM\n", "MoveLimits\nEnd\n", "My cases\n"]
)
def test_a_ksolve_file_is_read_by_blocks_whatever_it_starts_with(start):
    solver = Solver(saved(RINGS))
    first, second = solver.solve_file(saved(start + STATES, "states.txt"))
    assert first.solution == "A'"
    assert solver.puzzle.is_solved(parse_state(solver.puzzle, f"A B B A {second.solution}"))


@pytest.mark.parametrize("setting", ["HTM", "MaxDepth 3", "MoveLimits\nA 0\nEnd"])
def test_states_under_a_setting_that_we_cannot_keep_are_invalid(setting):
    results = list(Solver(saved(RINGS)).solve_file(saved(f"{STATES}{setting}\n{STATES}", "states.txt")))
    assert [result.status for result in results] == ["solved", "solved", "invalid", "invalid"]
    assert f"line 10: '{setting.split()[0]}'" in results[3].error


def test_move_names_with_commas():
    swaps = {"(0,1)": [1, 0, 2, 3, 4], "(1,2)": [0, 2, 1, 3, 4], "(2,3)": [0, 1, 3, 2, 4]}
    solver = Solver(saved({"generators": swaps | {"T[3..3,4]": [0, 1, 2, 4, 3]}}))
    [result] = solver.solve_file(saved('initial_state_id,initial_state\n0,"1,3,0,2,4"\n', "test.csv"))
    assert sorted(result.solution.split()) == sorted(swaps)
    [result] = solver.solve_file(saved("(2,3) T[3..3,4]\n", "states.txt"))
    assert result.solution == "T[3..3,4] (2,3)"
    assert len(save_chain(Path("solver"), solver.puzzle, [["(0,1)", "(1,2)"]]).subgroups) == 1


def test_a_solvers_copy_of_a_puzzle_keeps_its_unlisted_moves():
    puzzle = load_puzzle(saved({"generators": {"L": [1, 2, 3, 0], "X": [1, 0, 2, 3]}}))
    assert save_chain(Path("solver"), puzzle, []).puzzle.unlisted_moves == {"-L"}
    assert PuzzleFile("solver/puzzle.json").unlisted_moves == {"-L"}


def test_scrambles_use_only_listed_moves():
    scrambles = PuzzleScrambles(saved({"generators": {"L": [1, 2, 3, 4, 0]}}), [1, 4], count=8)
    assert {case.problem for case in scrambles.cases()} == {"= 1 2 3 4 0", "= 4 0 1 2 3"}


@given(st.lists(st.text("ab1 ,;|#/%='\"[{(-+:’\t\né", min_size=1, max_size=4), min_size=3, max_size=3))
@example(["light blue", "#f00", "red, dark"])
@example(["a b", "a%20b", "a"])
@example(["+", "-", "-"])
def test_a_printed_state_reads_back_whatever_the_colours_names(colours):
    puzzle = CustomPuzzle("row", {"a": "(0 1)", "b": "(1 2)"}, goal=colours)
    states = random_states(puzzle, 4, seed=0)
    lines = [state_text(puzzle, state) for state in states]
    records = read_records(saved("\n".join(lines)), layout_of(puzzle))
    read = np.array([parse_state(puzzle, record.text) for record in records])
    assert np.array_equal(puzzle.colours_of(read), puzzle.colours_of(states))


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_solve_reads_what_scramble_prints(run, options):
    saved({"moves": {"a": "(0 1)", "b": "(1 2)"}, "goal": ["#f00", "light blue", "red, dark"]})
    _, states, _ = run("puzzle", "scramble", "--puzzle=rings.txt", "--count=6", "--seed=0", *options)
    status, out, _ = run("puzzle", "solve", "--puzzle=rings.txt", "--file=-", stdin=states)
    assert (status, len(out.splitlines())) == (0, 6)
