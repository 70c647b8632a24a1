"""A*, Q* and node budgets, against breadth-first distances."""

import numpy as np
import pytest
import torch
from hypothesis import given, strategies as st

from equisolve import InputError
from equisolve.cayley import AStar, Beam, Greedy, NodeBudget, QStar, search
from equisolve.cayley.searches.queues import Queue
from equisolve.cube import random_states
from equisolve.models import load_model
from tests.helpers import Indifferent, TwoMoves, appearance, exact_distances, necklace, scrambled, torus

BOTH = pytest.mark.parametrize("kind", [AStar, QStar])


def random_walks(puzzle, count):
    rng = np.random.default_rng(0)
    return np.array(
        [puzzle.play(puzzle.solved, rng.integers(len(puzzle.moves), size=15 + i)) for i in range(count)]
    )


def oracle(puzzle, scale=1.0):
    distances = exact_distances(puzzle)
    return lambda states: torch.tensor([scale * distances[appearance(puzzle, state)] for state in states])


@BOTH
@pytest.mark.parametrize("make", [torus, necklace])
@pytest.mark.parametrize(("width", "scale", "depth"), [(1, 1, 0), (1, 0, 0), (7, 0.6, 0), (3, 0.3, 1)])
def test_weight_one_is_optimal_when_values_never_overestimate(kind, make, width, scale, depth):
    puzzle = make()
    states = random_walks(puzzle, 8)
    results = search(puzzle, oracle(puzzle, scale), states, kind(width=width, weight=1, table_depth=depth))
    assert [len(result.moves) for result in results] == oracle(puzzle)(states).tolist()


def test_q_star_reads_exact_q_values_with_one_evaluation_a_move():
    puzzle = torus()
    distance, states = oracle(puzzle), random_walks(puzzle, 8)

    def exact(batch):
        children = puzzle.moves[:, batch.numpy()].swapaxes(0, 1)
        return 7 - torch.stack([distance(row) for row in children]), distance(batch)

    results = search(puzzle, exact, states, QStar(width=1, weight=0.9, table_depth=0))
    assert [len(r.moves) for r in results] == [r.nodes for r in results] == distance(states).tolist()


@BOTH
@pytest.mark.parametrize("outputs", ["both", "logits", "values"])
def test_every_kind_of_predictor_guides_them_and_is_counted(cube, kind, outputs):
    network, seen = load_model("cube-24").network, []

    def predictor(states):
        seen.append(len(states))
        logits, values = network(states)
        return {"both": (logits, values), "logits": logits, "values": values}[outputs]

    results = search(cube, predictor, scrambled(3, 8), kind(width=4, table_depth=0, max_nodes=5000))
    assert all(result.solved and len(result.moves) <= 10 for result in results)
    assert sum(result.nodes for result in results) == sum(seen)


@BOTH
def test_they_give_up_at_max_nodes_and_say_so(cube, kind):
    settings = kind(width=2, table_depth=0, max_nodes=100)
    [result] = search(cube, Indifferent(cube), random_states(1, seed=0), settings)
    assert not result.solved
    assert 100 <= result.nodes < 125
    assert kind.__name__ in result.failure(settings)


@BOTH
def test_a_time_budget_widens_them(cube, kind):
    [result] = search(
        cube, load_model("cube-48").network, scrambled(1, 12), kind(width=1, table_depth=2), seconds=2
    )
    assert len(result.moves) <= 12
    assert result.width > 1


@pytest.mark.parametrize(
    "inner",
    [Beam(table_depth=3), AStar(table_depth=3, weight=0.2), QStar(table_depth=3, weight=0.2), Greedy()],
)
def test_a_node_budget_is_never_passed_and_more_nodes_do_no_harm(cube, inner):
    network, states, lengths = load_model("cube-48").network, random_states(4, seed=0), []
    for nodes in (5, 500, 20_000):
        results = search(cube, network, states, NodeBudget(inner, nodes))
        assert max(result.nodes for result in results) <= nodes
        lengths.append(sum(len(result.moves) if result.solved else 100 for result in results))
    assert lengths == sorted(lengths, reverse=True)
    assert isinstance(inner, Greedy) or lengths[-1] < lengths[1]


def test_a_node_budget_runs_a_users_search(cube):
    assert search(cube, Indifferent(cube), scrambled(1, 2), NodeBudget(TwoMoves(), 1))[0].solved


@pytest.mark.parametrize(
    "make",
    [
        lambda: AStar(width=0),
        lambda: QStar(weight=2),
        lambda: NodeBudget(Beam(), 0),
        lambda: NodeBudget("beam", 5),
    ],
)
def test_bad_settings_are_refused(make):
    with pytest.raises(InputError):
        make()


@given(
    st.lists(st.tuples(st.integers(0, 3000), st.integers(1, 40)), min_size=1, max_size=12), st.integers(0, 9)
)
def test_the_queue_pops_what_a_sorted_list_would(steps, seed):
    rng, queue, costs, waiting = np.random.default_rng(seed), Queue(), np.empty(0), []
    for pushed, popped in steps:
        new = rng.integers(0, 5000, pushed).astype(float)
        queue.push(new, len(costs) + np.arange(pushed))
        costs, waiting = np.concatenate([costs, new]), sorted([*waiting, *new])
        for count in (popped, 50 * popped):
            assert sorted(costs[queue.pop(count)]) == waiting[:count]
            del waiting[:count]
