"""Reading puzzles of other shapes, and as other programs export them."""

import json
from functools import cache

import numpy as np
import pytest

from equisolve import sudoku
from tests.helpers import ROOT
from tests.sudoku.references import numbers

CASES = [json.loads(line) for line in (ROOT / "tests/data/sudoku_inputs.jsonl").read_text().splitlines()]
PUZZLE = ".....2......74...9....69.8.36........5.....18..86...23.9...3......5917..4.....5.2"
SOLUTION = "789152346632748159145369287361284975254937618978615423597423861826591734413876592"


@cache
def square(size, seed=0):
    made = sudoku.generate(1, shape=f"{size}x{size}", difficulty="easy", seed=seed)
    return made.puzzles[0].reshape(size, size), made.solutions[0].tolist()


def solutions(tmp_path, text, shape=None):
    (tmp_path / "in.txt").write_text(text)
    found = sudoku.count_file(tmp_path / "in.txt", limit=2, shape=shape)
    return [result.error or numbers(result.solution) for result in found]


def rows_of(grid, symbol=lambda n: str(n or "."), between=" "):
    return [between.join(map(symbol, row)) for row in grid.tolist()]


@pytest.mark.parametrize("size", [4, 6, 8, 12, 16, 25])
@pytest.mark.parametrize(
    "form",
    [
        lambda grid: rows_of(grid),
        lambda grid: ["Puzzle of the day", *rows_of(grid, lambda n: str(n or "-")), "", "Good luck!"],
        lambda grid: rows_of(grid, lambda n: str(n or ""), ","),
        lambda grid: [f"{row}," for row in rows_of(grid, str, ",")],
        lambda grid: rows_of(grid, lambda n: f"{n}.0" if n else "", ";"),
        lambda grid: rows_of(grid, lambda n: ".123456789ABCDEFGHIJKLMNOP"[n], ""),
        lambda grid: ["".join(rows_of(grid, lambda n: "0123456789abcdefghijklmnop"[n], ""))],
        lambda grid: [" ".join(rows_of(grid))],
        lambda grid: [line for row in rows_of(grid, between=" | ") for line in ("+---+---+", f"| {row} |")],
        lambda grid: (
            [",".join(["", *map(str, range(len(grid)))])]
            + [f"{i},{row}" for i, row in enumerate(rows_of(grid, str, ","))]
        ),
        lambda grid: ["id,puzzle", f"7,{' '.join(rows_of(grid))}"],
        lambda grid: [json.dumps({"problem": "\n".join(rows_of(grid))})],
        lambda grid: [json.dumps([grid.tolist()])],
    ],
)
def test_a_plain_grids_size_is_recognised_in_any_form(tmp_path, size, form):
    grid, solution = square(size)
    for shape in (None, f"{size}x{size}"):
        assert solutions(tmp_path, "\n".join(form(grid)), shape) == [solution]


@pytest.mark.parametrize("symbols", [".0123456789ABCDEF", ".ABCDEFGHIJKLMNOP"])
def test_other_alphabets_count_from_one(tmp_path, symbols):
    grid, solution = square(16)
    assert solutions(tmp_path, "\n".join(rows_of(grid, symbols.__getitem__, ""))) == [solution]


@pytest.mark.parametrize("size", [6, 8, 16])
def test_numbered_grids_need_nothing_between_them_and_a_lost_row_is_noticed(tmp_path, size):
    grid, solution = square(size)
    rows = [f"{i},{row}" for i, row in enumerate(rows_of(grid, str, ","))]
    lines = [",".join(["", *map(str, range(size))]), *rows]
    assert solutions(tmp_path, "\n".join(lines * 2)) == [solution] * 2
    assert "rows" in solutions(tmp_path, "\n".join(lines[:-1]), f"{size}x{size}")[0]


def test_sizes_may_be_mixed_and_a_bad_row_is_named(tmp_path):
    (small, first), (large, second) = square(6), square(16)
    broken = rows_of(large)
    broken[4] = broken[4].rsplit(" ", 1)[0]
    text = "\n".join([*rows_of(small), PUZZLE, *broken, "", *rows_of(large)])
    assert solutions(tmp_path, text) == [first, numbers(SOLUTION), "line 12: 15 cells, not 16", second]


def test_a_samurai_may_fill_its_gaps_or_leave_them_out(tmp_path):
    made, canvas = sudoku.generate(1, shape="samurai", seed=0), np.full((21, 21), -1)
    canvas[tuple(made.shapes[0].cells.T)] = made.puzzles[0]
    for gap in ("-", " "):
        text = "\n".join(rows_of(canvas, lambda n, gap=gap: gap if n < 0 else str(n or ".")))
        assert solutions(tmp_path, text) == solutions(tmp_path, text, "samurai") == made.solutions.tolist()
    canvas[0, 10] = 5
    assert solutions(tmp_path, "\n".join(rows_of(canvas.clip(0))), "samurai") == [
        "line 1: '5' is in a gap of the shape samurai"
    ]


def test_a_jigsaws_regions_follow_its_clues(tmp_path):
    [(line, solution)] = sudoku.generate(1, shape="jigsaw", seed=0).lines()
    clues, labels = line.split()
    letters = labels.translate(str.maketrans("123456789", "abcdefghi"))
    rows = "\n".join(" ".join(text[i : i + 9]) for text in (clues, letters) for i in range(0, 81, 9))
    for text in (
        rows,
        f"{clues}\n{labels}",
        f"puzzle,regions\n{clues},{labels}",
        f"My jigsaws,,\n,,\n,,\nid,puzzle,regions\np1,{clues},{labels}",
        json.dumps({"problem": rows}),
    ):
        assert solutions(tmp_path, text, "jigsaw") == [numbers(solution)]
    assert "--shape jigsaw" in solutions(tmp_path, f"{clues}\n{labels}")[0]
    assert "below them its regions" in solutions(tmp_path, clues, "jigsaw")[0]
    [error] = solutions(tmp_path, f"{clues} {labels.replace('1', '2', 1)}", "jigsaw")
    assert all(part in error for part in ("each region needs 9 cells", "region 1 has 8", "region 2 has 10"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_the_inputs_that_users_of_other_solvers_report(run, tmp_path, case):
    (path := tmp_path / case["file_name"]).write_text(case["file_text"])
    status, out, _ = run("sudoku", "count", "--file", str(path), "--json")
    results = [json.loads(line) for line in out.splitlines()]
    assert (status, len(results)) == (
        0,
        2 if "two results" in case["expected"] or ".sdk" in case["kind"] else 1,
    )
    cells = {"16x16 grid": 256, "6x6 grid": 36}.get(case["kind"], 81)
    assert len(numbers(results[0]["solution"])) == cells
    assert results[0]["solution"] == SOLUTION or not (
        SOLUTION in case["expected"] or PUZZLE in case["expected"]
    )


def test_pencil_marks_that_change_the_answer_are_not_dropped(tmp_path):
    marks = ["123456789" if cell == "." else cell for cell in PUZZLE]

    def read(marks):
        return solutions(tmp_path, "\n".join(" ".join(marks[i : i + 9]) for i in range(0, 81, 9)))

    assert read(marks) == [numbers(SOLUTION)]
    assert read(["12", *marks[1:]]) == ["line 1: the pencil marks at cell 1 rule out the only solution"]
    assert "pencil marks are not read as clues" in read(["12"] + ["123456789"] * 80)[0]


def test_broken_xml_keeps_the_games_before_the_fault(tmp_path):
    text = f'<opensudoku>\n<game data="{PUZZLE}"/>\n<game data="12"/>\n<game'
    first, second, third = solutions(tmp_path, text)
    assert (first, second[:7], third[:21]) == (numbers(SOLUTION), "line 3:", "line 4: not valid XML")


@pytest.mark.parametrize("size", [6, 9])
@pytest.mark.parametrize("gaps", [(3,), (4,), (3, 6), (2, 4), range(1, 9)], ids=str)
@pytest.mark.parametrize(("between", "gap"), [("", ""), (",", ",,,,,")])
def test_grids_with_gaps_inside_need_none_between_them(tmp_path, size, gaps, between, gap):
    grids, expected = zip(*(square(size, seed) for seed in range(3)), strict=True)
    rows = [(i, row) for grid in grids for i, row in enumerate(rows_of(grid, str, between))]
    lines = [line for i, row in rows for line in [gap] * (i in gaps) + [row]]
    assert solutions(tmp_path, "\n".join(lines)) == list(expected)


def test_a_clash_among_such_grids_spoils_no_other(tmp_path):
    grids, expected = zip(*(square(9, seed) for seed in range(3)), strict=True)
    rows = [row for grid in grids for row in rows_of(grid, str, "")]
    rows[0] = "550000000"
    text = "".join("\n" * (i % 9 in (3, 6)) + f"{row}\n" for i, row in enumerate(rows))
    error, *others = solutions(tmp_path, text)
    assert ("row 1 repeats" in error, others) == (True, list(expected[1:]))


def padded(grid, side, blank):
    rows = [row + "," * (side - len(grid)) for row in rows_of(grid, lambda n: str(n or blank), ",")]
    return "\n".join(rows + ["," * (side - 1)] * (side - len(grid)))


@pytest.mark.parametrize("blank", ["", "0"])
@pytest.mark.parametrize(
    ("size", "side"), [(4, 6), (4, 9), (4, 16), (6, 8), (6, 9), (8, 9), (9, 16), (12, 16)]
)
def test_a_sheets_padding_is_no_part_of_its_grid(tmp_path, size, side, blank):
    for grid, solution in (square(size, seed) for seed in range(4)):
        for shape in (None, f"{size}x{size}"):
            [found] = solutions(tmp_path, padded(grid, side, blank), shape)
            may_start_later = not (blank or grid[:, 0].any())  # its first column could be padding too
            assert found == solution or (may_start_later and isinstance(found, str))


def test_a_padded_sheet_that_is_proper_at_no_size_needs_its_shape(tmp_path):
    text = padded(np.diag([1, 2, 3, 4, 5, 6]), 9, "")
    [error] = solutions(tmp_path, text)
    assert "--shape" in error
    assert [len(solutions(tmp_path, text, shape)[0]) for shape in ("6x6", "9x9")] == [36, 81]
