"""Other programs as solvers: a small script that misbehaves on request."""

import sys
from contextlib import closing

import psutil
import pytest

from equisolve import EquisolveError, InputError
from equisolve.benchmark import Answer, ExternalSolver, Results, run_benchmark, run_config
from equisolve.benchmark.journal import parameters_only
from equisolve.cube.benchmark import Scrambles
from equisolve.storage.tracking import WandbSettings
from tests.helpers import ROOT

pytestmark = pytest.mark.usefixtures("rough_figures")

PEER = """
import os, subprocess, sys, time
print("a banner"); print("Ready!", flush=True)
for line in sys.stdin:
    word = line.split()[-1]
    if word == "die": sys.exit("out of tables")
    if word == "hang":
        helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        print(helper.pid, file=open("pid", "w"), flush=True)
        time.sleep(600)
    while word == "chatter": print("3ms")
    while word == "flood": print("R" * 9999, end="")
    if word == "nonsense": sys.stdout.buffer.write(b"Face-error \\xff\\n")
    answer = {"pid": f"{os.getpid()} (0)", "hard": "none"}.get(word, "R U (17)")
    print("3ms\\n\\n" + answer, end="\\r\\n", flush=True)
"""
FORMAT = {
    "ready": "Ready!",
    "skip": r"\dms",
    "unsolved": "none",
    "answer": r"(?P<solution>.*) \((?P<nodes>\d+)\)",
}


@pytest.fixture
def peer(tmp_path):
    command = [sys.executable, "-c", PEER]
    with closing(
        ExternalSolver(command, request="solve {problem}", timeout=2, folder=tmp_path, **FORMAT)
    ) as solver:
        yield solver


def test_one_process_answers_until_it_is_closed(peer):
    assert [peer.solve("x"), peer.solve("hard")] == [Answer("R U", 17), Answer(None)]
    [pid] = {int(peer.solve("two\nlines pid").solution) for _ in range(2)}
    peer.close()
    assert not psutil.pid_exists(pid)


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        ("die", "ended with status 1: out of tables"),
        ("hang", "gave no answer in 2 s"),
        ("chatter", "gave no answer in 2 s"),
        ("flood", "a line of over 1,048,576 characters"),
        ("nonsense", "printed 'Face-error .', which is not an answer"),
    ],
)
def test_a_failure_is_named_and_the_next_case_gets_a_new_process(peer, tmp_path, problem, message):
    pid = int(peer.solve("pid").solution)
    with pytest.raises(EquisolveError, match=message):
        peer.solve(problem)
    assert not psutil.pid_exists(pid)
    assert peer.solve("x").solution == "R U"
    if problem == "hang" and psutil.pid_exists(helper := int((tmp_path / "pid").read_text())):
        assert psutil.Process(helper).status() == psutil.STATUS_ZOMBIE


def test_a_command_for_each_case_gets_the_problem_as_one_argument():
    solver = ExternalSolver([sys.executable, "-c", "import sys; print(sys.argv[1:])", "{problem}"])
    assert solver.solve("R; echo $HOME").solution == "['R; echo $HOME']"


def test_a_benchmark_judges_answers_and_goes_on_past_a_command_that_cannot_start(peer, tmp_path):
    mute = "import time; print(file=open('starts', 'a'), flush=True); time.sleep(600)"
    solvers = {
        "absent": ExternalSolver("./no-such-solver --fast"),
        "mute": ExternalSolver(
            [sys.executable, "-c", mute], ready="Ready!", start_timeout=2, folder=tmp_path
        ),
        "peer": peer,
    }
    before = set(psutil.Process().children())
    rows = run_benchmark(
        Scrambles([1], 2), solvers, tmp_path / "out", wandb=WandbSettings(mode="disabled")
    ).rows
    assert [row["status"] for row in rows] == ["error"] * 4 + ["wrong"] * 2
    assert "cannot start ./no-such-solver" in rows[0]["error"]
    assert "was not ready in 2 s" in rows[3]["error"]
    assert (tmp_path / "starts").read_text() == "\n"
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"command": ""}, "needs a command"),
        ({"command": "a 'b"}, "cannot read the command"),
        ({"request": "solve"}, "a request with"),
        ({"answer": "("}, "answer is not a regular expression"),
        ({"timeout": 0}, "timeout must be"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        ExternalSolver(**{"command": "a"} | options)


@pytest.mark.parametrize("metric", ["qtm", "htm"])
@pytest.mark.slow
def test_the_configs_against_rob_twophase_speak_its_protocol_and_made_the_results(
    metric, tmp_path, monkeypatch
):
    """A stand-in prints what it prints, and has Kociemba's answers."""
    pytest.importorskip("kociemba")
    monkeypatch.chdir(tmp_path)
    (program := tmp_path / f"data/rob-twophase-{metric}/twophase").parent.mkdir(parents=True)
    program.write_text(f"""#!{sys.executable}
import kociemba
print("Loading tables ...")
while not print("Ready!", flush=True):
    moves = kociemba.solve(input().removeprefix("solve "))
    print("30.5ms")
    print(moves, "(%d)" % len(moves.split()))
""")
    program.chmod(0o755)
    config = ROOT / f"configs/benchmark/time/time-{metric}.yaml"
    results = run_config(config, out="out", limit=1, wandb_mode="disabled")
    assert [row["status"] for row in results.rows if row["solver"].startswith("rob")] == ["solved"] * 3
    assert {row["status"] for row in results.rows} == {"solved"}
    stored = Results.load(ROOT / f"experiments/results/time-{metric}.json")
    weights = [parameters_only(found.solvers[0]["fingerprint"]).split()[0] for found in (stored, results)]
    assert weights[0] == weights[1]
