"""Derived pieces, predicates and edits, against the 3×3×3's hand-written geometry and on other puzzles."""

import numpy as np
import pytest
import torch
from torch import nn

from equisolve import probing, puzzles
from equisolve.cayley import Puzzle
from equisolve.cube import structure, to_facelets
from equisolve.probing.anatomy import anatomy_of
from equisolve.probing.features.edits import edit_states
from equisolve.probing.features.predicates import evaluate, predicates_of


def walked(puzzle, count=200):
    random = np.random.default_rng(0)
    return np.array(
        [puzzle.play(puzzle.solved, random.integers(len(puzzle.moves), size=n % 12)) for n in range(count)]
    )


def test_each_family_of_predicates_means_what_it_says(cube):
    states, known = walked(cube), predicates_of(cube)
    value = dict(zip((p.text for p in known), evaluate(cube, known, states), strict=True))
    assert len(value) == len(known)
    after, slots, at = cube.play(states, cube.indices(["R"])), structure.slots(states), structure.NAMES.index
    joined, home = structure.joined_pairs(states), structure.at_home(states)
    facelets = np.array([list(to_facelets(state)) for state in states])
    pair, right = (
        structure.PAIRS.tolist().index([at("URF"), at("UF")]),
        [at(n) for n in structure.NAMES if "R" in n],
    )
    expected = {
        "the UF edge is solved": home[:, at("UF")],
        "the UF edge is in the UR slot": slots[:, at("UF")] == at("UR"),
        "the UF edge is in the UR slot with its U sticker on R": (facelets[:, [10, 5]] == ["U", "F"]).all(1),
        "the UF edge is joined to the URF corner": joined[:, pair],
        "the URF and UF slots hold a joined pair": (facelets[:, [7, 19]] == facelets[:, [8, 20]]).all(1),
        "the U side of the UF slot shows the colour R": facelets[:, 7] == "R",
        "the number of places on the U face that show the colour F": (facelets[:, :9] == "F").sum(1),
        "the number of solved pieces": home.sum(1),
        "the number of joined pairs": joined.sum(1),
        "the number of pieces that R would solve": (structure.at_home(after) & ~home).sum(1),
        "the number of solved pieces that R would unsolve": (home & ~structure.at_home(after)).sum(1),
        "the number of joined pairs that R would part": (joined & ~structure.joined_pairs(after)).sum(1),
        "the number of pairs that R would join": (structure.joined_pairs(after) & ~joined).sum(1),
        "the number of pairs that R and then U would join": (
            structure.joined_pairs(cube.play(after, cube.indices(["U"]))) & ~structure.joined_pairs(after)
        ).sum(1),
        "the number of pieces of the R layer that are in that layer": np.isin(slots[:, right], right).sum(1),
    }
    for text, truth in expected.items():
        assert truth.std() > 0
        np.testing.assert_array_equal(value[text], truth, text)
    oriented = structure.oriented_edges(states)[:, 2].sum(1) + 8  # every corner can
    np.testing.assert_array_equal(
        value["the number of pieces that could each go home without F, B"], oriented
    )


@pytest.mark.parametrize(
    ("name", "pairs", "parted"), [("cube-qtm", 24, 4), ("cube2", 12, 4), ("megaminx", 60, 5)]
)
def test_neighbours_are_derived_from_the_moves(name, pairs, parted):
    puzzle = puzzles.load_puzzle(name)
    counts = anatomy_of(puzzle).joined(np.array([puzzle.solved, puzzle.play(puzzle.solved, [0])])).sum(0)
    assert counts.tolist() == [pairs, pairs - parted]


@pytest.mark.parametrize("name", ["cube2", "cube4", "megaminx", "two-phase", "reduction"])
def test_edits_are_small_and_keep_a_state_solvable(name):
    staged = name in puzzles.CHAINS
    puzzle = puzzles.Stage(name, 2) if staged else puzzles.load_puzzle(name)
    states = walked(puzzle, 60)
    edited = puzzle.check_states(edit_states(puzzle, states, np.random.default_rng(0)))
    changed = (edited != states).sum(1)
    assert changed.all()
    assert 0 < np.median(changed) <= 4 or name == "reduction"  # whose pairs change with its pieces
    assert staged or changed.max() <= 4
    assert False not in [puzzles.is_reachable(puzzle, state) for state in edited[:12]]


def test_a_puzzle_without_small_edits_is_edited_by_its_moves():
    ring = Puzzle("ring", {"turn": [1, 2, 3, 4, 0], "back": [4, 0, 1, 2, 3]})
    edited = edit_states(ring, np.tile(ring.solved, (20, 1)), np.random.default_rng(0))
    assert np.unique(edited, axis=0).tolist() == ring.moves.tolist()


class Planted(nn.Module):
    """Its channels are a joined pair, a difference of counts, noise and a constant."""

    probe_points = ("planted",)

    def __init__(self):
        super().__init__()
        self.planted, self.head = nn.Identity(), nn.Linear(4, 12)

    def forward(self, states):
        rows = states.numpy()
        joined = structure.joined_pairs(rows)
        noise = np.sin(rows @ np.arange(1.0, 21) ** 2)
        channels = [
            joined[:, 1],
            joined.sum(1) - 2 * structure.at_home(rows).sum(1),
            noise,
            np.ones(len(rows)),
        ]
        return self.head(self.planted(torch.tensor(np.stack(channels, 1), dtype=torch.float32)))


def test_planted_features_get_their_words_and_noise_gets_none():
    pair, counts, noise, constant = probing.find_statements(probing.Subject(Planted()), states=3000).values()
    assert pair.text == "fires when the {1} edge is joined to the {0} corner".format(
        *np.take(structure.NAMES, structure.PAIRS[1])
    )
    assert counts.text == "falls with the number of solved pieces, and rises with the number of joined pairs"
    assert (pair.r2, counts.r2) == pytest.approx((1, 1))
    assert (noise.quality, constant.quality, constant.text) == (
        "none",
        "none",
        "does not vary on these states",
    )
    assert noise.r2 < 0  # which a score on the fitted states never is
    assert 900 < noise.held_out < 1100
