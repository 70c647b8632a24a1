import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given, settings, strategies as st

from equisolve import InputError, blocks
from equisolve.blocks import Game, Placement, TreePlayer, Weights, costs, rules, search
from equisolve.blocks.pieces import from_words, words
from tests.blocks import reference as plain

EMPTY = "." * 81
weights = st.lists(st.integers(-9, 9), min_size=8, max_size=8).filter(any).map(Weights._make)


def test_the_pieces_are_59_and_closed_under_the_symmetries():
    assert Counter(piece.count("#") for piece in set(blocks.PIECES)) == {1: 1, 2: 4, 3: 8, 4: 19, 5: 27}
    for turn in (np.rot90, np.transpose):
        assert sorted(blocks.parse_piece(turn(shape)) for shape in plain.SHAPES) == list(range(59))


@given(plain.boards())
def test_placing_and_clearing_match_plain_arrays(board):
    low, high = words(plain.bits(board))
    for piece in range(59):
        spots = plain.legal(board, piece)
        found = {divmod(corner, 9): rules.place(low, high, piece, corner) for corner in range(81)}
        assert [list(spot) for spot in found if found[spot][2] >= 0] == spots
        assert [list(divmod(corner, 9)) for corner in rules.children(low, high, piece)[2]] == spots
        for spot in spots[:: 1 + len(spots) // 4]:
            after, points = plain.place(board, piece, *spot)
            assert found[tuple(spot)] == (*words(plain.bits(after)), points)


def test_units_clear_together_and_before_the_game_can_end():
    board = np.eye(9, dtype=bool) ^ True
    board[:3, :3] = np.arange(9).reshape(3, 3) > 0
    board[1, 4] = board[2, 5] = board[4, 1] = board[5, 2] = False
    board[0, 3:] = board[3:, 0] = board[3:6, 6:] = board[6:, 3:6] = True
    board[3, 8] = board[8, 3] = board[1, 7] = board[7, 1] = False
    assert not blocks.best_placements(board, ["#####"], player="tree-all").placements
    plan = blocks.best_placements(board, ["#####", "#"], player="tree-all")
    assert (plan.complete, plan.placements[0], plan.points) == (True, (0, 0, 0), 9)


@settings(max_examples=10)
@given(st.integers(0, 2**32), st.sampled_from(["random", "tree-3", "tuned"]))
def test_whole_games_match_plain_arrays_and_all_players_get_the_same_deals(seed, player):
    rounds, others = [], []
    outcome = blocks.play(player, seed=seed, max_rounds=20, watch=rounds.append)
    blocks.play("simple", seed=seed, max_rounds=3, watch=others.append)
    board, score = np.zeros((9, 9), bool), 0
    for played in rounds:
        assert (played.board, len(set(played.hand))) == (plain.bits(board), 3)
        for piece, *spot in played.placements:
            assert spot in plain.legal(board, piece)
            board, points = plain.place(board, piece, *spot)
            score += points
    left = set(rounds[-1].hand) - {p.piece for p in rounds[-1].placements}
    assert (outcome.score, outcome.capped, outcome.rounds) == (score, not left, len(rounds) - bool(left))
    assert not any(plain.legal(board, piece) for piece in left)
    assert all(ours.hand == theirs.hand for ours, theirs in zip(rounds, others, strict=False))


def test_deals_are_uniform():
    counts = Counter(piece for number in range(2000) for piece in Game(0, number).hand)
    assert len(counts) == 59
    assert sum((count - 6000 / 59) ** 2 / (6000 / 59) for count in counts.values()) < 100


@settings(max_examples=10)
@given(st.lists(plain.boards(), min_size=1, max_size=3), weights)
def test_the_costs_match_plain_arrays(boards, weights):
    lows, highs = np.tile(np.array([words(plain.bits(board)) for board in boards]).T, 70).copy()
    found = np.empty((2, len(lows)), np.int64)
    costs.weigh(lows, highs, weights, found[0])
    costs.count_placements(lows, highs, found[1:])
    assert found.T.tolist() == [[np.dot(weights, plain.measures(b)), plain.mobility(b)] for b in boards] * 70


@settings(max_examples=30)
@given(plain.boards(0.5, 0.7), plain.hands, weights, st.sampled_from([2, 81]))
def test_the_search_keeps_the_best_of_every_line_of_play(board, hand, weights, positions):
    assume(np.prod([1 + len(plain.legal(board, piece)[:positions]) for piece in hand]) < 200)
    ends = plain.leaves(board, hand, positions)
    most = max(ends)[0]
    expected = {
        leaf: np.dot(weights, plain.measures(plain.cells(leaf))) for depth, leaf in ends if depth == most
    }
    leaves, depth = search.best_leaves(
        *words(plain.bits(board)), np.array(hand), weights, positions, search.ALL, 9
    )
    assert (depth, leaves[3].tolist()) == (most, sorted(expected.values())[: 9 if most == len(hand) else 1])
    assert [expected[from_words(*leaf)] for leaf in leaves[:2].T] == leaves[3].tolist()
    plan = blocks.best_placements(board, hand, player=TreePlayer(weights, positions=positions))
    assert blocks.parse_board(plan.board) == from_words(*leaves[:2, 0])
    if positions == 81:  # however narrow a beam is, it places the whole hand if that can be done
        assert (
            len(blocks.best_placements(board, hand, player=TreePlayer(weights, width=1)).placements) == most
        )


@settings(max_examples=5)
@given(plain.boards(0.1, 0.4), plain.hands)
def test_the_posts_player_leaves_the_most_placements(board, hand):
    plan = blocks.best_placements(board, hand, player=TreePlayer(positions=2))
    best = max((depth, plain.mobility(plain.cells(leaf))) for depth, leaf in plain.leaves(board, hand, 2))
    assert (len(plan.placements), plain.mobility(plain.cells(blocks.parse_board(plan.board)))) == best


def test_threads_change_nothing(run):
    words = ["blocks", "play", "--player=tree-3", "--games=5", "--seed=3", "--max-rounds=12", "--json"]
    one, many = (
        [json.loads(line) | {"seconds": 0} for line in run(*words, f"--threads={n}")[1].splitlines()]
        for n in (1, 3)
    )
    assert one == many
    assert one[4]["score"] == blocks.play("tree-3", seed=3, game=4, max_rounds=12).score
    assert all(game["capped"] == (game["rounds"] == 12) for game in one)


def test_a_game_and_a_hand_are_drawn(run):
    assert "no room for" in run("blocks", "play", "--player=random")[1]
    status, out, _ = run("blocks", "place", "######" + "." * 75, "###", "--player=tuned")
    assert (status, "|(#)(#)(#)|(#)(#)(#)|(@)(@)(@)|" in out) == (0, True)


def test_a_board_reads_the_same_in_any_form():
    board = plain.clear(np.random.default_rng(0).random((9, 9)) < 0.4)[0]
    rows = ["".join(".#"[int(cell)] for cell in row) for row in board]
    csv = "\ufeff" + "\r\n".join(",".join(map(str, row.astype(int))) for row in board) + "\r\n\r\n"
    forms = [
        board,
        board.ravel().tolist(),
        rows,
        "/".join(rows),
        "".join(rows).replace("#", "X"),
        csv,
        str(board.astype(int)),
    ]
    assert {blocks.parse_board(form) for form in forms} == {plain.bits(board)}


@pytest.mark.parametrize(
    ("board", "pieces", "message"),
    [
        ("." * 80, ["#"], "this has 80"),
        ("........./" * 8 + "..", ["#"], "row 9 of the board has 2"),
        ("?" + "." * 80, ["#"], "row 1 of the board has '?'"),
        ("." * 9 + "#" * 9 + "." * 63, ["#"], "r2c1 is full"),
        (np.full((9, 9), 2), ["#"], "array of 0 and 1"),
        (1 << 81, ["#"], "bitboard"),
        (None, ["#"], "array of 0 and 1"),
        (EMPTY, ["#", "#.#"], "piece 2: #.# is not one of the 59"),
        (EMPTY, ["###/###"], "1 to 5 cells"),
        (EMPTY, [""], "1 to 5 cells"),
        (EMPTY, [59], "from 0 to 58"),
        (EMPTY, "###", "a hand is a list"),
        (EMPTY, ["#"] * 4, "a hand is a list"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_bad_board_or_piece(board, pieces, message):
    with pytest.raises(InputError, match=message):
        blocks.best_placements(board, pieces, player="random")
    with pytest.raises(InputError, match=message):
        TreePlayer().choose(board, pieces)


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("--games=0", "games must"),
        ("--seed=-1", "negative"),
        ("--max-rounds=0", "the cap"),
        ("--player=x", "unknown player"),
        ("--model=m", "has no network"),
    ],
)
def test_bad_options(run, word, message):
    status, out, err = run("blocks", "play", "--player=random", word)
    assert (status, out, err.count("\n"), message in err) == (2, "", 1, True)


@pytest.mark.parametrize(
    ("choose", "message"),
    [
        (lambda _, hand: [], "placed nothing"),
        (lambda _, hand: [Placement(hand[0], -1, 0)], "does not fit"),
        (lambda _, hand: [Placement(hand[0], 0, 0)] * 2, "not in the hand"),
    ],
)
def test_a_player_cannot_cheat(choose, message):
    with pytest.raises(InputError, match=message):
        blocks.play(type("Cheat", (), {"choose": staticmethod(choose)})())


def test_a_game_applies_each_placement_once(monkeypatch):
    applied, rounds, after = [], [], blocks.game.after
    monkeypatch.setattr(blocks.game, "after", lambda *words: applied.append(words) or after(*words))
    blocks.play("simple", max_rounds=5, watch=rounds.append)
    assert len(applied) - 3 == sum(len(round.placements) for round in rounds) == 15  # one hand compiles
