"""Classing an answer by playing it out. The label is never looked at."""

from typing import Literal

from equisolve.language.notations import PuzzleName, notation_of


def judge(puzzle: PuzzleName, problem: str, answer: str) -> Literal["solved", "wrong", "malformed"]:
    """Any moves that solve the cube, any valid completion and any path to the goal are right.

    >>> [judge("cube", "R2", answer) for answer in ("R R", "R", "R x")]
    ['solved', 'wrong', 'malformed']
    """
    notation = notation_of(puzzle)
    status = notation.domain.check(notation.domain.read(notation.standard(problem)), answer).status
    return "wrong" if status == "unsolved" else status
