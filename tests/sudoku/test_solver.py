import json
import subprocess
import sys

import numpy as np
import pytest
import torch

from equisolve import InputError, cube, sudoku
from equisolve.models import load_model, shipped_models
from tests.helpers import ROOT
from tests.sudoku.stand_ins import Pencilmarks, Slow

CASES = [json.loads(line) for line in (ROOT / "tests/data/sudoku_cases.jsonl").read_text().splitlines()]
PUZZLE, SOLUTION = CASES[0]["input"], CASES[0]["solution"]
NEARLY_FULL = "." * 3 + SOLUTION[3:9] + "." * 2 + SOLUTION[11:]


@pytest.mark.parametrize("model", ["exact", "sudoku-equivariant"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_reported_cases(run, model, case):
    status, out, _ = run("sudoku", "solve", "--file=-", "--json", "--model", model, stdin=case["input"])
    result = json.loads(out)
    if count := case.get("solutions"):
        assert (status, result["status"], result["unique"]) == (0, "solved", count == 1)
        assert sudoku.is_solution(*map(sudoku.parse_grid, (result["puzzle"], result["solution"]))).all()
    else:
        assert (status, result["status"], result["solution"]) == (2, "invalid", None)
        assert result["error"] == sudoku.count(case["input"]).error or "line" in result["error"]


@pytest.mark.parametrize(
    ("model", "kind", "least"),
    [
        ("sudoku-equivariant", {"difficulty": "hard"}, 8),
        ("sudoku-cnn", {"clues": 45}, 7),
        ("sudoku-lstm", {"clues": 45}, 7),
    ],
)
def test_the_shipped_models_solve_new_puzzles(model, kind, least):
    made = sudoku.generate(8, seed=11, **kind)
    results = sudoku.Solver(model).solve_many(made.puzzles)
    assert (
        sum(r.solution == sudoku.to_line(grid) for r, grid in zip(results, made.solutions, strict=True))
        >= least
    )


def test_the_default_model_is_small_and_each_puzzle_keeps_its_own_models():
    assert load_model("sudoku-equivariant").record["parameters"] <= 100_000
    assert shipped_models("sudoku") == ["sudoku-cnn", "sudoku-cover", "sudoku-equivariant", "sudoku-lstm"]
    with pytest.raises(InputError, match="trained on cube-qtm, and cannot solve sudoku"):
        sudoku.Solver("cube-24")
    with pytest.raises(InputError, match="trained on sudoku, and cannot solve cube"):
        cube.Solver("sudoku-cnn")


def test_a_wrong_guess_is_unsolved_and_never_the_exact_solvers_answer():
    result = sudoku.solve(PUZZLE, model=Slow(needs=50), steps=49, attempts=1)
    assert (result.status, result.solution, result.unique, result.steps) == ("unsolved", None, True, 49)
    assert result.guess == PUZZLE.replace(".", "1")


@pytest.mark.parametrize("attempts", [1, None])
@pytest.mark.parametrize("needs", [1, 3, 8, 21])
def test_a_recurrent_network_stops_at_its_first_valid_grid(needs, attempts):
    result = sudoku.solve(PUZZLE, model=Slow(needs), attempts=attempts, record=True)
    assert (result.solution, result.steps, result.attempts) == (SOLUTION, needs, 1)
    assert [frame.step for frame in result.frames] == [s for s in (1, 2, 4, 8, 16) if s < needs] + [needs]


def test_any_recurrent_network_guides_the_search_unless_it_has_one_attempt():
    [(puzzle, solution)] = sudoku.generate(difficulty="hard", seed=0).lines()
    assert sudoku.solve(puzzle, model=Slow(needs=300), attempts=1).steps == 300
    result = sudoku.solve(puzzle, model=Slow(needs=10**6))
    assert (result.solution, result.attempts) == (solution, 2)
    assert result.guesses > 0


def test_the_network_alone_ties_and_the_seed_picks_its_guesses():
    tie = CASES[-1]["input"]
    [frame] = sudoku.solve(tie, steps=1, record=True).frames
    assert sorted(frame.confidence)[:5] == pytest.approx([0.5] * 4 + [1], abs=1e-4)
    network = load_model("sudoku-equivariant")
    found = [sudoku.solve("." * 27 + SOLUTION[27:], model=network, seed=seed) for seed in (0, 0, 1)]
    assert [(r.status, r.unique) for r in found] == [("solved", False)] * 3
    assert found[0].solution == found[1].solution != found[2].solution


def test_filling_in_turn_takes_the_surest_cell_first():
    puzzle = sudoku.generate(1, clues=50, seed=3).puzzles[0]
    in_turn, at_once = (sudoku.solve(puzzle, model=Pencilmarks(), steps=steps) for steps in (None, 1))
    assert (in_turn.status, in_turn.steps, at_once.status, at_once.steps) == ("solved", 31, "unsolved", 1)
    assert sudoku.solve(SOLUTION, model=Pencilmarks()).solution == SOLUTION


def test_a_batch_keeps_its_order_past_bad_rows(run):
    lines = "\n".join([NEARLY_FULL, "12345", PUZZLE, SOLUTION])
    status, out, _ = run("sudoku", "solve", "--file=-", "--steps=1", "--json", "--draw", stdin=lines)
    assert [json.loads(line)["status"] for line in out.splitlines()][1:] == ["invalid", "unsolved", "solved"]
    assert status == 2
    assert run("sudoku", "solve", PUZZLE, "--steps=1")[:2] == (
        1,
        "# unsolved: the network's grid breaks the rules at step 1, its last\n",
    )


def test_the_printed_line_reads_back_and_flags_several_solutions(run):
    assert sudoku.to_line(sudoku.parse_grid(run("sudoku", "solve", PUZZLE)[1])) == SOLUTION
    assert (
        "# the puzzle has several solutions" in run("sudoku", "solve", CASES[-1]["input"], "--model=exact")[1]
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--steps=0"], "steps must be from 1"),
        (["--seed=-1"], "the seed must be"),
        (["--model=exact", "--steps=3"], "takes no steps"),
        (["--model=sudoku-cnn", "--attempts=2"], "only a recurrent network"),
        (["--model=nonesuch"], "sudoku-equivariant"),
        (["--image=a.txt"], "image format"),
        (["--file=x"], "either a puzzle or"),
    ],
)
def test_bad_options_get_one_line(run, words, message):
    status, out, err = run("sudoku", "solve", PUZZLE, *words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_network_with_the_wrong_output_is_named():
    with pytest.raises(InputError, match=r"must return logits \[1, 81, 9\], not \[1, 81\]"):
        sudoku.solve(PUZZLE, model=torch.nn.Identity())


def test_drawings_show_the_grid_and_the_doubt(run, tmp_path):
    assert sudoku.to_line(sudoku.parse_grid(sudoku.draw_text(PUZZLE))) == PUZZLE
    result = sudoku.solve(PUZZLE, model=Pencilmarks(), steps=1, record=True)
    grids = sudoku.draw_text(result, width=31).splitlines()[:-1]
    assert "".join(grids).count("?") == np.less(result.frames[-1].confidence, 0.6).sum() > 0
    assert "step 1: unsolved" in sudoku.draw_text(result, colour=True)
    assert run("sudoku", "solve", "--file=-", "--image=g.png", stdin=NEARLY_FULL)[0] == 0
    assert (tmp_path / "g-1.png").read_bytes().startswith(b"\x89PNG")


def test_the_exact_solver_loads_no_torch():
    code = (
        f"from equisolve.cli import main; import sys; main(['sudoku', 'solve', '{PUZZLE}', '--model=exact'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", code + "; sys.exit('torch' in sys.modules)"], capture_output=True
    )
    assert (done.returncode, done.stdout.decode().strip()) == (0, SOLUTION)


@pytest.mark.parametrize(
    "call",
    [
        lambda p: sudoku.solve(p, model="sudoku-cnn"),
        lambda p: sudoku.solve(p, model="sudoku-lstm"),
        sudoku.minimize,
    ],
)
def test_what_takes_only_the_9x9_says_so(call):
    result = call(sudoku.generate(shape="6x6", seed=0).lines()[0][0])
    assert result.status == "invalid"
    assert "only" in result.error
    assert "9×9" in result.error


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
