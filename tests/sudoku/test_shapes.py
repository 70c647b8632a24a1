"""Sudoku of other shapes, from its regions to its pictures."""

import json
from pathlib import Path

import numpy as np
import pytest

from equisolve import InputError, sudoku
from equisolve.sudoku import Shape, load_shape

SHAPES = [
    "4x4",
    "6x6",
    "6x6:3x2",
    "x",
    "x-6x6",
    "latin-5x5",
    "jigsaw",
    "jigsaw-7x7",
    "12x12",
    "16x16",
    "samurai",
]
CASES = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "data/sudoku_inputs.jsonl").read_text().splitlines()
]
PUZZLE = ".....2......74...9....69.8.36........5.....18..86...23.9...3......5917..4.....5.2"
SOLUTION = "789152346632748159145369287361284975254937618978615423597423861826591734413876592"


def numbers(text):
    return list(map(int, text.split() if " " in text else text))


def obeys(shape, grid):
    return all(
        sorted(grid[cell] for cell in region) == list(range(1, shape.size + 1)) for region in shape.regions
    )


def square(size, seed=0):
    made = sudoku.generate(1, shape=f"{size}x{size}", difficulty="easy", seed=seed)
    return made.puzzles[0].reshape(size, size), made.solutions[0].tolist()


def solutions(tmp_path, text, shape=None):
    (tmp_path / "in.txt").write_text(text)
    found = sudoku.count_file(tmp_path / "in.txt", limit=2, shape=shape)
    return [result.error or numbers(result.solution) for result in found]


@pytest.mark.parametrize(("name", "count"), [("4x4", 288), ("latin-4x4", 576), ("x-4x4", 48)])
def test_empty_grids_have_the_known_numbers_of_solutions(name, count):
    assert sudoku.count("." * 16, shape=name).count == count


@pytest.mark.parametrize("name", SHAPES)
def test_generated_puzzles_are_read_back_and_solved(name):
    made = sudoku.generate(2, shape=name, seed=1, difficulty="easy" if name == "16x16" else None)
    for model in ("exact", None):
        results = sudoku.Solver(model, shape=name).solve_many(puzzle for puzzle, _ in made.lines())
        for result, shape, (puzzle, solution) in zip(results, made.shapes, made.lines(), strict=True):
            assert (result.solution, result.puzzle, result.unique, result.shape) == (
                solution,
                puzzle,
                True,
                shape,
            )
            assert obeys(shape, numbers(solution))
    assert (
        sudoku.generate(
            1, shape=name, seed=1, start=1, difficulty="easy" if name == "16x16" else None
        ).lines()
        == made.lines()[1:]
    )


def test_a_generated_puzzle_is_minimal_or_has_the_clues_asked_for():
    [puzzle] = sudoku.generate(1, shape="6x6", seed=0).puzzles
    fewer = [puzzle * (np.arange(36) != cell) for cell in np.flatnonzero(puzzle)]
    assert {found.count for found in sudoku.count_many(fewer, limit=2)} == {2}
    assert (sudoku.generate(3, shape="x", clues=30, seed=0).puzzles > 0).sum(1).tolist() == [30] * 3
    with pytest.raises(InputError, match="found no hard 4x4 puzzle"):
        sudoku.generate(1, shape="4x4", difficulty="hard", seed=0)


def test_diagonals_and_samurai_have_the_regions_that_their_rules_name():
    grid = np.reshape(numbers(sudoku.generate(1, shape="x", seed=0).lines()[0][1]), (9, 9))
    assert sorted(grid.diagonal()) == sorted(grid[::-1].diagonal()) == list(range(1, 10))
    made, canvas = sudoku.generate(1, shape="samurai", seed=0), np.zeros((21, 21), int)
    canvas[tuple(made.shapes[0].cells.T)] = made.solutions[0]
    grids = [canvas[r : r + 9, c : c + 9] for r, c in ((0, 0), (0, 12), (6, 6), (12, 0), (12, 12))]
    assert sudoku.is_solution(grids, grids).all()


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
    assert "choose the shape jigsaw" in solutions(tmp_path, f"{clues}\n{labels}")[1]
    assert "below them its regions" in solutions(tmp_path, clues, "jigsaw")[0]
    [error] = solutions(tmp_path, f"{clues} {labels.replace('1', '2', 1)}", "jigsaw")
    assert all(part in error for part in ("each region needs 9 cells", "region 1 has 8", "region 2 has 10"))


@pytest.mark.parametrize(
    "text",
    [
        "1122\n1122\n3344\n3344",
        "My regions\r\na,a,b,b\r\na,a,b,b\r\nc,c,d,d\r\nc,c,d,d\r\n",
        "# the boxes\nrows, columns\nr1c1 r1c2 r2c1 r2c2\nR1C3,R1C4,R2C3,R2C4\n"
        "left: r3c1 r3c2 r4c1 r4c2\nr3c3 r3c4 r4c3 r4c4",
        '{"regions": ["rows", "columns", "boxes", ["r1c1", "r1c2", "r2c1", "r2c2"]]}',
        "[[1, 1, 2, 2], [1, 1, 2, 2], [3, 3, 4, 4], [3, 3, 4, 4]]",
    ],
)
def test_a_file_of_regions(tmp_path, text):
    (tmp_path / "mine.txt").write_text(text)
    assert load_shape(tmp_path / "mine.txt") == load_shape("4x4") != load_shape("latin-4x4")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "rows\ncolumns\nr1c1 r1c2 r2c1 r2c2\nr1c3 r1c4 r2c3 r2c4\nr3c1 r3c2 r4c1",
            "needs 4 cells, but the region on line 5 has 3",
        ),
        ("rows\nr1c1 r1c1 r2c1 r2c2", "the region on line 2 lists r1c1 twice"),
        (
            "rows columns\nr1c1 r1c2 r1c3 r2c4",
            "row 1 and the region on line 2 share all cells but r1c4 and r2c4",
        ),
        (
            "rows columns\nr1c1 r1c2 r2c1 r2c2\nr1c3 r1c4 r2c3 r2c2\n"
            "r3c1 r3c2 r4c1 r4c2\nr3c3 r3c4 r4c3 r4c4",
            "line 2 and the region on line 3 overlap in r2c2, and r2c4 is in no region",
        ),
        ("r1c1 r1c2 r2c1 oops", "line 1: 'oops' is not a cell"),
        ("r1c1 r1c2 r2c1 r0c2", "outside r1c1"),
        ("1122\n112\n3344\n3344", "line 2 has 3"),
        ("", "at least one region"),
    ],
)
def test_bad_regions_are_named(tmp_path, text, message):
    (tmp_path / "mine.txt").write_text(text)
    with pytest.raises(InputError, match=f"mine.txt: .*{message}"):
        load_shape(tmp_path / "mine.txt")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("7x7", "has no boxes"),
        ("36x36", "from 4 to 25"),
        ("6x6:2x2", "cannot have boxes"),
        ("hex", "no shape or file"),
        ("jigsaw", "its own regions"),
    ],
)
def test_bad_names_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        load_shape(name)


def test_a_shape_from_python_takes_arrays():
    rows = [[(r, c) for c in range(4)] for r in range(4)]
    latin = Shape([*rows, *zip(*rows, strict=True)])
    cyclic = (np.add.outer(range(4), range(4)) % 4 + 1) * (1 - np.eye(4, dtype=int))
    assert sudoku.solve(cyclic, shape=latin).solution == "1234234134124123"
    assert sudoku.solve(cyclic).error == "box 1 repeats a digit: r1c2 and r2c1 are both 2"


def test_upright_boxes_are_suggested():
    [(_, grid)] = sudoku.generate(1, shape="6x6:3x2", seed=0).lines()
    assert sudoku.count(grid).error.endswith("choose the shape 6x6:3x2")


@pytest.mark.parametrize(
    "call",
    [
        lambda p: sudoku.solve(p, model="sudoku-cnn"),
        lambda p: sudoku.solve(p, model="sudoku-lstm"),
        sudoku.minimize,
    ],
)
def test_what_takes_only_the_9x9_says_so(call):
    result = call(" ".join(rows_of(square(6)[0])))
    assert result.status == "invalid"
    assert "only" in result.error
    assert "9×9" in result.error


def test_counting_that_gives_up_says_so(monkeypatch):
    monkeypatch.setattr("equisolve.sudoku.cover.exact._SLICE", 2)
    monkeypatch.setattr("equisolve.sudoku.cover.exact.PATIENCE", 2)
    found = sudoku.count("." * 36, shape="6x6")
    assert (found.status, found.capped, found.error) == (
        "unsolved",
        True,
        "the exact solver stopped after 2 guesses",
    )
    result = sudoku.solve("." * 36, shape="6x6")
    assert (result.status, result.unique) == ("solved", None)


def test_drawings_follow_the_regions(tmp_path):
    drawn = sudoku.draw_text(
        "1............... 1112132233424344".replace("1112132233424344", "1112312233423444"),
        shape="jigsaw-4x4",
    )
    assert drawn.splitlines()[:4] == [
        "+-----------+---+",
        "| 1   .   . | . |",
        "+---+   +---+   |",
        "| . | . | .   . |",
    ]
    assert sudoku.draw_text("." * 81, shape="x").splitlines()[1] == "|*.  .  . | .  .  . | .  . *. |"
    result = sudoku.solve(sudoku.generate(1, shape="samurai", seed=0).lines()[0][0], record=True, steps=2)
    assert "step 2: unsolved" in sudoku.draw_text(result)
    sudoku.draw_image(tmp_path / "a.svg", result)
    assert (tmp_path / "a.svg").stat().st_size > 10_000


def test_the_commands_take_a_shape(run, tmp_path):
    (tmp_path / "a.txt").write_text(
        run("sudoku", "generate", "--shape", "jigsaw", "--count", "2", "--seed", "0")[1]
    )
    expected = [solution for _, solution in sudoku.generate(2, shape="jigsaw", seed=0).lines()]
    for command in (["count"], ["solve", "--seconds", "60"], ["solve", "--model", "exact"]):
        status, out, _ = run(
            "sudoku", *command, "--shape", "jigsaw", "--file", str(tmp_path / "a.txt"), "--json"
        )
        assert (status, [json.loads(line)["solution"] for line in out.splitlines()]) == (0, expected)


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
