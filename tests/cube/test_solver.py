import dataclasses
import json
import re

import pytest
from PIL import Image

from equisolve import InputError
from equisolve.cayley import Beam
from equisolve.cube import Cube, Solver, apply_moves, draw_image, draw_text, random_states, solve, to_facelets
from equisolve.models import PuzzlePolicy, save_model, shipped_models
from tests.helpers import ROOT, SOLVED, SUPERFLIP, Indifferent

CASES = [json.loads(line) for line in (ROOT / "tests/data/cube_cases.jsonl").read_text("utf-8").splitlines()]


def uniform(facelets):
    return all(len(set(facelets[i : i + 9])) == 1 for i in range(0, 54, 9))


@pytest.fixture(scope="module")
def solver():
    return Solver(beam=Beam(width=64, max_width=4096))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_inputs_that_other_solvers_get_wrong(solver, case):
    result = solver.solve(case["input"])
    assert result.status == case["status"]
    if result.status == "invalid":
        assert case["message_names"] in result.error
        assert (result.solution, result.nodes) == (None, 0)
    else:
        assert re.fullmatch(r"([URFDLB]['2]? ?)*", result.solution)
        assert uniform(apply_moves(case["facelets"], result.solution))
        assert result.htm == len(result.solution.split())
        assert result.qtm == result.htm + result.solution.count("2")


@pytest.mark.parametrize(
    ("model", "metric", "bound"), [(None, "qtm", 24), (None, "htm", 21.5), ("cube-24", "qtm", 27)]
)
def test_the_shipped_models_solve_random_cubes_briefly(model, metric, bound):
    cubes = [to_facelets(state) for state in random_states(8, seed=0)]
    results = list(Solver(model, metric=metric, beam=256).solve_many(cubes))
    assert all(
        apply_moves(cube, result.solution) == SOLVED for cube, result in zip(cubes, results, strict=True)
    )
    assert sum(getattr(result, metric) for result in results) / 8 < bound


@pytest.mark.parametrize("model", shipped_models("cube-qtm") + shipped_models("cube-htm"))
def test_the_superflip(model):
    result = solve(SUPERFLIP, model=model, beam=1024)
    assert apply_moves(SUPERFLIP, result.solution) == SOLVED
    assert (result.htm if "-htm" in model else result.qtm) <= 34  # symmetric copies would make it longer


@pytest.mark.parametrize(("cube", "goal"), [("R U F", "M2 E2 S2"), (SOLVED, "D L' B2"), ("F D", "F D")])
def test_solving_to_a_pattern(solver, cube, goal):
    assert apply_moves(cube, solver.solve(cube, goal=goal).solution) == apply_moves(goal, "")


def test_a_goal_in_the_same_colours_may_be_held_another_way(solver):
    assert solver.solve("R", goal=apply_moves("R U", "x y")).solution == "U"
    coloured = apply_moves("R", "").translate(str.maketrans("URFDLB", "WRGYOB"))
    assert solver.solve(coloured, goal="R U").solution == "U"


def test_a_bad_goal_is_an_error(solver):
    with pytest.raises(InputError, match="the goal is invalid: unknown move"):
        solver.solve("R", goal="K")


def test_failure_is_reported_as_failure(cube):
    result = solve(SUPERFLIP, model=Indifferent(cube), beam=2)
    assert (result.status, result.solution, result.qtm) == ("unsolved", None, None)
    assert "a beam of 2 found no solution" in result.error
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.status = "solved"


def test_only_an_unstated_beam_widens():
    assert Solver().settings.search_of().widths() == [1024, 4096, 16384, 65536]
    assert Solver(plain=True).settings.search_of().widths() == [1024, 4096, 16384, 65536]
    assert Solver(beam=1024).settings.search_of().widths() == [1024]


def test_the_metric_follows_the_model(tmp_path):
    save_model(tmp_path / "m", PuzzlePolicy(Cube("htm"), widths=[2]), Cube("htm"))
    assert solve("R2 U2", model=tmp_path / "m", beam=Beam(table_depth=2)).solution == "U2 R2"
    with pytest.raises(InputError, match="trained on cube-htm, and cannot solve cube-qtm"):
        Solver(tmp_path / "m", metric="qtm")


def test_the_drawing_ends_on_the_solved_cube():
    last = draw_text("R U", "U' R'", width=24).split("\n\n")[-1]
    assert last == "2. R'\n" + draw_text(SOLVED)
    assert draw_text(SOLVED, colour=True).count("48;5;231m") == 9


def test_the_image_has_equal_areas_of_each_colour(tmp_path):
    draw_image(tmp_path / "cube.png", "R U", "U' R'")
    with Image.open(tmp_path / "cube.png") as image:
        areas = {colour: count for count, colour in image.convert("RGB").getcolors(10**6)}
    assert areas[0xD7, 0x26, 0x3D] == pytest.approx(areas[0x21, 0x66, 0xD1], rel=0.1)


def test_the_default_search_needs_no_deep_table():
    ten_moves = "R U F D L B R U F D"  # a search looks one move beyond its table without the network
    assert solve(ten_moves[:-2]).nodes == 0 < solve(ten_moves).nodes
    assert solve(ten_moves, beam=1024).nodes == solve(ten_moves, seconds=1).nodes == 0
