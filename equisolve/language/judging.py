"""Classing an answer by playing it out. The label is never looked at."""

import re
from typing import Literal

from equisolve import cube, maze, sudoku
from equisolve.cube.geometry import SOLVED
from equisolve.language.notations import PuzzleName, notation_of


def judge(puzzle: PuzzleName, problem: str, answer: str) -> Literal["solved", "wrong", "malformed"]:
    """Any moves that solve the cube, any valid completion and any path to the goal are right.

    >>> [judge("cube", "R2", answer) for answer in ("R R", "R", "R x")]
    ['solved', 'wrong', 'malformed']
    """
    notation = notation_of(puzzle)
    problem = notation.standard(problem)
    if puzzle == "maze":
        return maze.judge(problem, answer)
    if puzzle == "cube":
        if not set(answer.split()) <= set(notation.vocabulary):
            return "malformed"
        return "solved" if cube.apply_moves(problem, answer) == SOLVED else "wrong"
    if not re.fullmatch(r"[0-9]{81}", digits := "".join(answer.split())):
        return "malformed"
    return "solved" if sudoku.is_solution(*map(sudoku.parse_grid, (problem, digits)))[0] else "wrong"
