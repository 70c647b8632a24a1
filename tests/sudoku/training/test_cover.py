"""Training on any shape, on a search's states, and from a file."""

import numpy as np
import pytest
import torch
from hypothesis import given, strategies as st

from equisolve import InputError, sudoku
from equisolve.cayley import seeded_generator
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.shapes import CLASSIC
from equisolve.sudoku.exact.backtracking import count_covers
from equisolve.sudoku.exact.partial import TRAIL
from equisolve.sudoku.networks import CoverNetwork
from equisolve.sudoku.training import CoverTask, SudokuPuzzles, SudokuTask
from equisolve.sudoku.training.collection import equivalence_key
from equisolve.sudoku.training.episodes import Episode


def keys(puzzles):
    return [equivalence_key(Board(CLASSIC, np.asarray(puzzle))) for puzzle in puzzles]


@given(st.integers(0, 1000))
def test_symmetric_puzzles_have_one_key_and_others_do_not(seed):
    puzzles = sudoku.generate(3, seed=seed, threads=1).puzzles
    assert keys(sudoku.random_symmetries(3, np.random.default_rng(seed)).apply(puzzles)) == keys(puzzles)
    assert len(set(keys(puzzles))) == 3


@pytest.mark.parametrize("with_solutions", [False, True])
def test_a_file_is_split_with_equivalent_puzzles_on_one_side(tmp_path, capsys, with_solutions):
    made, disguises = sudoku.generate(20, seed=0), sudoku.random_symmetries(60, np.random.default_rng(0))
    copies = sudoku.Puzzles(
        *(disguises.apply(np.tile(grids, (3, 1))) for grids in (made.puzzles, made.solutions))
    )
    rows = [f"{puzzle},{grid if with_solutions else ''}" for puzzle, grid in copies.lines()]
    (tmp_path / "a.csv").write_text(
        "\n".join(["quizzes,solutions", *rows, f"{'.' * 81},{'1' * 81 * with_solutions}"])
    )
    task = SudokuTask(puzzles=SudokuPuzzles(file=str(tmp_path / "a.csv"), held_out=0.3))
    (trained, answers), (held, _) = (
        source(60, seeded_generator(0)) for source in (task.puzzles, task.validation)
    )
    assert not set(keys(trained)) & set(keys(held))
    assert len({*keys(trained), *keys(held)}) == 20
    assert sudoku.is_solution(trained, answers).all()
    assert "left out 1 of 61 puzzles; line 62" in capsys.readouterr().err


def test_a_file_too_small_to_split_and_a_shape_too_large_are_refused(tmp_path):
    (tmp_path / "a.txt").write_text(sudoku.generate(1, seed=0).lines()[0][0])
    with pytest.raises(InputError, match="too few to hold out 10%"):
        SudokuPuzzles(file=str(tmp_path / "a.txt"))(1, seeded_generator(0))
    with pytest.raises(InputError, match="not the shape 6x6: use CoverTask"):
        SudokuPuzzles(shape="6x6")(1, seeded_generator(0))


def test_an_episodes_label_says_whether_its_state_has_a_solution():
    made, random, labels = (
        sudoku.harden(sudoku.generate(6, seed=0).puzzles, 5000),
        np.random.default_rng(0),
        [],
    )
    for puzzle, grid in zip(made.puzzles, made.solutions, strict=True):
        episode = Episode(Board(CLASSIC, puzzle), Board(CLASSIC, grid), 1)
        while episode.advance(
            random.normal(size=len(episode.vectors)).astype(np.float32), episode.vectors, 1, random
        ):
            decisions = episode._partial.trail[: episode._partial.sizes[TRAIL]].astype(np.int64)
            assert episode.alive == bool(count_covers(CLASSIC._links, decisions, 1).number)
            labels.append(episode.alive)
    assert set(labels) == {False, True}


def test_a_hint_grows_from_nothing_and_its_episode_ends_with_no_guess():
    [(puzzle, grid)], random = sudoku.generate(difficulty="hard", seed=0)._boards(), np.random.default_rng(0)
    episode, leanings = Episode(puzzle, grid, 1, span=3), []
    options, blank = episode.graph.options, np.zeros(len(episode.vectors), np.float32)
    while not leanings or episode.advance(blank, episode.vectors, 1, random):
        draws = episode.noisy_hints(1600, 0.9, random)
        leanings.append(draws[episode.right].mean() - draws[~episode.right].mean())
        assert np.array_equal(episode.graph.options, options)
    assert leanings == pytest.approx([0, 0.3, 0.6], abs=0.03)
    assert not Episode(puzzle, grid, 1).noisy_hints(2, 0.9, random).any()


@pytest.mark.parametrize("noisy", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_task_learns_small_shapes(noisy):
    torch.manual_seed(0)
    sources = [SudokuPuzzles(shape=shape, difficulty="easy") for shape in ("4x4", "6x6")]
    network = CoverNetwork(channels=16, hidden=32, contests=4, noisy=noisy)
    task = CoverTask(network, puzzles=sources, batch_size=6, turns=1 + noisy, validation_steps=256)
    before, optimizer = task.evaluate(), torch.optim.Adam(task.parameters(), 0.005)
    for step in range(120):
        optimizer.zero_grad()
        task.loss_on(seeded_generator(1, step)).backward()
        optimizer.step()
    assert before["val/no_guess_rate"] + 0.4 < task.evaluate()["val/no_guess_rate"]
