"""Checking an answer against the puzzle's rules, rather than against a reference answer."""

from typing import Literal

from equisolve.language.alphabets import PuzzleName, alphabet_of


def judge(puzzle: PuzzleName, problem: str, answer: str) -> Literal["solved", "wrong", "malformed"]:
    """Check an answer against the puzzle's rules.

    Any moves that solve the cube, any valid completion of the Sudoku and any path to the maze's goal are
    right.

    Args:
        puzzle: The kind of puzzle: "cube", "sudoku" or "maze".
        problem: The puzzle, as text.
        answer: The answer to check.

    Returns:
        "solved", "wrong", or "malformed" if the answer cannot be read.

    Example:
        >>> [judge("cube", "R2", answer) for answer in ("R R", "R", "R x")]
        ['solved', 'wrong', 'malformed']
    """
    alphabet = alphabet_of(puzzle)
    status = alphabet.domain.check(alphabet.domain.read(alphabet.standard(problem)), answer).status
    return "wrong" if status == "unsolved" else status
