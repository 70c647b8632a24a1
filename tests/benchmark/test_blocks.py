import runpy
import statistics
import sys

from equisolve import blocks
from equisolve.benchmark import Results
from equisolve.benchmark.journal import parameters_only
from equisolve.blocks.benchmark import BlockGames, BlockPlayer
from tests.helpers import ROOT
from tests.wandb_files import read_runs

EXPERIMENT = ROOT / "experiments/blocks_benchmark.py"


def test_the_moves_are_replayed():
    games = BlockGames(1, max_rounds=5)
    [case] = games.cases()
    moves = BlockPlayer("tree-3").solve(case.problem).solution
    assert games.check(case, moves).metrics == {
        "score": blocks.play("tree-3", max_rounds=5).score,
        "rounds": 5,
        "capped": True,
    }
    answers = [moves, moves[:-3], moves[:3] + moves, moves + "000", moves + "x"]
    assert [games.check(case, a).status for a in answers] == [
        "solved",
        "unsolved",
        "wrong",
        "wrong",
        "malformed",
    ]


def test_the_experiment_runs_every_player(tmp_path, monkeypatch):
    config = (ROOT / "configs/benchmark/blocks/blocks.yaml").read_text()
    (tmp_path / "c.yaml").write_text(config.replace("200, max_rounds: 10000", "3, max_rounds: 8"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["", "--config=c.yaml", "--out=r.json"])
    runpy.run_path(EXPERIMENT, run_name="__main__")
    summary = {line["solver"]: line for line in Results.load("r.json").summary()}
    assert {name: line["solved"] for name, line in summary.items()} == dict.fromkeys(blocks.PLAYERS, 1)
    median = statistics.median(game.score for game in blocks.play_many("tree-5", 3, max_rounds=8))
    [logged] = read_runs(tmp_path / "runs/benchmark-c")
    assert summary["tree-5"]["score_median"] == logged.summary["tree-5/score_median"] == median


def test_the_committed_results_are_of_the_shipped_player():
    results = Results.load(ROOT / "experiments/results/blocks.json")
    assert results.solvers[-1]["fingerprint"] == parameters_only(BlockPlayer().fingerprint)
    first = results.rows_of("tree-5")[0]["metrics"]
    assert blocks.play("tree-5").score == first["score"]
