import json

import numpy as np
import pytest
import torch

from equisolve import InputError, puzzles
from equisolve.cayley import NonCancellingWalks, Symmetry, seeded_generator
from equisolve.cayley.cancelling import cancelling_automaton
from equisolve.models import PuzzlePolicy, load_model, save_model
from equisolve.nn import assert_equivariant, equivariance_error
from equisolve.puzzles import CustomPuzzle, PuzzleFile, colouring, parse_state
from tests.helpers import randomise

RING = {
    "moves": {f"t{i}": f"({i} {(i + 1) % 6} {(i + 2) % 6})" for i in range(6)},
    "goal": "red blue green red blue green",
    "symmetries": {"turn": [1, 2, 3, 4, 5, 0]},
}


def test_a_network_with_complex_irreps_is_equivariant_and_survives_its_file(tmp_path):
    ring = CustomPuzzle("ring", **RING)
    symmetry, network = Symmetry(ring, 6), randomise(PuzzlePolicy(ring, group=None, widths=[5, 3]))
    states = NonCancellingWalks(5)(ring, 10, seeded_generator(0)).states
    law = (states, lambda g, s: torch.from_numpy(symmetry.transform(g, s.numpy())), [symmetry.moves, None])
    assert_equivariant(network, *law, tolerance=1e-10)
    assert equivariance_error(randomise(PuzzlePolicy(ring, group=1)), *law) > 1e-3
    save_model(tmp_path / "m", network, ring)
    loaded = load_model(tmp_path / "m", puzzle=ring).network.double()
    torch.testing.assert_close(loaded(states), network(states), atol=1e-4, rtol=1e-4)
    result = puzzles.solve("t0 t3' t12", ring, model=tmp_path / "m")
    assert colouring(ring, parse_state(ring, f"t0 t3' t1 t1 {result.solution}")) == RING["goal"].split()


def test_cycles_lists_and_files_say_the_same(tmp_path):
    (tmp_path / "ring.json").write_text("\ufeff" + json.dumps(RING, indent=1).replace("\n", "\r\n"), "utf-8")
    lists = RING | {"moves": RING["moves"] | {"t0": [1, 2, 0, 3, 4, 5]}, "goal": "abcabc"}
    ring = PuzzleFile(tmp_path / "ring.json")
    assert (ring.name, ring.move_names[:2]) == ("ring", ("t0", "t0'"))
    assert ring.fingerprint == CustomPuzzle("other", **lists).fingerprint


def test_text_that_is_both_a_scramble_and_a_colouring_is_refused():
    pair = CustomPuzzle("pair", {"a": "(0 1)", "b": "(1 2)"}, goal="aab")
    with pytest.raises(InputError, match="both"):
        parse_state(pair, "a b a")
    assert colouring(pair, parse_state(pair, "= a b a")) == list("aba")


def test_many_commuting_moves_keep_the_automaton_small():
    switches = CustomPuzzle("switches", {i: f"({2 * i} {2 * i + 1})" for i in range(60)})
    automaton = cancelling_automaton(switches.moves)
    assert len(automaton) < 4000
    assert np.flatnonzero(automaton[automaton[automaton[0, 5], 9]] < 0).tolist() == [5, 9]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"symmetries": {"turn": "(0 1 2 3 4 5)", "flip": "(0 1)"}},
            "symmetry flip does not preserve the moves: its image of move t1",
        ),
        ({"goal": "aaabbb"}, "symmetry turn does not preserve the goal"),
        ({"symmetries": ["(0 9)"]}, "symmetry 1 is not a permutation of the positions 0 to 5"),
        ({"moves": {"a": "(0 1)(1 2)"}}, "move a has position 1 twice"),
        ({"moves": {"a": "0 1"}}, "move a must be cycles"),
        ({"moves": {"a": [1, 0]}}, "move a is not a permutation"),
        ({"moves": {"a": [1.5]}}, "positions are from 0 to 19999"),
        ({"moves": {"a": "(0 20000)"}}, "positions are from 0 to 19999"),
        ({"moves": {"a b": "(0 1)"}}, "one word"),
        ({"moves": {"a": "(0 1)", "b": "(1 0)"}}, "the same permutation"),
        ({"moves": {"a": "(0 1 2)", "a'": "(3 4)"}}, "a' is not the inverse of a"),
        ({"moves": ["(0 1)"]}, "moves must map"),
        ({"pieces": [[0], [1]]}, "position 2 moves, and is in no piece"),
        ({"pieces": 3}, "pieces must be a list"),
        ({"goal": "red blue"}, "the goal has 2 colours, and the moves use 6"),
        ({"version": "1"}, "version '1'"),
        ({"goal": 7}, "the goal must be a list"),
        ({"symmetry": []}, "unknown key 'symmetry'"),
        ({"version": 2}, "version 2"),
    ],
)
def test_a_bad_definition_is_named(change, message, tmp_path):
    (tmp_path / "p.yaml").write_text(json.dumps(RING | change))
    with pytest.raises(InputError, match=message):
        PuzzleFile(tmp_path / "p.yaml")
