"""A search, a predictor, a back end, a shipped network and a kind of puzzle, all added from outside."""

import ast
import json
import os
import pickle
import re
import shutil
import subprocess
import sys

import pytest

from equisolve import cube, puzzles
from equisolve.benchmark import run_config
from equisolve.kinds import BUILT_IN
from equisolve.puzzles.methods.lists import METHODS
from tests.helpers import ROOT, SOLVED
from tests.outside import additions
from tests.outside.additions import BubbleSort

SCRAMBLE = "R U F' D L"


def test_a_search_serves_both_solvers_the_command_line_and_a_benchmark(run, tmp_path):
    result = cube.solve(SCRAMBLE, search=additions.BestFirst())
    assert (cube.apply_moves(SCRAMBLE, result.solution), result.nodes) == (SOLVED, 5)
    assert puzzles.solve(SCRAMBLE, "cube-qtm", search=additions.BestFirst(2)).status == "unsolved"

    path = "tests.outside.additions.BestFirst"
    status, printed, _ = run("cube", "solve", SCRAMBLE, "--search", path, "--json")
    assert (status, json.loads(printed)["nodes"]) == (0, 5)

    solver = {"name": "mine", "class_path": "equisolve.cube.benchmark.CubeNetwork"}
    searches = [{"class_path": path, "init_args": {"max_nodes": nodes}} for nodes in (1, 99)]
    cubes = {"class_path": "equisolve.cube.benchmark.Scrambles", "init_args": {"depths": [4], "count": 3}}
    config = {"test_set": cubes, "solvers": [solver | {"sweep": {"search": searches}}]}
    (tmp_path / "b.yaml").write_text(json.dumps(config))
    results = run_config("b.yaml", wandb_mode="disabled")
    assert [line["solved"] for line in results.summary()] == [0, 1]


def test_a_function_of_states_guides_a_search():
    predictor = additions.misplaced_pieces(puzzles.load_puzzle("cube-qtm"))
    result = cube.solve("R U F", model=predictor, beam=8, table_depth=0)
    assert result.solution == "F' U' R'"


def test_a_back_end_runs_a_shipped_network(run):
    additions.CONVERTED.clear()
    words = "cube", "solve", SCRAMBLE, "--greedy", "--json", "--backend"
    own, ours = (run(*words, backend)[1] for backend in ("tests.outside.additions.in_float64", "torch"))
    assert json.loads(own)["solution"] == json.loads(ours)["solution"] == "L' D' F U' R'"
    assert len(additions.CONVERTED) == 1


@pytest.fixture
def installed(tmp_path):
    """Runs the command where the toy's distribution is installed."""
    shutil.copytree(ROOT / "tests/outside/lights", tmp_path / "site/lights")
    (info := tmp_path / "site/lights-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: lights\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[equisolve.kinds]\nlights = lights.kind:KIND\n")

    def command(*words):
        variables = os.environ | {"PYTHONPATH": f"{tmp_path / 'site'}{os.pathsep}{ROOT}"}
        words = [sys.executable, "-m", "equisolve", *words]
        return subprocess.run(words, cwd=tmp_path, env=variables, capture_output=True, text=True)

    return command


@pytest.mark.slow
def test_a_kind_of_puzzle_trains_ships_solves_and_is_benchmarked(installed, tmp_path):
    assert "put out rows of lights" in installed("--help").stdout
    assert re.search(r"lights-5 +lights +presses +0.1 +yes", installed("models").stdout)

    task = ["--model=LightsTask", "--model.optimizer=torch.optim.Adam", "--model.optimizer.lr=0.05"]
    done = installed("train", *task, "--trainer.max_steps=300", "--wandb.mode=disabled")
    assert done.returncode == 0, done.stderr
    shutil.copy(tmp_path / done.stdout.strip(), tmp_path / "site/lights/lights-5.safetensors")

    (tmp_path / "rows.csv").write_text("id;input\r\na;11000\r\nb;12\r\nc;10000\r\n", encoding="utf-8-sig")
    done = installed("lights", "solve", "--file", "rows.csv")
    assert done.stdout.splitlines() == ["0", "line 3: a row is 5 zeros and ones, not '12'", "0 1 2 3 4"]
    assert done.returncode == 2

    solver = {"name": "network", "class_path": "lights.network.LightsSolver"}
    (tmp_path / "b.yaml").write_text(
        json.dumps({"test_set": "lights.benchmark.AllRows", "solvers": [solver]})
    )
    done = installed("benchmark", "--config", "b.yaml", "--wandb.mode", "disabled")
    assert re.search(r"network +\| 32/32 .*\| 2\.50 ", done.stdout), done.stderr


def test_a_kind_that_cannot_load_is_reported_and_stops_nothing(installed, tmp_path):
    (tmp_path / "site/lights/kind.py").write_text("import absent")
    done = installed("models")
    assert (done.returncode, "cube-48" in done.stdout) == (0, True)
    assert re.fullmatch(r"note: the kind of puzzle lights is left out \(.*absent.*\)\n", done.stderr)


def puzzle_names(source):
    """The puzzles that some code names, leaving out docstrings, comments and released names that moved."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
        elif isinstance(node, ast.FunctionDef) and ast.unparse(node.body[-1]).startswith("return forwarder("):
            node.name, node.body = "moved", [ast.Pass()]
    ordinary = {"puzzles", "blocks"}  # import-linter keeps these two packages out
    return set(re.findall("|".join({*BUILT_IN, "megaminx"} - ordinary), ast.unparse(tree).lower()))


@pytest.mark.parametrize("package", ["training", "benchmark", "probing", "cli", "solving", "records"])
def test_the_shared_packages_name_no_puzzle(package):
    assert puzzle_names('"""A cube."""\nif kind == "Sudoku": pass') == {"sudoku"}
    for path in (ROOT / "equisolve" / package).glob("*.py"):
        source = path.read_text()
        if package == "probing":  # the released setting `cubes`, and the puzzle of every version 1 report
            source = re.sub(r'\bcubes\b|(?<=load_puzzle\(")cube-qtm', "released", source)
        assert not puzzle_names(source) - {package}, path


def test_a_method_needs_its_own_class_and_a_place_in_a_list(monkeypatch):
    row = puzzles.CustomPuzzle("row", {f"s{i}": f"({i} {i + 1})" for i in range(5)})
    result = puzzles.solve("= 5 4 3 2 1 0", row, method=[BubbleSort, "auto"])
    assert (result.method, result.moves) == ("bubble sort", 15)

    monkeypatch.setitem(METHODS, "auto", [BubbleSort, *METHODS["auto"]])
    result = puzzles.solve("= 5 4 3 2 1 0", row, goal="0 . . . . .", solutions=2, costs="s1=2", seconds=5)
    assert (result.method, len(result.solutions)) == ("bubble sort", 2)
    assert puzzles.solve("a", puzzles.CustomPuzzle("pair", {"a": "(0 1)"})).method == "table"


def test_a_solver_is_sent_as_its_settings():
    solver = puzzles.Solver("megaminx", greedy=True, costs={"R": 2}, method=[BubbleSort, "network"])
    sent = pickle.dumps(solver)
    copy = pickle.loads(sent)
    assert len(sent) < 1000
    assert len({solver.settings, copy.settings}) == 1
    assert copy.solve("R U'").solution == "U R'"
