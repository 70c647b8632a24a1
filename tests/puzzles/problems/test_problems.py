"""Masks, fewer moves, costs, wildcards and several goals, against brute force on small random puzzles."""

import heapq
import json
from itertools import count

import numpy as np
import pytest

from equisolve.cayley import Puzzle
from equisolve.puzzles import CustomPuzzle, Solver, load_puzzle
from equisolve.puzzles.problems.moves import powers_among
from equisolve.records import Record


def moved(shown, move):
    after = [None] * len(shown)
    for position, colour in zip(move, shown, strict=True):
        after[position] = colour
    return tuple(after)


def powers(move):
    found, power = set(), tuple(move)
    while power not in found:
        found.add(power)
        power = tuple(move[position] for position in power)
    return found


def cheapest(shown, moves, costs, is_goal):
    """Dijkstra's algorithm on tuples of colours. None if no goal can be reached."""
    queue, seen, order = [(0, 0, shown)], set(), count(1)
    while queue:
        cost, _, shown = heapq.heappop(queue)
        if is_goal(shown):
            return cost
        if shown not in seen:
            seen.add(shown)
            for name, move in moves.items():
                heapq.heappush(queue, (cost + costs[name], next(order), moved(shown, move)))
    return None


def random_puzzle(random):
    """Two or three moves of a few stickers, some alike. Half the time, pieces have two stickers."""
    paired = random.random() < 0.3
    slots, moves = 3 if paired else int(random.integers(4, 7)), {}
    while len(moves) < 3:
        move, chosen = np.arange(slots), random.permutation(slots)[: random.integers(2, slots + 1)]
        move[chosen] = np.roll(chosen, 1)
        if paired:
            move = (2 * move[:, None] + (np.arange(2) + random.integers(2, size=(slots, 1))) % 2).ravel()
        if not any(
            np.array_equal(known, form) for known in moves.values() for form in (move, move.argsort())
        ):
            moves["abc"[len(moves)]] = move
    colours = list(random.choice(list("wxyz"), len(move)))
    whole = CustomPuzzle("random", moves, goal=colours, pieces="auto")
    if random.random() < 0.7:
        return whole
    other = whole.play(whole.no_move[0], random.integers(len(whole.moves), size=5))
    named = dict(zip(whole.move_names, whole.moves, strict=True))
    return Puzzle("random", named, pieces=whole.pieces, colours=colours, goals=[other])


def check_random_problem(random, method):
    puzzle, options, goal = random_puzzle(random), {}, None
    moves = dict(zip(puzzle.move_names, map(tuple, puzzle.moves.tolist()), strict=True))
    solved = tuple(puzzle.colour_names[colour] for colour in puzzle.colours)
    wildcards, mask = int(random.choice([0, 0, 0, 1, 2, 3])), solved
    shown = moved(solved, puzzle.play(puzzle.no_move[0], random.integers(len(moves), size=12)))
    if wildcards:
        shown = moved(shown, random.permutation(len(shown)))
    if random.random() < 0.5:
        mask = tuple("." if random.random() < 0.5 else colour for colour in solved)
        goal = " ".join(mask) if "." in mask else None
    if random.random() < 0.5:
        options["moves"] = list(random.choice(list("abc"), 2))
        allowed = set().union(*(powers(moves[name]) for name in options["moves"]))
        moves = {name: move for name, move in moves.items() if move in allowed}
    costs = dict.fromkeys(moves, 1)
    if random.random() < 0.4:
        costs = options["costs"] = {name: float(random.choice([0.5, 1, 2, 7])) for name in moves}
    patterns = [moved(mask, turn) for turn in puzzle.permutation(puzzle.goals)]

    def is_goal(shown):
        wrong = (sum(a not in (".", b) for a, b in zip(pattern, shown, strict=True)) for pattern in patterns)
        return min(wrong) <= wildcards

    best = cheapest(shown, moves, costs, is_goal)
    record = Record("row", "= " + " ".join(shown), fields={"num_wildcards": str(wildcards)})
    [result] = Solver(puzzle, method=method, **options).solve_many([record], goal=goal)
    if best is None:
        assert result.status == "invalid"
        return "impossible"
    assert result.status == "solved", result.error
    for name in result.solution.split():
        shown = moved(shown, moves[name])
    assert is_goal(shown)
    cost = sum(costs[name] for name in result.solution.split())
    assert cost == best if method == "auto" else cost >= best
    return "solved"


@pytest.mark.parametrize(("method", "trials"), [("auto", 150), ("formulas", 25)])
def test_answers_agree_with_brute_force(method, trials):
    outcomes = [check_random_problem(np.random.default_rng(seed), method) for seed in range(trials)]
    assert set(outcomes) == {"solved", "impossible"}


def test_a_mask_accepts_any_sticker_of_its_colour():
    row = CustomPuzzle("row", {"a": "(0 1)", "b": "(1 2)", "c": "(2 3)"}, goal="red blue red blue")
    assert Solver(row, moves="b").solve("= blue red blue red", goal=". . red .").solution == "b"
    swaps = {"a": "(0 1)", "b": "(1 2)", "c": "(2 3)", "d": "(3 4)", "e": "(0 4)"}
    ring = CustomPuzzle("ring", swaps, goal="red x y z red")
    assert Solver(ring).solve("= red red x y z", goal=". . . . red").solution == "e"


def test_a_move_brings_its_highest_powers():
    turn = [1, 2, 0, 4, 5, 6, 7, 3]
    seventh = np.linalg.matrix_power(np.eye(8, dtype=int)[turn], 7).argmax(axis=1).tolist()
    puzzle = CustomPuzzle("wheels", {"R": turn, "S": seventh, "T": "(0 3)"})
    assert Solver(puzzle, moves="R").solve("S").solution == "S'"


def test_powers_are_those_that_repeating_a_move_gives():
    random = np.random.default_rng(0)
    for move in (random.permutation(9).tolist() for _ in range(20)):
        true = np.array(sorted(powers(move)))
        mixed = np.where(np.arange(9) < 4, true[:, None], true[None]).reshape(-1, 9)
        mixed = mixed[(np.sort(mixed) == np.arange(9)).all(axis=1)]
        expected = [row for row, candidate in enumerate(mixed.tolist()) if tuple(candidate) in powers(move)]
        assert powers_among(mixed, np.array(move)).tolist() == expected


def test_a_word_of_the_notation_can_be_one_of_the_moves():
    rings = CustomPuzzle("rings", {"A": "(0 3 2 1)", "B": "(2 5 4 3)"})
    assert Solver(rings, moves="A B2").solve("A B2 A").solution == "A' B2 A'"
    assert Solver(rings, moves="B2").solve("B").status == "invalid"


@pytest.mark.parametrize("options", [{}, {"moves": "L X"}, {"solutions": 3}, {"method": "formulas"}])
def test_an_answer_holds_no_inverse_that_its_definition_lacks(tmp_path, options):
    generators = {"L": [1, 2, 3, 4, 0], "X": [1, 0, 2, 3, 4]}
    (tmp_path / "lx.json").write_text(json.dumps({"central_state": list(range(5)), "generators": generators}))
    solver = Solver(tmp_path / "lx.json", **options)
    result = solver.solve("= 1 2 3 4 0")
    assert set(" ".join(result.solutions or [result.solution]).split()) <= {"L", "X"}
    assert result.moves == 4 or "method" in options
    assert solver.shorten("L L L L L L L L L").solution == "L L L L"


def test_wildcards_make_a_flipped_edge_solvable():
    cube = load_puzzle("cube-qtm")
    [edge] = [piece for piece in cube.pieces if len(piece) == 2][:1]
    shown = [cube.colour_names[colour] for colour in cube.colours]
    shown[edge[0]], shown[edge[1]] = shown[edge[1]], shown[edge[0]]
    text = "= " + " ".join(moved(shown, cube.play(cube.no_move[0], cube.indices(["R", "U", "F"]))))
    rows = [Record("row", text, fields={"num_wildcards": wildcards}) for wildcards in "12"]
    strict, lenient = Solver(cube, table_depth=3).solve_many(rows)
    assert (strict.status, lenient.status) == ("invalid", "solved")
