"""An answer is reused only by the solver that gave it, and only if it is as it was written."""

import json
import shutil
import sys

import pytest

from equisolve import InputError, cube, puzzles
from equisolve.benchmark import Case, Entry, ExternalSolver, WandbSettings, run_benchmark
from equisolve.cube.benchmark import CubeNetwork, Scrambles
from equisolve.models import PuzzlePolicy, load_model
from equisolve.puzzles.benchmark import PuzzleNetwork, PuzzleScrambles
from equisolve.storage.tensors import weights_checksum
from tests.benchmark.test_runner import Doubler, Doubling
from tests.helpers import ROOT

pytestmark = pytest.mark.usefixtures("rough_figures")

OFF = WandbSettings(mode="disabled")


class Holder:
    """A user's solver, which has no fingerprint of its own."""

    def __init__(self, network):
        self.parts = {"network": network}

    def solve(self, problem):
        return cube.solve(problem, model=self.parts["network"], greedy=True).solution


@pytest.mark.parametrize("make", [lambda network: cube.Solver(network, greedy=True), Holder])
def test_another_network_under_the_same_name_gives_its_own_answers(tmp_path, make):
    networks = PuzzlePolicy(cube.Cube(), widths=[2]), load_model("cube-48").network
    runs = [run_benchmark(Scrambles([6], 10), {"m": make(n)}, tmp_path, wandb=OFF) for n in networks]
    assert [results.summary()[0]["solved"] for results in runs] == [0, 1]


def test_equal_weights_with_another_activation_are_another_network(cube):
    relu, silu, same = (PuzzlePolicy(cube, widths=[2], activation=a) for a in ("relu", "silu", "relu"))
    for other in (silu, same):
        other.load_state_dict(relu.state_dict(), strict=False)
    assert weights_checksum(same) == weights_checksum(relu) != weights_checksum(silu)


def test_no_flipped_bit_in_a_journal_changes_a_result(tmp_path):
    def outcome():
        results = run_benchmark(Doubling(), {"d": Doubler()}, tmp_path, limit=2, wandb=OFF)
        return [(row["status"], row["solution"], row["nodes"]) for row in results.rows]

    expected, journal = outcome(), tmp_path / "journal.jsonl"
    whole = journal.read_bytes()
    for place in range(0, len(whole), 3):
        journal.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :])
        assert outcome() == expected, place


@pytest.mark.parametrize("make", [CubeNetwork, lambda **options: PuzzleNetwork("cube-qtm", **options)])
def test_a_problem_that_a_network_cannot_read_is_invalid_and_the_rest_go_on(tmp_path, make):
    class Mixed(Scrambles):
        def cases(self):
            return [Case("bad", "R Q"), Case("good", "R U")]

    solver = make(greedy=True, batch_size=2)
    bad, good = run_benchmark(Mixed([1], 2), {"n": solver}, tmp_path, wandb=OFF).rows
    assert (bad["status"], good["status"]) == ("invalid", "solved")
    assert "'Q'" in bad["error"]


def test_a_solvers_name_stays_text_in_the_table(tmp_path):
    run_benchmark(Doubling(), {"$x$ ~~y~~": Doubler()}, tmp_path, wandb=OFF)
    assert r"\$x\$ \~\~y\~\~" in (tmp_path / "table.md").read_text()
    assert json.loads((tmp_path / "results.json").read_text())["solvers"][0]["name"] == "$x$ ~~y~~"


def reuses(capsys, cases, solvers, out):
    """Whether a benchmark takes any answer from its journal."""
    capsys.readouterr()
    run_benchmark(cases, solvers, out, wandb=OFF)
    return "reusing" in capsys.readouterr().err


def test_a_beam_that_switches_does_not_get_the_answers_of_one_that_does_not(tmp_path, capsys):
    solvers = [CubeNetwork("cube-24", beam=4, table_depth=0, switching=share) for share in (0, None, 0)]
    assert [reuses(capsys, Scrambles([2], 1), {"b": s}, tmp_path) for s in solvers] == [False, False, True]


@pytest.fixture
def ring(tmp_path):
    return shutil.copytree(ROOT / "tests/data/formats/v1/ring", tmp_path / "ring")


def rename_moves(path):
    path.write_text(path.read_text().replace("{a:", "{x:").replace(" b:", " y:").replace(" c:", " z:"))


def ring_answers(ring, out):
    file = str(ring / "ring.yaml")
    solver = PuzzleNetwork(file, str(ring / "model.safetensors"), table_depth=3)
    return run_benchmark(PuzzleScrambles(file, [2], 4), {"net": solver}, out, wandb=OFF).rows


def test_answers_are_found_again_after_moves_are_renamed(ring, tmp_path):
    before = ring_answers(ring, tmp_path / "out")
    assert ring_answers(ring, tmp_path / "out") == before
    rename_moves(ring / "ring.yaml")
    after = ring_answers(ring, tmp_path / "out")
    assert {row["status"] for row in after} == {"solved"}
    assert [row["solution"] for row in after] != [row["solution"] for row in before]


@pytest.mark.parametrize("opened", [False, True])
def test_so_are_those_of_a_journal_that_records_no_content(ring, tmp_path, opened):
    stored = ROOT / "tests/data/formats/v3/ring-benchmark"
    out = shutil.copytree(stored, tmp_path / "out")
    if opened:
        assert ring_answers(ring, out) == json.loads((stored / "results.json").read_text())["rows"]
    rename_moves(ring / "ring.yaml")
    assert {row["status"] for row in ring_answers(ring, out)} == {"solved"}


def test_a_solvers_content_covers_its_chain_and_its_seed():
    def key(moves, seed=0):
        return puzzles.Solver(chain=puzzles.Chain("cube2", [moves]), seed=seed).content_key

    assert key("U R2") == key("U R2")
    assert len({key("U R2"), key("U F2"), key("U R2", 1)}) == 3


def test_a_file_that_a_solver_names_is_known_by_its_content(tmp_path, capsys):
    script, found = tmp_path / "s.py", []
    for text in ("print(2)", "print(2)", "print(4)"):
        script.write_text(text)
        external = ExternalSolver([sys.executable, "s.py", "{problem}"], folder=str(tmp_path))
        own = Entry("own", Doubler(), settings={"table": str(script)})
        found += [reuses(capsys, Doubling(), [one], tmp_path / "out") for one in (own, Entry("e", external))]
    assert found == [False, False, True, True, False, False]


def test_our_classes_may_move_but_a_users_namesakes_differ(tmp_path, capsys):
    paths = ("equisolve.here.Beam", "equisolve.there.deeper.Beam", "mine.Beam", "yours.Beam")
    entries = [Entry("s", Doubler(), settings={"class_path": path}) for path in paths]
    assert [reuses(capsys, Doubling(), [one], tmp_path) for one in entries] == [False, True, False, False]


def test_a_chain_is_searched_across_its_stages_by_default():
    assert PuzzleNetwork(chain="two-phase", table_depth=1).fingerprint.endswith("across")


def test_a_rerun_leaves_no_differences_of_solvers_that_are_gone(tmp_path):
    for names in ("ab", "a"):
        run_benchmark(Doubling(), {name: Doubler() for name in names}, tmp_path, wandb=OFF)
    assert not (tmp_path / "differences.md").exists()


@pytest.mark.parametrize("name", ["results.json", "journal.jsonl", "table.md", "length_vs_nodes.png"])
def test_a_benchmark_replaces_no_file_of_a_users(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        run_benchmark(Doubling(), {"d": Doubler()}, tmp_path, wandb=OFF, restart=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
