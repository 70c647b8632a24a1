"""Look-ahead programs and plans must be found where they were planted, and only there."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import logsumexp
from torch import nn

from equisolve import InputError, probing
from equisolve.cayley import PairHeuristic, PairSettings, Puzzle
from equisolve.cube import parse_cube, structure
from equisolve.probing.programs.lookahead import GUIDE, LookAhead
from equisolve.probing.programs.reasons import reason_for
from equisolve.puzzles import CustomPuzzle
from tests.helpers import DropoutNetwork

WIDE = PairSettings(horizon=10, partners=6, singles=4)


class Planted(nn.Module):
    """It passes on what a function gives for the states, until its weights are reset."""

    probe_points = ("planted",)

    def __init__(self, function):
        super().__init__()
        self.function, self.planted = function, nn.Linear(12, 12, bias=False)
        nn.init.eye_(self.planted.weight)

    def forward(self, states):
        return self.planted(torch.tensor(self.function(states.numpy()), dtype=torch.float32))


def children(cube, states):
    return np.moveaxis(cube.moves[:, states], 0, -2)


def test_a_planted_look_ahead_is_recovered(cube):
    def worth(states):
        return 0.8 * structure.joined_pairs(states).sum(-1) + 0.3 * structure.at_home(states).sum(-1)

    def two_ahead(states):
        once = children(cube, states)
        twice = np.where(np.arange(12) == cube.inverse_moves[:, None], -np.inf, worth(children(cube, once)))
        return 1.5 * np.logaddexp(worth(once), logsumexp(twice, 2)) - 0.5 * worth(once)

    found = probing.explain_policy(probing.Subject(Planted(two_ahead)), ahead=2, states=150, scrambles=1)
    assert found.program.weights == pytest.approx([0.8, 0.3, 0, 0], abs=0.01)
    assert found.program.steps == pytest.approx([1, 1.5], abs=0.02)
    assert (found.explained, found.median) == pytest.approx((1, 1), abs=1e-3)
    assert (found.program.idle, found.by_idle) == pytest.approx((0, 0), abs=1e-6)
    one, two = found.by_ahead
    assert max(one["explained"], found.by_walk) < 0.9
    assert two["explained, untrained"] < 0.1
    assert max(found.by_score, key=lambda row: row["explained"])["score"] == "joined pairs"
    assert sum(row["states"] for row in found.by_depth) == found.held_out == 150 - found.fitted
    state = parse_cube("R U F D' B L")[None]
    logits = two_ahead(state)
    np.testing.assert_allclose(found.program(torch.tensor(state)), logits - logits.mean(), atol=0.05)


def test_a_planted_dislike_of_idle_moves_is_recovered(cube):
    edge = Puzzle("edge", dict(zip(cube.move_names, cube.moves, strict=True)), pieces=cube.pieces[8:10])
    planted = Planted(lambda states: -5 * (children(edge, states) == states[:, None]).all(2))
    found = probing.explain_policy(probing.Subject(planted, puzzle=edge), ahead=1, states=44, scrambles=1)
    assert (found.program.idle, found.explained, found.by_idle) == pytest.approx((-5, 1, 1), abs=1e-3)


def test_noise_is_not_explained_on_held_out_states():
    noise = Planted(lambda states: np.sin(states @ np.arange(240.0).reshape(20, 12) ** 2))
    found = probing.explain_policy(probing.Subject(noise), ahead=8, width=2, states=16, scrambles=1)
    assert found.explained < 0  # which it never is on the fitted states


@pytest.mark.slow
def test_a_program_explains_half_of_the_default_model():
    found = probing.explain_policy(probing.Subject(), ahead=4, width=16, states=220, scrambles=8)
    assert found.explained > 0.5 > found.by_ahead[0]["explained"]
    assert found.by_ahead[-1]["solves"] > 0


@pytest.mark.parametrize("compiled", [True, False])
def test_a_narrow_look_ahead_keeps_the_best_sequences(cube, monkeypatch, compiled):
    monkeypatch.setattr("equisolve.probing.programs.lookahead.available", lambda: compiled)
    state, wide = parse_cube("R U F D' B L U2 R"), PairHeuristic(cube, WIDE)
    [*_, narrow], [*_, every] = (LookAhead(cube, width).levels(state[None], 2) for width in (3, 12))
    assert np.isfinite(every.unused).sum() == 12 * 11
    np.testing.assert_allclose(
        every.heuristics[..., 1], wide.scores(every.states) - wide.scores(state), atol=1e-3
    )
    kept, offered = (np.sort(level.heuristics @ GUIDE[2:] + level.unused) for level in (narrow, every))
    np.testing.assert_allclose(kept, offered[..., -3:], atol=1e-4)


def test_a_reason_names_the_pairs_that_a_move_keeps_parts_and_joins(cube):
    program, state = probing.Program(LookAhead(cube, 8), GUIDE, np.ones(4)), parse_cube("R U")
    slots = np.take(structure.NAMES, structure.slots(state))

    def joined(moves):
        held = structure.joined_pairs(cube.play(state, cube.indices(moves.split())))
        return {tuple(slots[pair]) for pair in structure.PAIRS[held]}

    right, wrong = (reason_for(program, state, move) for move in cube.indices(["U'", "F"]))
    assert (right.sequence, right.preferred, wrong.preferred) == (["U'", "R'"], "U'", "U'")
    assert (set(right.kept), right.parted) == (joined(""), [])
    for after, pairs in ((1, joined("U'") - joined("")), (2, joined("U' R'") - joined("U'"))):
        assert {(a, b) for a, b, moves in right.joins if moves == after} == pairs != set()
    assert set(wrong.parted) == joined("") - joined("F") != set()


def test_a_statement_names_a_planted_outlook(cube):
    near, wide = PairHeuristic(cube, PairSettings(8, 2, 0)), PairHeuristic(cube, WIDE)

    def leads(states):
        worth = 2 * near.scores(children(cube, states)) + wide.scores(children(cube, states))
        return worth - worth.mean(1, keepdims=True)

    subject = probing.Subject(Planted(leads))
    [found] = probing.find_statements(subject, [("planted", *cube.indices(["R"]))], states=200).values()
    assert (found.text, found.r2) == (
        "rises with the outlook of R (1 move ahead)",
        pytest.approx(1, abs=1e-3),
    )
    fresh = subject.deep_states(5, 10, 1)
    np.testing.assert_allclose(found.predict(cube, fresh), leads(fresh)[:, cube.indices(["R"])[0]], atol=0.2)


class Planner(nn.Module):
    """It is told the walk's next four moves. One layer holds them among unused units; the next keeps two."""

    probe_points = ("early", "late")

    def __init__(self):
        super().__init__()
        self.early, self.late, self.told = nn.Identity(), nn.Identity(), {}

    def forward(self, states):
        moves = torch.tensor([self.told.get(row.tobytes(), [0] * 4) for row in states.numpy()])
        plan = self.early(nn.functional.pad(nn.functional.one_hot(moves, 12).flatten(1).float(), (0, 600)))
        return self.late(plan[:, :24].clone())[:, :12]


def test_a_planted_plan_is_read_and_patched(cube, monkeypatch):
    subject = probing.Subject(Planner())
    walks = subject.walks(26 * 400, 0)
    planned = torch.column_stack([walks.moves, walks.later[:, :3].clamp(0)]).tolist()
    subject.network.told = {
        row.tobytes(): four for row, four in zip(walks.states.numpy(), planned, strict=True)
    }
    monkeypatch.setattr(subject, "walks", lambda *_: walks)
    plan = probing.find_plan(subject, control=probing.Subject(DropoutNetwork(cube)), states=4400)
    early, late, given, control = plan.readings
    assert [row["source"] for row in plan.readings] == ["network", "network", "input", "control"]
    assert min(row[move] for row in (early, late) for move in ("first", "second")) > 0.95
    assert min(early["third"], early["fourth"]) > 0.95
    assert max(late["third"], late["fourth"], given["second"], control["second"]) < 0.2
    [row] = plan.patches
    assert min(row["second follows"], row["first stays"], row["first stays, other first"]) > 0.9
    assert row["second follows, random"] < 0.2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ahead": 17}, "ahead from 1 to 16"),
        ({"width": 0}, "width is from 1"),
        ({"states": 10**6}, "the limit is"),
    ],
)
def test_limits(cube, options, message):
    with pytest.raises(InputError, match=message):
        probing.explain_policy(probing.Subject(DropoutNetwork(cube)), **options)


def test_a_directed_puzzles_program_plays_only_its_listed_moves():
    puzzle = CustomPuzzle("lx", {"L": "(0 1 2 3 4 5)", "X": "(0 1)"}, directed=True)
    subject = probing.Subject(DropoutNetwork(puzzle), puzzle=puzzle)
    program = probing.explain_policy(subject, ahead=4, width=4, states=44, scrambles=1).program
    state = puzzle.play(puzzle.solved, puzzle.indices(["L"]))
    assert program(torch.tensor(state[None])).isfinite()[0].tolist() == [
        name in "LX" for name in puzzle.move_names
    ]
    for move in puzzle.listed:
        assert set(replace(program, weights=GUIDE).best_sequence(state, move)) <= set(puzzle.listed)


def test_too_many_moves_are_refused():
    swaps = CustomPuzzle("swaps", {f"s{a}-{b}": f"({a} {b})" for a in range(24) for b in range(a)})
    with pytest.raises(InputError, match="swaps has 276 moves, over a look-ahead's 256"):
        LookAhead(swaps, 1)


def test_a_control_of_another_puzzle_is_refused(cube):
    ring = Puzzle("ring", {"turn": [1, 2, 0], "back": [2, 0, 1]})
    control = probing.Subject(DropoutNetwork(ring), puzzle=ring)
    with pytest.raises(InputError, match="the control solves ring, not cube-qtm"):
        probing.find_plan(probing.Subject(DropoutNetwork(cube)), control=control)
