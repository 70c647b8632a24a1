"""Alternatives, fewer moves, costs, partial goals and links on the 3×3×3, checked on its facelets."""

import json
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest

from equisolve import InputError
from equisolve.cube import (
    Cube,
    Solver,
    apply_moves,
    random_scrambles,
    random_states,
    solve,
    to_facelets,
    viewer_link,
)
from tests.helpers import SOLVED

CUBES = [to_facelets(state) for state in random_states(6, seed=0)]
CROSS = "....U.... ....R..R. ....F..F. .D.DDD.D. ....L..L. ....B..B.".replace(" ", "")
F2L = "....U.... ...RRRRRR ...FFFFFF DDDDDDDDD ...LLLLLL ...BBBBBB".replace(" ", "")
SMALL = {"table_depth": 5, "beam": 256}


def shows(facelets, mask):
    return all(wanted in (".", shown) for shown, wanted in zip(facelets, mask, strict=True))


def cross_distances(cube, face):
    """Breadth-first search over the places of one face's four edges. Returns their numbers, and the table."""
    edges = [
        p for p, piece in enumerate(cube.pieces) if len(piece) == 2 and face in (SOLVED[at] for at in piece)
    ]
    table, frontier = np.full([54] * 4, -1, np.int8), cube.solved[edges][None]
    for depth in range(20):
        table[tuple(frontier.T)] = depth
        children = cube.moves[:, frontier].reshape(-1, 4)
        frontier = np.unique(children[table[tuple(children.T)] < 0].view("u4")).view("u1").reshape(-1, 4)
    return edges, table


@pytest.mark.parametrize("metric", ["qtm", "htm"])
def test_a_cross_is_optimal(metric):
    (edges, table), states = cross_distances(Cube(metric), "D"), random_states(30, seed=1)
    assert (table >= 0).sum() == 190_080
    cubes = list(map(to_facelets, states))
    results = list(Solver(metric=metric).solve_many(cubes, goal="cross"))
    assert [getattr(result, metric) for result in results] == table[tuple(states[:, edges].T)].tolist()
    assert all(shows(apply_moves(c, r.solution), CROSS) for c, r in zip(cubes, results, strict=True))
    assert getattr(solve(cubes[0], goal=CROSS.lower(), metric=metric), metric) == getattr(results[0], metric)


def test_in_any_orientation_it_is_the_best_of_six_crosses():
    states, tables = random_states(6, seed=0), [cross_distances(Cube("htm"), face) for face in "URFDLB"]
    best = np.min([table[tuple(states[:, edges].T)] for edges, table in tables], axis=0)
    results = Solver(metric="htm", any_orientation=True).solve_many(CUBES, goal="Cross")
    assert [result.htm for result in results] == best.tolist()


def test_a_pattern_in_any_orientation():
    assert solve("R U", goal="F D", any_orientation=True, **SMALL).solution == ""
    assert solve("R U", goal="F' D'", any_orientation=True, **SMALL).qtm > 0  # its mirror image


def test_two_layers_take_fewer_moves_than_the_whole_cube():
    solver, cubes = Solver(**SMALL), [to_facelets(state) for state in random_states(16, seed=0)]
    whole, partial = (list(solver.solve_many(cubes, goal=goal)) for goal in (None, "f2l"))
    assert all(shows(apply_moves(c, r.solution), F2L) for c, r in zip(cubes, partial, strict=True))
    assert sum(result.qtm for result in partial) <= sum(result.qtm for result in whole) - 2 * len(cubes)
    assert solver.solve("R U R' U R U2 R' F R", goal="f2l").qtm == 2


@pytest.mark.parametrize(("cube", "goal"), [(CUBES[0], None), ("R U", None), (CUBES[1], "cross")])
def test_solutions_are_distinct_right_and_shortest_first(cube, goal):
    result = solve(cube, goal=goal, solutions=4, **SMALL)
    assert result.solutions[0] == result.solution
    assert all(
        shows(apply_moves(result.facelets, moves), CROSS if goal else SOLVED) for moves in result.solutions
    )
    lengths = [len(moves.split()) + moves.count("2") for moves in result.solutions]
    assert lengths == sorted(lengths)
    assert len({tuple(sorted(moves.split())) for moves in result.solutions}) > 2
    assert len(set(result.solutions)) == 4


def test_the_order_of_commuting_turns_is_no_other_solution():
    assert solve("R L", solutions=2, **SMALL).solutions[1] not in ("R' L'", "L' R'")
    assert solve(SOLVED, solutions=2).solutions == ("",)


@pytest.mark.parametrize(("faces", "method"), [("RU", "table"), ("RUFLD", "network")])
def test_only_the_allowed_faces_turn(faces, method):
    scramble = " ".join(turn for turn in random_scrambles(1, 150, seed=0)[0].split() if turn[0] in faces)
    result = solve(scramble, moves=" ".join(faces), table_depth=4)
    assert (result.method, apply_moves(result.facelets, result.solution)) == (method, SOLVED)
    assert {turn[0] for turn in result.solution.split()} <= set(faces)


def test_a_state_outside_the_moves_is_refused_and_the_batch_goes_on():
    two_corners = "R' F R' B2 R F' R' B2 R2"  # keeps every piece within the reach of R and U
    bad, swapped, good = Solver(moves="<R, U>").solve_many(["F", two_corners, "R U"])
    assert (bad.status, swapped.status, good.solution) == ("invalid", "invalid", "U' R'")
    assert "R R' cannot bring" in bad.error
    assert solve("F2", moves="R U", goal="cross").status == "invalid"
    assert solve("F R U R' U' F' R", moves="R U", goal="f2l").solution == "R'"


def test_a_half_turn_can_be_the_only_turn_of_its_face():
    assert set(solve("R2 U R2 U' R2", moves="U R2").solution.split()) <= {"U", "U'", "U2", "R2"}
    assert solve("R", moves="U R2").status == "invalid"


def test_a_mask_accepts_any_sticker_of_its_colour():
    assert solve("U", moves="R F", goal=".U" + "." * 52).solution == ""


def test_any_orientation_names_the_side_that_it_chose(run):
    solver = Solver(any_orientation=True)
    for cube, result in zip(CUBES, solver.solve_many(CUBES, goal="cross"), strict=True):
        face = 9 * "URFDLB".index(result.side)
        assert apply_moves(cube, result.solution)[face + 1 : face + 8 : 2] == 4 * result.side
    assert f"on the {result.side} side" in run("cube", "solve", cube, "--goal=cross", "--any-orientation")[1]


def test_costs_steer_away_from_dear_faces():
    def cost(result):
        return sum((1 + turn.count("2")) * (5 if turn[0] in "BD" else 1) for turn in result.solution.split())

    plain, cheap = (list(Solver(costs=costs, **SMALL).solve_many(CUBES)) for costs in (None, "B=5, D: 5"))
    assert [result.cost for result in cheap] == list(map(cost, cheap))
    assert sum(map(cost, cheap)) < 0.85 * sum(map(cost, plain))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"solutions": 0}, "from 1 to 1,000"),
        ({"moves": " "}, "at least one move"),
        ({"moves": "R Q"}, "Q is not a move"),
        ({"costs": "R2=3", "metric": "qtm"}, "R2 is not a move of cube-qtm"),
        ({"moves": "R U", "greedy": True}, "only a beam"),
        ({"goal": "oll"}, "a goal is cross, f2l, a state"),
        ({"costs": "F 2"}, "as in"),
        ({"costs": "F=0"}, "F needs one cost"),
        ({"costs": "F=1 F=2"}, "F needs one cost"),
        ({"costs": {"F": float("nan")}}, "F needs one cost"),
        ({"goal": CROSS[1:]}, "53 stickers"),
        ({"goal": "F" + CROSS[1:]}, "sticker 1 of the goal's mask must be U"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_controls_are_named(options, message):
    with pytest.raises(InputError, match=message):
        solve("R", **options)


@pytest.mark.parametrize(("cube", "goal"), [("R U2 F'", None), ("[R, U] M", None), (CUBES[0], "cross")])
def test_the_link_sets_up_the_cube_and_plays_the_solution(cube, goal):
    result = solve(cube, goal=goal)
    query = parse_qs(urlsplit(viewer_link(result, cube)).query)
    assert apply_moves(SOLVED, *query["setup-alg"]) == result.facelets
    assert query["alg"] == [result.solution]


def test_the_command_prints_each_solution_and_keeps_unasked_keys_out(run):
    words = "cube", "solve", CUBES[0], "--goal=cross"
    asked = json.loads(run(*words, "--solutions=3", "--costs=F=2", "--link", "--json")[1])
    assert asked.keys() - json.loads(run(*words, "--json")[1]).keys() == {
        "solutions",
        "cost",
        "costs",
        "link",
    }
    lines = run(*words, "--solutions=3", "--costs=F=2", "--link")[1].splitlines()
    assert [line.partition("  //")[0] for line in lines] == [*asked["solutions"], f"// {asked['link']}"]
    assert [float(line.split("cost ")[1].split(",")[0]) for line in lines[:3]] == sorted(asked["costs"])
    assert run("cube", "solve", "F", "--moves=R U")[0] == 2
