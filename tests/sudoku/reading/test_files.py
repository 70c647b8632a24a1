import json

import numpy as np
import pytest
from hypothesis import given, strategies as st

from equisolve import InputError, sudoku
from equisolve.sudoku.domain import SudokuDomain
from tests.helpers import ROOT

CASES = [json.loads(line) for line in (ROOT / "tests/data/sudoku_cases.jsonl").read_text().splitlines()]
A, SOLUTION = CASES[0]["input"], CASES[0]["solution"]
B = "." * 9 + SOLUTION[9:18] + SOLUTION[18:].replace("5", ".").replace("3", ".", 2)  # its first row is blank
ZEROS = A.replace(".", "0")


def rows(puzzle, blank=".", between="", boxes=None):
    cells = [blank if cell == "." else cell for cell in puzzle]
    triads = [between.join(cells[i : i + 3]) for i in range(0, 81, 3)]
    return [(between if boxes is None else boxes).join(triads[i : i + 3]) for i in range(0, 27, 3)]


def ruled(lines, rule, border=False):
    edge = [rule] * border
    return "\n".join([*edge, *lines[:3], rule, *lines[3:6], rule, *lines[6:], *edge])


def numbers(puzzle):
    return [list(map(int, row)) for row in rows(puzzle, "0")]


LAYOUTS = {
    **{f"blank {blank!r}": lambda p, blank=blank: p.replace(".", blank) for blank in ".0_*xX?-· "},
    "rating after": lambda p: f"{p} 7.2/1.2/1.2 by someone, long ago",
    "id before": lambda p: f"17: {p}",
    "hash id": lambda p: f"#17,{p}",
    "tdoku": lambda p: f"{p}:1:{SOLUTION}",
    "solution first": lambda p: f"3;{SOLUTION};{p};easy",
    "kept as text": lambda p: f'="{p}",\'{SOLUTION}',
    "spaced": lambda p: " ".join(p),
    "spaced, rated": lambda p: " ".join(p) + " 3.4",
    "rows on a line": lambda p: "/".join(rows(p)),
    "rows as fields": lambda p: ",".join(rows(p, "0")),
    "81 fields": lambda p: ",".join(rows(p, "", ",")),
    "81 fields among others": lambda p: "a7,12," + ",".join(rows(p, "0", ",")) + ",2.5,easy",
    "81 fields, rated by a digit": lambda p: ",".join(rows(p, "0", ",")) + ",3",
    "81 fields, numbered": lambda p: "1," + ",".join(rows(p, "0", ",")),
    "162 fields": lambda p: ",".join(rows(p, "0", ",") + rows(SOLUTION, "0", ",")),
    "nested list": lambda p: str(numbers(p)),
    "list on lines": lambda p: "[" + ",\n ".join(map(str, numbers(p))) + "]",
    "numpy": lambda p: "[[" + "]\n [".join(rows(p, "0", " ")) + "]]",
    "numpy floats": lambda p: str(np.array(numbers(p), float)),
    "savetxt": lambda p: "\n".join(" ".join(f"{cell:.18e}" for cell in row) for row in numbers(p)),
    "exponents": lambda p: "\n".join(",".join(f"{cell:.0E}" for cell in row) for row in numbers(p)),
    "nine lines": lambda p: "\n".join(rows(p)),
    "nine lines, noted": lambda p: "\n".join(rows(p)) + "  level: easy",
    "double spaced": lambda p: "\n\n".join(rows(p)),
    "bands apart": lambda p: ruled(rows(p, ".", " ", "   "), ""),
    "euler": lambda p: "\n".join(["Grid 01", *rows(p, "0")]),
    "sdk": lambda p: "\n".join(["#A me", "[Puzzle]", *rows(p), "[State]", *rows(SOLUTION)]),
    "ss": lambda p: ruled([f"|{row}|" for row in rows(p, ".", "", "|")], "*-----------*", True),
    "ss with notes": lambda p: ruled(rows(p, "X", "", "!"), "---!---!---") + "\n\nadd 1 at Row 1 Column 0",
    "dashes": lambda p: ruled(rows(p, "-", " ", " | "), "------+-------+------"),
    "rules of nine dashes": lambda p: ruled(rows(p, ".", "", "|"), "---|---|---"),
    "spaces in boxes": lambda p: ruled([f"| {r} |" for r in rows(p, " ", " ", " | ")], "+---+---+", True),
    "box drawing": lambda p: ruled([f"│ {r} │" for r in rows(p, "·", " ", " │ ")], "├───┼───┼───┤", True),
    "markdown": lambda p: "\n".join(f"| {row} |" for row in rows(p, " ", " | ")),
    "sheet": lambda p: "\n".join(rows(p, "", ",")),
    "sheet with tabs": lambda p: "\n".join(rows(p, "", "\t")),
    "padded sheet": lambda p: "\n".join(f"{row};;" for row in rows(p, "0", ";")),
    "pandas": lambda p: "\n".join(
        [",0,1,2,3,4,5,6,7,8"]
        + [f"{i}," + ",".join(map(str, map(float, r))) for i, r in enumerate(numbers(p))]
    ),
    "lettered": lambda p: "\n".join(
        [
            "  1 2 3 4 5 6 7 8 9",
            *(f"{a} {row}" for a, row in zip("ABCDEFGHI", rows(p, ".", " "), strict=True)),
        ]
    ),
}
FILES = {
    "header": f"Results\nid,Solution,Puzzle,rating\n1,{SOLUTION},{A},3\n,,,\n2,{SOLUTION},{B},4.5",
    "joined": f"quizzes;solutions\n{A};{SOLUTION}\nquizzes;solutions\n{B};{SOLUTION}",
    "unknown header": f"start\tend\n{A}\t{SOLUTION}\nstart\tend\n{B}\t{SOLUTION}",
    "two with blanks": f"after,quiz\n{B},{A}\n{A},{B}",
    "grids in fields": "id,grid\n" + "".join('1,"' + "\n".join(rows(p)) + '"\n' for p in (A, B)),
    "numbered columns": ",".join(map(str, range(81))) + f"\n{','.join(A)}\n{','.join(B)}",
    "named columns": "puzzle,"
    + ",".join(f"c{i}" for i in range(81))
    + f"\n11,{','.join(A)}\n12,{','.join(B)}",
    "count and date above": f"2026-12-25\n2\n{A}\n{B}",
    "title that names a column": f"Sudoku, hard ones\n{A}\n{B}",
    "count above grids": "\n".join(["2", *rows(A), *rows(B)]),
    "sheet of grids": "\n".join([*rows(A, "", ","), "," * 8, *rows(B, "", ",")]),
    "json": json.dumps({"puzzles": [A, B]}, indent=1),
    "json arrays": json.dumps([numbers(A), numbers(B)]),
    "json lines": json.dumps({"puzzle": A}) + "\n" + json.dumps({"board": numbers(B)}),
}


@pytest.fixture
def read(tmp_path):
    def puzzles(text, encoding="utf-8"):
        (tmp_path / "f").write_bytes(text.encode(encoding))
        return [result.puzzle or result.error for result in sudoku.count_file(tmp_path / "f")]

    return puzzles


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_reported_kinds(case):
    result = sudoku.count(case["input"])
    assert result.count == case.get("solutions")
    assert result.solution == case.get("solution", result.solution)
    for part in case.get("message_names", "").replace(", and ", ", ").split(", "):
        assert part in (result.error or "")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout, read):
    write = LAYOUTS[layout]
    assert sudoku.to_line(sudoku.parse_grid(write(A))) == A
    assert read(f"My puzzles\n\n{write(A)}\n\n{write(B)}\n\n{write(A)}\n") == [A, B, A]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_files(name, encoding, ending, read):
    assert read(FILES[name].replace("\n", ending), encoding) == [A, B]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (A[:-1], "line 2: 80 cells, not 81"),
        (f"{ZEROS.lstrip('0')},{SOLUTION}", "lost leading zeros"),
        (f"{A[:40]}O{A[41:]},{SOLUTION}", "'O' at cell 41"),
        ("2.00000E+75,7.89152E+80", "a spreadsheet rounded"),
        (f"{A} {B}", "2 fields could be the puzzle"),
        ("12345", "line 2: 5 cells"),
        ("no puzzle today", "line 2: expected a puzzle"),
        ("1" * 20_000, "limit of 10,000"),
        ("\n".join(rows(A)[:8]), "line 2: a grid has 9 rows, and this has 8"),
        ("\n".join(rows(A)).replace("36.", "36"), "line 5: 8 cells, not 9"),
        ("\n".join(rows(A, ".", " ")).replace("3 6", "3 b"), "line 5: 'b' at cell 2"),
        ("\n".join(rows(A, ".", " ")).replace("3 6", "3 . 6"), "line 5: "),
        ("\n".join(rows(A, "0", " ")).replace("3 6", "3 0 6"), "line 5: more than 9 cells"),
        ("\n".join(rows(A, "0", ",")).replace("2", "#REF!", 1), "line 2: '#REF!' at cell 6"),
        ("\n".join(rows(A, "0", ",")).replace("0", "#DIV/0!", 1), "line 2: '#DIV/0!' at cell 1"),
        ("5" + ",0" * 81, "no telling"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_record_is_named_and_spoils_no_other(bad, message, read):
    before, error, after = read(f"{A}\n{bad}\n{B}")
    assert (before, after) == (A, B)
    assert message in error


def test_a_short_grid_spoils_no_other(read):
    short, whole = read("\n".join([*rows(A)[1:], "", *rows(B)]))
    assert "this has 8" in short
    assert whole == B


def test_an_empty_field_is_not_filled_from_the_solution(read):
    assert read(f"quizzes,solutions\n,{SOLUTION}\n{A},") == ["line 2: no quizzes given", A]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "has no puzzles"), ("PK\3\4\0\0 a zip file", "not a text file"), ("quiz,Quiz\n1,2", "two columns")],
)
def test_a_file_that_cannot_be_used(text, message, read):
    with pytest.raises(InputError, match=message):
        read(text)


@given(st.lists(st.text('0123456789.-,|\t x[]{}"#aE+', max_size=90) | st.sampled_from(rows(A)), max_size=12))
def test_any_text_gets_a_result(lines):
    result = sudoku.count("\n".join(lines), limit=2)
    assert (result.status == "invalid") == (result.error is not None)


@pytest.mark.parametrize(
    ("head", "record"),
    [("", A), ("quiz,note\n", f"{A},x"), ("", "\n".join(rows(A))), ("", json.dumps({"puzzle": A}))],
    ids=["lines", "table", "grids", "json"],
)
def test_the_first_record_comes_before_the_file_is_read(head, record, tmp_path):
    (tmp_path / "f").write_text(head + f"{record}\n" * 20_000 + "\0")
    records = SudokuDomain().records(tmp_path / "f")
    assert SudokuDomain().problem(next(records)).text() == A
    records.close()
