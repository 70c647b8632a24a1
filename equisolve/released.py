"""Old import paths. Programs and configs written against a release find their names through these tables.

Nothing in the library imports by an old path. When a name moves, add its row here, and never remove one.
"""

import importlib
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED_MODULES = {
    "baselines.paper": "language.paper",
    "baselines.sudoku": "sudoku.benchmark.baselines",
    "baselines.two_phase": "cube.two_phase",
    "benchmark.blocks": "blocks.benchmark",
    "benchmark.clues": "sudoku.benchmark.clues",
    "benchmark.cube_plots": "cube.benchmark.plots benchmark.depths",
    "benchmark.cube_sets": "cube.benchmark.sets",
    "benchmark.cube_solvers": "cube.benchmark.solvers",
    "benchmark.language": "language.benchmark",
    "benchmark.maze_sets": "maze.benchmark",
    "benchmark.puzzles": "puzzles.benchmark.sets puzzles.benchmark.solvers",
    "benchmark.sudoku_plots": "sudoku.benchmark.plots",
    "benchmark.sudoku_sets": "sudoku.benchmark.sets",
    "benchmark.sudoku_solvers": "sudoku.benchmark.solvers",
    "io": "",
    "io.boards": "drawing.boards",
    "io.classes": "storage.classes",
    "io.compiled": "runtime.jit",
    "io.configs": "storage.configs",
    "io.figures": "drawing.figures",
    "io.files": "storage.files runtime.paths",
    "io.folders": "storage.folders",
    "io.interrupts": "runtime.interrupts",
    "io.machine": "runtime.machine",
    "io.progress": "runtime.progress",
    "io.splitmix": "runtime.splitmix",
    "io.tables": "records.tables records.record records.lines records.documents retired",
    "io.tensors": "storage.tensors",
    "io.text": "records.text",
    "io.tracking": "storage.tracking",
    "models.sudoku": "",
    "models.sudoku.base": "sudoku.networks.base",
    "models.sudoku.candidates": "sudoku.networks.candidates",
    "models.sudoku.cnn": "sudoku.networks.cnn",
    "models.sudoku.equivariant": "sudoku.networks.equivariant",
    "models.sudoku.lstm": "sudoku.networks.lstm",
    "probing.solutions": "cube.probing.solutions",
    "puzzles.geometric": "puzzles.megaminx cube.sizes",
    "puzzles.pocket": "cube.pocket",
    "puzzles.routes": "puzzles.pipelines puzzles.shortening",
    "sudoku.guesser": "sudoku.networks.decoder",
    "training.blocks": "blocks.training",
    "training.language": "language.training",
    "training.sudoku": "sudoku.training.task",
    "training.sudoku_puzzles": "sudoku.training.puzzles",
    "training.sudoku_recurrent": "sudoku.training.recurrent",
}
"""Each module that is gone, and the modules that now hold its names."""

MOVED_NAMES = {
    "baselines": {
        "cube.two_phase": "Kociemba",
        "language.paper": "KociembaExamples split_examples",
        "sudoku.benchmark.baselines": "ExactSudoku Singles",
    },
    "benchmark": {
        "blocks.benchmark": "BlockGames BlockPlayer",
        "cube.benchmark": "CubeFile CubeNetwork PublicCubes RandomCubes Scrambles",
        "language.benchmark": "ArchiveSet LanguageSolver",
        "maze.benchmark": "GeneratedMazes",
        "puzzles.benchmark": "PuzzleNetwork PuzzleScrambles PuzzleStates",
        "solving": "Verdict",
        "storage.tracking": "WandbSettings",
        "sudoku.benchmark": "FullGrids GeneratedSudokus Minimizer PublicSudokus SudokuFile SudokuNetwork",
    },
    "cayley.solver": {"retired": "batch_size"},
    "cube.files": {"retired": "record_stickers"},
    "cube.geometry": {"retired": "facelet_permutation"},
    "cube.probing": {
        "probing": "Description ProbeSettings Report describe_features kept_by_moves maximise "
        "piece_importance probe write_report",
    },
    "cube.puzzle": {"symmetry.groups": "parity"},
    "maze.text": {"retired": "maze_records"},
    "models": {
        "blocks.network": "BLOCKS",
        "sudoku.networks": "SUDOKU EquivariantSudoku SudokuCNN SudokuLSTM",
    },
    "models.files": {
        "blocks.network": "BLOCKS",
        "models.catalogue": "shipped_models",
        "sudoku.networks": "SUDOKU",
    },
    "probing": {"cube.probing": "Stages stages"},
    "probing.edits": {"retired": "random_edits"},
    "probing.subject": {"cube.probing.solutions": "cube_of"},
    "puzzles": {"cube.pocket": "cube2_distances", "cube.sizes": "NCube"},
    "puzzles.files": {"retired": "read_puzzle_states record_state"},
    "puzzles.reach": {"retired": "stays_within"},
    "sudoku.files": {"retired": "located"},
    "training": {
        "blocks.training": "BlocksTask",
        "language.training": "LanguageTask",
        "sudoku.training": "RecurrentSudokuTask SudokuPuzzles SudokuTask",
    },
}
"""For each module that remains, the names that it passes on, by the module that now defines them."""

RENAMED = {
    "Guesser": "NetworkDecoder",
    "Journey": "PartialSolution",
    "Leg": "StageSearch",
    "View": "Projection",
    "travel": "search_stages",
}


def moved_names(module: str) -> dict[str, str]:
    """Each name that a module passes on, with the module that defines it."""
    homes = MOVED_NAMES.get(module.removeprefix("equisolve."), {})
    return {name: f"equisolve.{home}" for home, names in homes.items() for name in names.split()}


def forwarder(module: str) -> Callable[[str], Any]:
    """The ``__getattr__`` of a module that is gone, or that has lost some names."""

    def find(name: str) -> Any:
        homes = [
            f"equisolve.{home}" for home in MOVED_MODULES.get(module.removeprefix("equisolve."), "").split()
        ]
        homes += filter(None, [moved_names(module).get(name)])
        for home in map(importlib.import_module, [] if name.startswith("__") else homes):
            if hasattr(home, RENAMED.get(name, name)):
                return getattr(home, RENAMED.get(name, name))
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


class MovedModules:
    """An entry of `sys.meta_path`, which makes a stand-in for each of `MOVED_MODULES` when it is imported."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, inner = name.partition(".")
        if package != "equisolve" or inner not in MOVED_MODULES:
            return None
        return ModuleSpec(name, self, is_package=not MOVED_MODULES[inner])  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = forwarder(module.__name__)
