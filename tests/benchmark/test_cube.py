import hashlib
import json

import pytest
import torch
import yaml

from equisolve import InputError
from equisolve.benchmark import Results, run_config
from equisolve.benchmark.downloads import Download
from equisolve.cayley import Beam, NodeBudget
from equisolve.cayley.searches.batches import TIMED_WIDTH
from equisolve.cube import apply_moves
from equisolve.cube.benchmark import (
    CubeFile,
    CubeNetwork,
    PublicCubes,
    RandomCubes,
    Scrambles,
    sets as cube_sets,
)
from tests.helpers import ROOT

pytestmark = pytest.mark.usefixtures("rough_figures")

SCRAMBLES = ["R U U F", "D L'"]


@pytest.fixture
def data(tmp_path, monkeypatch):
    """A stand-in for the public file, in its format, saved with Windows line endings."""
    text = json.dumps(SCRAMBLES, indent=4)
    (tmp_path / "deepcubea-dataset--cube3.json").write_bytes(text.replace("\n", "\r\n").encode())
    stand_in = Download(cube_sets.DEEPCUBEA.url, hashlib.sha256(text.encode()).hexdigest())
    monkeypatch.setattr(cube_sets, "DEEPCUBEA", stand_in)
    return tmp_path


@pytest.mark.parametrize(
    ("solution", "status", "metrics"),
    [
        ("F' U' U' R'", "solved", {"qtm": 4, "htm": 3, "qtm gap": 0, "qtm optimal": True}),
        ("(R2 U2)6", "malformed", {}),
        ("F' U2 R' " + "R2 U2 " * 6, "solved", {"qtm": 26, "htm": 14, "qtm gap": 22, "qtm optimal": False}),
        ("F' U2 R", "wrong", {}),
        ("", "wrong", {}),
    ],
)
def test_answers_are_judged_by_replay(data, solution, status, metrics):
    cubes = PublicCubes(folder=data)
    verdict = cubes.check(cubes.cases()[0], solution)
    assert (verdict.status, verdict.metrics) == (status, metrics)


def test_a_public_set_that_is_absent_or_altered_says_where_to_get_it(data, monkeypatch):
    with pytest.raises(InputError, match=r"is missing: download https://.*cube3\.json"):
        PublicCubes(folder=data / "elsewhere")
    monkeypatch.setenv("EQUISOLVE_DATA", str(data))
    assert [case.problem for case in PublicCubes().cases()] == [apply_moves(s, "") for s in SCRAMBLES]
    (data / "deepcubea-dataset--cube3.json").write_text('["R"]')
    with pytest.raises(InputError, match="checksum"):
        PublicCubes()


def test_a_users_file_keeps_ids_optima_and_bad_rows(tmp_path):
    (tmp_path / "f.csv").write_text("ID;Scramble;Optimal HTM\na;R U;2,0\nb;K;1\nc;F;few\nd;F;NaN\n")
    good, bad, odd, unknown = CubeFile(tmp_path / "f.csv").cases()
    assert (good.id, good.facts, unknown.facts) == ("a", {"optimal_htm": 2}, {})
    assert bad.error.startswith("line 3: unknown move")
    assert odd.error == "line 4: optimal_htm should be a whole number, not 'few'"


@pytest.mark.parametrize(
    "make", [lambda seed: RandomCubes(3, seed), lambda seed: Scrambles([5, 9], 3, seed=seed)]
)
def test_generated_sets_follow_their_seed(make):
    assert make(1).cases() == make(1).cases() != make(2).cases()


@pytest.mark.slow
@pytest.mark.parametrize("config", sorted((ROOT / "configs/benchmark").glob("*.yaml")), ids=lambda p: p.stem)
def test_every_config_runs(config, data, monkeypatch):
    pytest.importorskip("kociemba")
    monkeypatch.chdir(data)
    (data / "experiments").symlink_to(ROOT / "experiments")
    text = config.read_text().replace("table_depth: 10", "table_depth: 4")  # 10 takes 5 GB to build
    (data / "c.yaml").write_text(text)
    results = run_config(data / "c.yaml", out=data / "out", data=data, limit=1, wandb_mode="disabled")
    assert {row["status"] for row in results.rows} == {"solved"}
    assert (data / "out/length_vs_nodes.png").exists()


SOLVER = {"name": "a", "class_path": "equisolve.cube.benchmark.CubeNetwork", "init_args": {"greedy": True}}


def test_a_config_names_a_search_of_the_users_own(tmp_path):
    solver = SOLVER | {"init_args": {"search": {"class_path": "tests.helpers.TwoMoves"}}, "series": "mine"}
    cases = {"class_path": "equisolve.cube.benchmark.Scrambles", "init_args": {"depths": [2, 3], "count": 1}}
    (tmp_path / "c.yaml").write_text(yaml.safe_dump({"test_set": cases, "solvers": [solver]}))
    results = run_config(tmp_path / "c.yaml", out=tmp_path / "out", wandb_mode="disabled")
    assert ([row["status"] for row in results.rows], results.solvers[0]["series"]) == (
        ["solved", "unsolved"],
        "mine",
    )


def test_the_device_that_ran_is_recorded_and_an_idle_gpu_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    on_gpu = SOLVER | {"init_args": {"greedy": True, "device": "cuda"}}
    other = {
        "name": "b",
        "class_path": "equisolve.benchmark.ExternalSolver",
        "init_args": {"command": "./absent"},
    }
    (tmp_path / "c.yaml").write_text(
        yaml.safe_dump({"test_set": "equisolve.cube.benchmark.Scrambles", "solvers": [on_gpu, other]})
    )
    for _ in range(2):  # the second run reuses the answers
        results = run_config(tmp_path / "c.yaml", out=tmp_path, limit=1, wandb_mode="disabled", device="cpu")
        assert [(s["device"], s["backend"]) for s in results.solvers] == [("cpu", "compiled"), (None, None)]
        assert results.hardware["gpu"] is None


def test_a_budget_and_a_backend_are_part_of_a_solvers_identity():
    variants = [{"switching": 0}, {}, {"seconds": 1}, {"seconds": 2}, {"backend": "torch"}]
    prints = [CubeNetwork(beam=8, table_depth=0, **options).fingerprint for options in variants]
    assert len(set(prints)) == 5
    assert prints[0].endswith(
        " Beam(width=8, value=True, inverse=True, table_depth=0, max_moves=60, max_width=None, "
        "switching=0, history=None)"
    )


@pytest.mark.parametrize(
    ("options", "search"),
    [
        ({}, Beam(table_depth=0)),
        ({"seconds": 1}, Beam(table_depth=0, max_width=TIMED_WIDTH)),
        ({"seconds": 1, "nodes": 99}, NodeBudget(Beam(table_depth=0), 99)),
        ({"plain": True, "value": True, "beam": 8}, Beam(width=8, inverse=False, table_depth=0)),
    ],
)
def test_a_benchmarks_search_widens_only_under_a_time_budget(options, search):
    assert str(search) in CubeNetwork(table_depth=0, **options).fingerprint


def test_a_beams_settings_are_refused_without_a_beam():
    with pytest.raises(InputError, match="switching"):
        CubeNetwork(greedy=True, switching=0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"limt": 3}, "unknown key 'limt'"),
        ({"limit": 0}, "at least 1"),
        (
            {"test_set": {"class_path": "equisolve.cube.benchmark.RandomCubes", "init_args": {"cuont": 1}}},
            "cuont",
        ),
        ({"solvers": []}, "at least one solver"),
        ({"solvers": [SOLVER, SOLVER]}, "two solvers are named a"),
        ({"solvers": [SOLVER | {"class_path": "no.Such"}]}, "solver 1: cannot import the class no.Such"),
        ({"solvers": [SOLVER | {"init_args": {"beam": "wide"}}]}, "solver 1: .*beam"),
        ({"solvers": [SOLVER | {"sweep": {"beam": 4}}]}, "sweep takes"),
        ({"solvers": [{"name": "a", "class_path": "equisolve.cube.Cube"}]}, "no method solve"),
        ({"wandb": {"mode": "sometimes"}}, "wandb: .*sometimes"),
    ],
)
def test_bad_configs_are_named(tmp_path, change, message):
    config = {"test_set": "equisolve.cube.benchmark.RandomCubes", "solvers": [SOLVER]} | change
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(config))
    with pytest.raises(InputError, match=message):
        run_config(tmp_path / "c.yaml", out=tmp_path / "out")


@pytest.mark.parametrize(
    "name", sorted({p.stem for p in (ROOT / "configs/benchmark").glob("*.yaml")} - {"quick"})
)
def test_published_results_agree_with_their_rows(name):
    path = ROOT / f"experiments/results/{name}.json"
    results = Results.load(path)
    for computed, stored in zip(results.summary(), json.loads(path.read_text())["summary"], strict=True):
        assert (computed["solved"], computed["qtm"]) == pytest.approx((stored["solved"], stored["qtm"]))
