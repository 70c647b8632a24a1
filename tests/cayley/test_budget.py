"""Time budgets, on a clock that only the predictor moves."""

import time

import pytest
import torch

from equisolve import InputError, cube as cubes, puzzles
from equisolve.cayley import Beam, Greedy, as_predictor, search
from equisolve.cayley.predictors import CheckedPredictor
from equisolve.cayley.searches.beam import _detour, _length_step
from equisolve.cube import parse_cube, random_states
from equisolve.models import load_model
from equisolve.puzzles import load_puzzle
from equisolve.puzzles.methods.lists import OVERTIME
from equisolve.puzzles.shortening.syllables import Syllables
from equisolve.symmetry.membership import StabiliserChain
from tests.helpers import SOLVED, SUPERFLIP, exact_distances, necklace, scrambled, torus


class Clock:
    now = 0.0

    def slow(self, source, pace=lambda: 1e-3):
        """A predictor that takes so many seconds for each state."""
        predictor = as_predictor(load_model(source).network if isinstance(source, str) else source)

        def predict(states):
            self.now += pace() * len(states)
            return predictor(states)

        return predict


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(time, "perf_counter", lambda: clock.now)
    return clock


@pytest.fixture
def slow_networks(clock, monkeypatch):
    """Makes every network take so many seconds for each state."""

    def slow(pace, evaluate=CheckedPredictor.__call__):
        def call(self, states):
            clock.now += pace * len(states)
            return evaluate(self, states)

        monkeypatch.setattr(CheckedPredictor, "__call__", call)
        monkeypatch.setattr(CheckedPredictor, "kernel_for", lambda *_: None)

    return slow


def test_more_time_buys_shorter_answers_and_is_never_exceeded(cube, clock):
    lengths = []
    for seconds in (1, 20):
        results = search(cube, clock.slow("cube-48"), random_states(6, seed=0), seconds=seconds)
        assert max(result.seconds for result in results) <= seconds
        assert sum(result.seconds for result in results) > 6 * seconds / 2
        assert [result.seconds for result in results] == pytest.approx([r.nodes / 1000 for r in results])
        lengths.append(sum(len(result.moves) for result in results))
    assert lengths[1] < lengths[0]


def test_the_widths_follow_a_machine_that_slows_down(cube, clock):
    predictor = clock.slow("cube-48", lambda: 1e-3 if clock.now < 3 else 3e-3)
    [result] = search(cube, predictor, random_states(1, seed=0), seconds=10)
    assert result.solved
    assert result.seconds < 11


@pytest.mark.parametrize("options", [{}, {"greedy": True}, {"plain": True}])
def test_a_search_that_finds_nothing_stops_after_its_overtime(clock, options):
    blind = clock.slow(lambda states: torch.zeros(len(states), 12))
    result = cubes.solve(SUPERFLIP, model=blind, seconds=0.005, **options)
    assert (result.status, result.solution) == ("unsolved", None)
    assert "0.005 s" in result.error
    assert result.seconds == pytest.approx(clock.now)
    assert clock.now <= 0.005 + OVERTIME


def test_any_budget_gives_the_first_answer_and_its_true_time(cube, clock):
    [result] = search(cube, clock.slow("cube-48"), random_states(1, seed=0), seconds=1e-6)
    assert (result.solved, result.width) == (True, 32)
    assert result.seconds == pytest.approx(result.nodes / 1000)


def test_a_last_pass_that_ends_early_leaves_its_time_to_others(cube, clock):
    results = search(cube, clock.slow("cube-48"), random_states(12, seed=1), seconds=5)
    assert min(result.seconds for result in results) > 0.9 * 5


@pytest.mark.parametrize(("pace", "stages"), [(1e-3, 4), (1e-5, 2)])
@pytest.mark.slow
def test_the_machines_pace_and_not_the_seconds_choose_a_chain(clock, slow_networks, pace, stages):
    slow_networks(pace)
    state = puzzles.random_states(load_puzzle("cube4"), 1, seed=0)[0]
    assert len(puzzles.Solver("cube4", seconds=5).solve(state).stages) == stages


def test_each_input_has_its_own_budget_and_a_beam_limits_the_width(clock):
    solver = cubes.Solver(clock.slow("cube-48"), seconds=100, beam=40)
    results = list(solver.solve_many(map(cubes.to_facelets, random_states(2, seed=0))))
    assert [(result.status, result.beam) for result in results] == [("solved", 40)] * 2


@pytest.mark.parametrize("seconds", [None, 200])
def test_a_trapped_beam_is_tried_again_from_a_few_moves_away(cube, clock, seconds):
    """This predictor knows nothing until it is asked about the end of the detour."""
    settings, [state] = Beam(width=256, max_width=1024), random_states(1, seed=0)
    network, away, freed = clock.slow("cube-48"), cube.play(state, _detour(cube, 6)), []

    def trapped(states):
        if len(states) == 2 and (states[0].numpy() == away).all():
            freed.append(True)
        return network(states).logits * bool(freed)

    [result] = search(cube, trapped, [state], settings, seconds=seconds)
    assert (result.solved, freed) == (True, [True])


def test_a_proven_answer_ends_the_search(cube, clock):
    for result in search(cube, clock.slow("cube-48"), scrambled(4, 14), seconds=10**4):
        assert len(result.moves) <= 14
        assert result.seconds < 1


@pytest.mark.parametrize("puzzle", [torus(), necklace()], ids=lambda p: p.name)
def test_enough_time_finds_the_optimum_whatever_the_network(puzzle, clock):
    exact = exact_distances(puzzle)
    farthest = max(exact, key=exact.get)
    state = puzzles.parse_state(puzzle, "= " + " ".join(puzzle.colour_names[c] for c in farthest))
    noise = clock.slow(lambda states: torch.randn(len(states), len(puzzle.moves)))
    [result] = search(puzzle, noise, [state], Beam.plain(2**20), seconds=10**5)
    assert len(result.moves) == exact[farthest]


def test_stages_share_one_budget(clock):
    facelets = cubes.to_facelets(random_states(1, seed=0)[0])
    models = [clock.slow(f"two-phase-{number}") for number in (1, 2)]
    result = puzzles.solve(facelets, chain="two-phase", model=models, table_depth=3, seconds=4)
    assert cubes.apply_moves(facelets, result.solution) == SOLVED
    assert 2 < clock.now == pytest.approx(result.seconds)
    assert clock.now <= 4


def test_loading_is_not_counted_against_the_first_input(clock, monkeypatch):
    """Here a stabiliser chain or a table of syllables takes ten seconds, and nothing else any time."""
    for kind in (StabiliserChain, Syllables):
        build = kind.__init__
        monkeypatch.setattr(
            kind,
            "__init__",
            lambda *given, build=build: setattr(clock, "now", clock.now + 10) or build(*given),
        )
    swaps = {name: f"({i} {i + 1})" for i, name in enumerate("abcde")}
    solver = puzzles.Solver(puzzles.CustomPuzzle("row", swaps), solutions=5, costs="a=2", seconds=0.5)
    result = solver.solve("a b c d e a b c", goal="0 1 2 . . .")
    assert (len(result.solutions), result.seconds) == (5, 0)
    assert clock.now >= 20


@pytest.mark.parametrize("goal", [None, "f2l"])
def test_by_default_a_budget_too_short_for_an_answer_is_overrun(goal):
    facelets = cubes.to_facelets(random_states(1, seed=0)[0])
    result = cubes.solve(facelets, goal=goal, any_orientation=bool(goal), seconds=1e-4)
    assert (result.status, result.seconds > 1e-4) == ("solved", True)


def test_a_short_budget_still_undoes_a_short_scramble_with_one_network(slow_networks):
    """The quick attempt before the stages takes more than its usual share of this budget."""
    slow_networks(2e-3)
    result = puzzles.solve("R U F BR L D U R FL F DR BL", "megaminx", seconds=3)
    assert (result.method, result.moves) == ("network", 12)
    assert 0.03 * 3 < result.seconds < 3


def test_lengths_differ_by_two_only_where_parity_forces_it():
    steps = [_length_step(load_puzzle(name)) for name in ("cube-qtm", "cube-htm", "cube2", "megaminx")]
    assert steps == [2, 1, 1, 1]


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf"), "1", 10**400])
def test_a_bad_budget_is_refused(cube, seconds):
    with pytest.raises(InputError, match="seconds must be a number above 0"):
        search(cube, torch.zeros, [parse_cube("R")], Greedy(), seconds=seconds)
