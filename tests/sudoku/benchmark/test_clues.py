import pytest

from equisolve import sudoku
from equisolve.benchmark import run_config
from equisolve.sudoku.benchmark import FullGrids, GeneratedSudokus
from tests.helpers import ROOT


def test_an_answer_must_be_minimal_and_of_the_grid():
    made, grids = sudoku.generate(2, seed=0), FullGrids(GeneratedSudokus(1, seed=0))
    [case], (puzzle, other) = grids.cases(), map(sudoku.to_line, made.puzzles)
    assert case.problem == sudoku.to_line(made.solutions[0])
    assert grids.check(case, puzzle).metrics["clues"] == 81 - puzzle.count(".")
    answers = [puzzle, case.problem, other, "." * 81, puzzle[1:]]
    assert [grids.check(case, answer).status for answer in answers] == ["solved", *["wrong"] * 3, "malformed"]


@pytest.mark.parametrize("config", sorted((ROOT / "configs/benchmark/clues").iterdir()), ids=lambda p: p.stem)
def test_each_config_runs(config, public_sudokus, tmp_path):
    quick = tmp_path / "quick.yaml"
    quick.write_text(config.read_text().replace("[1, 10]", "[0]").replace("seconds: 1}", "seconds: 0}"))
    results = run_config(quick, out=tmp_path / "out", data=public_sudokus, limit=1, wandb_mode="disabled")
    assert [row["status"] for row in results.rows] == ["solved"] * 4
