import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from equisolve import InputError
from equisolve.benchmark import Answer, Case, CaseSet, Results, WandbSettings, run_benchmark
from equisolve.benchmark.statistics import estimate
from equisolve.cube.benchmark.sets import Scrambles
from equisolve.cube.benchmark.solvers import CubeNetwork
from equisolve.puzzles.benchmark import PuzzleStates
from equisolve.solving import Verdict
from equisolve.storage.tracking import start_wandb
from tests.wandb_files import read_runs

OFF = WandbSettings(mode="disabled")


class Doubling(CaseSet):
    """Not a cube: the runner serves any puzzle."""

    name = "doubling"

    def cases(self):
        return [Case(f"n{n}", str(n)) for n in range(1, 6)]

    def check(self, case, solution):
        right = int(solution) == 2 * int(case.problem)
        return (
            Verdict("solved", {"value": int(solution), "big": int(solution) > 4})
            if right
            else Verdict("wrong")
        )


class Doubler:
    def __init__(self, special=None):
        self.special, self.asked = special or {}, []

    def solve(self, problem):
        self.asked.append(problem)
        reply = self.special.get(problem, Answer(str(2 * int(problem)), nodes=int(problem)))
        if isinstance(reply, BaseException):
            raise reply
        return reply


class BatchDoubler(Doubler):
    batch_size = 3

    def solve_batch(self, problems):
        return [self.solve(problem) for problem in problems]


@pytest.mark.parametrize("kind", [Doubler, BatchDoubler])
def test_every_kind_of_failure_is_a_row(tmp_path, kind):
    odd = kind({"1": ValueError("two\nlines"), "2": None, "3": "7", "4": 8})
    results = run_benchmark(Doubling(), {"odd": odd, "good": kind()}, tmp_path, wandb=OFF)
    assert [row["status"] for row in results.rows] == ["error", "unsolved", "wrong", "error", *["solved"] * 6]
    assert results.rows[0]["error"] == "ValueError: two lines"
    first, second = results.summary()
    assert (first["solved"], first["failures"]) == (0.2, {"error": 2, "unsolved": 1, "wrong": 1})
    assert (second["value"], second["big"], second["nodes"]) == (6, 0.6, 3)
    assert second["peak_mb"] > 50
    assert Results.load(tmp_path / "results.json") == results
    assert "1/5 (4–62%), 2 error, 1 unsolved, 1 wrong" in (tmp_path / "table.md").read_text("utf-8")


def test_an_interrupted_benchmark_resumes(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run_benchmark(
            Doubling(), {"s": Doubler({"2": OSError(), "4": KeyboardInterrupt()})}, tmp_path, wandb=OFF
        )
    with (tmp_path / "journal.jsonl").open("a") as journal:
        journal.write('{"key": "torn')
    solver = Doubler()
    assert run_benchmark(Doubling(), {"s": solver}, tmp_path, wandb=OFF).summary()[0]["solved"] == 1
    assert solver.asked == ["2", "4", "5"]


def test_answers_are_reused_only_for_the_same_solver(tmp_path):
    solver, asked = Doubler(), []
    for fingerprint, restart in (("a", False), ("a", False), ("b", False), ("b", True)):
        solver.fingerprint = fingerprint
        run_benchmark(Doubling(), {"s": solver}, tmp_path, wandb=OFF, restart=restart)
        asked.append(len(solver.asked))
    assert asked == [5, 5, 10, 15]
    with pytest.raises(InputError, match="holds a benchmark on doubling"):
        run_benchmark(Scrambles([1], 1), {"s": solver}, tmp_path, wandb=OFF)


def test_intervals_match_worked_examples():
    assert estimate([2, 4, 4, 4, 5, 5, 7, 9]) == pytest.approx((5, 3.2125, 6.7875, 8), abs=1e-4)
    assert estimate([True] * 8 + [False] * 2) == pytest.approx((0.8, 0.4902, 0.9433, 10), abs=1e-4)
    assert estimate([3]) == (3, None, None, 1)


def test_tables_and_images_reach_an_offline_run_and_names_stay_text(tmp_path):
    name = r"_a|<b>$\bad{$"
    results = run_benchmark(Scrambles([2, 30], 3), {name: CubeNetwork(greedy=True)}, tmp_path)
    [run] = read_runs(tmp_path)
    [logged] = run.history
    assert run.summary[f"{name}/solved"] == 0.5
    cases = json.loads((run.files / logged["cases.path"]).read_text())
    rows = [dict(zip(cases["columns"], row, strict=True)) for row in cases["data"]]
    assert [(row["depth"], row["qtm"]) for row in rows] == [(2, 2), (30, None)] * 3
    assert json.loads((run.files / logged["summary.path"]).read_text())["data"][0][:2] == [name, 6]
    for plot in ("length_vs_nodes", "solve_rate_vs_depth"):
        with Image.open(run.files / logged[f"{plot}.path"]) as image:
            assert image.size == (1020, 540)
    assert r"\_a\|\<b\>" in results.table()


def test_a_test_set_need_not_subclass_the_base_or_score_unanswered_cases(tmp_path):
    cases = SimpleNamespace(name="mine", cases=lambda: [Case("1", "x")], plots=lambda _: {})
    silent = SimpleNamespace(solve=lambda _: None)
    [row] = run_benchmark(cases, {"silent": silent}, tmp_path, wandb=WandbSettings(mode="disabled")).rows
    assert (row["status"], row["metrics"]) == ("unsolved", {})


def test_a_depth_that_is_no_number_is_left_out_of_the_table_by_depth(tmp_path):
    (tmp_path / "states.csv").write_text("scramble,depth\nR,1\nR U,deep\n")
    cases, silent = PuzzleStates("cube2", str(tmp_path / "states.csv")), SimpleNamespace(solve=lambda _: None)
    results = run_benchmark(cases, {"s": silent}, tmp_path / "out", wandb=WandbSettings(mode="disabled"))
    assert cases.tables(results) == {"solved_by_depth": [{"solver": "s", "1": 0}]}


def test_a_fact_and_a_metric_may_share_a_name(tmp_path):
    class Clashing(CaseSet):
        def cases(self):
            return [Case(text, text, {"best": 3}) for text in "ab"]

        def check(self, case, solution):
            return Verdict("solved", {"best": True})

    solver = type("Half", (), {"solve": staticmethod({"a": "x"}.get)})()
    run_benchmark(Clashing(), {"half": solver}, tmp_path)
    assert any("facts/best" in path.read_text() for path in tmp_path.rglob("cases*.table.json"))


def test_wandb_writes_to_a_relative_folder_after_a_change_of_directory(tmp_path, monkeypatch):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        start_wandb(WandbSettings(), Path(), name, {}).finish()
        assert [run.id for run in read_runs(tmp_path / name)] == [name]
