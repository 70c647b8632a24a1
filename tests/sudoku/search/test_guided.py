"""Exact cover: the exact count, the guided search, and the compiled network."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given, strategies as st

from equisolve import InputError, probing, sudoku
from equisolve.models import load_model
from equisolve.sudoku import ExactCover, solve_cover
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.shapes import CLASSIC
from equisolve.sudoku.exact.backtracking import count_covers
from equisolve.sudoku.exact.partial import open_graph, start
from equisolve.sudoku.networks import CoverNetwork
from equisolve.sudoku.search.guided import QUIET, Evaluation, Guide, GuidedSearch, Noise, SearchSettings
from equisolve.sudoku.search.guides import NetworkGuide
from equisolve.sudoku.search.noise import HELD, SIZE, draw_noise
from tests.sudoku.references import NOTHING, PROBLEMS, all_covers


def random_network(**sizes):
    torch.manual_seed(0)
    network = CoverNetwork(**sizes)
    torch.nn.init.normal_(network.dead_end.weight, std=0.1)
    return network


@given(PROBLEMS, st.integers(0, 100))
def test_no_guide_makes_the_search_miss_a_solution(options, seed):
    class Misleading(Guide):
        random = np.random.default_rng(seed)

        def predict(self, graph, memory, steps, noise):
            logits = self.random.normal(0, 9, len(graph.options)).astype(np.float32)
            return Evaluation(1, None, logits, self.random.normal(5, 9))

    search = GuidedSearch(ExactCover(options)._links, NOTHING, Misleading(), SearchSettings(seed=seed))
    found, covers = search.run(alone=1), all_covers(options)
    assert search.exhausted == (not covers)
    assert tuple(found) in covers if covers else found is None


@pytest.mark.parametrize("sizes", [{}, {"channels": 7, "hidden": 29, "contests": 3}])
@pytest.mark.parametrize("shape", ["x", "6x6", "samurai"])
def test_the_compiled_network_agrees_with_torch(shape, sizes):
    made, network = sudoku.generate(1, shape=shape, seed=0), random_network(**sizes)
    board = Board(made.shapes[0], made.puzzles[0])
    graph = open_graph(board.shape._links, start(board.shape._links, board.options)[0])
    guides = NetworkGuide(network), NetworkGuide(network, "torch")
    assert [guide.compiled for guide in guides] == [True, False]
    fast, slow = (guide.predict(graph, guide.predict(graph, None, 2).memory, 2) for guide in guides)
    assert fast.logits == pytest.approx(slow.logits, abs=1e-3)
    assert fast.doubt == pytest.approx(slow.doubt, abs=1e-3)
    assert fast.logits.std() > 0.01


def test_both_backends_read_the_same_noise_however_the_steps_are_split():
    [puzzle], network = sudoku.generate(1, seed=0).puzzles, random_network(noisy=True)
    graph = open_graph(CLASSIC._links, start(CLASSIC._links, Board(CLASSIC, puzzle).options)[0])
    fast, slow = NetworkGuide(network), NetworkGuide(network, "torch")
    noise = Noise(7, HELD - 4)  # it is redrawn on the way
    whole, half = slow.predict(graph, None, 6, noise).logits, fast.predict(graph, None, 3, noise).memory
    assert fast.predict(graph, half, 3, Noise(7, noise.age + 3)).logits == pytest.approx(whole, abs=1e-3)
    for other in (QUIET, Noise(8, noise.age), Noise(7, noise.age + 1)):
        assert fast.predict(graph, None, 6, other).logits != pytest.approx(whole, abs=1e-3)


def test_noise_has_its_size_and_is_independent_between_options_draws_and_seeds():
    draws = np.array([draw_noise(seed, step, 20_000) for seed in (0, 1, 2**63 - 1) for step in (0, HELD)])
    assert draws.mean(1) == pytest.approx(0, abs=0.03)
    assert np.cov([*draws, np.roll(draws[0], 1)]) / SIZE**2 == pytest.approx(np.eye(7), abs=0.04)
    assert (draw_noise(0, HELD - 1, 20_000) == draws[0]).all()


@pytest.mark.parametrize("attempts", [1, None])
def test_noise_follows_the_first_steps_only_where_no_search_may(attempts):
    class Listening(Guide):
        noisy = True

        def predict(self, graph, memory, steps, noise):
            heard.extend([noise != QUIET] * steps)
            return Evaluation(steps, None, np.zeros(len(graph.options), np.float32))

    heard = []
    search = GuidedSearch(CLASSIC._links, NOTHING, Listening(), SearchSettings(200, attempts))
    search.run(alone=50)
    assert heard == [False] * 50 + [attempts == 1] * 150
    assert (search.guesses == 0) == (attempts == 1)


def test_noise_chooses_between_symmetric_solutions_evenly_and_a_seed_repeats_the_choice():
    def choose(seed):
        return solve_cover(dominoes(2, 2), attempts=1, steps=1024, seed=seed).options

    choices = [choose(seed) for seed in range(40)]
    assert set(choices) == {(0, 3), (1, 2)}
    assert 10 <= choices.count((0, 3)) <= 30
    assert [choose(seed) for seed in range(8)] == choices[:8]


@pytest.mark.slow
def test_the_shipped_network_solves_more_hardened_puzzles_alone_with_its_noise():
    puzzles = sudoku.harden(sudoku.generate(12, difficulty="hard", seed=0).puzzles, 60_000).puzzles
    network = load_model("sudoku-cover").network

    def solved():
        results = sudoku.Solver(network, attempts=1, steps=2048).solve_many(puzzles)
        return sum(result.status == "solved" for result in results)

    with_noise = solved()
    network.from_noise.data.zero_()
    assert solved() + 3 <= with_noise


def test_on_a_9x9_it_is_the_network_that_takes_grids():
    [puzzle], network = sudoku.generate(1, seed=0).puzzles, random_network()
    graph = open_graph(CLASSIC._links, start(CLASSIC._links, Board(CLASSIC, puzzle).options)[0])
    expected = network(torch.from_numpy(puzzle)[None], steps=3).detach().flatten()[graph.options]
    assert NetworkGuide(network).predict(graph, None, 3).logits == pytest.approx(expected.numpy(), abs=1e-3)


def test_renaming_items_and_reordering_options_only_reorders_the_logits():
    random, guide = np.random.default_rng(0), NetworkGuide(random_network())
    options = [random.choice(12, random.integers(2, 5), replace=False).tolist() for _ in range(40)]
    order, names = random.permutation(40), random.permutation(12)

    def logits(options):
        links = ExactCover(options)._links
        return guide.predict(open_graph(links, start(links, NOTHING)[0]), None, 1).logits

    assert logits([names[options[i]] for i in order]) == pytest.approx(logits(options)[order], abs=1e-4)
    assert logits([*options[:-1], [0, 1, 2, 3, 4]]) != pytest.approx(logits(options), abs=1e-4)


@pytest.mark.parametrize(("shape", "side", "digits"), [("9x9", 9, 9), ("6x6", 6, 6), ("samurai", 21, 9)])
def test_hooks_see_each_step_of_a_search_with_each_candidate_in_its_place(shape, side, digits):
    made, network, seen = sudoku.generate(shape=shape, seed=0), random_network(), []
    with probing.hook(network, "state", seen.append):
        result = sudoku.solve(made.puzzles[0], model=network, steps=3, seconds=60)
    assert [state.shape for state in seen] == [(1, side, side, digits, 48)] * result.steps
    board = Board(result.shape, made.puzzles[0])
    graph = open_graph(board.shape._links, start(board.shape._links, board.options)[0])
    expected = np.zeros((side, side, digits, 48), np.float32)
    places = *board.shape.cells[graph.options // digits].T, graph.options % digits
    expected[places] = NetworkGuide(network).predict(graph, None, 3).memory.vectors
    np.testing.assert_allclose(seen[2][0], expected, atol=1e-3)


def test_a_hook_changes_the_search_and_is_called_after_guesses_too():
    [(puzzle, solution)] = sudoku.generate(difficulty="hard", seed=0).lines()
    network, seen = load_model("sudoku-cover").network, []
    assert sudoku.solve(puzzle, model=network).guesses == 0
    with probing.ablate(network, "state"), probing.hook(network, "state", seen.append):
        result = sudoku.solve(puzzle, model=network)
        assert (result.solution, result.steps, result.guesses > 0) == (solution, len(seen), True)
        solve_cover(dominoes(2, 3), model=network, steps=1)
    assert [state.shape for state in seen[result.steps :]] == [(1, 7, 48)]


def dominoes(rows, columns, missing=()):
    cells = {(r, c) for r in range(rows) for c in range(columns)} - set(missing)
    pairs = ({(r, c), (r + down, c + 1 - down)} for r, c in sorted(cells) for down in (0, 1))
    return [pair for pair in pairs if pair <= cells]


@pytest.mark.parametrize("model", [None, "plain", "sudoku-equivariant"])
def test_a_tiling_is_found_and_an_impossible_one_is_refuted(model):
    options = dominoes(4, 5)
    found = solve_cover(options, model=model)
    assert sorted(cell for i in found.options for cell in options[i]) == sorted(set().union(*options))
    assert (found.steps == 0) == (model == "plain")
    assert solve_cover(dominoes(4, 4, [(0, 0), (3, 3)]), model=model).status == "invalid"


def test_limits_end_a_search_without_a_verdict():
    impossible = dominoes(10, 10, [(0, 0), (9, 9)])
    assert solve_cover(impossible, steps=300).steps == 300
    for limits in ({"steps": 300}, {"seconds": 0.05}, {"attempts": 1, "steps": 9}):
        assert solve_cover(impossible, **limits).status == "unsolved"
    assert not count_covers(ExactCover(impossible)._links, NOTHING, 1, -math.inf).decided


def test_an_item_without_an_option_has_no_solution():
    assert solve_cover(ExactCover([["a"]], items="ab")).status == "invalid"


def test_a_network_for_grids_alone_is_refused():
    with pytest.raises(InputError, match="takes only the plain 9×9"):
        solve_cover([[1]], model=load_model("sudoku-cnn"))


def test_a_guide_whose_doubt_grows_with_every_guess_does_not_block_the_search(monkeypatch):
    class Gloomy(Guide):
        def predict(self, graph, memory, steps, noise):
            return Evaluation(1, None, np.zeros(len(graph.options), np.float32), 0.1 * len(graph.taken) - 4)

    def solves():
        return GuidedSearch(CLASSIC._links, NOTHING, Gloomy(), SearchSettings(1000)).run(alone=0) is not None

    assert solves()
    monkeypatch.setattr("equisolve.sudoku.search.guided._WEARINESS", 0)
    assert not solves()


@pytest.mark.parametrize(("shape", "cells"), [("6x6", 36), ("9x9", 81), ("x", 81)])
def test_a_blank_grid_is_filled(shape, cells):
    assert sudoku.solve("." * cells, shape=shape, steps=8192).status == "solved"
