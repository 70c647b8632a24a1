"""Puzzles as text, for causal language models: the GPT-2 baseline of Noever and Burdick (2021)."""

from equisolve.language.archives import Example, read_archive, write_archive
from equisolve.language.examples import Archive, CubeExamples, Examples, MazeExamples, SudokuExamples
from equisolve.language.heads import attention, draw_attention
from equisolve.language.judging import judge
from equisolve.language.model import LanguageModel, Reply
from equisolve.language.steps import draw_steps

__all__ = [
    "Archive",
    "CubeExamples",
    "Example",
    "Examples",
    "LanguageModel",
    "MazeExamples",
    "Reply",
    "SudokuExamples",
    "attention",
    "draw_attention",
    "draw_steps",
    "judge",
    "read_archive",
    "write_archive",
]
