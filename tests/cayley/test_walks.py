import re

import numpy as np
import pytest
from scipy import stats

from equisolve.cayley import NonCancellingWalks, RestartWalks, seeded_generator
from equisolve.cayley.cancelling import cancelling_automaton
from equisolve.cube import Cube


@pytest.mark.parametrize("metric", ["qtm", "htm"])
def test_no_run_on_one_axis_could_be_shorter(metric):
    cube = Cube(metric)
    for walk in NonCancellingWalks(30)(cube, 9000, seeded_generator(0)).moves.view(-1, 30).tolist():
        text = "".join(cube.move_names[move] for move in walk)
        for run in re.findall("(?:[UD]['2]?)+|(?:[RL]['2]?)+|(?:[FB]['2]?)+", text):
            for face in "URFDLB":
                turns = re.findall(f"{face}['2]?", run)
                assert len(turns) <= 1 or (metric == "qtm" and turns == [turns[0]] * 2)


def test_only_wasteful_moves_are_forbidden(cube):
    automaton, context = cancelling_automaton(cube.moves), 0
    allowed = []
    for move in cube.indices(["U", "D", "U", "D", "R"]):
        context = automaton[context, move]
        allowed.append(int((automaton[context] >= 0).sum()))
    assert allowed == [11, 10, 9, 8, 11]


def test_moves_are_equally_likely(cube):
    moves = NonCancellingWalks(22)(cube, 22_000, seeded_generator(0)).moves
    assert stats.chisquare(moves.bincount()).pvalue > 0.001


def test_restart_depths_are_geometric(cube):
    depths = RestartWalks(0.05)(cube, 100_000, seeded_generator(0)).depths.numpy()
    for depth in (1, 10, 30):
        assert np.mean(depths == depth) == pytest.approx(0.05 * 0.95 ** (depth - 1), rel=0.1)


def test_thinning_keeps_labels_and_makes_shallow_depths_rare(cube):
    states, moves, depths, later = NonCancellingWalks(12, shallow=8)(cube, 12_000, seeded_generator(0))
    counts = depths.bincount().tolist()
    assert 0 < counts[1] < counts[4] < counts[6] < counts[8] == pytest.approx(counts[12], rel=0.1)
    assert counts[4] / counts[8] == pytest.approx(0.3, abs=0.08)
    for row in (depths == 4).nonzero()[:20, 0]:
        assert cube.is_solved(cube.play(states[row].numpy(), [moves[row], *later[row, :3]]))
