import json
import runpy
import sys

import pytest

from equisolve import InputError, sudoku
from equisolve.benchmark import run_benchmark
from equisolve.benchmark.journal import parameters_only
from equisolve.models import load_model
from equisolve.storage.tensors import weights_checksum
from equisolve.sudoku.benchmark import (
    ExactSudoku,
    GeneratedSudokus,
    PublicSudokus,
    Singles,
    SudokuFile,
    SudokuNetwork,
)
from tests.helpers import ROOT
from tests.sudoku.grids import OTHER, PUZZLE, SOLUTION, TIE
from tests.wandb_files import read_runs

EXPERIMENT = ROOT / "experiments/sudoku_benchmarks.py"


@pytest.mark.parametrize(
    ("puzzle", "answer", "status", "blanks", "cells"),
    [
        (PUZZLE, SOLUTION, "solved", 4, 81),
        (PUZZLE, "87" + SOLUTION[2:], "wrong", 2, 79),
        (PUZZLE, "0" + SOLUTION[1:], "unsolved", 3, 80),
        (PUZZLE, OTHER, "wrong", 4, 77),  # a valid grid, but not with these clues
        (PUZZLE, SOLUTION[1:], "malformed", 0, 77),
        (TIE, SOLUTION, "solved", 4, 81),
        (TIE, OTHER, "solved", 4, 81),
    ],
)
def test_answers_are_judged_by_the_rules(tmp_path, puzzle, answer, status, blanks, cells):
    (tmp_path / "f").write_text(puzzle)
    puzzles = SudokuFile(tmp_path / "f")
    verdict = puzzles.check(puzzles.cases()[0], answer)
    assert verdict.status == status
    assert verdict.metrics == pytest.approx({"blanks %": 25 * blanks, "cells %": cells / 0.81}, abs=1e-3)


class Silent:
    def solve(self, puzzle):
        return None


def test_a_benchmark_reports_accuracy_effort_and_bad_rows_to_wandb(tmp_path):
    hard = sudoku.to_line(sudoku.generate(difficulty="hard", seed=0).puzzles[0])
    (tmp_path / "f").write_text(f"{PUZZLE}\n{'4' * 81}\n{hard}\n")
    solvers = {"singles": Singles(), "exact": ExactSudoku(), "silent": Silent(), "net": SudokuNetwork()}
    results = run_benchmark(SudokuFile(tmp_path / "f"), solvers, tmp_path / "out")
    singles, exact, silent, net = results.summary()
    assert [line["solved"] for line in (singles, exact, silent, net)] == [0.5, 1, 0, 1]
    assert silent["blanks %"] == 0 < singles["blanks %"] < singles["cells %"] < 100
    assert net["nodes"] > net["attempts"] >= 1
    assert "line 2: rows" in results.rows[1]["error"]
    [logged] = read_runs(tmp_path / "out")
    assert (logged.summary["net/blanks %"], logged.summary["net/attempts"]) == (100, net["attempts"])
    assert list(logged.files.rglob("solved_vs_steps*.png"))


def test_a_file_of_a_variant_is_never_measured_as_plain(tmp_path):
    [(puzzle, _)] = sudoku.generate(shape="x", seed=0).lines()
    (tmp_path / "f").write_text(f"puzzle,variant\n{puzzle},x")
    assert "x-9x9" in SudokuFile(tmp_path / "f").cases()[0].error
    assert SudokuFile(tmp_path / "f", "x").cases()[0].problem == puzzle


def test_generated_sets_are_seeded():
    first, again, other = (GeneratedSudokus(3, "easy", 40, seed).cases() for seed in (1, 1, 2))
    assert first == again != other
    assert first[0].facts == {"clues": 40, "unique": True}


def test_a_public_set_is_found_under_either_name_and_checked(public_sudokus):
    assert [case.problem for case in PublicSudokus("17_clue_4916", public_sudokus).cases()] == [PUZZLE]
    (public_sudokus / "17_clue_4916.txt").write_text(f"{PUZZLE}\n{TIE}")
    with pytest.raises(InputError, match=r"17_clue_4916\.txt does not hold the puzzles"):
        PublicSudokus("17_clue_4916", public_sudokus)
    with pytest.raises(InputError, match=r"top95\.txt is missing: download https://"):
        PublicSudokus("top95", public_sudokus / "elsewhere")


def test_the_experiment_runs_every_config(public_sudokus, monkeypatch):
    monkeypatch.chdir(public_sudokus)
    monkeypatch.setenv("WANDB_MODE", "disabled")
    monkeypatch.setattr(sys, "argv", ["", "--data=.", "--out=s.json"])
    runpy.run_path(EXPERIMENT, run_name="__main__")
    sets = json.loads((public_sudokus / "s.json").read_text())["sets"]
    assert set(sets) == {path.stem for path in (ROOT / "configs/benchmark/sudoku").iterdir()} - {"quick"}
    assert all(found["summary"][-1]["solved"] == 1 for found in sets.values())


def test_the_committed_results_are_of_the_shipped_models():
    sets = json.loads((ROOT / "experiments/results/sudoku.json").read_text())["sets"]
    measured = {s["fingerprint"][:8] for found in sets.values() for s in found["solvers"] if s["fingerprint"]}
    names = ("sudoku-cnn", "sudoku-lstm", "sudoku-equivariant")
    assert measured == {parameters_only(weights_checksum(load_model(name).network)) for name in names}


def test_the_default_network_is_the_one_that_users_get():
    assert SudokuNetwork().fingerprint == sudoku.Solver().fingerprint
