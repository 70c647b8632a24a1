"""Calls that people try first, and what a notebook shows of their results."""

from xml.etree import ElementTree

import pytest

from equisolve import InputError, cube, probing, puzzles, sliding, sudoku
from equisolve.benchmark import run_benchmark
from equisolve.cube.benchmark import CubeNetwork, Scrambles
from equisolve.drawing.figures import new_figure
from equisolve.models import save_model
from equisolve.storage.tracking import WandbSettings
from tests.helpers import DropoutNetwork
from tests.sudoku.grids import PUZZLE


def test_a_puzzle_solver_takes_an_array():
    solver = puzzles.Solver("megaminx", greedy=True)
    state = solver.puzzle.play(solver.puzzle.solved, solver.puzzle.indices(["R"]))
    assert solver.solve(state).solution == "R'"
    assert [result.status for result in solver.solve_many([state[1:], state * 0])] == ["invalid"] * 2


def test_a_benchmark_solver_takes_a_class(tmp_path):
    save_model(tmp_path / "m", DropoutNetwork(cube.Cube()), cube.Cube())
    solver = CubeNetwork(tmp_path / "m", network=DropoutNetwork, table_depth=1)
    results = run_benchmark(
        Scrambles([1], 1), {"mine": solver}, tmp_path, wandb=WandbSettings(mode="disabled")
    )
    assert results.rows[0]["status"] == "solved"
    assert results._repr_markdown_().startswith("| solver")


def test_irrep_energy_takes_a_count():
    subject = probing.Subject("cube-24")
    assert probing.irrep_energy(subject, 50) == probing.irrep_energy(
        subject, subject.walks(50).states.numpy()
    )


def test_a_result_draws_itself_and_its_solution():
    assert cube.draw_text(cube.solve("R U", greedy=True)) == cube.draw_text("R U", "U' R'")
    with pytest.raises(InputError, match="no cube to draw"):
        cube.draw_text(cube.solve("nonsense", greedy=True))


@pytest.mark.parametrize(
    ("solve", "text", "squares"),
    [
        (lambda text: cube.solve(text, greedy=True), "R U", 54),
        (lambda text: sliding.solve(text, model="manhattan"), "1 2 3 4 0 6 7 5 8", 9),
        (lambda text: sudoku.solve(text, model="exact"), PUZZLE, 81),
        (lambda text: puzzles.solve(text, "megaminx", greedy=True), "R", 0),
    ],
)
def test_results_are_html_in_which_the_input_stays_text(solve, text, squares):
    page = ElementTree.fromstring((result := solve(text))._repr_html_())
    assert len(page.findall(".//rect")) == squares
    assert result.solution in [cell.text for cell in page.iter("td")]
    assert ElementTree.fromstring(solve("<b>x</b>")._repr_html_()).find(".//b") is None


def test_a_figure_shows_without_pyplot():
    assert new_figure(1, 1)._repr_png_().startswith(b"\x89PNG")
