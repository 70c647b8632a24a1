"""The game's rules. They keep no state: a seed names the grid, and the player's clues come with each move."""

import hashlib
import re
from pathlib import Path
from typing import Any

import numpy as np

from equisolve.errors import InputError
from equisolve.records.text import display_name
from equisolve.runtime.paths import PathLike
from equisolve.runtime.progress import notice
from equisolve.sudoku.board.classic import FEWEST_CLUES, Digits, to_line
from equisolve.sudoku.board.shapes import CLASSIC
from equisolve.sudoku.board.symmetry import random_symmetries
from equisolve.sudoku.clues.unavoidable import missed_set
from equisolve.sudoku.counting import count_file
from equisolve.sudoku.exact.classic import solve_exactly
from equisolve.sudoku.reading.files import parse_grid

BANK = Path(__file__).with_name("bank.txt")
MAX_PUZZLES, MAX_SEED, MAX_COUNTED = 1_000_000, 100, 1000
_MAX_COMPARED = 50  # solutions counted for each clue that a hint might restore


class Game:
    """The rules of Unsolve, in which a player removes clues from a full grid while its solution stays unique.

    A seed picks a puzzle with few clues, and a symmetry to disguise it. The player starts from that puzzle's
    solution. The game keeps no state, and each method returns the JSON object that `Server` sends for it.

    Args:
        puzzles: A file of puzzles with as few clues as are known, to replace the shipped ones. Those that
            cannot be read, or do not have exactly one solution, are reported and left out.
    """

    def __init__(self, puzzles: PathLike | None = None) -> None:
        self._pairs: list[tuple[str, str]] = []
        name, faults = display_name(puzzles or BANK), []
        for number, found in enumerate(
            count_file(puzzles or BANK, limit=2, progress=True, shape=CLASSIC), start=1
        ):
            if number > MAX_PUZZLES:
                raise InputError(f"{name} has more than the limit of {MAX_PUZZLES:,} puzzles")
            if found.puzzle and found.solution and found.count == 1:
                self._pairs.append((found.puzzle, found.solution))
            else:
                faults.append(found.error or f"puzzle {number}: it has several solutions")
        if not self._pairs:
            raise InputError(f"{name} has no puzzle with one solution; the first fault is at {faults[0]}")
        if faults:
            notice(f"note: {len(faults):,} puzzles of {name} are left out; the first is at {faults[0]}")
        self.check("0", "." * 81)  # compiles, so that no click waits for that

    def grid(self, seed: str | int) -> dict[str, Any]:
        """Return the full grid that a game starts from, as 81 digits under the key "grid".

        The key "target" has the fewest clues known for that grid.

        Args:
            seed: Any number or word, which identifies the game.
        """
        puzzle, grid = self._deal(seed)
        return {"grid": to_line(grid), "target": int(np.count_nonzero(puzzle))}

    def check(self, seed: str | int, puzzle: str) -> dict[str, Any]:
        """Check whether the remaining clues still have a unique solution.

        Args:
            seed: The number or word that identifies the game.
            puzzle: The remaining clues, as 81 characters with a dot or 0 for a blank.

        Returns:
            A dict in which "unique" is the answer. If that is False, "other" is a second solution, and
            "cells" lists the cells where it differs from the grid. "solutions" counts them up to 1,000, and
            "spare" lists the cells whose clue can go with the solution still unique.
        """
        _, grid, clues = self._position(seed, puzzle)
        if missed := missed_set(grid, clues):
            solutions = int(solve_exactly(clues, limit=MAX_COUNTED, threads=1).counts[0])
            return {
                "unique": False,
                "other": missed.other,
                "cells": list(missed.cells),
                "solutions": solutions,
                "spare": [],
            }
        return {"unique": True, "other": None, "cells": [], "solutions": 1, "spare": _spare(clues)}

    def hint(self, seed: str | int, puzzle: str) -> dict[str, Any]:
        """Return one move. A player who follows every hint reaches the best known puzzle.

        While there are several solutions, the move restores a clue, and one that leaves a single solution if
        any does. After that, the moves lead to the best known puzzle and keep the solution unique.

        Args:
            seed: The number or word that identifies the game.
            puzzle: The remaining clues, as for `check`.

        Returns:
            A dict with the "cell", the "action", which is "remove" or "restore", and the "aim". That is
            "unique" if the move brings back a single solution, "fewer" if no one move can, and otherwise
            "target". All three are None if the clues are those of the best known puzzle.
        """
        best, grid, clues = self._position(seed, puzzle)
        if missed := missed_set(grid, clues):
            # Only a clue in this set rules out its other solution. The target's own clues win ties.
            cells = np.array(sorted(missed.cells, key=lambda cell: not best[cell]))
            restored = np.where(np.arange(81) == cells[:, None], grid, clues)
            counts = solve_exactly(restored, limit=_MAX_COMPARED, threads=1).counts
            aim = "unique" if counts.min() == 1 else "fewer"
            return {"cell": int(cells[counts.argmin()]), "action": "restore", "aim": aim}
        removable, missing = [cell for cell in _spare(clues) if not best[cell]], np.flatnonzero(best > clues)
        if removable:
            return {"cell": removable[0], "action": "remove", "aim": "target"}
        if len(missing):
            return {"cell": int(missing[0]), "action": "restore", "aim": "target"}
        return {"cell": None, "action": None, "aim": None}

    def reveal(self, seed: str | int) -> dict[str, Any]:
        """Return the puzzle that a game's grid was made from.

        Args:
            seed: The number or word that identifies the game.

        Returns:
            A dict with the "puzzle", its number of "clues", and a "claim" that is "optimal" for 17 clues and
            "best known" for more.
        """
        puzzle = self._deal(seed)[0]
        clues = int(np.count_nonzero(puzzle))
        claim = "optimal" if clues == FEWEST_CLUES else "best known"
        return {"puzzle": to_line(puzzle), "clues": clues, "claim": claim}

    def _position(self, seed: str | int, puzzle: str) -> tuple[Digits, Digits, Digits]:
        if not re.fullmatch(r"[0-9.]{81}", puzzle):
            raise InputError("a puzzle is 81 characters, each a digit or a dot")
        (best, grid), clues = self._deal(seed), parse_grid(puzzle)
        if ((clues != 0) & (clues != grid)).any():
            raise InputError("the puzzle has clues that are not of this seed's grid")
        return best, grid, clues

    def _deal(self, seed: str | int) -> tuple[Digits, Digits]:
        if not 1 <= len(text := str(seed).strip()) <= MAX_SEED:
            raise InputError(f"a seed is any number or word of 1 to {MAX_SEED} characters")
        number = int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest())
        disguise, (puzzle, grid) = random_symmetries(1, number), self._pairs[number % len(self._pairs)]
        return disguise.apply(parse_grid(puzzle))[0], disguise.apply(parse_grid(grid))[0]


def _spare(clues: Digits) -> list[int]:
    cells = np.flatnonzero(clues)
    fewer = clues * (np.arange(81) != cells[:, None])
    return list(map(int, cells[solve_exactly(fewer, threads=1).counts == 1]))
