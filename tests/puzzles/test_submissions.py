"""Kaggle's competitions, on small ones made up here."""

import ast
import csv
import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from equisolve import InputError
from equisolve.puzzles import Solver, checker, submit
from equisolve.puzzles.checker import Checker

MOVES = {"l": [1, 2, 3, 4, 0, 5, 6, 7], "r": [0, 1, 2, 4, 5, 6, 7, 3]}


def played(state, solution):
    for word in filter(None, solution.split(".")):
        move = MOVES[word.lstrip("-")]
        state = [state[move.index(i) if word[0] == "-" else move[i]] for i in range(8)]
    return state


def scrambled(goal, seed):
    return played(list(goal), ".".join(np.random.default_rng(seed).choice(["l", "r"], 40 * bool(seed))))


def read(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


@pytest.fixture
def santa(tmp_path):
    (folder := tmp_path / "santa").mkdir()
    (folder / "puzzle_info.csv.gz").write_bytes(
        gzip.compress(f'puzzle_type,allowed_moves\nwreath_5/5,"{MOVES}"\n'.encode())
    )
    lines = ["id,puzzle_type,solution_state,initial_state,num_wildcards"]
    for seed, goal in enumerate(["ABCDEFGH", "ABCDEFGH", "AAACCBBB", "ABCDEFGH"]):
        lines.append(
            f"{seed},wreath_5/5,{';'.join(goal)},{';'.join(scrambled(goal, seed))},{3 * (seed == 3)}"
        )
    (folder / "puzzles.csv").write_text("\n".join(lines))
    return folder


@pytest.mark.parametrize("method", ["auto", "formulas"])
def test_every_row_is_solved_in_kaggles_format(santa, run, method):
    status, out, _ = run("puzzle", "submit", santa, f"--method={method}")
    assert (status, out.split()[-5:-2]) == (0, ["4", "of", "4"])
    for row, answer in zip(read(santa / "puzzles.csv"), read("submission.csv"), strict=True):
        end = played(row["initial_state"].split(";"), answer["moves"])
        wrong = sum(a != b for a, b in zip(end, row["solution_state"].split(";"), strict=True))
        assert (answer["id"], wrong <= int(row["num_wildcards"])) == (row["id"], True)


def test_it_resumes_improves_and_never_gets_worse(santa, tmp_path):
    out = tmp_path / "s.csv"
    long = submit(santa, out, method="formulas")
    out.write_text("\n".join(out.read_text().splitlines()[:3]) + ".l.-l\n")
    assert [row.method for row in submit(santa, out, method="formulas")] == ["kept"] * 2 + ["formulas"] * 2
    best = submit(santa, out, minutes=1)
    assert (best[1].method, best[1].moves <= long[1].moves) == ("table", True)
    assert [(row.method, row.moves) for row in submit(santa, out, method="formulas")][:3] == [
        ("kept", row.moves) for row in best[:3]
    ]


def test_a_wrong_row_is_solved_again_and_the_old_file_is_kept(santa, tmp_path, capsys):
    (out := tmp_path / "s.csv").write_text(old := "id,moves\n1,l.r\n")
    assert submit(santa, out)[1].method == "table"
    assert [path.read_text() for path in tmp_path.glob("s.csv.*.bak")] == [old]
    assert "ids 1 of" in capsys.readouterr().err


@pytest.mark.parametrize("text", ["id,moves\n77,l\n", "initial_state_id,path\n1,l\n", "my notes\n"])
def test_another_file_is_not_overwritten(santa, tmp_path, text):
    (out := tmp_path / "s.csv").write_text(text)
    with pytest.raises(InputError, match=r"s\.csv"):
        submit(santa, out)
    assert out.read_text() == text


def test_a_bad_row_stops_no_other(santa, run):
    (santa / "puzzles.csv").write_text((santa / "puzzles.csv").read_text().replace("2,wreath_5/5", "2,ring"))
    status, out, _ = run("puzzle", "submit", santa)
    assert (status, "id 2 is unsolved: line 4" in out) == (1, True)
    assert [row["id"] for row in read("submission.csv")] == ["0", "1", "3"]
    assert "must hold puzzle_info.csv" in run("puzzle", "submit", ".")[2]


def test_the_checker_catches_a_fault_that_the_solver_misses(santa, tmp_path, monkeypatch):
    honest = Solver.solve_many

    def faulty(self, states):
        return [type(r)(**vars(r) | {"solution": f"{r.solution} l r"}) for r in honest(self, states)]

    monkeypatch.setattr(Solver, "solve_many", faulty)
    assert {row.error for row in submit(santa, tmp_path / "s.csv")} == {
        "the checker rejected the solver's answer"
    }
    nodes = list(ast.walk(ast.parse(Path(checker.__file__).read_text())))
    imported = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    imported += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert not [name for name in imported if name is None or name.startswith("equisolve")]


def test_files_as_a_spreadsheet_saves_them(santa, tmp_path):
    clean, files = submit(santa, tmp_path / "a.csv"), (santa / "puzzles.csv", tmp_path / "a.csv")
    for path in files:
        head, *rows = path.read_text().replace(",", "\t").splitlines()
        path.write_bytes("\r\n".join(["\ufeffSanta", "", head.upper(), *rows, "\t"]).encode())
    assert [(row.method, row.moves) for row in submit(santa, files[1])] == [
        ("kept", row.moves) for row in clean
    ]


def test_a_cayleypy_competition(tmp_path):
    goal = list(range(8))
    moves = MOVES | {f"-{name}": np.argsort(move).tolist() for name, move in MOVES.items()}
    (tmp_path / "puzzle_info.json").write_text(json.dumps({"central_state": goal, "generators": moves}))
    rows = [f'{seed},"{",".join(map(str, scrambled(goal, seed)))}"' for seed in (1, 2)]
    (tmp_path / "test.csv").write_text("\n".join(["initial_state_id,initial_state", *rows]))
    submit(tmp_path, tmp_path / "s.csv")
    answers = read(tmp_path / "s.csv")
    assert [played(scrambled(goal, int(row["initial_state_id"])), row["path"]) for row in answers] == [
        goal
    ] * 2
    assert not Checker(tmp_path / "puzzle_info.json", tmp_path / "test.csv").accepts("2", answers[0]["path"])


def test_a_header_in_capitals_is_no_colouring(tmp_path):
    (tmp_path / "puzzle_info.csv").write_text("puzzle_type,allowed_moves\nring,\"{'l': [1, 2, 0]}\"")
    (tmp_path / "puzzles.csv").write_text("ID,PUZZLE_TYPE,SOLUTION_STATE,INITIAL_STATE\n0,ring,A;E;I,E;I;A")
    assert [row.moves for row in submit(tmp_path, tmp_path / "s.csv")] == [1]
