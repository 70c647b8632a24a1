"""Stand-ins whose answers are known, and a class that test configs name."""

import torch
from torch import nn

from equisolve import sudoku
from tests.sudoku.references import PEERS


def legal(puzzles):
    """[batch, 81, 9]: the digits that no clue in the same row, column or box has, by plain loops."""
    found = torch.ones(len(puzzles), 81, 9, dtype=torch.bool)
    for number, puzzle in enumerate(puzzles.tolist()):
        for cell, digit in enumerate(puzzle):
            for other in PEERS[cell] if digit else ():
                found[number, other, digit - 1] = False
    return found


class Pencilmarks(nn.Module):
    """Spreads each cell's probability evenly over its legal digits, so it is sure only of naked singles."""

    def forward(self, puzzles):
        return 30.0 * legal(puzzles)


class Slow(nn.Module):
    """Recurrent. It says 1 everywhere until it has had a given number of steps, and then knows the answer."""

    def __init__(self, needs):
        super().__init__()
        self.needs = needs

    def advance(self, puzzles, memory, steps):
        age = torch.zeros(len(puzzles)) if memory is None else memory
        answers = torch.from_numpy(sudoku.solve_exactly(puzzles).grids).long()
        ready = age + torch.arange(1, steps + 1)[:, None] >= self.needs
        digits = torch.where(ready[..., None], answers, 1)
        return 30.0 * nn.functional.one_hot(digits, 10)[..., 1:], age + steps


class Lookup(nn.Module):
    def __init__(self, width: int = 4):
        super().__init__()
        self.body = nn.Sequential(nn.Embedding(10, width), nn.Linear(width, 9))

    def forward(self, puzzles):
        return self.body(puzzles)
