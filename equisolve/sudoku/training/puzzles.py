"""Sudoku puzzles to train on: generated, or from a file."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from equisolve.errors import InputError
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.shapes import CLASSIC
from equisolve.sudoku.board.symmetry import random_symmetries
from equisolve.sudoku.exact.classic import solve_exactly
from equisolve.sudoku.generation.hardening import MAX_SWAPS, harden
from equisolve.sudoku.generation.puzzles import Difficulty, Puzzles, check_settings, generate
from equisolve.sudoku.reading.shapes import choose_shape
from equisolve.sudoku.training.collection import SolvedPuzzle, read_examples


@dataclass
class SudokuPuzzles:
    """A source of puzzles to train on, which are freshly generated unless it names a file.

    Call it with a count and a `torch.Generator`. It returns the puzzles and their solutions, as two byte
    tensors [count, 81] on the generator's device.

    Args:
        difficulty: "easy", "minimal" or "hard", as in `equisolve.sudoku.generate`.
        clues: The exact number of clues in each generated puzzle.
        hardest_of: Generate this many times more puzzles than are needed, and keep those that cost the exact
            solver the most guesses.
        copies: Use each puzzle this many times, under random symmetries, which is cheaper than generating
            more. An equivariant network gains nothing from it.
        revealed: The share of puzzles that have a random part of their blanks filled in, like those that a
            network meets when it fills one cell at a time.
        swaps: Make each generated 9×9 puzzle harder with so many swaps of `equisolve.sudoku.harden`.
        shape: The puzzles' shape, as `equisolve.sudoku.Solver` takes it. Only a `CoverTask` takes any
            other than the plain 9×9.
        file: Draw the puzzles from this file, in place of generating them. A puzzle needs either one
            solution, or a column named solution.
        held_out: The share of the file that is kept for validation. Puzzles that are the same up to a
            symmetry are on the same side.
        side: Which side of the file to draw from.
    """

    difficulty: Difficulty | None = None
    clues: int | None = None
    hardest_of: int = 1
    copies: int = 1
    revealed: float = 0.0
    swaps: int = 0
    shape: str | None = None
    file: str | None = None
    held_out: float = 0.1
    side: Literal["training", "validation"] = "training"

    def __post_init__(self) -> None:
        check_settings(0, self.difficulty, self.clues, 0, choose_shape(self.shape))
        if not (0 <= self.swaps <= MAX_SWAPS and 0 < self.held_out < 1):
            raise InputError(f"need 0 ≤ swaps ≤ {MAX_SWAPS:,} and 0 < held_out < 1")
        tuned = self.hardest_of > 1 or self.swaps
        if self.file and (tuned or self.difficulty or self.clues):
            raise InputError("puzzles from a file take no difficulty, clues, hardest_of or swaps")
        if self.shape and tuned:
            raise InputError("hardest_of and swaps are only for the plain 9×9, so leave out the shape")
        if not (1 <= self.hardest_of <= 10_000 and self.copies >= 1 and 0 <= self.revealed <= 1):
            raise InputError("need 1 ≤ hardest_of ≤ 10,000, copies ≥ 1 and 0 ≤ revealed ≤ 1")

    def for_validation(self) -> "SudokuPuzzles":
        """Return the source to validate on: a file's held-out side, or else this one."""
        return replace(self, side="validation", copies=1, revealed=0.0) if self.file else self

    def __call__(self, count: int, generator: torch.Generator) -> tuple[Tensor, Tensor]:
        seed, device = draw_seed(generator), generator.device
        random, distinct = np.random.default_rng(seed), -(-count // self.copies)
        examples = self._examples(distinct, seed)
        for puzzle, _ in examples:
            if puzzle.shape != CLASSIC:
                name = puzzle.shape.name
                raise InputError(f"this task takes only the plain 9×9, not the shape {name}: use CoverTask")
        pairs = np.array([(puzzle.numbers, grid.numbers) for puzzle, grid in examples], np.uint8)
        puzzles, solutions = np.resize(pairs, (count, 2, 81)).swapaxes(0, 1).copy()
        if self.copies > 1:
            symmetries = random_symmetries(count, random)
            puzzles, solutions = symmetries.apply(puzzles), symmetries.apply(solutions)
        shares = random.random((count, 1)) * (random.random((count, 1)) < self.revealed)
        puzzles = np.where(random.random((count, 81)) < shares, solutions, puzzles)
        return torch.tensor(puzzles, device=device), torch.tensor(solutions, device=device)

    def _boards(self, count: int, generator: torch.Generator) -> list[SolvedPuzzle]:
        """Puzzles of any shape with their solutions. A file's validation side gives none twice."""
        if self.file and self.side == "validation":
            count = min(count, len(self._collection))
        if self.file or self.shape:
            return self._examples(count, draw_seed(generator))
        pairs = zip(*(tensor.cpu().numpy() for tensor in self(count, generator)), strict=True)
        return [(Board(CLASSIC, puzzle), Board(CLASSIC, grid)) for puzzle, grid in pairs]

    @cached_property
    def _collection(self) -> list[SolvedPuzzle]:
        assert self.file
        return read_examples(self.file, self.shape, self.held_out)[self.side == "validation"]

    def _examples(self, count: int, seed: int) -> list[SolvedPuzzle]:
        if self.file:
            size = len(self._collection)
            rows = np.random.default_rng(seed).choice(size, min(count, size), replace=False)
            return [self._collection[row] for row in np.resize(rows, count)]
        threads = torch.get_num_threads()
        made = generate(
            count * self.hardest_of,
            difficulty=self.difficulty,
            clues=self.clues,
            seed=seed,
            threads=threads,
            shape=self.shape,
        )
        if self.hardest_of > 1:
            hardest = np.argsort(-solve_exactly(made.puzzles, threads=1).guesses, kind="stable")[:count]
            made = Puzzles(made.puzzles[hardest], made.solutions[hardest])
        if self.swaps:
            made = harden(made.puzzles, self.swaps, seed=seed, threads=threads)
        return made._boards()


def draw_seed(generator: torch.Generator) -> int:
    return int(torch.randint(1 << 62, (), generator=generator, device=generator.device))
