import numpy as np
import pytest
import torch
from torch import nn

from equisolve import InputError
from equisolve.cayley import Beam, Found, Greedy, search
from equisolve.cayley.cancelling import cancelling_automaton
from equisolve.cube import parse_cube, random_states
from equisolve.models import load_model
from tests.helpers import Indifferent, scrambled


@pytest.fixture(scope="module")
def network():
    return load_model("cube-24").network


def slow_beam(cube, network, state, width, *, value, history):
    """The method as published, one state at a time."""
    automaton, beam = cancelling_automaton(cube.moves), [(0.0, state, (), 0)]
    for _ in range(20):
        children = []
        for score, parent, path, context in beam:
            logits, values = network(torch.from_numpy(parent[None]))
            base = history * score - values.item() if value else score
            for move, logp in enumerate(logits[0].log_softmax(0).tolist()):
                if automaton[context, move] >= 0:
                    children.append(
                        (base + logp, cube.play(parent, [move]), (*path, move), automaton[context, move])
                    )
        distinct = {}
        for child in sorted(children, key=lambda child: -child[0]):
            distinct.setdefault(child[1].tobytes(), child)
        beam = list(distinct.values())[:width]
        for _, child, path, _ in beam:
            if cube.is_solved(child):
                return len(path)
    return None


@pytest.mark.parametrize(("value", "history"), [(False, None), (True, None), (True, 0.9)])
def test_the_batched_beam_matches_a_slow_one(cube, network, value, history):
    states = scrambled(8, 12)
    results = search(
        cube,
        network,
        states,
        Beam(width=4, value=value, inverse=False, table_depth=0, max_moves=20, history=history),
    )
    expected = [slow_beam(cube, network, state, 4, value=value, history=history or 0) for state in states]
    assert [len(result.moves) if result.solved else None for result in results] == expected
    assert any(expected)


def test_greedy_follows_the_best_move_and_nothing_else(cube, network):
    states = np.concatenate([scrambled(5, 6), random_states(1, seed=0)])
    results = search(cube, network, states, Greedy(max_moves=12))
    for state, result in zip(states, results, strict=True):
        path = []
        while len(path) < 12 and not cube.is_solved(state):
            path.append(int(network(torch.from_numpy(state[None]))[0].argmax()))
            state = cube.play(state, path[-1:])
        assert result.moves == (tuple(cube.move_names[m] for m in path) if cube.is_solved(state) else None)
        assert result.nodes == len(path)
    assert [results[0].solved, results[-1].solved] == [True, False]


def test_a_batch_gives_each_state_its_own_result(cube, network):
    states = np.concatenate([scrambled(3, 14), scrambled(2, 2), cube.goals, scrambled(2, 9)])
    settings = Beam(width=32, table_depth=3)
    together = search(cube, network, states, settings)
    alone = [search(cube, network, [state], settings)[0] for state in states]
    assert [(len(r.moves), r.nodes) for r in together] == [(len(r.moves), r.nodes) for r in alone]


def test_the_inverse_can_be_the_side_that_is_solved(cube):
    """This network knows one path only, and it is the inverse's."""
    moves = cube.indices(["R", "U", "F", "L", "D"])
    known = {
        cube.play(cube.solved, moves[: i + 1]).tobytes(): cube.inverse_moves[m] for i, m in enumerate(moves)
    }

    class OnePath(nn.Module):
        def forward(self, states):
            best = [known.get(state.numpy().tobytes(), -1) for state in states]
            return 20.0 * (torch.tensor(best)[:, None] == torch.arange(12))

    state = cube.inverse(cube.play(cube.solved, moves))
    [both], [one] = (
        search(cube, OnePath(), [state], Beam(width=1, table_depth=1, inverse=inverse, max_moves=6))
        for inverse in (True, False)
    )
    assert both.moves == ("R", "U", "F", "L", "D")
    assert not one.solved


def test_a_failure_retries_wider_and_counts_every_evaluation(cube):
    network, settings = (
        Indifferent(cube),
        Beam(width=1, max_width=4096, table_depth=0, max_moves=3, inverse=False),
    )
    [result] = search(cube, network, [parse_cube("R U F")], settings)
    assert result.moves == ("F'", "U'", "R'")
    assert result.width > 1
    assert result.nodes == network.seen
    [result] = search(cube, network, random_states(1, seed=0), settings)
    assert (result.moves, result.width) == (None, 4096)


def test_a_path_that_does_not_replay_is_a_failure(cube, monkeypatch):
    monkeypatch.setattr(Beam, "run", lambda *_, **__: [Found([0], 1)])
    assert not search(cube, Indifferent(cube), [parse_cube("R")], Beam.plain(4))[0].solved


def test_a_network_that_returns_nan_fails_cleanly(cube):
    network = Indifferent(cube)
    network.register_forward_hook(lambda module, inputs, output: output * torch.nan)
    assert not search(cube, network, [parse_cube("R U")], Beam.plain(4))[0].solved


def test_search_leaves_the_network_in_its_mode(cube):
    network = Indifferent(cube).train()
    search(cube, network, [parse_cube("R")], Greedy())
    assert network.training


def test_a_beam_too_large_is_refused_with_an_estimate(cube):
    with pytest.raises(InputError, match=r"needs about [\d,.]+ GB .* widest that fits"):
        search(cube, Indifferent(cube), [parse_cube("R")], Beam(width=10**11))


@pytest.mark.parametrize("states", [[[0] * 20], [[300] * 20], [[0] * 19], [[0.5] * 20]])
def test_impossible_arrays_are_refused(cube, states):
    with pytest.raises(InputError):
        search(cube, Indifferent(cube), states)


def test_a_wrong_output_shape_is_named(cube):
    with pytest.raises(InputError, match=r"logits \[1, 12\], not \[1, 20\]"):
        search(cube, nn.Identity(), [parse_cube("R")], Greedy())
