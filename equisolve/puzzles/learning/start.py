"""Starting or resuming `learn`: its arguments, its folder, and the chain that they name."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.definitions.named import load_puzzle
from equisolve.puzzles.learning.folder import (
    CHAIN,
    RECORD,
    LearnedSolver,
    is_same,
    is_solver_folder,
    load_solver,
    pieces_of,
    save_chain,
    save_solver,
)
from equisolve.puzzles.learning.learner import Learner
from equisolve.puzzles.stages.chains import Chain, load_chain
from equisolve.puzzles.stages.reduced import Reduced
from equisolve.runtime.paths import PathLike
from equisolve.runtime.shards import parse_shard
from equisolve.storage.folders import claim_folder

MAX_MINUTES = 100_000


def learn(
    puzzle: PathLike | Puzzle | None = None,
    *,
    minutes: float = 5,
    out: PathLike,
    chain: PathLike | Chain | None = None,
    dense: bool = False,
    settings: Sequence[str] = (),
    shard: str | None = None,
    merge: Sequence[PathLike] = (),
    progress: bool = False,
) -> LearnedSolver:
    """Learn a solver from a puzzle's moves alone, and store it in a folder.

    It chooses between exhaustive search, one network, a chain of subgroups and a stage of some pieces, and
    trains a network for each stage that needs one. The untrained solver answers where those do worse.
    On a folder that holds a solver, it trains that one further, with the chain as the folder's ``chain.yaml``
    now has it. After an interruption, the same call spends what was left of its minutes. Inside
    `equisolve.workers`, the stages train side by side.

    Args:
        puzzle: A built-in puzzle's name, a definition file, or a `Puzzle`. A chain or a folder has its own.
        minutes: The time budget. Loading and building tables take about half a minute, however small it is.
        out: The folder, which `Solver` then takes as its model. It must be new, empty or a solver's.
        chain: Train this chain, and do not choose one.
        dense: Share no weights over symmetries, for comparison.
        settings: Arguments of ``equisolve train`` for every stage, such as ``--trainer.devices=4``.
        shard: "I/N" trains only every Nth network, from number I on. Shard 0 may choose the chain, and the
            others must be given it.
        merge: Folders of shards. Their models are taken, and only a stage that still has none is trained.
        progress: Show progress on standard error.

    Returns:
        The solver's record, with each stage's measured length.

    Raises:
        InputError: If the puzzle is too large for a network, or the folder holds another puzzle's solver,
            or other files.

    Example::

        learned = learn("FTO.tws", minutes=5, out="runs/fto")
        Solver("FTO.tws", learned.folder, seconds=10).solve("U F' L")
    """
    began, folder = time.perf_counter(), Path(out)
    if not 0 < minutes <= MAX_MINUTES:
        raise InputError(f"minutes must be above 0 and at most {MAX_MINUTES:,}, not {minutes}")
    if parse_shard(shard)[0] and chain is None and not (folder / CHAIN).exists():
        raise InputError(
            f"all shards need one chain: give --chain the {CHAIN} that shard 0 writes as it starts"
        )
    if shard and merge:
        raise InputError("give either a shard or folders to merge")
    shards, given = list(map(load_solver, merge)), _one_chain(chain, merge)
    source = given.whole if puzzle is None and given else puzzle
    if source is None and not (is_solver_folder(folder) and (folder / CHAIN).exists()):
        raise InputError("name the puzzle with --puzzle")
    whole = load_chain(folder / CHAIN).whole if source is None else load_puzzle(source)
    whole.placements  # noqa: B018  # raises if the puzzle is too large for a network
    if given:
        _check_rules(given, whole)
        given.stages  # noqa: B018  # raises before the folder's own chain is replaced
    with claim_folder(folder, RECORD):
        stored = load_chain(folder / CHAIN) if (folder / CHAIN).exists() else None
        if stored:
            _check_rules(stored, whole)
        identity: dict[str, Any] = {"puzzle": whole.name, "fingerprint": whole.fingerprint}
        solver = load_solver(folder) if is_solver_folder(folder) else LearnedSolver(folder=folder, **identity)
        if dense and any(stage.network.get("group", 1) > 1 for stage in solver.stages):
            raise InputError(
                f"{folder} holds networks that share weights: choose a new folder for dense ones"
            )
        save_solver(solver := replace(solver, **identity))
        kept = _keep_chain(folder, whole, given, stored)
        learner = Learner(solver, whole, began, minutes, list(settings), dense, shard, progress)
        return learner.run(kept, shards)


def _one_chain(chain: PathLike | Chain | None, folders: Sequence[PathLike]) -> Chain | None:
    """The chain that is given, or that of the folders to merge, which must all have it."""
    given = None if chain is None else load_chain(chain)
    for folder in folders:
        other = load_chain(Path(folder, CHAIN))
        if _parts(other) != _parts(given := given or other):
            raise InputError(f"{folder} has another chain than {given.label}, so it cannot be merged")
    return given


def _check_rules(chain: Chain, puzzle: Puzzle) -> None:
    if chain.whole.fingerprint != puzzle.fingerprint:
        raise InputError(
            f"{chain.label} is for {chain.whole.name}, whose rules differ from these of {puzzle.name}"
        )


def _keep_chain(folder: Path, puzzle: Puzzle, given: Chain | None, stored: Chain | None) -> Chain | None:
    """Store the chain to train in the puzzle's present names, unless the folder already has it so."""
    chain = given or stored
    if chain is None:
        return None
    subgroups, finish = chain.subgroups, chain.finish.puzzle if chain.finish else None
    if stored and is_same(stored.whole, puzzle) and _parts(stored) == _parts(chain):
        return stored
    if chain.whole.move_names != puzzle.move_names:
        subgroups = [
            [" ".join(puzzle.move_names[move] for move in word) for word in group.values()]
            for group in chain.groups[1:]
        ]
    if finish:
        Reduced(puzzle, finish)  # raises if the names that it follows are gone
    return save_chain(folder, puzzle, subgroups, finish, pieces_of(chain))


def _parts(chain: Chain) -> tuple[object, ...]:
    words = [list(group.values()) for group in chain.groups]
    return words, chain.puzzle.fingerprint, chain.finish and chain.finish.puzzle.fingerprint
