"""The configs, the shipped models, and the results that the docs quote."""

import json
import math

import pytest
import yaml

from equisolve import InputError, cube, probing, puzzles
from equisolve.benchmark import Results, run_config
from equisolve.benchmark.journal import parameters_only
from equisolve.cayley import Beam
from equisolve.cube.probing import stages
from equisolve.models import load_model
from equisolve.puzzles import Stage, colouring, load_chain, load_puzzle, parse_state
from equisolve.puzzles.benchmark import PuzzleStates
from equisolve.training import train
from tests.helpers import ROOT, SOLVED, Indifferent

TRAINING = sorted([*(ROOT / "configs/puzzles").iterdir(), *(ROOT / "configs/staged").iterdir()])
BENCHMARKS = sorted(ROOT.glob("configs/benchmark/random/*"))
BENCHMARKS += [ROOT / f"configs/benchmark/puzzles/{name}.yaml" for name in ("cube4", "megaminx")]
each = {"ids": lambda path: path.stem}


@pytest.mark.parametrize("config", TRAINING, **each)
def test_every_config_trains_a_model_that_undoes_one_move(config, tmp_path):
    small = ["--trainer.max_steps=40", "--model.batch_size=96", "--evaluations=0", "--wandb.mode=disabled"]
    small += ["--model.walks.length=1", "--model.walks.shallow=0"]
    small += ["--trainer.accelerator=cpu", "--trainer.precision=32-true", "--model.warmup_steps=1"]
    if "init_from" not in config.read_text("utf-8"):  # or else the network must fit that model
        small += [f"--model.network.widths=[{64 if 'dense' in config.stem else 8}]"]
        small += ["--model.network.blocks=0", "--model.network.lookahead=0"]

    model = load_model(train(["--config", config, f"--trainer.default_root_dir={tmp_path}", *small]))
    name = model.record["puzzle"]["name"]
    chain, _, number = name.rpartition("-")
    puzzle = load_chain(chain).stages[int(number) - 1] if number.isdigit() else load_puzzle(name)
    moves = [name for name in puzzle.move_names if not puzzle.is_solved(parse_state(puzzle, name))]

    def undone(network):
        results = puzzles.Solver(puzzle, network, greedy=True, max_moves=1).solve_many(moves)
        return sum(result.status == "solved" for result in results)

    assert undone(model) == len(moves) > undone(Indifferent(puzzle))


@pytest.mark.parametrize("config", BENCHMARKS, **each)
@pytest.mark.slow
def test_each_benchmark_runs_and_its_results_are_of_the_shipped_models(config, tmp_path):
    """Models that are not shipped give way to shipped ones, and the cases are two moves deep."""
    document = yaml.safe_load(config.read_text("utf-8"))
    stored = Results.load(ROOT / f"experiments/results/{config.stem}.json")
    cases = document["test_set"]["init_args"]
    if "depths" in cases:
        cases["depths"] = [2]
    else:
        document["test_set"] = {
            "class_path": "equisolve.puzzles.benchmark.PuzzleScrambles",
            "init_args": {"puzzle": cases["puzzle"], "depths": [2]},
        }
    del document["solvers"][1:-1]
    for solver in document["solvers"]:
        solver.pop("sweep", None)
        arguments = solver["init_args"]
        if arguments.get("model", "").startswith("runs/"):
            del arguments["model"]
        if not arguments.get("greedy"):
            arguments |= {"beam": 8, "max_width": None, "table_depth": 0, "max_moves": 20}
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(document))
    fresh = run_config(tmp_path / "c.yaml", out=tmp_path, limit=1, wandb_mode="disabled")
    assert {row["status"] for row in fresh.rows} == {"solved"}
    checksums = [
        parameters_only(results.solvers[0]["fingerprint"]).partition("(")[0] for results in (fresh, stored)
    ]
    assert checksums[0] == checksums[1]


def test_the_shipped_stages_solve_random_cubes():
    cubes = [cube.to_facelets(state) for state in cube.random_states(3, seed=1)]
    solver = puzzles.Solver(chain="two-phase", beam=Beam(width=64, table_depth=3))
    for facelets, result in zip(cubes, solver.solve_many(cubes), strict=True):
        assert cube.apply_moves(facelets, result.solution) == SOLVED
        assert result.moves <= sum(result.stages) < 40


def test_the_4x4x4_is_solved_directly_when_near_and_by_stages_when_far():
    four = load_puzzle("cube4")
    far = "2R U' 2F L D 2B' R 2U F' 2L B 2D' R' U 2F' L' 2R D' 2B F U 2L' B' 2D R F 2U' L D 2R' " * 3
    near, staged = puzzles.Solver("cube4", beam=Beam(width=96, table_depth=4)).solve_many(["R 2U F", far])
    assert (near.solution, near.stages, len(staged.stages)) == ("F' 2U' R'", None, 4)
    assert colouring(four, parse_state(four, far + staged.solution)) == colouring(four, four.solved)


@pytest.mark.parametrize(("options", "stages"), [({}, 2), ({"beam": 256}, 2), ({"beam": 255}, 4)])
def test_the_4x4x4_takes_easier_stages_under_a_narrow_beam(options, stages):
    assert len(puzzles.Solver("cube4", **options).networks.stages) == stages


@pytest.mark.parametrize(
    ("name", "scramble"), [("cube5", "R 3U 2F' L 2D B"), ("megaminx", "R U' BL F D FR' L")]
)
def test_the_shipped_models_undo_a_short_scramble(name, scramble):
    assert puzzles.solve(scramble, name, plain=True, beam=16).moves == len(scramble.split())


def test_the_command_with_a_chain(run):
    solve = ("puzzle", "solve", "R U F", "--plain", "--beam=16", "--json")
    status, out, _ = run(*solve, "--chain=two-phase", "--model=two-phase-1", "--model=two-phase-2")
    assert (status, len(json.loads(out)["stages"])) == (0, 2)
    for words, message in [
        (["--chain=two-phase", "--model=two-phase-1"], "a model for each of 2 stages, not 1"),
        (["--chain=two-phase", "--model=two-phase-2", "--model=two-phase-1"], "cannot solve two-phase-1"),
        (["--chain=two-phase", "--puzzle=cube4"], "solves cube-htm, not cube4"),
        (["--chain=three-phase"], "the built-in chains are"),
    ]:
        assert message in run(*solve, *words)[2]


def test_a_file_of_states_keeps_its_ids_and_its_bad_rows(tmp_path):
    (tmp_path / "s.csv").write_text("id,scramble\na,R U\nb,R Q\n")
    good, bad = (cases := PuzzleStates("cube4", tmp_path / "s.csv")).cases()
    assert (good.id, cases.check(good, "U' R'").status, bad.id, "line 3" in bad.error) == (
        "a",
        "solved",
        "b",
        True,
    )


@pytest.mark.parametrize(
    ("puzzle", "irreps", "more"), [("cube2", 10, {"joined pairs"}), (("two-phase", 1), 10, set())]
)
def test_probes_take_other_puzzles_and_stages(puzzle, irreps, more):
    puzzle = puzzle if isinstance(puzzle, str) else Stage(*puzzle)
    subject = probing.Subject(puzzle=puzzle, points=["layers.1"])
    [(feature, top)] = probing.top_states(subject, 100, k=2, features=[("layers.1", 0)]).items()
    assert subject.respond(feature, top.states)[:, 0] == pytest.approx(top.activations, abs=1e-3)
    assert probing.orbit_error(subject, top.states) < 1e-2
    assert len(probing.irrep_energy(subject, top.states)["layers.1"]) == irreps
    ablations = probing.Ablations(subject, states=260, scrambles=2)
    whole, without = ablations.performance().loss, ablations.performance(feature).loss
    assert whole < 0.9 * math.log(len(subject.puzzle.moves))
    assert without != pytest.approx(whole, abs=1e-4)
    assert {score.quantity for score in probing.linear_probes(subject, states=260)} == {
        "distance",
        "solved pieces",
        *more,
    }
    with pytest.raises(InputError, match="this tool is for the 3×3×3"):
        stages(subject)
