"""A learned solver's folder: the puzzle, the chain, a model for each stage, and ``solver.json``."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from operator import attrgetter
from pathlib import Path
from typing import Any

import yaml

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.definitions.named import is_built_in, load_puzzle
from equisolve.puzzles.definitions.pieces import Pieces
from equisolve.puzzles.notation.notation import split_words
from equisolve.puzzles.stages.chains import LEARNED_NAME, Chain, load_chain
from equisolve.runtime.paths import PathLike
from equisolve.storage.files import (
    from_fields,
    header,
    is_intact,
    read_json,
    sealed,
    write_atomically,
    write_json,
)

FORMAT = ("solver", 3)
RECORD, CHAIN, PUZZLE = "solver.json", "chain.yaml", "puzzle.json"


@dataclass(frozen=True, kw_only=True)
class LearnedStage:
    """One stage of a learned solver.

    Attributes:
        fingerprint: That of the stage's rules. A stage that an edit of the chain leaves alone keeps its
            model.
        moves: Its moves, without their inverses.
        index: The number of cosets that it has to tell apart, as a decimal string.
        symmetries: The order of the symmetry group that its network uses.
        settles: The pieces that it puts in place for good, in words.
        method: "network", or "table" if it needs none.
        model: The model's file in the folder, or a shipped model's name. None without a trained network.
        network: The arguments of its `equisolve.models.PuzzlePolicy`.
        max_moves: The steps that a search of it may need.
        minutes: Its training time so far, times the cores that it had.
        solved: The share of a few random states that a brief search solved, or None before that is measured.
        length: The mean moves of those solutions, or None.
    """

    fingerprint: str
    moves: tuple[str, ...]
    index: str
    symmetries: int
    settles: str
    method: str
    model: str | None = None
    network: dict[str, Any] = field(default_factory=dict)
    max_moves: int = 60
    minutes: float = 0.0
    solved: float | None = None
    length: float | None = None


@dataclass(frozen=True, kw_only=True)
class LearnedSolver:
    """What `learn` made. Pass its ``folder`` to `Solver` as the model.

    Attributes:
        folder: Where it is stored.
        puzzle: The puzzle's name.
        fingerprint: That of the puzzle's rules.
        stages: The stages in order. A puzzle that needs no chain has one.
        minutes: The time that all runs of `learn` have spent on it.
        unfinished: The minutes that an interrupted run was given and has spent, or None.
        runs: The number of rounds of training that have been started.
        solved: The share of a few uniformly random states that it solved, or None before that is measured.
        length: The mean moves of those solutions, or None.
        untrained: The mean moves that the puzzle's default solver took on them, or None if it was not tried.
        leads: Whether the stages did better than that, and so go first. If not, that solver answers.
        alone: Whether they won so clearly that they get all the time. If they only lead, that solver gets
            most of it, and the shorter answer counts.
    """

    folder: Path
    puzzle: str
    fingerprint: str
    stages: tuple[LearnedStage, ...] = ()
    minutes: float = 0.0
    unfinished: tuple[float, float] | None = None
    runs: int = 0
    solved: float | None = None
    length: float | None = None
    untrained: float | None = None
    leads: bool = True
    alone: bool = True


def is_solver_folder(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and os.path.isfile(os.path.join(source, RECORD))  # noqa: PTH113, PTH118 (pathlib raises on long names)


def as_document(solver: LearnedSolver) -> dict[str, Any]:
    return {key: value for key, value in asdict(solver).items() if key != "folder"}


def save_solver(solver: LearnedSolver) -> None:
    write_json(solver.folder / RECORD, sealed(header(*FORMAT) | as_document(solver)))


def load_solver(folder: PathLike) -> LearnedSolver:
    """Read the record in a folder that `learn` wrote."""
    document = read_json(path := Path(folder) / RECORD, *FORMAT)
    if not is_intact(document):
        raise InputError(f"{path} is damaged: its checksum does not match")
    added = {"untrained": None, "leads": True, "alone": True} if document["version"] < FORMAT[1] else {}
    solver = from_fields(LearnedSolver, added | document | {"folder": Path(folder)}, path)
    stages = tuple(LearnedStage(**stage | {"moves": tuple(stage["moves"])}) for stage in document["stages"])
    return replace(solver, stages=stages, unfinished=solver.unfinished and tuple(document["unfinished"]))


def merged(solver: LearnedSolver, others: Sequence[LearnedSolver]) -> LearnedSolver:
    """Return a solver with each stage's most trained model, which is copied to its folder."""
    stages = {stage.fingerprint: stage for stage in solver.stages if stage.model}
    for other in others:
        for stage in other.stages:
            known = stages.get(stage.fingerprint)
            if stage.model and stage.network and (known is None or known.minutes < stage.minutes):
                name, stages[stage.fingerprint] = Path(stage.model).name, stage
                write_atomically(solver.folder / name, (other.folder / name).read_bytes())
    # A new round, or the folder's own last one would bring its models back.
    return replace(solver, stages=tuple(stages.values()), runs=solver.runs + 1)


def pieces_of(chain: Chain) -> Pieces | None:
    """The pieces that a chain's stage solves, unless that is all of them."""
    return chain.puzzle if chain.puzzle is not chain.whole and isinstance(chain.puzzle, Pieces) else None


def trained_puzzles(chain: Chain) -> list[Puzzle]:
    """The puzzle that each stage searches. Without subgroups it is the whole one."""
    if chain.finish:
        return [*chain.stages, chain.finish.puzzle]
    return [*chain.stages] if chain.subgroups else [chain.puzzle]


def stored_models(solver: LearnedSolver, chain: Chain) -> list[Path | str | None]:
    """Return each stage's model, or None for a stage that a table solves.

    Raises:
        InputError: If a stage has no model yet, as after an edit of the chain.
    """
    known, models = {stage.fingerprint: stage for stage in solver.stages}, list[Path | str | None]()
    for number, puzzle in enumerate(trained_puzzles(chain), start=1):
        stage = known.get(puzzle.fingerprint)
        if stage is None or (stage.method == "network" and stage.model is None):
            raise InputError(
                f"stage {number} is not trained yet: run equisolve puzzle learn --out {solver.folder}"
            )
        models.append(stage.model and model_source(solver.folder, stage.model))
    return models


def model_source(folder: Path, model: str) -> Path | str:
    return folder / Path(model).name if model.endswith(".safetensors") else model


def save_chain(
    folder: Path,
    puzzle: Puzzle,
    subgroups: list[Any],
    finish: Puzzle | None = None,
    pieces: Pieces | None = None,
) -> Chain:
    """Write a chain with a copy of its puzzle, so that the folder stands alone, and load it back."""
    document: dict[str, Any] = {"version": 1, "name": LEARNED_NAME, "puzzle": _saved(puzzle, folder / PUZZLE)}
    document["subgroups"] = [
        " ".join(words)
        if not isinstance(words, str) and all(split_words(str(w)) == [str(w)] for w in words)
        else words
        for words in subgroups
    ]
    if pieces is not None:
        document["pieces"] = pieces.given
    if finish is not None:
        document["finish"] = _saved(finish, folder / "finish.json")
    advice = "# Each subgroup's moves, largest first. After an edit, run `puzzle learn` again.\n"
    write_atomically(
        folder / CHAIN, advice + yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=1000)
    )
    return load_chain(folder / CHAIN)


def is_same(one: Puzzle, other: Puzzle) -> bool:
    """Whether two puzzles have the same rules, and also read and answer in the same words."""
    parts = attrgetter("fingerprint", "name", "move_names", "colour_names", "unlisted_moves")
    return bool(parts(one) == parts(other))


def _saved(puzzle: Puzzle, path: Path) -> str:
    """A built-in puzzle's name, or else the name of a file that defines the puzzle."""
    if is_built_in(puzzle.name) and is_same(load_puzzle(puzzle.name), puzzle):
        return puzzle.name
    if len(puzzle.goals) > 1:
        raise InputError(f"{puzzle.name} has several goals, which a definition file cannot hold")
    if not (path.exists() and is_same(load_puzzle(path), puzzle)):
        write_atomically(path, json.dumps(_definition(puzzle), ensure_ascii=False) + "\n")
    if load_puzzle(path).fingerprint != puzzle.fingerprint:
        raise InputError(f"{puzzle.name} cannot be written as a definition file")
    return path.name


def _definition(puzzle: Puzzle) -> dict[str, Any]:
    """Our own format, or CayleyPy's for a puzzle that lacks some inverses, which ours implies."""
    moves = dict(zip(puzzle.move_names, puzzle.moves, strict=True))
    goal = [puzzle.colour_names[colour] for colour in puzzle.colours]
    if not puzzle.unlisted_moves:
        images = {name: move.tolist() for name, move in moves.items()}
        return {"version": 1, "name": puzzle.name, "moves": images, "goal": goal, "pieces": puzzle.pieces}
    sources = {
        name: move.argsort().tolist() for name, move in moves.items() if name not in puzzle.unlisted_moves
    }
    definition: dict[str, Any] = {"name": puzzle.name, "central_state": goal}
    if all(name.startswith("-") for name in puzzle.unlisted_moves):  # as the form with a mapping spells them
        return definition | {"generators": sources}
    return definition | {"generators": list(sources.values()), "generator_names": list(sources)}
