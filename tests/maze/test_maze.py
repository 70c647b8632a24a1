import json

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.sparse.csgraph import connected_components, shortest_path

from equisolve import InputError, maze

RING = "+--+--+--+\n|**      |\n+  +--+  +\n|        |\n+--+--+--+"


def adjacency(text):
    """Straight from the characters."""
    lines = text.split("\n")
    rows, columns = len(lines) // 2, len(lines[0]) // 3
    matrix = np.zeros((rows * columns,) * 2)
    for cell in range(rows * columns):
        r, c = divmod(cell, columns)
        if lines[2 * r + 1][3 * c + 3] == " ":
            matrix[cell, cell + 1] = 1
        if lines[2 * r + 2][3 * c + 1] == " ":
            matrix[cell, cell + columns] = 1
    return matrix


@given(st.integers(1, 7), st.integers(1, 7), st.integers(0, 5), st.integers(0, 2**32))
def test_mazes_are_connected_and_breadth_first_paths_are_shortest(rows, columns, loops, seed):
    loops = min(loops, (rows - 1) * (columns - 1))
    [text] = maze.generate(size=(rows, columns), loops=loops, seed=seed)
    matrix = adjacency(text)
    assert (connected_components(matrix)[0], matrix.sum()) == (1, rows * columns - 1 + loops)
    wide, deep = (maze.solve(text, method=method) for method in ("bfs", "dfs"))
    assert deep.length >= wide.length == shortest_path(matrix, directed=False)[0, -1]
    assert {maze.judge(text, answer) for r in (wide, deep) for answer in (r.solution, r.drawing)} == {
        "solved"
    }


def test_seeds_and_searches_differ():
    first = maze.generate(20, size=6, loops=10, seed=0)
    assert (
        first[:3] == maze.generate(3, size=6, loops=10, seed=0) != maze.generate(3, size=6, loops=10, seed=1)
    )
    assert any(maze.solve(text, method="dfs").length > maze.solve(text).length for text in first)


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (">> >> vv", "solved"),
        ("v > >", "solved"),
        (">> << vv >> >>", "solved"),
        (">> vv >>", "wrong"),  # through a wall
        (">> >> vv vv", "wrong"),
        (">> >>", "wrong"),
        ("", "wrong"),
        (">> >> down", "malformed"),
        ("+--+--+--+/|**      |/+  +--+  +/|vv >> >>|/+--+--+--+", "solved"),
        ("+--+--+--+/|** >>   |/+  +  +  +/|   vv >>|/+--+--+--+", "wrong"),  # it took the wall out
        ("+--+--+--+/|** >>   |/+  +--+  +/|vv >> >>|/+--+--+--+", "wrong"),  # a stray arrow
        ("+--+--+--+/|**      |/+  +--+  +/|   << >>|/+--+--+--+", "wrong"),  # a loop
        ("+--+--+/|** >>|/+--+--+", "malformed"),
        ("+--+--+--+/|** >> >>|/+  +--+  +/|      vv|", "malformed"),
    ],
)
def test_answers_are_played_out(answer, verdict):
    assert maze.judge(RING, answer) == verdict


LAYOUTS = {
    "one line": RING.replace("\n", "/"),
    "indented": "   " + RING.replace("\n", "\n   "),
    "wide cells": "+---+---+---+\n|           |\n+   +---+   +\n|           |\n+---+---+---+",
    "doors": "+  +--+--+\n         |\n+  +--+  +\n|\n+--+--+--+",
    "already solved": maze.solve(RING).drawing.upper(),
    "from a spreadsheet": "\n".join(f'"{line}",,' for line in RING.split("\n")),
}


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("between", ["\n", "\n\n", "\nMaze 2\n"])
def test_files_as_people_save_them(tmp_path, name, between):
    text = "\ufeffMy mazes\n" + LAYOUTS[name] + between + LAYOUTS[name]
    (tmp_path / "f").write_bytes(text.replace("\n", "\r\n").encode())
    assert [result.solution for result in maze.solve_file(tmp_path / "f")] == [">> >> vv"] * 2


def test_a_batch_goes_on_past_bad_mazes(run):
    made = run("maze", "generate", "--size=2x3", "--count=2", "--seed=0")[1]
    broken = [RING.replace("+  +--+  +", "+--+--+--+"), RING.replace("**", "ab"), RING[:-11]]
    status, out, _ = run("maze", "solve", "--file=-", "--json", stdin="\n\n".join([*broken, made]))
    assert status == 2
    assert [json.loads(line)["error"] for line in out.splitlines()] == [
        "line 1: no path leads from the top left cell to the bottom right one",
        "line 7: row 2 of the drawing has 'ab' at column 2",
        "line 13: expected a maze: a row such as +--+--+ above and below each row of cells",
        None,
        None,
    ]
    assert run("maze", "solve", RING)[:2] == (0, f"{maze.solve(RING).drawing}\n# >> >> vv\n\n")


def test_limits():
    for options in ({"size": 0}, {"size": 201}, {"loops": 10}, {"seed": -1}, {"count": 10**9}):
        with pytest.raises(InputError):
            maze.generate(**options)
    assert "200 cells a side" in maze.solve("\n".join(["+-" * 201 + "+", "|", "+-" * 201 + "+"])).error
