from itertools import count, islice

import pytest
from hypothesis import given, strategies as st

from equisolve import InputError, cube, puzzles
from equisolve.cube.notation import merge_turns
from equisolve.records import Layout
from equisolve.solving import Attempt, BatchSolver, Domain, Verdict


class Halves(Domain):
    def read(self, text):
        if not text.isdigit():
            raise InputError("not a number")
        return int(text)

    def check(self, problem, solution):
        return Verdict("solved" if 2 * solution == problem else "wrong")


def halve(job):
    return [Attempt(number // 2) for number in job.problems]


@given(st.lists(st.sampled_from(["4", "7", "x", "10"])), st.integers(1, 5))
def test_results_keep_their_order_and_a_wrong_answer_never_leaves(items, size):
    expected = {"4": ("solved", 2), "10": ("solved", 5), "7": ("unsolved", None), "x": ("invalid", None)}
    results = BatchSolver(Halves(), halve, batch_size=size).solve_many(items)
    assert [result[:2] for result in results] == [expected[item] for item in items]


def test_a_budget_gives_each_input_its_own_job():
    jobs = []
    solver = BatchSolver(Halves(), lambda job: jobs.append(job) or halve(job), batch_size=9, seconds=2)
    list(solver.solve_many(["2", "4"]))
    assert [(job.problems, job.seconds) for job in jobs] == [([2], 2), ([4], 2)]


def test_a_method_that_drops_an_answer_is_refused():
    with pytest.raises(InputError, match="one Attempt for each"):
        BatchSolver(Halves(), lambda _: []).solve("2")


@pytest.mark.parametrize(("head", "row"), [([], "{}"), (["id,input"], "a,{}"), ([], '{{"input": "{}"}}')])
def test_an_endless_file_is_solved_as_it_comes(head, row):
    lines = enumerate((head[n] if n < len(head) else row.format(2 * (n - len(head))) for n in count()), 1)
    results = BatchSolver(Halves(), halve, batch_size=4).solve_many(Layout().records(lines, "endless"))
    assert [result.solution for result in islice(results, 300)] == list(range(300))


@pytest.mark.parametrize("metric", ["qtm", "htm"])
def test_the_cubes_solver_and_the_general_one_find_the_same_moves(metric):
    scrambles, options = list(cube.random_scrambles(4, 9, seed=1)), {"beam": 32, "table_depth": 3}
    general = puzzles.Solver(f"cube-{metric}", **options).solve_many(scrambles)
    for ours, theirs in zip(
        cube.Solver(metric=metric, **options).solve_many(scrambles), general, strict=True
    ):
        assert (ours.solution.split(), ours.nodes) == (merge_turns(theirs.solution.split()), theirs.nodes)
    assert cube.solve("U2", **options).solution == "U2"
    assert puzzles.solve("U2", "cube-qtm", **options).solution in ("U U", "U' U'")
