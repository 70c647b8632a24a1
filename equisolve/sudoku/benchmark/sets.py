"""Test sets of Sudoku puzzles. Every problem is one line of cells, with a dot for each blank."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice, tee
from typing import TYPE_CHECKING, NamedTuple

from equisolve.benchmark.downloads import find_download
from equisolve.benchmark.protocols import Case
from equisolve.benchmark.results import Results
from equisolve.benchmark.sets import DomainSet, other_columns
from equisolve.errors import InputError
from equisolve.records import Record
from equisolve.solving.domain import Verdict
from equisolve.sudoku.benchmark.plots import solved_against_steps
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.counting import Count, count_file, count_many
from equisolve.sudoku.domain import SudokuDomain
from equisolve.sudoku.generation.puzzles import Difficulty, generate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_CASES = 1_000_000


class PublicSet(NamedTuple):
    """Where a public set is, which of that file's puzzles it takes, and a checksum of those."""

    url: str
    file: str
    rows: slice
    sha256: str


_RAW = "https://raw.githubusercontent.com/"
_TDOKU_DATA = _RAW + "balmerdx/sudoku_pytorch/772077fccc4d4b45f3783f4e11ec176ba83f6bb9/data/"
PUBLIC = {
    "kaggle_5000": PublicSet(
        "https://www.kaggle.com/datasets/bryanpark/sudoku",
        "sudoku.csv",
        slice(5000),
        "4e82e7609032b79176b2cd89c8aef82541c4a605ad4de3816bbe2d411df4b49a",
    ),
    "kyubyong_test30": PublicSet(
        _RAW + "Kyubyong/sudoku/8d41b74f58166dceb1c26a0fe6b1414721083649/data/test.csv",
        "test.csv",
        slice(None),
        "bf8e329c8678748281fdffae7645e8588fce3504e2914019c6a70c08a3ebfafe",
    ),
    "17_clue_4916": PublicSet(
        _TDOKU_DATA + "puzzles2_17_clue",
        "puzzles2_17_clue",
        slice(0, None, 10),
        "11836ac1a51f4d3b6ea05e8a1f0eb6f5298d5043a75d94e92da46da212b1bb54",
    ),
    "top95": PublicSet(
        "https://norvig.com/top95.txt",
        "top95.txt",
        slice(None),
        "78a71965e24431be69a586b0c83b7c89b6b42142e1d12eef30ae14a51f186893",
    ),
    "forum_hardest_1106": PublicSet(
        _TDOKU_DATA + "puzzles6_forum_hardest_1106",
        "puzzles6_forum_hardest_1106",
        slice(None),
        "d029826a29bf663e37dde82256f0b408cfee69f3b9fd1b820884059f2aaec661",
    ),
    "forum_hardest_1905_every50": PublicSet(
        _TDOKU_DATA + "puzzles5_forum_hardest_1905_11%2B",
        "puzzles5_forum_hardest_1905_11+",
        slice(0, None, 50),
        "5084f714ac8b3225c6c7f1f8bd8361bd3ff3328eda1b740011ba72b5bd28d718",
    ),
    "tdoku_test_puzzles": PublicSet(
        _RAW + "t-dillon/tdoku/ddb08fcdfeb3cb5b838bd4635f8f920cfa6b659f/test/test_puzzles",
        "test_puzzles",
        slice(None),
        "80a819f34de03ca4f995385ba96cfeb0eba71ef648a76830714474ffe46a1954",
    ),
}


class SudokuSet(DomainSet):
    """The base class of Sudoku test sets.

    An answer is the cells' digits, with a dot or 0 for an open cell, and any valid completion is right. Each
    answer also gets the percentage of blanks, and of all cells, that match the solution. If a puzzle has
    several solutions, a wrong grid is compared with the first that the exact solver finds.

    Args:
        name: The set's name in tables and plots.
        counts: The puzzles, as `equisolve.sudoku.count_many` yields them with a limit of at least 2.
        shape: Their shape, as `equisolve.sudoku.Solver` takes it. Each solver needs the same.
    """

    def __init__(self, name: str, counts: Iterable[Count], shape: str | None = None) -> None:
        domain, cases, self._solutions = SudokuDomain(shape), [], {}
        for number, found in enumerate(counts, start=1):
            if number > MAX_CASES:
                raise InputError(f"{name} has more than the limit of {MAX_CASES:,} puzzles")
            if found.puzzle and found.solution:
                cells = found.solution.split() if " " in found.solution else found.solution
                clues = len(cells) - found.puzzle.count(".")
                facts = {"clues": clues, "unique": found.count == 1 and not found.capped}
                cases.append(Case(str(number), found.puzzle, facts))
                self._solutions[found.puzzle] = found.solution
            else:
                cases.append(Case(str(number), "", error=found.error))
        super().__init__(domain, name, cases)

    def check(self, case: Case, solution: str) -> Verdict:
        """Check an answer against the rules, and measure how many of its cells are right.

        Args:
            case: The case that was answered.
            solution: The answer, as text.
        """
        status = super().check(case, solution).status
        if status == "malformed":
            return Verdict(status, self.unanswered(case))
        return Verdict(status, self._accuracies(case, solution, solution if status == "solved" else None))

    def unanswered(self, case: Case) -> dict[str, float | bool]:
        """Return the accuracies of a missing answer, which is scored as if it filled no blank.

        Args:
            case: The case that got no answer.
        """
        return self._accuracies(case, None, None)

    def _accuracies(self, case: Case, answer: str | None, nearest: str | None) -> dict[str, float | bool]:
        puzzle = self.domain.read(case.problem)
        solution = Board.of_text(puzzle.shape, nearest or self._solutions[case.problem]) or puzzle
        grid = Board.of_text(puzzle.shape, answer or "") or puzzle
        right = grid.numbers == solution.numbers
        shares = {"blanks %": right[puzzle.numbers == 0].tolist() or [True], "cells %": right.tolist()}
        return {name: round(100 * sum(cells) / len(cells), 4) for name, cells in shares.items()}

    def plots(self, results: Results) -> dict[str, Figure]:
        """Plot the share of puzzles solved against network evaluations, as "solved_vs_steps".

        Args:
            results: The benchmark's results.
        """
        return {"solved_vs_steps": solved_against_steps(results)}


class GeneratedSudokus(SudokuSet):
    """A test set of puzzles from `equisolve.sudoku.generate`.

    Args:
        count: The number of puzzles.
        difficulty: "easy", "minimal" or "hard". Without this or ``clues``, puzzles are minimal.
        clues: The exact number of clues in each puzzle.
        seed: The seed of the generator.
        shape: The puzzles' shape, as `equisolve.sudoku.generate` takes it.
    """

    def __init__(
        self,
        count: int = 100,
        difficulty: Difficulty | None = None,
        clues: int | None = None,
        seed: int = 0,
        shape: str | None = None,
    ) -> None:
        if count > MAX_CASES:
            raise InputError(f"a test set may have {MAX_CASES:,} puzzles, not {count:,}")
        made = generate(count, difficulty=difficulty, clues=clues, seed=seed, shape=shape)
        counts = count_many([puzzle for puzzle, _ in made.lines()], limit=2, shape=shape)
        kind = " ".join(filter(None, [difficulty, f"{clues}-clue" if clues else None])) or "minimal"
        super().__init__(" ".join(filter(None, [kind, shape, f"Sudokus, seed {seed}"])), counts, shape)


class SudokuFile(SudokuSet):
    """A test set of the puzzles in a file.

    Args:
        path: A text, CSV or JSON file, in any layout that ``equisolve sudoku solve --file`` reads.
        shape: The puzzles' shape, as `equisolve.sudoku.Solver` takes it.
    """

    def __init__(self, path: str, shape: str | None = None) -> None:
        domain = SudokuDomain(shape)
        records, again = tee(_of_one_shape(record, domain) for record in domain.records(path))
        super().__init__(str(path), count_many(records, limit=2, shape=shape), shape)  # type: ignore[arg-type]
        rows = zip(self._cases, again, strict=True)
        self._cases = [replace(case, facts={**other_columns(row), **case.facts}) for case, row in rows]


class PublicSudokus(SudokuSet):
    """A published test set, read from the data folder and verified by its checksum.

    Nothing is downloaded. The folder must hold the source's own file, or a .txt or .csv file with the set's
    name. If it does not, the error gives the address to download.

    Args:
        name: A set that the manual lists, such as "top95". Puzzles with no solution are left out.
        folder: The data folder. By default ``$EQUISOLVE_DATA``, or else ``./data``.
    """

    def __init__(self, name: str, folder: str | None = None) -> None:
        if name not in PUBLIC:
            raise InputError(f"unknown public set {name!r}; choose from {', '.join(PUBLIC)}")
        url, file, rows, checksum = PUBLIC[name]
        path = find_download(url, [f"{name}.txt", f"{name}.csv", file], folder)
        rows = slice(None) if path.stem == name else rows
        counts = list(islice(count_file(path, limit=2), rows.start, rows.stop, rows.step))
        if puzzles_checksum(counts) != checksum:
            raise InputError(f"{path} does not hold the puzzles of {name}: download {url} again")
        super().__init__(name, (found for found in counts if found.count))


def _of_one_shape(record: Record, domain: SudokuDomain) -> Record:
    """A solver is given only a puzzle's text, so a shape that the file states beside it must be the set's."""
    try:
        board = domain.problem(record)
    except InputError:
        return record  # counting reports it
    with suppress(InputError):
        if not record.fields or domain.read(board.puzzle_text()).shape == board.shape:
            return record
    return replace(record, error=f"this puzzle is {board.shape.name}; give that as the set's shape")


def puzzles_checksum(counts: Iterable[Count]) -> str:
    return hashlib.sha256("\n".join(str(found.puzzle) for found in counts).encode()).hexdigest()
