"""Sliding puzzles, against a plain model of the 8-puzzle."""

import json
from functools import cache

import numpy as np
import pytest
import torch

from equisolve import InputError, puzzles, sliding
from equisolve.benchmark import WandbSettings, run_benchmark
from equisolve.cayley import (
    AStar,
    Beam,
    Found,
    Greedy,
    LeavingWalks,
    NonCancellingWalks,
    QStar,
    RestartWalks,
    RestrictedPuzzle,
    Search,
    Symmetry,
    endgame_table,
    search,
    seeded_generator,
)
from equisolve.models import PuzzlePolicy, load_model
from equisolve.nn import equivariance_error
from equisolve.sliding import SlidingPuzzle, SlidingWalks, Solver, random_boards
from equisolve.sliding.benchmark import BoardFile, RandomBoards, SlidingNetwork
from equisolve.sliding.domain import SlidingDomain
from equisolve.sliding.reduction import solve_by_reduction
from equisolve.symmetry import Action
from equisolve.training import train
from tests.helpers import ROOT, randomise

EIGHT = SlidingPuzzle(3)
EASY = "1 2 3 4 0 6 7 5 8"


def neighbours(board):
    at = board.index(0)
    for to in (at - 3, at + 3, at - 1, at + 1):
        if 0 <= to < 9 and (to // 3 == at // 3 or to % 3 == at % 3):
            yield tuple(board[to] if i == at else 0 if i == to else tile for i, tile in enumerate(board))


@cache
def distances():
    found = {(1, 2, 3, 4, 5, 6, 7, 8, 0): 0}
    queue = list(found)
    for board in queue:
        for child in neighbours(board):
            if child not in found:
                found[child] = found[board] + 1
                queue.append(child)
    return found


def boards(states):
    return list(map(tuple, EIGHT.board(np.asarray(states)).tolist()))


def distance(states):
    return torch.tensor([float(distances()[board]) for board in boards(states)])


def some_states(count):
    return EIGHT.state(np.array([text.split() for text in random_boards(count, 3, seed=0)], int))


def test_legal_moves_are_the_blanks():
    for state in some_states(30):
        assert set(boards(EIGHT.moves[:, state][EIGHT.legal(state)])) == set(neighbours(boards([state])[0]))


def test_parity_decides_solvability():
    assert (len(distances()), max(distances().values())) == (181_440, 31)
    states = np.random.default_rng(0).permuted(np.tile(np.arange(9), (500, 1)), axis=1)
    assert EIGHT.is_solvable(states).tolist() == [board in distances() for board in boards(states)]


def test_the_mirror_keeps_distances_and_the_network_is_equivariant_to_it():
    symmetry, states = Symmetry(EIGHT, 2), torch.from_numpy(some_states(20))
    assert torch.equal(distance(symmetry.transform(1, states)), distance(states))
    for group, holds in ((2, True), (1, False)):
        network = randomise(PuzzlePolicy(EIGHT, group=group, widths=[5]))
        assert (
            equivariance_error(network, states, symmetry.transform, [symmetry.moves, None]) < 1e-10
        ) == holds


@pytest.mark.parametrize(
    "walks", [SlidingWalks(40), NonCancellingWalks(40), LeavingWalks(9), RestartWalks(0.1)], ids=type
)
def test_walks_play_legal_moves_and_label_the_way_back(walks):
    batch = walks(EIGHT, 400, seeded_generator(0))
    assert len(set(boards(batch.states))) > 50
    assert (distance(batch.states) <= batch.depths).all()
    assert ((batch.depths - distance(batch.states)) % 2 == 0).all()
    for state, move, depth, later in zip(*(tensor.numpy() for tensor in batch), strict=True):
        back = [move, *later[later >= 0]]
        assert len(back) == min(depth, 5)
        assert distance([EIGHT.play(state, back)]) <= depth - len(back)


@pytest.mark.parametrize("backend", ["auto", "torch"])
@pytest.mark.parametrize(
    "settings", [Greedy(), Beam(width=2), AStar(weight=1, width=1), QStar(weight=1)], ids=type
)
def test_every_search_is_optimal_with_exact_values_and_sees_only_real_states(settings, backend):
    states, seen = some_states(4), []
    results = search(EIGHT, lambda s: seen.append(len(s)) or distance(s), states, settings, backend=backend)
    assert [len(result.moves) for result in results] == distance(states).tolist()
    assert sum(seen) - len(states) <= sum(result.nodes for result in results) <= sum(seen)


def test_a_star_with_manhattan_is_optimal():
    results = list(Solver("manhattan", search=AStar(weight=1)).solve_many(random_boards(5, 3, seed=0)))
    assert [result.moves for result in results] == distance(some_states(5)).tolist()
    assert {result.method for result in results} == {"manhattan"}


def test_a_solution_with_a_blocked_move_is_a_failure():
    class Cheat(Search):
        def run(self, job):
            return [Found(EIGHT.indices(["0-1", "1-2"]))]

    state = EIGHT.moves[0][EIGHT.moves[1][EIGHT.solved]]
    assert EIGHT.is_solved(EIGHT.moves[1][EIGHT.moves[0][state]])
    assert not search(EIGHT, distance, [state], Cheat())[0].solved


def test_what_rests_on_group_theory_refuses_them():
    for call in (
        lambda: puzzles.Solver(EIGHT),
        lambda: endgame_table(EIGHT, 3),
        lambda: EIGHT.inverse(EIGHT.goals),
    ):
        with pytest.raises(InputError, match="can be blocked"):
            call()


def test_inconsistent_blocks_are_refused():
    moves, allowed = {"a": [1, 0, 2], "b": [0, 2, 1]}, np.ones((3, 3, 2), bool)
    allowed[0, 0, 0] = False
    with pytest.raises(InputError, match="cannot be undone"):
        RestrictedPuzzle("row", moves, allowed)
    allowed[0, 1, 0] = False
    lopsided = RestrictedPuzzle("row", moves, allowed, symmetries=[Action.from_generators([[2, 1, 0]])])
    with pytest.raises(InputError, match="does not preserve the legal moves"):
        Symmetry(lopsided, 2)
    assert lopsided.fingerprint != RestrictedPuzzle("row", moves, np.ones_like(allowed)).fingerprint


@pytest.mark.parametrize(
    ("answer", "status"),
    [("D R", "solved"), ("dr", "solved"), ("R D", "wrong"), ("D D U R", "wrong"), ("D 8", "malformed")],
)
def test_answers_are_replayed(answer, status):
    assert SlidingDomain().check(SlidingDomain().read(EASY), answer).status == status


@pytest.mark.parametrize(
    "text",
    [
        f"{EASY}\n{EASY}",
        "\ufeffBoards\r\n\r\n1,2,3,4,0,6,7,5,8\r\n1;2;3;4;_;6;7;5;8\r\n",
        f'id,Tiles,optimal\n7,"{EASY.replace(" ", ",")}",2\n8,{EASY},2',
        "1 2 3\n4 . 6\n7 5 8\n\n1\t2\t3\n4\t9\t6\n7\t5\t8",
        "1,2,3\n4,0,6\n7,5,8\n| 1 | 2 | 3 |\n| 4 | x | 6 |\n| 7 | 5 | 8 |",
        json.dumps([{"tiles": [[1, 2, 3], [4, 0, 6], [7, 5, 8]]}, {"tiles": EASY}]),
        "[1, 2, 3, 4, 0, 6, 7, 5, 8]\n[1, 2, 3, 4, 0, 6, 7, 5, 8]",
        "[[1, 2, 3, 4, 0, 6, 7, 5, 8], [1, 2, 3, 4, 0, 6, 7, 5, 8]]",
        f"a\t{EASY}\nb\t{EASY}",
    ],
)
def test_files_as_people_save_them(run, text):
    status, out, _ = run("sliding", "solve", "--file=-", "--model=manhattan", stdin=text)
    assert (status, out) == (0, "D R  # 2 moves\n" * 2)


@pytest.mark.parametrize(
    ("board", "message"),
    [
        ("1 2 3 4 5 6 7 8", "found 8 cells"),
        (f"1 {EASY}", "row's number"),
        ("1 2 3 4 5 6 7 7 0", "tile 7 appears twice, and tile 8 is missing"),
        ("1 2 3 4 5 6 7 80 0", "tile 80 is too large"),
        ("1 2 3 4 5 6 7 eight 0", "'eight' is not a tile"),
        ("1 2 3 4 5 6 8 7 0", "wrong parity"),
        ("1 0 2 3 4 5 6 7 8 9 10 11 12 13 14 15", "--blank-first"),
    ],
)
def test_a_bad_board_is_named_and_the_batch_goes_on(board, message):
    bad, good = Solver("manhattan").solve_many([board, EASY])
    assert (bad.status, good.status) == ("invalid", "solved")
    assert message in bad.error


def test_the_goal_with_the_blank_first():
    assert sliding.solve("1 5 2 3 4 0 6 7 8 9 10 11 12 13 14 15", blank_first=True).solution == "U L"


def test_the_8_puzzle_is_solved_optimally_by_default():
    hardest = [" ".join(map(str, board)) for board, moves in distances().items() if moves == 31]
    results = list(Solver().solve_many([*random_boards(20, 3, seed=0), hardest[0]]))
    assert [result.moves for result in results] == [*distance(some_states(20)).tolist(), 31]
    assert {(result.method, result.nodes) for result in results} == {("exact", 0)}


@pytest.mark.parametrize("side", range(4, 9))
def test_every_size_is_solved_in_any_budget_and_the_method_is_named(side):
    [board] = random_boards(1, side, seed=0)
    turned = " ".join(str(-int(tile) % side**2) for tile in board.split()[::-1])
    for text, blank_first in ((board, False), (turned, True)):
        result = sliding.solve(text, seconds=1e-6, blank_first=blank_first)
        assert (result.status, result.method) == ("solved", "network" if side <= 5 else "reduction")


def test_a_board_near_its_goal_gets_a_short_answer_without_a_model():
    puzzle = SlidingPuzzle(6)
    for state in SlidingWalks(24)(puzzle, 3, seeded_generator(0)).states.numpy():
        result = sliding.solve(" ".join(map(str, puzzle.board(state))))
        assert (result.moves <= 24, result.method) == (True, "manhattan")


@pytest.mark.parametrize("shape", [(2, 2), (2, 3), (2, 8), (8, 2), (3, 4), (4, 3), (3, 7), (6, 5)])
def test_reduction_solves_rectangles(shape):
    goal, random = np.roll(np.arange(np.prod(shape)), -1).reshape(shape), np.random.default_rng(0)

    def slid(start, letters):
        grid, blank = start.copy(), tuple(np.argwhere(start == 0)[0])
        for letter in letters:
            target = (
                blank[0] + (letter == "D") - (letter == "U"),
                blank[1] + (letter == "R") - (letter == "L"),
            )
            if 0 <= target[0] < shape[0] and 0 <= target[1] < shape[1]:
                grid[blank], grid[target], blank = grid[target], 0, target
        return grid

    for _ in range(3):
        board = slid(goal, random.choice(list("UDLR"), 3000))
        assert (slid(board, solve_by_reduction(board)) == goal).all()


def test_a_chosen_search_without_a_model_is_unsolved_and_says_why():
    result = sliding.solve(random_boards(1, 6, seed=0)[0], greedy=True)
    assert result.status == "unsolved"
    assert "no model of the 35-puzzle is shipped: use --model manhattan" in result.error
    with pytest.raises(InputError, match="no model file manhatten"):
        Solver("manhatten")


@pytest.mark.parametrize("side", [4, 5])
def test_the_shipped_models_beat_manhattan_at_equal_nodes(tmp_path, side):
    solvers = {
        name: SlidingNetwork(model, side=side, nodes=30_000)
        for name, model in [("ours", None), ("plain", "manhattan")]
    }
    results = run_benchmark(RandomBoards(4, side), solvers, tmp_path, wandb=WandbSettings(mode="disabled"))
    assert results.estimates("ours")["solved"].mean == 1
    ours, plain = ([row["metrics"].get("moves", 999) for row in results.rows_of(name)] for name in solvers)
    assert all(map(int.__le__, ours, plain))
    assert sum(ours) < 0.9 * sum(plain)


def test_a_files_optimal_lengths_give_the_gap(tmp_path):
    (tmp_path / "b.tsv").write_text(f"id\ttiles\toptimal\nx\t{EASY}\t2")
    cases = BoardFile(tmp_path / "b.tsv")
    assert cases.check(cases.cases()[0], "U D D R").metrics == {"moves": 4, "gap": 2, "optimal": False}


@pytest.mark.parametrize(
    "config", sorted((ROOT / "configs/sliding").glob("*.yaml")), ids=lambda path: path.stem
)
def test_every_config_trains(config, tmp_path):
    small = [
        "--trainer.max_steps=2",
        "--model.batch_size=22",
        "--model.validation_walks=32",
        "--evaluations=1",
    ]
    model = train(
        ["--config", config, "--trainer.default_root_dir", tmp_path, "--wandb.mode=disabled", *small]
    )
    assert load_model(model).record["puzzle"] == load_model(config.stem).record["puzzle"]
