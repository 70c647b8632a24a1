import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from equisolve import probing
from equisolve.cayley import Puzzle
from equisolve.cli import main
from equisolve.models import PuzzlePolicy, save_model
from equisolve.probing.reports.diagrams import layout_of
from equisolve.probing.reports.plots import plots
from equisolve.probing.reports.tables import tables
from equisolve.puzzles import load_puzzle, parse_state
from tests.helpers import ROOT, DropoutNetwork
from tests.wandb_files import read_runs

SMALL = ["--states=300", "--features=3", "--cubes=1", "--beam=2", "--effort=0.02"]


@pytest.fixture(scope="module")
def out(cube, tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    torch.manual_seed(0)
    save_model(folder / "m", PuzzlePolicy(cube, widths=[5, 2]), cube)
    assert main(["probe", f"--model={folder / 'm'}", f"--out={folder}", *SMALL]) == 0
    return folder


def test_the_data_and_the_wandb_run(out):
    report = probing.Report.load(out / "report.json")
    assert [row["point"] for row in report.features].count("layers.0") == 3
    assert (len(report.features), report.about["group"], len(report.plan["readings"])) == (9, 24, 4 + 1)
    assert (
        json.loads((out / "report.json").read_text("utf-8"))["explained"] == report.program["explained"] < 0.5
    )
    [run] = read_runs(out)
    assert run.config["parameters"] == report.about["parameters"]
    names = set(tables(report))
    assert names >= {
        "statements",
        "features",
        "findings",
        "by_ahead",
        "by_depth",
        "by_score",
        "readings",
        "kept",
        "milestones",
    }
    assert len(list(run.files.rglob("*.table.json"))) == len(names)
    [artifact] = [record.artifact for record in run.records if record.artifact.name == "probe-report"]
    held = {entry.path: entry.local_path for entry in artifact.manifest.contents}
    assert held.keys() >= {"index.html", "report.json", *(f"tables/{name}.table.json" for name in names)}
    assert all(Path(path).is_relative_to(run.files.parent) and Path(path).exists() for path in held.values())
    assert len(list(run.files.rglob("*.png"))) == 4


@pytest.mark.usefixtures("rough_figures")
@pytest.mark.parametrize(
    ("words", "puzzle", "stage", "stages"),
    [
        pytest.param(["--model=megaminx-60"], "megaminx", 1, 1, marks=pytest.mark.slow),
        (["--puzzle=cube2"], "cube2", 1, 1),
        pytest.param(["--puzzle=cube5", "--model=cube5-48"], "cube5", 1, 1, marks=pytest.mark.slow),
        (["--model=two-phase-2"], "cube-htm", 2, 2),
        pytest.param(["--puzzle=megaminx", "--stage=3"], "megaminx", 3, 4, marks=pytest.mark.slow),
        pytest.param(["--chain=reduction", "--stage=2"], "cube4", 2, 4, marks=pytest.mark.slow),
    ],
)
def test_any_built_in_puzzle_or_stage(run, tmp_path, words, puzzle, stage, stages):
    small = ["--states=50", "--features=1", "--effort=0.01", "--beam=32", "--wandb.mode=disabled"]
    assert run("probe", "--out=out", "--scramble=R U F'", *words, *small)[0] == 0
    report = probing.Report.load(tmp_path / "out/report.json")
    assert [report.about[key] for key in ("puzzle", "stage", "stage_count")] == [puzzle, stage, stages]
    [followed], whole = report.followed, load_puzzle(puzzle)
    moves = " ".join(step["move"] for step in followed["steps"][:-1]).replace("·", " ")
    assert followed["failure"] is None
    assert whole.is_solved(parse_state(whole, f"R U F' {moves}"))
    assert all(step["stage"] == stage for step in followed["steps"] if step["drivers"])
    layout = report.layouts.get("whole", report.layouts["own"])
    assert len(layout["polygons"]) == whole.size
    assert len({fill for _, fill in layout["centres"]}) == (12 if puzzle == "megaminx" else 0)
    for step in followed["steps"][:-1]:
        assert (step["reason"] is not None) == (step["stage"] == stage)
        pairs = step["reason"]["kept"] + step["reason"]["joins"] if step["reason"] else []
        assert {slot for pair in pairs for slot in pair[:2]} <= layout["slots"].keys()


@pytest.mark.parametrize(("name", "centres"), [("megaminx", 12), ("kilominx", 0), ("skewb", 0)])
def test_a_face_without_a_middle_sticker_gets_a_centre_of_its_colour(name, centres):
    layout = layout_of(load_puzzle(name))
    assert [fill for _, fill in layout["centres"]] == list(layout["palette"].values())[:centres]
    assert all(len(np.unique(corners, axis=0)) == 5 for corners, _ in layout["centres"])


@pytest.mark.usefixtures("rough_figures")
@pytest.mark.parametrize(
    "words",
    [
        ["--puzzle=ring/ring.yaml", "--model=ring/model.safetensors"],
        ["--chain=chain/chain.yaml", "--model=chain/model.safetensors"],
        ["--model=solver"],
    ],
    ids=["puzzle", "chain", "learned"],
)
def test_a_users_own_puzzle(run, tmp_path, words):
    shutil.copytree(ROOT / "tests/data/formats/v1", tmp_path, dirs_exist_ok=True)
    assert run("probe", "--out=out", "--wandb.mode=disabled", *words, *SMALL)[0] == 0
    report = probing.Report.load(tmp_path / "out/report.json")
    layout = report.layouts["own"]
    assert len({str(polygon) for polygon in layout["polygons"]}) == len(
        report.about["goal"].removeprefix("= ").split()
    )
    examples = [example for row in report.features for example in row["examples"]]
    assert (
        set()
        < {piece["slot"] for example in examples for piece in example["pieces"]}
        <= layout["slots"].keys()
    )


def test_no_plot_cuts_off_a_negative_score(out):
    report = probing.Report.load(out / "report.json")
    report.program["by_depth"][0]["explained"] = -3
    assert plots(report)["program"].axes[1].get_ylim()[0] < -3


@pytest.mark.parametrize("path", ["v1/report.json", "v3/probe/report.json"])
def test_an_older_report_is_saved_again_whole(tmp_path, path):
    written = json.loads((ROOT / "tests/data/formats" / path).read_text("utf-8"))
    probing.Report.load(ROOT / "tests/data/formats" / path).save(tmp_path / "report.json")
    saved = json.loads((tmp_path / "report.json").read_text("utf-8"))
    assert saved.items() >= (written | {"version": 3, "explained": None, "program": {}, "plan": {}}).items()


@pytest.mark.usefixtures("rough_figures")
def test_a_new_report_removes_an_older_ones_pictures(out, tmp_path):
    report = probing.Report.load(out / "report.json")
    report.save(tmp_path / "report.json")
    for name in ("probes.png", "mine.png"):
        (tmp_path / name).touch()
    probing.write_report(replace(report, features=[], stages=[], plan={}), tmp_path)
    assert {path.name for path in tmp_path.glob("*.png")} == {"mine.png", "program.png"}


def test_a_puzzle_of_two_states_gets_a_report_without_a_program(capsys):
    swap = Puzzle("swap", {"swap": [1, 0]})
    settings = probing.ProbeSettings(states=30, features=1, effort=0.01)
    report = probing.probe(probing.Subject(DropoutNetwork(swap), puzzle=swap), settings)
    assert (report.explained, report.program, report.plan) == (None, {}, {})
    assert "so there is no program" in capsys.readouterr().err
    assert "stays unexplained" in tables(report)["findings"][-1]["finding"]


def test_a_failed_search_is_reported_as_one(cube):
    subject = probing.Subject(DropoutNetwork(cube))
    followed = probing.follow_solution(
        probing.Ablations(subject, states=26, scrambles=1), "R U F D L B", beam=1
    )
    assert followed.failure.startswith("a beam of 1 found no solution")
    assert followed.steps[-1].solved < 20
    assert all(step.move == max(step.policy, key=step.policy.get) for step in followed.steps[:-1])


@pytest.mark.usefixtures("rough_figures")
def test_a_users_own_dense_network(cube, run, tmp_path):
    save_model(tmp_path / "m", DropoutNetwork(cube), cube)
    words = [
        "probe",
        "--model=m",
        "--out=out",
        "--network=tests.helpers.DropoutNetwork",
        "--wandb.mode=disabled",
    ]
    assert run(*words, *SMALL)[:2] == (0, "out/index.html\n")
    about = probing.Report.load(tmp_path / "out/report.json").about
    assert (about["group"], about["channels"]) == (1, {"body.0": 8})


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--states=0"], "states must be from 1"),
        (["--effort=nan"], "effort must be"),
        (["--points", "nowhere"], "no probe point 'nowhere'"),
        (["--model=sudoku-cnn"], "trained on sudoku"),
        (["--model=sliding-15"], "trained on 15-puzzle"),
        (["--scramble=R", "--scramble=R Q"], "scramble 'R Q'"),
        (["--stage=2"], "a stage needs a chain"),
        (["--model=two-phase-1", "--stage=3"], "two-phase has stages 1 to 2, and not 3"),
        (["--model=two-phase-1", "--puzzle=cube4"], "two-phase solves cube-htm, not cube4"),
        (["--puzzle=megaminx"], "trained on cube-qtm"),
        (["--control=cube2"], "trained on cube2"),
        (["--out=file/folder"], "cannot write"),
    ],
)
def test_bad_input_is_refused_before_any_work(run, unwritable, words, message):
    status, out, err = run("probe", "--out=out", "--model=cube-24", *words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
