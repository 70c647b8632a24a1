"""Each puzzle as symbols, so that a tokenizer need not merge neighbouring cells, and its answers' check."""

import re
from abc import ABC, abstractmethod
from typing import Any, Literal

from equisolve import cube, sudoku
from equisolve.cube.domain import CubeDomain
from equisolve.cube.geometry import FACES, net_places
from equisolve.errors import InputError
from equisolve.maze.solver import MazeDomain
from equisolve.maze.text import parse_maze, to_text
from equisolve.maze.walls import ARROWS
from equisolve.solving import Domain
from equisolve.sudoku.domain import SudokuDomain

PuzzleName = Literal["cube", "sudoku", "maze"]


class Alphabet(ABC):
    """One puzzle's symbols, and the domain that checks its answers."""

    vocabulary: tuple[str, ...]
    domain: Domain[Any]

    @abstractmethod
    def standard(self, problem: str) -> str:
        """A problem in any form that the library reads, as an archive holds it."""

    @abstractmethod
    def split(self, text: str) -> list[str]:
        """The symbols of a standard problem or of an answer."""

    def join(self, symbols: list[str]) -> str:
        """An answer from its symbols."""
        return " ".join(symbols)

    @abstractmethod
    def places(self, problem: str) -> list[tuple[int, int] | None]:
        """The row and column at which to draw each of a problem's symbols."""

    def width(self, symbol: str) -> int:
        """The characters that a symbol takes in a standard problem."""
        return len(symbol)


class CubeAlphabet(Alphabet):
    """54 facelets in the order URFDLB, and face turns."""

    domain = CubeDomain()
    vocabulary = tuple(face + suffix for face in FACES for suffix in ("", "'", "2"))

    def standard(self, problem: str) -> str:
        return cube.to_facelets(cube.parse_cube(problem))

    def split(self, text: str) -> list[str]:
        return re.findall(r"\S['2]?", text)

    def places(self, problem: str) -> list[tuple[int, int] | None]:
        return [*net_places()]


class SudokuAlphabet(Alphabet):
    """81 digits, with 0 for a blank."""

    domain = SudokuDomain("9x9")
    vocabulary = tuple("0123456789")

    def standard(self, problem: str) -> str:
        return sudoku.to_line(sudoku.parse_grid(problem)).replace(".", "0")

    def split(self, text: str) -> list[str]:
        return re.findall(r"\S", text)

    def join(self, symbols: list[str]) -> str:
        return "".join(symbols)

    def places(self, problem: str) -> list[tuple[int, int] | None]:
        return [divmod(cell, 9) for cell in range(81)]


class MazeAlphabet(Alphabet):
    """A drawing with / between its rows. The answer is another with its path, or the arrows alone.

    As a symbol, a gap between two cells of a row is ":", and any other gap or empty cell is ".".
    """

    domain = MazeDomain()
    vocabulary = ("+", "--", "|", ":", ".", "**", "/", *ARROWS)

    def standard(self, problem: str) -> str:
        walls = parse_maze(problem)[0]
        walls[[0, -1]] = walls[:, [0, -1]] = True
        return to_text(walls).replace("\n", "/")

    def split(self, text: str) -> list[str]:
        if "+" not in text:
            return text.split()
        parts = (row[i : i + width] for row in text.split("/") for i, width in _columns(row))
        return [{" ": ":", "  ": ".", "": "/"}.get(part, part) for part in parts][:-1]

    def join(self, symbols: list[str]) -> str:
        if "+" not in symbols:
            return " ".join(symbols)
        return "".join({":": " ", ".": "  "}.get(symbol, symbol) for symbol in symbols)

    def places(self, problem: str) -> list[tuple[int, int] | None]:
        rows, columns = parse_maze(problem)[0].shape
        return [(r, c) if c < columns else None for r in range(rows) for c in range(columns + 1)][:-1]

    def width(self, symbol: str) -> int:
        return 2 if symbol == "." else len(symbol)


def _columns(row: str) -> list[tuple[int, int]]:
    """Where each part of a row starts, and its width. An empty part ends it."""
    return [*((i, 1 + i % 3) for i in range(len(row)) if i % 3 < 2), (len(row), 0)]


ALPHABETS: dict[str, Alphabet] = {"cube": CubeAlphabet(), "sudoku": SudokuAlphabet(), "maze": MazeAlphabet()}


def alphabet_of(puzzle: str) -> Alphabet:
    if puzzle not in ALPHABETS:
        raise InputError(f"unknown puzzle {puzzle!r}; choose from {', '.join(ALPHABETS)}")
    return ALPHABETS[puzzle]


def judge(puzzle: PuzzleName, problem: str, answer: str) -> Literal["solved", "wrong", "malformed"]:
    """Check an answer against the puzzle's rules.

    Any moves that solve the "cube", any valid completion of the "sudoku" and any path to the goal of the
    "maze" are "solved". Other answers are "wrong", or "malformed" if they cannot be read.

    Example:
        >>> [judge("cube", "R2", answer) for answer in ("R R", "R", "R x")]
        ['solved', 'wrong', 'malformed']
    """
    alphabet = alphabet_of(puzzle)
    status = alphabet.domain.check(alphabet.domain.read(alphabet.standard(problem)), answer).status
    return "wrong" if status == "unsolved" else status
