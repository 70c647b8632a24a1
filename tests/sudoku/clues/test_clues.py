import json
import signal
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from equisolve import InputError, sudoku
from equisolve.sudoku.clues import pool, walk
from equisolve.sudoku.clues.minimizer import is_minimal
from tests.sudoku.grids import SEVENTEEN
from tests.sudoku.made import made
from tests.sudoku.references import reference_count

seeds = st.integers(0, 2**32)
MADE = made(1)
GRID, PUZZLE = sudoku.to_line(MADE.solutions[0]), sudoku.to_line(MADE.puzzles[0])


def blanked(grid, *sets):
    return [[0 if cell in cells else digit for cell, digit in enumerate(grid)] for cells in sets]


@settings(max_examples=5)
@given(seeds)
def test_each_set_has_another_solution_and_no_smaller_part_does(seed):
    [grid] = sudoku.generate(seed=seed).solutions
    for found in sudoku.unavoidable_sets(grid, max_size=8):
        other = sudoku.parse_grid(found.other)
        assert reference_count(other, 1) == 1
        assert tuple(np.flatnonzero(other != grid)) == found.cells
        parts = blanked(grid, *combinations(found.cells, len(found.cells) - 1))
        assert {reference_count(part, 2) for part in parts} == {1}


@settings(max_examples=5)
@given(seeds)
def test_no_set_is_missed(seed):
    """Any other solution, however it is found, differs in all the cells of a listed set, if it is small."""
    [grid], rng = sudoku.generate(seed=seed).solutions, np.random.default_rng(seed)
    listed = [set(found.cells) for found in sudoku.unavoidable_sets(grid, max_size=10)]
    others = sudoku.solve_exactly(grid * (rng.random((3000, 81)) < 0.4), limit=1).grids
    small = [set(np.flatnonzero(other != grid)) for other in others if 0 < (other != grid).sum() <= 10]
    assert len(small) > 100
    assert all(any(cells <= difference for cells in listed) for difference in small)


def test_a_symmetry_carries_the_sets_along():
    disguise = sudoku.random_symmetries(1, 0)
    moved = sudoku.unavoidable_sets(disguise.apply(MADE.solutions), max_size=10)
    back = {tuple(sorted(disguise.cells[0, list(found.cells)])) for found in moved}
    assert back == {found.cells for found in sudoku.unavoidable_sets(PUZZLE, max_size=10)}


@pytest.mark.parametrize("strategy", ["walk", "random", "seeded", "greedy"])
@settings(max_examples=4)
@given(seeds, st.sampled_from([40, 81]))
def test_every_strategy_gives_a_minimal_choice_of_the_clues(strategy, seed, clues):
    made = sudoku.generate(clues=clues, seed=seed)
    result = sudoku.minimize(made.puzzles, seconds=0, strategy=strategy, seed=seed)
    puzzle = sudoku.parse_grid(result.puzzle)
    assert ((puzzle == 0) | (puzzle == made.puzzles[0])).all()
    assert (result.clues, result.solution) == (np.count_nonzero(puzzle), sudoku.to_line(made.solutions[0]))
    counts = sudoku.solve_exactly(blanked(puzzle, (), *np.flatnonzero(puzzle)[:, None])).counts
    assert counts.tolist() == [1] + [2] * result.clues
    assert not result.optimal or (strategy, clues) == ("walk", 40)


def fewest_by_breadth(puzzle):
    level = {puzzle.tobytes()}
    while True:
        grids = [np.frombuffer(grid, np.uint8) for grid in level]
        fewer = np.array([g * (np.arange(81) != cell) for g in grids for cell in np.flatnonzero(g)])
        if not (level := {grid.tobytes() for grid in fewer[sudoku.solve_exactly(fewer).counts == 1]}):
            return np.count_nonzero(grids[0])


@settings(max_examples=12)
@given(seeds, st.booleans())
def test_a_proven_optimum_is_that_of_trying_every_subset(seed, proof_alone):
    [puzzle] = sudoku.generate(clues=30, seed=seed).puzzles
    with pytest.MonkeyPatch.context() as patch:
        if proof_alone:
            patch.setattr(walk, "_walk", lambda *_: None)
        result = sudoku.minimize(puzzle, seconds=60)
    assert (result.optimal, result.clues) == (True, fewest_by_breadth(puzzle))


def test_the_walk_finds_17_clues_from_the_grid_alone_and_stops():
    result = sudoku.minimize(sudoku.count(SEVENTEEN).solution, seconds=600)
    assert (result.clues, result.optimal) == (17, True)


def test_a_full_pool_keeps_its_smallest_sets():
    full = pool.new_pool(MADE.solutions[0], MADE.solutions[0])
    full.sets[:, 0], full.size[0] = (
        np.tile([0b111, 0b1011, 0b110000, 0b1101], len(full.sets) // 4),
        len(full.sets),
    )
    pool.forget(full)
    assert full.size[0] == len(full.sets) // 4
    assert pool.narrow(full, np.array([0]), 1, -1, 0) == (0b110000, 0, True)
    assert pool.narrow(full, np.array([4]), 1, -1, 0) == (-1, 0, False)


def test_a_wrong_answer_is_never_returned(monkeypatch):
    monkeypatch.setattr(walk.Walk, "advance", lambda self: setattr(self, "best", MADE.solutions[0]))
    with pytest.raises(AssertionError, match="not a minimal"):
        sudoku.minimize(GRID, seconds=0)
    assert is_minimal(MADE.solutions[0], MADE.puzzles[0])
    assert not is_minimal(MADE.solutions[0] % 9 + 1, MADE.puzzles[0])


def test_ctrl_c_gives_the_best_so_far_and_ends_a_file(run, monkeypatch):
    advance = walk.Walk.advance

    def pressed(self, *_):
        advance(self)
        if self._rounds == 3:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(walk.Walk, "advance", pressed)
    status, out, _ = run("sudoku", "minimize", GRID, "--seconds=9999")
    assert (status, sudoku.count(out).count, out.endswith("the fewest found\n")) == (0, 1, True)
    status, out, _ = run(
        "sudoku", "minimize", "--file=-", "--json", "--seconds=9999", stdin=f"{GRID}\n{GRID}"
    )
    assert (status, json.loads(out)["interrupted"]) == (130, True)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_file_goes_on_past_bad_rows(run):
    rows = [PUZZLE, "." * 81, "11" + "." * 79, GRID[:80], SEVENTEEN]
    status, out, _ = run("sudoku", "minimize", "--file=-", "--json", stdin="\n".join(rows))
    first, *bad, last = map(json.loads, out.splitlines())
    assert (status, first["puzzle"], first["optimal"], last["clues"]) == (2, PUZZLE, True, 17)
    assert [row["error"][:14] for row in bad] == ["line 2: the pu", "line 3: row 1 ", "line 4: 80 cel"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["minimize", GRID, "--seconds=nan"], "seconds must be"),
        (["minimize", GRID, "--seed=-1"], "cannot be negative"),
        (["minimize", "." * 81], "several solutions"),
        (["minimize"], "either a grid or --file"),
        (["unavoidable", GRID, "--max-size=17"], "from 1 to 16"),
        (["unavoidable", "." * 81], "several solutions"),
        (["unavoidable", GRID, "--image=a.txt"], "image format"),
    ],
)
def test_bad_input(run, words, message):
    status, out, err = run("sudoku", *words)
    assert (status, out, err.count("\n"), message in err) == (2, "", 1, True)


def test_sets_are_listed_and_drawn(run, tmp_path):
    status, out, err = run(
        "sudoku", "unavoidable", GRID, "--max-size=6", "--json", "--draw", "--first=1", "--image=a.svg"
    )
    first = json.loads(out.splitlines()[0])
    rows = [line.replace("|", " ").split() for line in err.splitlines() if line.startswith("|")]
    for drawn, grid in (([row[:9] for row in rows], GRID), ([row[9:] for row in rows], first["other"])):
        assert np.ravel(drawn).tolist() == [grid[i] if i in first["cells"] else "." for i in range(81)]
    assert (status, "<svg" in (tmp_path / "a.svg").read_text()) == (0, True)
    with pytest.raises(InputError, match="1 to 100 sets"):
        sudoku.draw_sets_image("a.png", [])
