"""Finding the puzzle or stage that a network is for, and the searches that solve the whole puzzle with it."""

import os
from dataclasses import replace
from typing import Any

import torch
from torch import nn

from equisolve.cayley import Beam, Puzzle
from equisolve.errors import InputError
from equisolve.models import Model
from equisolve.models.catalogue import catalogue, find_default
from equisolve.models.files import NetworkSource, record_of
from equisolve.puzzles import CHAINS, Chain, Solver, load_chain, load_puzzle
from equisolve.puzzles.definitions.named import choices, is_built_in
from equisolve.puzzles.learning.folder import (
    CHAIN,
    is_solver_folder,
    load_solver,
    stored_models,
    trained_puzzles,
)
from equisolve.puzzles.methods.models import Models, StageSearch, default_chain
from equisolve.puzzles.methods.settings import Settings
from equisolve.runtime.paths import PathLike
from equisolve.runtime.progress import notice

ModelSource = PathLike | Model | nn.Module | None


def find_route(
    model: ModelSource,
    puzzle: PathLike | Puzzle | None,
    chain: PathLike | Chain | None,
    stage: int | None,
    metric: str | None,
    device: str | torch.device | None,
    network: NetworkSource | None,
) -> tuple[list[StageSearch], int, str]:
    """The searches that solve the whole puzzle, the index of the one under study, and its model's name."""
    if names := choices(puzzle):
        raise InputError(f"{puzzle} defines several puzzles; name one, as in {next(iter(names.values()))}")
    models: list[Any] = []
    settings, label = Beam(), None
    if is_solver_folder(model):
        assert isinstance(model, str | os.PathLike)
        learned = load_solver(model)
        chain, settings = (
            load_chain(chain or learned.folder / CHAIN),
            Beam(max_moves=max(s.max_moves for s in learned.stages)),
        )
        models, label, model = stored_models(learned, chain), str(model), None
        if not (numbers := [n for n, source in enumerate(models, start=1) if source]):
            raise InputError(f"{label} solves by tables alone, so it has no network to probe")
        if stage is None and numbers[1:]:
            notice(
                f"note: probing stage {numbers[0]}; those with a network are {', '.join(map(str, numbers))}"
            )
        stage = numbers[0] if stage is None else stage
    elif chain is None and not (isinstance(puzzle, Puzzle) and hasattr(puzzle, "whole")):
        chain = _chain_of(model, puzzle, stage)
    if chain is None:
        solver = Solver(
            puzzle or _puzzle_of(model, metric), model, greedy=True, device=device, network=network
        )
        [search] = solver.models.of(solver.puzzle).searches
        if search.puzzle is not solver.puzzle:
            notice(f"note: {solver.puzzle.name} is {search.puzzle.name} renumbered, and is probed as that")
        return [search._replace(settings=settings)], 0, _name(model, search.puzzle)
    chain = load_chain(chain)
    if puzzle is not None and load_puzzle(puzzle).fingerprint != chain.puzzle.fingerprint:
        raise InputError(f"{label or chain.name} solves {chain.puzzle.name}, not {load_puzzle(puzzle).name}")
    stages = trained_puzzles(chain)
    index = _index(stages, chain.name, model, stage)
    models = models or [(shipped := find_default(puzzle)) and shipped.name for puzzle in stages]
    if model is not None:
        models[index] = Solver(stages[index], model, greedy=True, network=network).network
    if models[index] is None:
        raise InputError(f"stage {index + 1} of {label or chain.name} has no network; name a model for it")
    networks = Models(
        Settings.of(None, models, chain=chain, beam=replace(settings, width=1), device=device)
    ).of(chain.puzzle)
    route = networks.stages or networks.searches
    name = f"{label}, stage {index + 1}" if label and stages[1:] else label or _name(model, stages[index])
    return [search._replace(settings=settings) for search in route], index, name


def _trained_on(model: ModelSource) -> dict[str, str]:
    return {} if isinstance(model, nn.Module | None) else record_of(model)["puzzle"]


def _chain_of(model: ModelSource, puzzle: PathLike | Puzzle | None, stage: int | None) -> Chain | None:
    """The built-in chain that the model is a stage of, or if a stage is asked for, the puzzle's own."""
    name, _, number = (trained := _trained_on(model)).get("name", "").rpartition("-")
    if (
        name in CHAINS
        and number.isdigit()
        and any(s.fingerprint == trained["fingerprint"] for s in load_chain(name).stages)
    ):
        return load_chain(name)
    if stage is None:
        return None
    if puzzle is None or (chain := default_chain(load_puzzle(puzzle))) is None:
        raise InputError(
            "a stage needs a chain, a learned solver's folder, or a puzzle with a built-in chain"
        )
    return chain


def _index(stages: list[Puzzle], chain: str, model: ModelSource, stage: int | None) -> int:
    if stage is None:
        fingerprint = _trained_on(model).get("fingerprint")
        stage = next((n for n, puzzle in enumerate(stages, start=1) if puzzle.fingerprint == fingerprint), 1)
    if not 1 <= stage <= len(stages):
        raise InputError(f"{chain} has stages 1 to {len(stages)}, and not {stage}")
    return stage - 1


def _puzzle_of(model: ModelSource, metric: str | None) -> str:
    """The model's own puzzle, if that is built in; or else that of the first shipped model in the metric."""
    trained = _trained_on(model)
    if metric is None and is_built_in(trained.get("name")):
        return trained["name"]
    if not (shipped := [entry for entry in catalogue() if metric in (None, entry.metric)]):
        raise InputError(f"unknown metric {metric!r}; name the puzzle instead")
    if trained and metric is None and trained["fingerprint"] != load_puzzle(shipped[0].puzzle).fingerprint:
        raise InputError(
            f"the model was trained on {trained['name']}, which is no built-in puzzle whose moves are always "
            "legal; if it is your own, give its puzzle or chain file too"
        )
    return shipped[0].puzzle


def _name(model: ModelSource, puzzle: Puzzle) -> str:
    if isinstance(model, nn.Module):
        return type(model).__name__
    shipped = find_default(puzzle)
    return model.name if isinstance(model, Model) else str(model or (shipped and shipped.name))
