"""A file that states other rules is honoured or refused, and never solved as a plain Sudoku."""

import json

import pytest

from equisolve import InputError, sudoku
from tests.helpers import ROOT
from tests.sudoku.grids import PUZZLE, SOLUTION

CASES = list(map(json.loads, (ROOT / "tests/data/sudoku_variants.jsonl").read_text().splitlines()))
ROWS = [list(PUZZLE[i : i + 9]) for i in range(0, 81, 9)]
GRID = "\n".join(map("".join, ROWS))
CAGES = [{"sum": 15, "cells": [[0, 0], [0, 1]]}]


@pytest.fixture
def solve(tmp_path):
    def results(content, shape=None):
        (tmp_path / "f").write_text(content if isinstance(content, str) else json.dumps(content))
        return [found.solution or found.error for found in sudoku.count_file(tmp_path / "f", shape=shape)]

    return results


def generated(shape):
    [pair] = sudoku.generate(shape=shape, seed=0).lines()
    return pair


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"cages": CAGES}, "cages"),
        ({"killerCages": "AAB"}, "killer"),
        ({"thermos": [["r1c1", "r1c2"]]}, "thermo"),
        ({"antiKnight": True}, "knight"),
        ({"anti_king": 1}, "anti king"),
        ({"arrows": [[0, 1, 2]]}, "arrows"),
        ({"sandwich_clues": [3, 10]}, "sandwich"),
        ({"odd_cells": [0, 1]}, "odd"),
        ({"left_clues": [3, 1]}, "left"),
        ({"groups": "AAB", "sums": "3,15,22"}, "sums"),
        ({"diagonal+": True}, "diagonal+"),
        ({"constraints": {"nonconsecutive": True}}, "consecutive"),
        ({"constraints": [{"type": "new"}]}, "constraints"),
        ({"meta": {"type": "Kropki"}}, "kropki"),
        ({"variant": "toroidal"}, "toroidal"),
        ({"variant": "windoku"}, "--shape"),
        ({"rules": "Normal sudoku rules apply. Digits on a grey cell are odd."}, "rules"),
        ({"visual_elements": '[{"type": "overlay"}]'}, "visual elements"),
        ({"snakes": [[[0, 0], [0, 1]]]}, "snakes"),
        ({"rows": 3, "cols": 27}, "rows is 3"),
    ],
    ids=str,
)
def test_other_rules_are_refused_wherever_they_stand(solve, fields, named):
    for document in (
        [{"board": ROWS, **fields}],
        {"board": ROWS, **fields},
        {"puzzles": [PUZZLE], **fields},
        {"puzzle": {"grid": ROWS, **fields}},
    ):
        [error] = solve(document)
        assert named in error


@pytest.mark.parametrize(
    "fields",
    [
        {"id": "p3", "rules": "Plain Sudoku.", "rows": 9, "cols": 9, "solution": SOLUTION},
        {"rules": "Fill each row, column and 3x3 box with the digits 1-9.", "visual_elements": "[]"},
        {"variant": "classic", "cages": [], "antiknight": False, "diagonal": "no", "type": "easy"},
        {"difficulty": "killer", "region": "EU", "checksum": "a1", "ratio": 0.4, "symmetry": "diagonal"},
        {"variant": "ｃｌａｓｓｉｃ", "regions": 9, "minimum_clues": 17, "clues": [0, 1], "line": 4},
        {"tags": ["x-wing"], "steps": [[0, 0], [0, 1]], "box_height": 3, "box_width": 3},
    ],
    ids=str,
)
def test_fields_that_change_no_rule_are_passed_over(solve, fields):
    assert solve({"initial_board": PUZZLE, **fields}) == solve([{"board": ROWS, **fields}]) == [SOLUTION]


@pytest.mark.parametrize(
    ("shape", "fields"),
    [
        ("x", {"variant": "X"}),
        ("x", {"diagonal": True}),
        ("x", {"type": "Diagonal Sudoku"}),
        ("x", {"rules": "Normal rules apply. Both main diagonals contain each digit once."}),
        ("latin-5x5", {"shape": "latin"}),
        ("6x6:3x2", {"box_height": 3, "box_width": 2}),
        ("6x6:3x2", {"box": "3x2"}),
    ],
    ids=str,
)
def test_a_stated_shape_is_honoured(solve, shape, fields):
    puzzle, solution = generated(shape)
    assert solve([{"puzzle": puzzle, **fields}]) == solve([{"puzzle": puzzle, **fields}], shape) == [solution]


def test_the_keys_around_a_list_hold_for_all_its_puzzles(solve):
    assert "killer" in solve({"variant": "killer", "data": [{"puzzle": PUZZLE}]})[0]
    assert "killer" in solve({"classic": {"puzzles": [PUZZLE]}, "killer": {"puzzles": [PUZZLE]}})[1]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (f"Killer Sudoku\n{GRID}", "killer"),
        (f"# variant: anti-knight\n{PUZZLE}", "knight"),
        (f"Thermo puzzles\nid,puzzle\n1,{PUZZLE}", "thermo"),
        (f"{PUZZLE},kropki", "kropki"),
        (f"{PUZZLE}  # sandwich", "sandwich"),
        (f"{GRID}\n\nCages:\nA = 15", "cages"),
        (f"[Puzzle]\n{GRID}\n[Cages]\n15 a1 a2", "cages"),
        (f"{GRID}\n15: r1c1 r1c2", "r1c1"),
        (f"Windoku\n{GRID}", "--shape"),
        (f"Jigsaw 12\n{GRID}", "--shape jigsaw"),
        (GRID + "\n" + "AABBCCDDE\n" * 9, "--shape jigsaw"),
    ],
    ids=lambda value: value[:12],
)
def test_rules_in_titles_and_notes_are_refused(solve, text, named):
    assert named in solve(text)[0]


def test_a_title_holds_down_to_the_next(solve):
    puzzle, solution = generated("x")
    assert solve(f"Sudoku X\n{puzzle}\n{puzzle}\nClassic\n{PUZZLE}") == [solution, solution, SOLUTION]
    plain, killer = solve(f"By A. Knight, with diagonal symmetry\n{GRID}\n\nKiller Sudoku\n{GRID}")
    assert (plain, "killer" in killer) == (SOLUTION, True)


def test_a_file_of_regions_stands_for_the_variant_that_is_named(solve, tmp_path):
    (tmp_path / "mine.txt").write_text("rows columns boxes diagonals")
    puzzle, solution = generated("x")
    assert solve(f"Hyper\n{puzzle}", tmp_path / "mine.txt") == [solution]


def test_a_table_may_mix_variants(solve):
    puzzle, solution = generated("x")
    plain, diagonal, killer = solve(f"puzzle,variant\n{PUZZLE},\n{puzzle},diagonal\n{PUZZLE},killer")
    assert (plain, diagonal) == (SOLUTION, solution)
    assert killer.startswith("line 4: 'killer'")
    assert "conflicts" in solve(f"puzzle,variant\n{puzzle},x", "latin")[0]


@pytest.mark.parametrize("shape", ["jigsaw", "jigsaw-6x6"])
def test_a_jigsaws_regions_are_never_dropped(solve, shape):
    line, solution = generated(shape)
    clues, labels = line.split()
    for column in ("regions", "areas"):
        assert solve(f"puzzle,{column}\n{clues},{labels}") == [solution]
    for text in (line, f"{clues},{labels}", " ".join(clues + labels)):
        assert "--shape jigsaw" in solve(text)[0]
    assert "--shape jigsaw" in sudoku.count(line).error


def test_what_takes_only_the_plain_9x9_refuses_a_variant(tmp_path):
    (tmp_path / "f").write_text(f"puzzle,variant\n{generated('x')[1]},x\n{SOLUTION},killer")
    assert [found.status for found in sudoku.minimize_file(tmp_path / "f", seconds=0)] == ["invalid"] * 2


@pytest.mark.parametrize("setting", [{"record": True}, {"device": "cuda"}])
def test_the_exact_solver_refuses_what_it_cannot_do(setting):
    with pytest.raises(InputError, match="exact solver"):
        sudoku.Solver("exact", **setting)
    assert sudoku.solve(PUZZLE, model="exact", device="cpu").solution == SOLUTION


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_reported_files(solve, case):
    for result, expected in zip(solve(case["file_text"]), case["expected"], strict=True):
        assert expected in result
