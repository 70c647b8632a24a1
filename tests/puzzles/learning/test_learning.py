"""Choosing stages, and `puzzle learn` from end to end."""

import json
import math
import subprocess
import sys
import time
from dataclasses import replace
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from lightning.pytorch.callbacks import Timer
from sympy.combinatorics import Permutation, PermutationGroup

from equisolve import InputError
from equisolve.models import load_model
from equisolve.puzzles import Chain, CustomPuzzle, Solver, learn, load_chain, load_puzzle, random_states
from equisolve.puzzles.learning import learner, rounds, start, trials
from equisolve.puzzles.learning.cuts import Chooser
from equisolve.puzzles.learning.deadline import Deadline
from equisolve.puzzles.learning.folder import load_solver, save_solver
from equisolve.puzzles.learning.lattice import Lattice
from equisolve.puzzles.learning.piece_stage import choose_pieces
from equisolve.puzzles.learning.report import draw_stages, settled_text, solver_text
from equisolve.puzzles.learning.rounds import duration
from equisolve.puzzles.methods.pairs import PartsMethod
from equisolve.puzzles.methods.stages import StagesMethod
from equisolve.puzzles.notation.text import state_text
from equisolve.puzzles.stages.coset_puzzle import products
from equisolve.solving import Attempt
from equisolve.storage.folders import lock_folder
from tests.helpers import relabelled

ROW = "moves: {" + ", ".join(f"{name}: ({i} {i + 1})" for i, name in enumerate("abcdef")) + "}"
RING = (
    "moves: {"
    + ", ".join(f"{n}: ({i} {(i + 1) % 16} {(i + 2) % 16})" for i, n in enumerate("abcdefghijklmnop"))
    + "}"
)


def chosen(puzzle, seconds):
    chooser = Chooser(Lattice(puzzle))
    chooser.explore(seconds, math.inf, lambda: None)
    return chooser.choose(seconds, math.inf)


def test_subgroups_have_sympys_orders_and_hold_every_move_that_they_can():
    lattice = Lattice(load_puzzle("cube-qtm"))
    for exponents in lattice.proposals():
        lattice.add(exponents)
    assert {1, 663_552, 73_483_200, 19_508_428_800} < {found.states for found in lattice.subgroups.values()}
    for found in [found for found in lattice.subgroups.values() if 1 < found.states < 10**11][:8]:
        generators = products(
            lattice.puzzle, Chain(lattice.puzzle, [lattice.words(found.exponents)]).groups[1]
        )
        group = PermutationGroup([Permutation(move.tolist()) for move in generators])
        assert group.order() == found.states
        for base, exponent in zip(lattice.bases, found.exponents, strict=True):
            assert group.contains(Permutation(lattice.puzzle.moves[base].tolist())) == (exponent == 1)


def test_growth_agrees_with_the_cubes_known_branching():
    assert Lattice(load_puzzle("cube-qtm")).top.growth == pytest.approx(9.374, rel=0.02)


@pytest.mark.parametrize("seconds", [1, 59, 137, 3600, 90_061, 60 * start.MAX_MINUTES])
def test_lightning_reads_a_stages_time(seconds):
    assert Timer(duration(seconds)).time_remaining() == seconds


@pytest.mark.parametrize(("until", "left"), [(1000, 100), (40, 40), (-5, 1)])
def test_a_deadline_shortens_a_run_but_leaves_it_a_second(until, left, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 0)
    Deadline(until).on_train_batch_start(SimpleNamespace(callbacks=[timer := Timer(duration(100))]))
    assert timer.time_remaining() == left


def test_workers_get_even_queues_and_ranks_get_a_process(monkeypatch):
    commands = []
    monkeypatch.setattr(rounds, "worker_count", lambda: 2)
    monkeypatch.setattr(rounds, "run_commands", lambda words: [commands.extend(words)])
    assert rounds.train_round("abc", [1, 5, 3], ["--trainer.devices=2"], 60, int) == [15, 60, 45]
    assert [words[2:4] for words in commands] == [
        [f"--config={name}", f"--trainer.max_time={duration(seconds)}"]
        for name, seconds in zip("bca", (60, 45, 15), strict=True)
    ]


@pytest.mark.slow
def test_shards_train_their_own_stages_and_a_merge_trains_only_what_is_missing(run, monkeypatch):
    def models(folder):
        return [
            stage.model and Path(folder, stage.model).read_bytes() for stage in load_solver(folder).stages
        ]

    monkeypatch.setattr(learner, "walk_length", lambda *args: 6)
    Path("row.yaml").write_text(ROW)
    Path("chain.yaml").write_text("{puzzle: row.yaml, subgroups: [a b c d e, a b c d]}")
    words = ["puzzle", "learn", "--minutes=1", "--wandb.mode=disabled", "--trainer.max_steps=1"]
    assert "one chain" in run(*words, "--puzzle=row.yaml", "--out=b", "--shard=1/3")[2]
    status, out, _ = run(*words, "--chain=chain.yaml", "--out=a", "--shard=0/3")
    assert (status, out.count("another shard"), "--merge" in out) == (0, 2, True)
    run(*words, "--chain=a/chain.yaml", "--out=b", "--shard=1/3")
    (first, *rest), (before, second, after) = models("a"), models("b")
    assert [*rest, before, after] == [None] * 4

    assert run(*words, "--out=a", "--merge", "b")[0] == 0
    assert (models("a")[:2], all(models("a"))) == ([first, second], True)
    Path("b/chain.yaml").write_text("{puzzle: puzzle.json, subgroups: [a b]}")
    assert "another chain" in run(*words, "--out=c", "--merge", "a", "b")[2]
    assert "solver.json" in run(*words, "--out=c", "--merge", "nowhere")[2]


@pytest.mark.slow
def test_more_time_gives_fewer_stages_whatever_the_numbering():
    puzzle = relabelled(load_puzzle("megaminx"), 0)
    assert len(chosen(puzzle, 300)) > len(chosen(puzzle, 100_000)) > 0
    assert chosen(load_puzzle("cube-qtm"), 600) == []


def test_a_stage_says_and_draws_what_it_settles(tmp_path):
    chain = Chain("cube-qtm", ["R U F"])
    assert settled_text(chain.puzzle, chain.puzzle.moves, chain.stages[0].subgroup).startswith(
        "1 with 3 stickers, 3 with 2 stickers"
    )
    other = relabelled(load_puzzle("megaminx"), 0)
    draw_stages(tmp_path / "known.png", other, Chain(other, [other.move_names[:3]]))
    ring = CustomPuzzle("ring", {"a": "(0 1 2)"})
    draw_stages(tmp_path / "unknown.png", ring, Chain(ring, []))
    assert [path.name for path in tmp_path.iterdir()] == ["known.png"]


def test_a_small_puzzle_needs_no_network_and_its_chain_can_be_edited(run):
    Path("row.yaml").write_text(ROW)
    status, out, _ = run("puzzle", "learn", "--puzzle=row.yaml", "--minutes=0.5")
    assert (status, "5,040" in out, "a table" in out) == (0, True, True)
    solve = ("puzzle", "solve", "--model=runs/row.yaml", "--json", "= 6 5 4 3 2 1 0")
    assert json.loads(run(*solve)[1]).items() >= {"moves": 21, "method": "table"}.items()

    chain = Path("runs/row.yaml/chain.yaml")
    chain.write_text(chain.read_text().replace("[]", "[a b c]"))
    assert "stage 1 is not trained yet" in run(*solve)[2]
    stages = json.loads(run("puzzle", "learn", "--out=runs/row.yaml", "--json")[1])["stages"]
    assert [stage["index"] for stage in stages] == ["210", "24"]
    assert json.loads(run(*solve)[1])["method"] == "stages"


def test_a_folder_serves_the_same_puzzle_in_another_numbering_and_no_other(tmp_path):
    (tmp_path / "row.yaml").write_text(ROW)
    folder, other = (
        learn(tmp_path / "row.yaml", out=tmp_path / "out").folder,
        relabelled(load_puzzle(tmp_path / "row.yaml"), 0),
    )
    assert (
        Solver(other, folder).solve(state_text(other, random_states(other, 1, seed=0)[0])).status == "solved"
    )
    with pytest.raises(InputError, match="whose rules differ"):
        learn("cube2", out=folder)
    (folder / "solver.json").write_text((folder / "solver.json").read_text().replace("5040", "5041"))
    with pytest.raises(InputError, match="damaged"):
        Solver(model=folder)


@pytest.mark.parametrize("name", ["puzzle.json", "chain.yaml", "solver.json", "stages.png"])
def test_a_users_files_are_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text(ROW)
    with pytest.raises(InputError, match=f"holds {name}"):
        learn(tmp_path / name, out=tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: ROW}


def test_a_folder_keeps_its_edited_chain_and_has_one_writer(tmp_path):
    (tmp_path / "row.yaml").write_text(ROW)
    out = learn(tmp_path / "row.yaml", out=tmp_path / "out").folder
    (chain := out / "chain.yaml").write_text(edited := "puzzle: puzzle.json\nsubgroups: [a b c]  # mine\n")
    assert len(learn(chain=chain, out=out).stages) == 2
    with pytest.raises(InputError, match="no smaller"):
        learn(chain=Chain(tmp_path / "row.yaml", ["a b c d e f"]), out=out)
    with lock_folder(out), pytest.raises(InputError, match="in use"):
        learn(out=out)
    assert chain.read_text() == edited


def test_a_folder_takes_new_names_of_moves_and_colours(tmp_path):
    def row(names, goal):
        return CustomPuzzle("row", {name: f"({i} {i + 1})" for i, name in enumerate(names)}, goal=goal)

    before = learn(chain=Chain(row("abcd", "01234"), [["a b", "b c"]]), out=tmp_path)
    after = learn(row("dxya", "pqrst"), out=tmp_path)
    assert [stage.fingerprint for stage in after.stages] == [stage.fingerprint for stage in before.stages]
    assert after.stages[1].moves == ("d·x", "x·y")
    assert Solver(model=tmp_path).solve("= p q r t s").solution == "a"
    with pytest.raises(InputError, match=r"chain\.yaml solves row, not cube2"):
        Solver("cube2", tmp_path)


@pytest.mark.parametrize(
    "moves",
    [
        {"generators": {"L": [1, 2, 3, 0], "X": [1, 0, 2, 3]}},
        {"generators": [[1, 2, 3, 0], [1, 0, 2, 3]], "generator_names": ["L", "X"]},
    ],
)
def test_a_folder_remembers_which_inverses_a_definition_lacks(tmp_path, moves):
    (tmp_path / "lx.json").write_text(json.dumps(moves))
    puzzle = load_puzzle(tmp_path / "lx.json")
    stored = load_chain(learn(puzzle, out=tmp_path / "out").folder / "chain.yaml").puzzle
    assert stored.unlisted_moves == puzzle.unlisted_moves != set()
    assert stored.fingerprint == puzzle.fingerprint


def test_many_independent_parities_give_a_usable_solver(tmp_path):
    flips = CustomPuzzle("flips", {f"m{i}": f"({2 * i} {2 * i + 1})" for i in range(12)}, pieces="auto")
    assert learn(flips, out=tmp_path).solved == 1
    assert Solver(model=tmp_path).solve(" ".join(flips.move_names)).moves == 12


def test_a_busy_machine_changes_neither_the_plan_nor_the_verdict(tmp_path, monkeypatch):
    lrx = CustomPuzzle("lrx", {"L": "(0 1 2 3 4 5 6 7)", "X": "(0 1)"})
    monkeypatch.setattr(time, "perf_counter", count(step=10.0).__next__)
    solver = learn(lrx, minutes=1, out=tmp_path)
    [stage] = solver.stages
    assert (stage.method, stage.solved, solver.solved, stage.length) == ("table", 1, 1, solver.length)
    assert "weak" not in solver_text(replace(solver, solved=0.5))


def test_training_gets_its_share_after_a_slow_set_up(tmp_path, monkeypatch):
    def train_round(configs, shares, settings, seconds, tick):
        raise TimeoutError(seconds)

    (tmp_path / "ring.yaml").write_text(RING)
    monkeypatch.setattr(learner, "train_round", train_round)
    monkeypatch.setattr(learner, "try_untrained", lambda *args: None)
    monkeypatch.setattr(learner, "walk_length", lambda *args: 26)
    monkeypatch.setattr(time, "perf_counter", count(step=100.0).__next__)
    with pytest.raises(TimeoutError, match=r"^18\.0$"):
        learn(chain=Chain(tmp_path / "ring.yaml", []), minutes=1, out=tmp_path / "out")
    with pytest.raises(InputError, match="share weights"):
        learn(out=tmp_path / "out", dense=True)


@pytest.mark.parametrize("minutes", [0, -1, math.nan, math.inf])
def test_a_bad_budget_is_refused(minutes, tmp_path):
    with pytest.raises(InputError, match="minutes must be"):
        learn("cube2", minutes=minutes, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_killed_run_stops_its_training_and_then_resumes(tmp_path):
    (tmp_path / "ring.yaml").write_text(RING)
    out, command = tmp_path / "out", [sys.executable, "-m", "equisolve", "puzzle", "learn"]
    words = [f"--puzzle={tmp_path / 'ring.yaml'}", f"--out={out}", "--minutes=5", "--checkpoint_seconds=1"]
    child = psutil.Popen(
        [*command, *words, "--wandb.mode=disabled", "--workers=2"], stderr=subprocess.DEVNULL
    )
    while not list(out.glob("runs/*/last.ckpt")):
        assert child.poll() is None
        time.sleep(0.2)
    workers = child.children(recursive=True)
    assert len(workers) >= 2
    child.kill()
    child.wait()
    while any(worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE for worker in workers):
        time.sleep(0.2)
    assert load_solver(out).unfinished[0] == 5

    solver = learn(out=out, minutes=2, settings=["--wandb.mode=disabled", "--trainer.max_steps=150"])
    records = [load_model(out / stage.model).record for stage in solver.stages if stage.model]
    assert any(record["parent"] for record in records)
    assert (solver.unfinished, len(load_chain(out / "chain.yaml").stages)) == (None, len(solver.stages))
    ring = load_puzzle(tmp_path / "ring.yaml")
    result = Solver(ring, out, method="network").solve(state_text(ring, random_states(ring, 1, seed=0)[0]))
    assert (result.status, np.sign(result.nodes)) == ("solved", 1)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["ring.yaml", "cube-qtm"])
def test_one_network_learns_a_whole_puzzle(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("equisolve.puzzles.learning.trials._SECOND_WIDTH", 8)  # three steps teach nothing
    Path("ring.yaml").write_text(RING)
    settings = ["--wandb.mode=disabled", "--trainer.max_steps=3"]
    [stage] = learn(chain=Chain(source, []), minutes=1, out="out", settings=settings).stages
    assert load_model(Path("out", stage.model), puzzle=load_puzzle(source)).record["samples"] > 0


@pytest.mark.parametrize(
    ("learned", "patient", "leads", "alone", "length"),
    [
        ([20] * 6, [25, 28], True, True, 20),
        ([20] * 5 + [None], [25, 28], True, False, 21.7),
        ([20] * 6, [19, 28], True, False, 20),
        ([20] * 6, [16, 28], False, False, 30),
        ([30] * 6, None, False, False, 30),
        ([20, 20] + [None] * 4, None, False, False, 30),
    ],
)
def test_stages_lead_only_if_they_beat_the_untrained_solver(
    learned, patient, leads, alone, length, monkeypatch
):
    monkeypatch.setattr(trials, "try_untrained", lambda _, seconds, count: {5: patient}[seconds])
    expected = {"solved": 1, "length": length, "untrained": 30, "leads": leads, "alone": alone}
    assert trials.verdict(None, learned, [30] * 6, 0.5) == expected


@pytest.mark.parametrize(("untrained", "limits"), [(30, ["seconds"] * 3), (None, ["seconds"] * 6 + ["beam"])])
def test_a_trial_soon_gives_up_on_hopeless_stages(untrained, limits, monkeypatch):
    def failing(*_, method, **limit):
        return SimpleNamespace(solve=lambda _: asked.extend(limit) or SimpleNamespace(moves=None))

    asked = []
    monkeypatch.setattr(trials, "Solver", failing)
    assert trials.try_learned(CustomPuzzle("ring", {"a": "(0 1 2)"}), None, 1, [untrained] * 6) == [None] * 6
    assert asked == limits


@pytest.mark.slow
def test_after_a_narrow_win_both_solvers_run_and_the_shorter_answer_counts(tmp_path, monkeypatch):
    def answer(name, extra):
        def solve(self, problem, budget):
            budgets[name] = budget.left()
            return Attempt([0] * (1 + 2 * extra), 7, details={"method": name})

        return solve

    budgets, row = {}, CustomPuzzle("row", {"a": "(0 1)", "b": "(1 2)"})
    save_solver(replace(learn(chain=Chain(row, ["a"]), out=tmp_path), alone=False))
    monkeypatch.setattr("equisolve.puzzles.methods.table.TableMethod.applies", lambda *_: False)
    monkeypatch.setattr(PartsMethod, "load", lambda *_: None)
    for winner in ("stages", "pairs"):
        monkeypatch.setattr(StagesMethod, "solve", answer("stages", winner != "stages"))
        monkeypatch.setattr(PartsMethod, "solve", answer("pairs", winner != "pairs"))
        result = Solver(model=tmp_path, seconds=1000).solve("a")
        assert (result.method, result.solution, result.nodes) == (winner, "a", 14)
        assert budgets["stages"] <= 150 < budgets["pairs"]


@pytest.mark.slow
def test_more_time_gives_a_stage_more_pieces():
    cube = load_puzzle("cube4")
    assert choose_pieces(cube, 1, skill=0.2) is None
    few, more = (len(choose_pieces(cube, seconds, skill=1).pieces) for seconds in (5, 5000))
    assert few < more < len(cube.pieces)


@pytest.mark.slow
def test_a_stage_of_some_pieces_always_solves_and_a_weak_one_yields_to_the_untrained_solver(tmp_path):
    cube = load_puzzle("cube-qtm")
    edge = next(piece[0] for piece in cube.pieces if len(piece) == 2)
    (tmp_path / "edges.yaml").write_text(f"{{puzzle: cube-qtm, subgroups: [], pieces: [{edge}]}}")
    settings = ["--wandb.mode=disabled", "--trainer.max_steps=3"]
    learned = learn(chain=tmp_path / "edges.yaml", minutes=1, out=tmp_path / "out", settings=settings)
    [stage], [state] = learned.stages, random_states(cube, 1, seed=0)
    assert (int(stage.index), learned.solved, learned.leads) == (math.factorial(12) * 2**11, 1, False)
    assert Solver(model=learned.folder, beam=64).solve(state).method in ("network+formulas", "formulas")
    assert Solver(model=learned.folder).solve(state).solution == Solver(cube).solve(state).solution
    assert "--method network" in solver_text(learned)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("[], pieces: [54]", "from 0 to 53"),
        ("[], pieces: 3", "a list of positions"),
        ("[U], pieces: [0]", "either"),
    ],
)
def test_bad_pieces_are_refused(tmp_path, text, error):
    (tmp_path / "chain.yaml").write_text(f"{{puzzle: cube-qtm, subgroups: {text}}}")
    with pytest.raises(InputError, match=error):
        load_chain(tmp_path / "chain.yaml")


@pytest.mark.slow
def test_a_bad_training_setting_is_reported_in_one_line(run):
    Path("ring.yaml").write_text(RING)
    status, _, err = run("puzzle", "learn", "--puzzle=ring.yaml", "--minutes=0.3", "--trainer.nonsense=1")
    assert status == 2
    assert "nonsense" in err.splitlines()[-1]
