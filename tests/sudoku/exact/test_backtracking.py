"""Counting the solutions of any exact-cover problem."""

from hypothesis import given

from equisolve import sudoku
from equisolve.sudoku import ExactCover
from equisolve.sudoku.exact.backtracking import count_covers
from tests.sudoku.references import NOTHING, PROBLEMS, all_covers


@given(PROBLEMS)
def test_the_count_is_that_of_brute_force(options):
    found, covers = count_covers(ExactCover(options)._links, NOTHING, 10**6), all_covers(options)
    assert (found.number, found.decided) == (len(covers), True)
    assert tuple(found.first) in covers if covers else found.first is None


def test_counting_that_gives_up_says_so(monkeypatch):
    monkeypatch.setattr("equisolve.sudoku.exact.backtracking._SLICE", 2)
    monkeypatch.setattr("equisolve.sudoku.exact.backtracking.PATIENCE", 2)
    found = sudoku.count("." * 36, shape="6x6")
    assert (found.status, found.capped, found.error) == (
        "unsolved",
        True,
        "the exact solver stopped after 2 guesses",
    )
    result = sudoku.solve("." * 36, shape="6x6")
    assert (result.status, result.unique) == ("solved", None)
