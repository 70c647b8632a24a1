"""Search across stages, and stages into any subgroup, against exact distances and sympy."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from sympy.combinatorics import Permutation, PermutationGroup

from equisolve.cayley import Beam, CostlyWalks, as_predictor, seeded_generator
from equisolve.cayley.searches.widening import Pace
from equisolve.cayley.tables.cheapest import CostTable
from equisolve.kernels.pacing import Schedule
from equisolve.puzzles import Chain, CustomPuzzle, Solver, Stage, load_chain, parse_state, random_states
from equisolve.puzzles.notation.text import state_text
from equisolve.puzzles.stages.coset_puzzle import products
from tests.helpers import Indifferent, appearance, exact_distances, torus


def sympy_group(generators):
    return PermutationGroup([Permutation(move.tolist()) for move in generators])


@pytest.mark.parametrize("backend", ["auto", "torch"])
@pytest.mark.parametrize("depth", [0, 2])
def test_a_wide_beam_finds_the_cheapest_root_and_path(depth, backend):
    puzzle = torus()
    distances, starts, spent = exact_distances(puzzle), random_states(puzzle, 9, seed=0), np.arange(9) % 3
    loop = Beam(table_depth=depth).loop(puzzle, as_predictor(Indifferent(puzzle), backend), copies=True)
    found = loop.cheapest_solutions(starts, spent, Pace(Schedule(1000, 20)), wanted=20)
    assert found.totals[0] == min(spent + [distances[appearance(puzzle, start)] for start in starts])
    assert (np.diff(found.totals) >= 0).all()
    for start, path, total in zip(*found[:3], strict=True):
        assert puzzle.is_solved(puzzle.play(starts[start], path[path >= 0]))
        assert total == spent[start] + (path >= 0).sum()


@pytest.mark.parametrize("backend", ["auto", "torch"])
def test_a_wide_beam_with_costs_agrees_with_the_table_of_costs(backend):
    puzzle = CustomPuzzle("row", {"a": "(0 1)", "b": "(1 2 3)", "c": "(3 4)", "d": "(0 4)"})
    costs = np.array([1, 3, 3, 2, 5])
    exact = CostTable(puzzle.moves, costs, puzzle.colours_of(puzzle.goals))
    loop = Beam(table_depth=0).loop(puzzle, as_predictor(Indifferent(puzzle), backend), costs=costs)
    for state in random_states(puzzle, 6, seed=0):
        found = loop.cheapest_solutions(state[None], np.zeros(1, int), Pace(Schedule(500, 40)), wanted=1)
        path = found.paths[0][found.paths[0] >= 0]
        assert puzzle.is_solved(puzzle.play(state, path))
        assert (
            found.totals[0]
            == costs[path].sum()
            == costs[exact.solution(puzzle.colours_of(state)[None])].sum()
        )


def test_costly_walks_count_cost_and_prefer_cheap_moves():
    stage = load_chain("reduction").stages[1]
    batch = CostlyWalks(6, growth=3)(stage, 6000, seeded_generator(0))
    costs = stage.costs[batch.moves.numpy()].reshape(-1, 6)
    assert np.array_equal(batch.depths.view(-1, 6), costs.cumsum(axis=1))
    even = stage.costs[CostlyWalks(6, growth=1)(stage, 6000, seeded_generator(0)).moves.numpy()]
    assert 0 < (costs == 2).mean() < 0.6 * (even == 2).mean()


def test_the_cubes_two_generator_subgroup_is_a_stage():
    chain = Chain("cube-qtm", ["R U F", "R U"])
    cube, stage = chain.puzzle, chain.stages[1]
    group = sympy_group(stage.subgroup)
    swapping = [parse_state(cube, text) for text in ("R U R' U R U2 R'", "F R' F' R U R U' R'", "F")]
    states = np.array(
        [
            *swapping,
            *random_states(
                CustomPuzzle("two", dict(zip("ab", stage.subgroup[::2], strict=True)), pieces=cube.pieces),
                3,
                seed=0,
            ),
        ]
    )
    expected = [group.contains(Permutation(p.tolist())) for p in cube.permutation(states)]
    assert stage.in_subgroup(states).tolist() == expected
    assert 0.05 < stage.precision < 0.35  # a sixth of the corners' arrangements

    # A 3-cycle of corners leaves everything that the stage watches as it was, and is not in the subgroup.
    cycled = parse_state(cube, "R' F R' B2 R F' R' B2 R2")
    first = Stage(Chain(cube, ["R U"]), 1)
    assert first.is_solved(first.project(cycled))
    assert not first.in_subgroup(cycled[None])


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.sampled_from("abcdef"), min_size=1, max_size=6), min_size=1, max_size=2),
    st.booleans(),
)
def test_any_subgroup_gives_a_chain_that_solves_every_state(words, twins):
    swaps = {name: f"({i} {i + 1})" for i, name in enumerate("abcdef")}
    puzzle = CustomPuzzle("row", swaps, goal="aabcdef" if twins else None)
    texts = [" ".join(word) for word in words]
    order = sympy_group(products(puzzle, {text: puzzle.indices(text.split()) for text in texts})).order()
    if not 2 < order < 2520:
        return
    solver = Solver(chain=Chain(puzzle, [texts]))
    for result in solver.solve_many(state_text(puzzle, state) for state in random_states(puzzle, 4, seed=0)):
        assert (result.status, result.method) == ("solved", "stages")


def test_a_subgroup_that_orbits_hardly_show_gets_a_smaller_target():
    """PSL(2, 7) is transitive on eight points, and has index 120 in their even permutations."""
    puzzle = CustomPuzzle("line", {"a": "(0 1 2 3 4 5 6)", "b": "(0 7)(1 6)(2 3)(4 5)", "c": "(0 1 2)"})
    chain = Chain(puzzle, ["a b"])
    assert sympy_group(chain.stages[0].subgroup).order() == 168
    states = [state_text(puzzle, state) for state in random_states(puzzle, 5, seed=0)]
    assert {result.status for result in Solver(chain=chain).solve_many(states)} == {"solved"}


def test_crossing_beats_first_solutions_at_the_same_width():
    solvers = [Solver(chain="two-phase", beam=64, across=across) for across in (True, False)]
    states = [state_text(solvers[0].puzzle, state) for state in random_states(solvers[0].puzzle, 20, seed=0)]
    across, first = (sum(result.moves for result in solver.solve_many(states)) for solver in solvers)
    assert across < first - len(states)


def test_a_failure_names_its_stage():
    chain = load_chain("reduction")
    solver = Solver(
        chain=chain, model=list(map(Indifferent, chain.stages)), beam=4, table_depth=1, seconds=0.05
    )
    result = solver.solve(state_text(chain.puzzle, random_states(chain.puzzle, 1, seed=0)[0]))
    assert (result.status, result.error[:20]) == ("unsolved", "stage 1: a beam of 4")
