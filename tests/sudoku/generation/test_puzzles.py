"""Generated puzzles of every shape."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

from equisolve import InputError, sudoku
from tests.sudoku.references import numbers, obeys

seeds = st.integers(0, 2**32)
SHAPES = [
    "4x4",
    "6x6",
    "6x6:3x2",
    "x",
    "x-6x6",
    "latin-5x5",
    "jigsaw",
    "jigsaw-7x7",
    "12x12",
    "16x16",
    "samurai",
]


@pytest.mark.parametrize("name", SHAPES)
def test_generated_puzzles_are_read_back_and_solved(name):
    made = sudoku.generate(2, shape=name, seed=1, difficulty="easy" if name == "16x16" else None)
    for model in ("exact", None):
        results = sudoku.Solver(model, shape=name).solve_many(puzzle for puzzle, _ in made.lines())
        for result, shape, (puzzle, solution) in zip(results, made.shapes, made.lines(), strict=True):
            assert (result.solution, result.puzzle, result.unique, result.shape) == (
                solution,
                puzzle,
                True,
                shape,
            )
            assert obeys(shape, numbers(solution))
    assert (
        sudoku.generate(
            1, shape=name, seed=1, start=1, difficulty="easy" if name == "16x16" else None
        ).lines()
        == made.lines()[1:]
    )


def test_a_generated_puzzle_is_minimal_or_has_the_clues_asked_for():
    [puzzle] = sudoku.generate(1, shape="6x6", seed=0).puzzles
    fewer = [puzzle * (np.arange(36) != cell) for cell in np.flatnonzero(puzzle)]
    assert {found.count for found in sudoku.count_many(fewer, limit=2)} == {2}
    assert (sudoku.generate(3, shape="x", clues=30, seed=0).puzzles > 0).sum(1).tolist() == [30] * 3
    with pytest.raises(InputError, match="found no hard 4x4 puzzle"):
        sudoku.generate(1, shape="4x4", difficulty="hard", seed=0)


@given(seeds, st.sampled_from(["easy", "minimal", "hard"]))
def test_difficulties_mean_what_they_say(seed, difficulty):
    made = sudoku.generate(seed=seed, difficulty=difficulty)
    [puzzle], clues = made.puzzles, np.flatnonzero(made.puzzles)
    assert sudoku.count(puzzle).count == 1
    assert sudoku.is_solution(puzzle, made.solutions).all()
    singles = sudoku.fill_singles(puzzle)
    assert ((singles == 0) | (singles == made.solutions)).all()
    if difficulty == "easy":
        assert singles.all()
        assert 29 <= len(clues) <= 37
        return
    assert difficulty == "minimal" or not singles.all()
    assert (sudoku.solve_exactly(puzzle * (np.arange(81) != clues[:, None])).counts == 2).all()


@pytest.mark.parametrize("clues", [21, 30, 81])
def test_clue_counts(clues):
    made = sudoku.generate(2, clues=clues, seed=0)
    assert np.count_nonzero(made.puzzles, axis=1).tolist() == [clues] * 2
    assert sudoku.solve_exactly(made.puzzles).counts.tolist() == [1, 1]


def test_a_puzzle_depends_on_its_seed_and_number_alone():
    many = sudoku.generate(40, seed=1, threads=2).puzzles
    assert (sudoku.generate(5, seed=1, start=30, threads=1).puzzles == many[30:35]).all()
    assert len(np.unique(np.concatenate([many, sudoku.generate(40, seed=2).puzzles]), axis=0)) == 80
