"""Class paths that stored files name, and where those classes are today.

Configs, run folders, model records, studies and benchmarks all name classes, and every reader of them passes
through `migrate`. When you move or rename a class that a config can name, add a row to `MOVED`.
"""

import json
import re
from collections.abc import Iterator
from itertools import product
from typing import TypeVar

MOVED = {
    "baselines.ExactSudoku": "sudoku.benchmark.ExactSudoku",
    "baselines.Kociemba": "cube.two_phase.Kociemba",
    "baselines.KociembaExamples": "language.paper.KociembaExamples",
    "baselines.Singles": "sudoku.benchmark.Singles",
    "baselines.paper": "language.paper",
    "baselines.sudoku": "sudoku.benchmark",
    "baselines.two_phase": "cube.two_phase",
    "benchmark.ArchiveSet": "language.benchmark.ArchiveSet",
    "benchmark.BlockGames": "blocks.benchmark.BlockGames",
    "benchmark.BlockPlayer": "blocks.benchmark.BlockPlayer",
    "benchmark.CubeFile": "cube.benchmark.CubeFile",
    "benchmark.CubeNetwork": "cube.benchmark.CubeNetwork",
    "benchmark.FullGrids": "sudoku.benchmark.FullGrids",
    "benchmark.GeneratedMazes": "maze.benchmark.GeneratedMazes",
    "benchmark.GeneratedSudokus": "sudoku.benchmark.GeneratedSudokus",
    "benchmark.LanguageSolver": "language.benchmark.LanguageSolver",
    "benchmark.Minimizer": "sudoku.benchmark.Minimizer",
    "benchmark.PublicCubes": "cube.benchmark.PublicCubes",
    "benchmark.PublicSudokus": "sudoku.benchmark.PublicSudokus",
    "benchmark.PuzzleNetwork": "puzzles.benchmark.PuzzleNetwork",
    "benchmark.PuzzleScrambles": "puzzles.benchmark.PuzzleScrambles",
    "benchmark.PuzzleStates": "puzzles.benchmark.PuzzleStates",
    "benchmark.RandomCubes": "cube.benchmark.RandomCubes",
    "benchmark.Scrambles": "cube.benchmark.Scrambles",
    "benchmark.SudokuFile": "sudoku.benchmark.SudokuFile",
    "benchmark.SudokuNetwork": "sudoku.benchmark.SudokuNetwork",
    "benchmark.blocks": "blocks.benchmark",
    "benchmark.clues": "sudoku.benchmark",
    "benchmark.cube_sets": "cube.benchmark",
    "benchmark.cube_solvers": "cube.benchmark",
    "benchmark.language": "language.benchmark",
    "benchmark.maze_sets": "maze.benchmark",
    "benchmark.puzzles": "puzzles.benchmark",
    "benchmark.sudoku_sets": "sudoku.benchmark",
    "benchmark.sudoku_solvers": "sudoku.benchmark",
    "cube.sizes.NCube": "cube.NCube",
    "cayley.beam": "cayley",
    "cayley.best_first": "cayley",
    "cayley.budgets": "cayley",
    "cayley.greedy": "cayley",
    "io.tracking": "storage.tracking",
    "models.EquivariantSudoku": "sudoku.networks.EquivariantSudoku",
    "models.SudokuCNN": "sudoku.networks.SudokuCNN",
    "models.SudokuLSTM": "sudoku.networks.SudokuLSTM",
    "models.sudoku.cnn": "sudoku.networks",
    "models.sudoku.equivariant": "sudoku.networks",
    "models.sudoku.lstm": "sudoku.networks",
    "puzzles.NCube": "cube.NCube",
    "puzzles.chains": "puzzles",
    "puzzles.custom": "puzzles",
    "puzzles.megaminx": "puzzles",
    "puzzles.named": "puzzles",
    "puzzles.geometric.Megaminx": "puzzles.Megaminx",
    "puzzles.geometric.NCube": "cube.NCube",
    "training.BlocksTask": "blocks.training.BlocksTask",
    "training.LanguageTask": "language.training.LanguageTask",
    "training.RecurrentSudokuTask": "sudoku.training.RecurrentSudokuTask",
    "training.SudokuPuzzles": "sudoku.training.SudokuPuzzles",
    "training.SudokuTask": "sudoku.training.SudokuTask",
    "training.blocks": "blocks.training",
    "training.language": "language.training",
    "training.sudoku": "sudoku.training",
    "training.sudoku_puzzles": "sudoku.training",
    "training.sudoku_recurrent": "sudoku.training",
}
"""Old paths and new ones, after ``equisolve.``. A row is for one class, or for every class of one module.

A class's own row comes before its module's. A new path may itself have a row, so no row ever needs an edit.
"""

_PATH = re.compile(r"(?<![\w./-])equisolve\.(\w+(?:\.\w+)+)")

Document = TypeVar("Document")


def migrate_text(text: str) -> str:
    """The text with today's class paths in place of old ones."""
    return _PATH.sub(lambda match: f"equisolve.{_today(match[1])}", text)


def migrate(document: Document) -> Document:
    """The same for all the text in a JSON value.

    >>> migrate({"class_path": "equisolve.models.SudokuCNN"})
    {'class_path': 'equisolve.sudoku.networks.SudokuCNN'}
    """
    return json.loads(migrate_text(json.dumps(document)))


def spellings(text: str) -> Iterator[str]:
    """A migrated text, and then each way that an earlier release could have spelled its class paths.

    This finds what was stored under a hash of the text.
    """
    parts = _PATH.split(text)  # the paths are at the odd places
    choices = [[part] for part in parts]
    choices[1::2] = [[f"equisolve.{old}" for old in _history(path)] for path in parts[1::2]]
    return map("".join, product(*choices))


def _next(path: str) -> str:
    module, _, name = path.rpartition(".")
    return MOVED.get(path) or f"{MOVED.get(module, module)}.{name}"


def _today(path: str) -> str:
    return path if _next(path) == path else _today(_next(path))


def _history(path: str) -> list[str]:
    """The path, and all that lead to it."""
    module, _, name = path.rpartition(".")
    sources = [old for old, new in MOVED.items() if new == path]
    sources += [f"{old}.{name}" for old, new in MOVED.items() if new == module]
    return [path, *(older for old in sources if _next(old) == path for older in _history(old))]
