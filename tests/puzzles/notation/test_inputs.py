"""Inputs of the kinds that users of other solvers report. Each answer is replayed on the intended state."""

import json
from pathlib import Path

import pytest

from equisolve.cube import apply_moves
from equisolve.puzzles import load_puzzle, parse_state
from tests.helpers import ROOT, SOLVED

CASES = list(map(json.loads, (ROOT / "tests/data/twisty_cases.jsonl").read_text("utf-8").splitlines()))
SHORT = ["F R2 D' B U L'", "D2 L F' U R B2"]

SCRAMBLES = {  # what each input means, in plain moves
    "4x4x4 net in a file is solved as 12 scrambles": ["F"],
    "4x4x4 facelets, one face on each line with spaces, are solved as 6 scrambles": ["F"],
    "unreadable first scramble is silently skipped as a title": [
        "R2 2R2 B2 U2 L 2L U2 R' 2R' U 2U F2 2F2 L' 2L' D 2D",
        "R U F",
    ],
    "WCA megaminx line silently skipped as a title": ["R++ D-- R-- D++ U", "R U F'"],
    "Santa 2023 moves with no minus sign are read as wide turns": ["S R U'"],
    "4x4x4 net with = is called an impossible cube": ["F"],
    "WCA megaminx notation": ["R++ D-- U'"],
    "csTimer text export (number, time, scramble)": [
        "F R2 D' B U L' F2 D R B' U2 L D2 F' R U' B2 L2 D",
        "D2 L F' U R B2 D' F L2 U' B R' D F2 U2 L' B' R2 U",
    ],
    "csTimer JSON export": [*SHORT, "B' U2 R D' L2 F"],
    "Twisty Timer backup (comma header, semicolon rows)": SHORT,
    'timer share text: "Scramble:" label': SHORT,
    "numbered 2x2x2 list": ["R U' F2 R", "F U2 R' U"],
    "3x3x3 notation refused on other cubes: Rw U // pair": ["R 2R U"],
    "3x3x3 notation refused on other cubes: (Rw U)2": ["R 2R U R 2R U"],
    "3x3x3 notation refused on other cubes: 2-3Rw U": ["2R 2L' U"],
    "lower-case moves on the 4x4x4": ["R 2R U2 R' 2R'"],
    "2x2x2 in colour letters": ["R U' F"],
    "4x4x4, a face on each line": ["R 2R U' F"],
    "JSON keyed by size": ["R 2R U"],
    "solver length with a comma, in a file (accepted as an argument)": ["R U2 F'"],
    "Reid cubie string": SHORT[:1],
    "BLD commutator without outer brackets": ["U R U R' D R U' R' D' U'"],
    "rw / RW": ["Rw U Rw F"],
    "Santa 2023 puzzles.csv row": ["R U'"],
    "Santa / CayleyPy move syntax": ["2U' 2F' R"],
    "ids that begin with #, under a header": ["R U", "B D", "F D"],
    "ids that begin with #, with no header": ["R U", "F D", "L B"],
}
UNDONE = [  # definitions, whose move a is undone by a'
    "CayleyPy generators file",
    "KPuzzle JSON",
    "twsearch .tws",
    "JSON indented with tabs",
    "a name that looks like an impossible date",
    "colours that YAML would read as booleans",
    "a goal with semicolons",
]
REFUSED = {
    "spaced 2x2x2 facelets with one sticker mistyped are solved as a scramble": "5 of 'L'",
    "minus for prime": "prime",
    "a repeated key": "line 4",
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_reported_inputs(case, run):
    kind, name = case["kind"], case.get("file_name", "")
    if name:
        Path(name).write_text(case["file_text"], "utf-8")
    words = [word.replace("{file}", name) for word in case["command"]]
    status, out, err = run(*words, *["--json"] * ("--json" not in words))
    if kind in REFUSED:
        assert status == 2
        assert REFUSED[kind] in out + err
        return
    assert status == 0, out + err
    solutions = [json.loads(line)["solution"] for line in out.splitlines()]
    if kind in UNDONE:
        assert solutions == [
            "a a" if kind.startswith("CayleyPy") else "a'"
        ]  # that format implies no inverses
        return
    for scramble, solution in zip(SCRAMBLES[kind], solutions, strict=True):
        if words[0] == "cube":
            held = apply_moves(SOLVED, f"{scramble} {solution}")
            assert held == "".join(centre * 9 for centre in held[4::9])
        else:
            puzzle = load_puzzle(words[words.index("--puzzle") + 1])
            moves = puzzle.indices(solution.split())
            assert puzzle.is_solved(puzzle.play(parse_state(puzzle, scramble), moves))
