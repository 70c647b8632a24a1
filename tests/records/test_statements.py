"""When a file says something that changes the problem, the reader honours it or refuses it."""

import json

import pytest

from equisolve import InputError
from equisolve.cube import apply_moves
from equisolve.cube.domain import CubeDomain
from equisolve.puzzles import load_puzzle, parse_state
from equisolve.puzzles.domain import PuzzleDomain
from equisolve.sliding.domain import SlidingDomain


@pytest.fixture
def check(tmp_path):
    """Compares a file's problems with those of plain texts. A text that begins with ! is part of an error."""

    def compare(domain, content, expected):
        (tmp_path / "f").write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        for record, text in zip(domain.records(tmp_path / "f"), expected, strict=True):
            if text.startswith("!"):
                with pytest.raises(InputError, match=text[1:]):
                    domain.problem(record)
            else:
                assert repr(domain.problem(record)) == repr(domain.problem(text))

    return compare


A, B, PYRAMINX = "F2 L D' B", "R U2 F", "B U' R L' b r'"
BLIND = ["L D2 F' Rw", "B U' R Uw", "F L2 D Fw"]
FACELETS = apply_moves(A, "")
R_U = {
    "cp": [0, 4, 1, 2, 7, 5, 6, 3],
    "co": [1, 2, 0, 0, 1, 0, 0, 2],
    "ep": [3, 8, 1, 2, 11, 5, 6, 7, 4, 9, 10, 0],
    "eo": [0] * 12,
}
F = {  # from Kociemba's definition of the move
    "cp": [1, 5, 2, 3, 0, 4, 6, 7],
    "co": [1, 2, 0, 0, 2, 1, 0, 0],
    "ep": [0, 9, 2, 3, 4, 8, 6, 7, 1, 5, 10, 11],
    "eo": [0, 1, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0],
}


def event(name, scrambles):
    return {"id": name, "rounds": [{"id": f"{name}-r1", "scrambleSets": [{"id": 1, "scrambles": scrambles}]}]}


CUBES = {
    "the WCA's export": (
        f"scrambleId\teventId\tgroupId\tscramble\n1\t333\tA\t{A}\n2\tpyram\tA\t{PYRAMINX}\n"
        f"3\t444\tA\tD Fw2 L Uw'\n4\t333oh\tA\t{B}\n5\tnew\tA\t{B}\n6\t333mbf\tA\t{'|'.join(BLIND)}\n",
        [A, "!pyram", "!444", B, "!new", *BLIND],
    ),
    "names of events": (
        f"Event,Scramble\n3x3x3 One-Handed,{A}\nSkewb,R U L\n2×2,R U\nSpring Open,{B}\n3x3x2,U R2",
        [A, "!Skewb", "!2×2", B, "!3x3x2"],
    ),
    "Twisty Timer": (f'Puzzle,Time,Scramble\n"222";"1";"R U"\n"333";"2";"{A}"', ["!222", A]),
    "no header": (f"333,{A}\npyram,{PYRAMINX}\n444,Rw U\n3x3,{B}", [A, "!pyram", "!444", B]),
    "numbered rows": (f"443,{A}\n444,{B}", [A, B]),
    "ids": (f"puzzle_id,scramble\n444,{A}", [A]),
    "other columns": (
        [
            {"category": "Skewb", "scramble": B},
            {"size": 4, "scramble": B},
            {"puzzle": {"id": "222"}, "scramble": B},
        ],
        ["!Skewb", "!4x4", "!222"],
    ),
    "sections of a table": (f"id,scramble\n1,{A}\n4x4x4,\n2,{B}\n# 3x3x3\n3,{B}", [A, "!4x4x4", B]),
    "titles": (
        f"Open 2024 Pyraminx Round 1\n{PYRAMINX}\n3x3x3\n{A}\n# 2x2x2 scrambles\nR U\n"
        f"Event: 333\n{B}\nEvent: 444\nR",
        ["!Pyraminx", A, "!2x2x2", B, "!444"],
    ),
    "a title above a header": ("Skewb\nid,scramble\n1,R U L", ["!Skewb"]),
    "mentions": (f"My 444 best\nClock time: 12:00\n# as on a pyraminx\n{A} // 2x2x2\n# 222\n{B}", [A, B]),
    "an event around a list": ({"eventId": "skewb", "scrambles": ["R U L", "B U"]}, ["!skewb"] * 2),
    "an event as a key": ({"pyram": [PYRAMINX]}, ["!pyram"]),
    "rounds": (
        [{"event": "333", "scrambles": [A, B], "extraScrambles": ["R"]}, {"event": "222", "scrambles": [B]}],
        [A, B, "R", "!222"],
    ),
    "WCIF": (
        {"wcif": {"events": [event("333", [A]), event("444", [B]), event("333mbf", ["\n".join(BLIND)])]}},
        [A, "!444", *BLIND],
    ),
    "csTimer": (
        {
            "session1": [[[0, 1], A]],
            "session2": [[[0, 1], PYRAMINX]],
            "properties": {"sessionData": json.dumps({"1": {"opt": {}}, "2": {"opt": {"scrType": "pyrso"}}})},
        },
        [A, "!pyrso"],
    ),
    "multi-blind": ({"eventId": "333mbf", "scrambles": ["\n".join(BLIND)], "extraScrambles": []}, BLIND),
    "lines without an event": (["\n".join(BLIND)], ["!several scrambles"]),
    "lines of one scramble": ({"event": "333", "scramble": f"{A}\n{B}"}, [f"{A} {B}"]),
    "a smart cube": ("F@0 D'@212 L@455 B@901\nR@0, U2@1.5", ["F D' L B", "R U2"]),
    "arrays of other types": (F | {"co": list("12002100"), "eo": list(map(float, F["eo"]))}, ["F"]),
    "cubejs": ({"center": [0, 1, 2, 3, 4, 5], **R_U}, ["R U"]),
    "cubie arrays": (
        [F, F | {"eo": [0] * 11}, F | {"co": [1] + [0] * 7}, F | {"center": [0] * 6}],
        ["F", "!eo must list 12", "!twisted", "!stickers"],
    ),
    "a list of faces": ({"facelets": [FACELETS[i : i + 9] for i in range(0, 54, 9)]}, [A]),
    "goals": (f"scramble,goal\n{A},{FACELETS}\n{B},{apply_moves('R4', '')}", ["!--goal", B]),
    "Santa's goal": (f"initial_state,solution_state\n{FACELETS},{FACELETS}", ["!--goal"]),
}


@pytest.mark.parametrize(("content", "expected"), CUBES.values(), ids=CUBES)
def test_cubes(check, content, expected):
    check(CubeDomain(), content, expected)


def test_each_built_in_puzzle_takes_only_its_own_event(check):
    content = "eventId,scramble\n333,R U\n444,R U\nminx,R U"
    check(PuzzleDomain(load_puzzle("cube4")), content, ["!333", "R U", "!minx"])
    check(PuzzleDomain(load_puzzle("megaminx")), content, ["!333", "!444", "R U"])


def test_digits_between_packed_moves_are_not_guessed():
    puzzle = load_puzzle("cube6")
    for text in ("F23Rw", "F'3Rw", "F3Rw", "F'2R", "(F U)3Rw", "U22r"):
        with pytest.raises(InputError, match="ambiguous"):
            parse_state(puzzle, text)
    assert (parse_state(puzzle, "F2RwU'D") == parse_state(puzzle, "F2 Rw U' D")).all()
    assert apply_moves("R3U1F2", "") == apply_moves("R' U F2", "")


CARROT, ROW = "+- ++ -+ ++ -- U'", "R++ D-- R++ D++ R-- D++ R++ D++ R-- D-- U'"


@pytest.mark.parametrize(
    "row",
    [
        CARROT,
        CARROT.replace(" ", ""),
        ROW,
        ROW.replace(" ", ""),
        f'"{ROW}",,',
        ROW.replace(" ", "\t"),
        f"{CARROT}\n",
    ],
)
def test_the_seven_lines_of_a_megaminx_scramble(check, row):
    check(PuzzleDomain(load_puzzle("megaminx")), f"{row}\n" * 14, [f"{ROW} " * 7] * 2)


EIGHT, FIFTEEN = "1 2 3 4 0 6 7 5 8", "1 2 3 4 5 6 7 8 9 10 11 0 13 14 15 12"
GRID, WIDE = "1 2 3\n4 0 6\n7 5 8\n", [[1, 2, 3, 4, 5, 6, 7, 8], [9, 10, 11, 0, 13, 14, 15, 12]]
TILES = list(map(int, FIFTEEN.split()))


def grid(tiles, width):
    return "".join(" ".join(map(str, tiles[i : i + width])) + "\n" for i in range(0, len(tiles), width))


BOARDS = {
    "marked rows": ("1 2 3 4 5 6 7 8 / 9 10 11 0 13 14 15 12", ["!2x8"]),
    "rows in cells": ("1 2 3 4 5 6 7 8;9 10 11 0 13 14 15 12", ["!2x8"]),
    "2x8 and 8x2": (f"{grid(TILES, 8)}\n{grid(TILES, 2)}", ["!2x8", "!8x2"]),
    "4x3": (f"{GRID}10 11 9\n{GRID}", ["!4 rows of 3", EIGHT]),
    "6x3": (grid([*EIGHT.split(), *range(9, 18)], 3), ["!6x3"]),
    "2x3": ("1 2 3\n4 0 5", ["!2x3"]),
    "9x9": (grid([*range(1, 81), 0], 9), ["!81 cells"]),
    "2x5 on a line": (f"{EIGHT} 9", ["!several boards fit"]),
    "a blank left empty": ("1,2,3\n4,,6\n7,5,8", ["!3, 2, 3 cells"]),
    "rows in JSON": ([WIDE, {"tiles": WIDE}, TILES], ["!2x8", "!2x8", FIFTEEN]),
    "one board in JSON": ({"tiles": WIDE}, ["!2x8"]),
    "a bare grid in JSON": ([[1, 2, 3], [4, 0, 6], [7, 5, 8]], [EIGHT]),
    "two boards in JSON": ([EIGHT, FIFTEEN], [EIGHT, FIFTEEN]),
    "stated sides": (f"width,height,tiles\n8,2,{FIFTEEN}\n4,4,{FIFTEEN}", ["!width is 8", FIFTEEN]),
    "a stated shape": ({"size": [2, 8], "boards": [TILES]}, ["!2x8"]),
    "lines of sizes": (f"2 8\n{FIFTEEN}\n3 3\n{GRID}3\n{GRID}", ["!2x8", EIGHT, EIGHT]),
    "titles": (f"# 2x8 boards\n{FIFTEEN}\n4x4\n{FIFTEEN}\n8x2,{FIFTEEN}", ["!2x8", FIFTEEN, "!8x2"]),
    "comments": (
        "# my board\n4\n 1  2  3  4 # upper row\n 5  6  7  8 # second\n 9 14 10  0 # third\n"
        "13 15 12 11 # lower",
        ["1 2 3 4 5 6 7 8 9 14 10 0 13 15 12 11"],
    ),
    "rules and gaps": ("+-+-+-+\n|1|2|3|\n+-+-+-+\n|4|_|6|\n\n# more\n|7|5|8|\n" * 2, [EIGHT] * 2),
    "a typing error": (f"1 2 3\n4 0 6\n3 2 8\n{GRID}", ["!twice", EIGHT]),
    "a grid in a cell": (f'id,tiles\n1,"{grid(TILES, 4).strip()}"\n2,{EIGHT}', [FIFTEEN, EIGHT]),
    "sides in titles": (f"width: 8\n# height: 2\n{FIFTEEN}", ["!width is 8"]),
    "titled grids": (f"Board 1\n{GRID}Board 2\n{GRID}".replace(" 0 ", " │ _ │ "), [EIGHT] * 2),
    "decimal points": ("1.0,2.0,3.0\n4.0,0.0,6.0\n7.0,5.0,８", [EIGHT]),
    "names and times": (f"korf1 {FIFTEEN} 3 0.25", [FIFTEEN]),
    "numbered": (f"1. {EIGHT}\n2) {EIGHT}\n3: {FIFTEEN}", [EIGHT, EIGHT, FIFTEEN]),
    "a number that is also the last tile": (f"11 {FIFTEEN}\n12 {FIFTEEN}", [FIFTEEN] * 2),
    "the same alone": (f"12 {FIFTEEN}", ["!several boards fit"]),
    "Korf's whole table": (f"1 {FIFTEEN} 41 57 276361933", [FIFTEEN]),
    "another goal": (f"Start\n{GRID}Goal:\n1 2 3\n8 0 4\n7 6 5", ["!goal"]),
    "the usual goal": (f"# goal: 1 2 3 4 5 6 7 8 0\n{EIGHT}", [EIGHT]),
    "a goal in JSON": ({"start": EIGHT, "goal": list(range(9))}, ["!--blank-first"]),
}


@pytest.mark.parametrize(("content", "expected"), BOARDS.values(), ids=BOARDS)
def test_boards(check, content, expected):
    check(SlidingDomain(), content, expected)


def test_korfs_lists(check):
    before = ["4 1 2 3 9 8 6 7 5 10 0 11 12 13 14 15", "4 1 2 3 8 5 6 7 12 10 11 15 13 9 0 14"]
    check(SlidingDomain(blank_first=True), f"1   {before[0]}\n2   {before[1]}\n", before)
    after = ["1 2 3 7 4 5 6 11 0 8 9 10 12 13 14 15", "1 2 7 6 4 5 0 3 8 9 10 11 12 13 14 15"]
    check(SlidingDomain(blank_first=True), f"{after[0]} 8\n{after[1]} 7\n", after)
