"""Finding the puzzle or stage that a network is for, and the searches that solve the whole puzzle with it."""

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
from equisolve.puzzles.learning.folder import is_solver_folder, trained_puzzles
from equisolve.puzzles.methods.models import Models, StageSearch, default_chain
from equisolve.puzzles.methods.settings import Settings
from equisolve.runtime.paths import PathLike
from equisolve.runtime.progress import notice

ProbedModel = PathLike | Model | nn.Module | None


def find_route(
    model: ProbedModel,
    puzzle: PathLike | Puzzle | None,
    chain: PathLike | Chain | None,
    stage: int | None,
    device: str | torch.device | None,
    network: NetworkSource | None,
) -> tuple[list[StageSearch], int, str]:
    """The searches that solve the whole puzzle, the index of the one under study, and its model's name."""
    if names := choices(puzzle):
        raise InputError(f"{puzzle} defines several puzzles; name one, as in {next(iter(names.values()))}")
    if is_solver_folder(model):
        route = _route(Settings.of(puzzle, model, chain=chain, beam=1, device=device), str(model))
        numbers = [number for number, search in enumerate(route, start=1) if search.network is not None]
        if not numbers:
            raise InputError(f"{model} solves by tables alone, so it has no network to probe")
        if stage is None and len(numbers) > 1:
            notice(f"note: probing stage {numbers[0]}; those with a network are {str(numbers)[1:-1]}")
        index = _index(numbers[0] if stage is None else stage, len(route), str(model))
        if index + 1 not in numbers:
            raise InputError(f"stage {stage} of {model} has no network")
        return route, index, f"{model}, stage {index + 1}" if len(route) > 1 else str(model)
    if chain is None and not hasattr(puzzle, "whole"):
        chain = _chain_of(model, puzzle, stage)
    if chain is None:
        solver = Solver(puzzle or _puzzle_of(model), model, greedy=True, device=device, network=network)
        [search] = solver.models.of(solver.puzzle).searches
        if search.puzzle is not solver.puzzle:
            notice(f"note: {solver.puzzle.name} is {search.puzzle.name} renumbered, and is probed as that")
        return [search._replace(settings=Beam())], 0, _name(model, search.puzzle)
    chain = load_chain(chain)
    stages = trained_puzzles(chain)
    if stage is None:
        own = _trained_on(model).get("fingerprint")
        stage = next((number for number, one in enumerate(stages, start=1) if one.fingerprint == own), 1)
    index = _index(stage, len(stages), chain.name)
    models: list[Any] = [shipped and shipped.name for shipped in map(find_default, stages)]
    if model is not None:
        models[index] = Solver(stages[index], model, greedy=True, network=network).network
    if models[index] is None:
        raise InputError(f"stage {stage} of {chain.name} has no network; name a model for it")
    route = _route(Settings.of(puzzle, models, chain=chain, beam=1, device=device), chain.name)
    return route, index, _name(model, stages[index])


def _route(settings: Settings, name: str) -> list[StageSearch]:
    """The searches of the chain or learned solver that the settings name."""
    models = Models(settings)
    whole = load_puzzle(models.implied_puzzle())
    if settings.puzzle is not None and load_puzzle(settings.puzzle).fingerprint != whole.fingerprint:
        raise InputError(f"{name} solves {whole.name}, not {load_puzzle(settings.puzzle).name}")
    return models.of(whole).stages or models.of(whole).searches


def _trained_on(model: ProbedModel) -> dict[str, str]:
    return {} if isinstance(model, nn.Module | None) else record_of(model)["puzzle"]


def _chain_of(model: ProbedModel, puzzle: PathLike | Puzzle | None, stage: int | None) -> Chain | None:
    """The built-in chain that the model is a stage of, or if a stage is asked for, the puzzle's own."""
    trained = _trained_on(model)
    name = trained.get("name", "").rpartition("-")[0]
    if name in CHAINS and any(one.fingerprint == trained["fingerprint"] for one in load_chain(name).stages):
        return load_chain(name)
    if stage is None:
        return None
    chain = None if puzzle is None else default_chain(load_puzzle(puzzle))
    if chain is None:
        raise InputError("a stage needs a chain, a learned solver, or a puzzle with a built-in chain")
    return chain


def _index(stage: int, count: int, chain: str) -> int:
    if not 1 <= stage <= count:
        raise InputError(f"{chain} has stages 1 to {count}, and not {stage}")
    return stage - 1


def _puzzle_of(model: ProbedModel) -> str:
    """The model's own puzzle, if that is built in; or else that of the first shipped model."""
    trained, usual = _trained_on(model), catalogue()[0].puzzle
    if is_built_in(trained.get("name")):
        return trained["name"]
    if trained and trained["fingerprint"] != load_puzzle(usual).fingerprint:
        raise InputError(
            f"the model was trained on {trained['name']}, which is no built-in puzzle whose moves are always "
            "legal; if it is your own, give its puzzle or chain file too"
        )
    return usual


def _name(model: ProbedModel, puzzle: Puzzle) -> str:
    if isinstance(model, nn.Module):
        return type(model).__name__
    shipped = find_default(puzzle)
    return model.name if isinstance(model, Model) else str(model or (shipped and shipped.name))
