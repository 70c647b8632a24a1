"""Generated Sudoku puzzles to train on."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from equisolve.errors import InputError
from equisolve.sudoku import generate, random_symmetries, solve_exactly
from equisolve.sudoku.generator import Difficulty, check_settings


@dataclass
class SudokuPuzzles:
    """A source of freshly generated puzzles to train on.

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
    """

    difficulty: Difficulty | None = None
    clues: int | None = None
    hardest_of: int = 1
    copies: int = 1
    revealed: float = 0.0

    def __post_init__(self) -> None:
        check_settings(0, self.difficulty, self.clues, 0)
        if not (1 <= self.hardest_of <= 10_000 and self.copies >= 1 and 0 <= self.revealed <= 1):
            raise InputError("need 1 ≤ hardest_of ≤ 10,000, copies ≥ 1 and 0 ≤ revealed ≤ 1")

    def __call__(self, count: int, generator: torch.Generator) -> tuple[Tensor, Tensor]:
        seed = int(torch.randint(1 << 62, (), generator=generator, device=generator.device))
        random, distinct = np.random.default_rng(seed), -(-count // self.copies)
        made = generate(
            distinct * self.hardest_of,
            difficulty=self.difficulty,
            clues=self.clues,
            seed=seed,
            threads=torch.get_num_threads(),
        )
        chosen = np.arange(count) % max(1, distinct)
        if self.hardest_of > 1:
            chosen = np.argsort(-solve_exactly(made.puzzles, threads=1).guesses, kind="stable")[chosen]
        puzzles, solutions = made.puzzles[chosen], made.solutions[chosen]
        if self.copies > 1:
            symmetries = random_symmetries(count, random)
            puzzles, solutions = symmetries.apply(puzzles), symmetries.apply(solutions)
        shares = random.random((count, 1)) * (random.random((count, 1)) < self.revealed)
        puzzles = np.where(random.random((count, 81)) < shares, solutions, puzzles)
        return torch.from_numpy(puzzles).to(generator.device), torch.from_numpy(solutions).to(
            generator.device
        )
