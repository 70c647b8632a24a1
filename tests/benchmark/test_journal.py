"""An answer is reused only by the solver that gave it, and only if it is as it was written."""

import json

import pytest

from equisolve import cube
from equisolve.benchmark import Case, WandbSettings, run_benchmark
from equisolve.cube.benchmark import CubeNetwork, Scrambles
from equisolve.models import PuzzlePolicy, load_model
from equisolve.puzzles.benchmark import PuzzleNetwork
from equisolve.storage.tensors import weights_checksum
from tests.benchmark.test_runner import Doubler, Doubling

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
