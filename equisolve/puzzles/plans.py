"""Choosing the networks and searches that solve a puzzle."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from torch import nn

from equisolve.cayley import Beam, Puzzle, Search
from equisolve.cayley.predictors import PredictorSource
from equisolve.errors import InputError
from equisolve.kinds import registered
from equisolve.models import Model, load_model
from equisolve.models.catalogue import find_default, no_model
from equisolve.models.files import NetworkSource, record_of
from equisolve.puzzles.chains import Chain, load_chain
from equisolve.puzzles.learned import trained_puzzles
from equisolve.puzzles.named import is_built_in, load_puzzle
from equisolve.puzzles.pipelines import Projection, StageSearch
from equisolve.puzzles.recognition import Translation, recognise, translation
from equisolve.runtime.paths import PathLike

BRIEF = Beam(width=256, max_moves=24)  # comes before a default chain, which is wasteful near the goal
NARROW, SHORT = 256, 3.0  # below this width or these seconds, a large stage may fail

ModelSource = PathLike | Model | PredictorSource


@dataclass(frozen=True, eq=False)
class Plan:
    """How one puzzle's states are solved.

    Attributes:
        puzzle: The puzzle that is searched.
        routes: The pipelines to try, in order. Each has one search of the whole puzzle, or one for each
            stage.
        translation: Leads from the user's puzzle to the one that is searched, if they differ.
    """

    puzzle: Puzzle
    routes: list[list[StageSearch]]
    translation: Translation | None = None


@dataclass(frozen=True)
class Planner:
    """What the user chose, which may leave the models and the chain to the catalogue.

    In ``models``, None is a stage that needs no network.
    """

    settings: Search
    models: Sequence[ModelSource | None]
    chain: Chain | None
    network: NetworkSource | None

    def __call__(self, puzzle: Puzzle, *, hurried: bool = False) -> Plan:
        if self.chain is not None:
            whole = self.chain.puzzle
            found = None if whole.fingerprint == puzzle.fingerprint else translation(puzzle, whole)
            if whole.fingerprint != puzzle.fingerprint and found is None:
                raise InputError(f"{self.chain.label} solves {whole.name}, not {puzzle.name}")
            return Plan(whole, [self._pipeline(self.chain)], found)
        found = self._translation(puzzle)
        searched = found.known if found else puzzle
        direct = StageSearch(searched, self._network(searched, 0), self.settings)
        if self.models or not isinstance(self.settings, Beam):
            return Plan(searched, [[direct]], found)
        narrow = max(self.settings.width, self.settings.max_width or 0) < NARROW
        if (chain := default_chain(searched, quick=hurried or narrow)) is None:
            return Plan(searched, [[direct]], found)
        width, steps = min(self.settings.width, BRIEF.width), min(self.settings.max_moves, BRIEF.max_moves)
        brief = direct._replace(settings=replace(self.settings, width=width, max_width=None, max_moves=steps))
        return Plan(searched, [[brief]] * (direct.network is not None) + [self._pipeline(chain)], found)

    def _translation(self, puzzle: Puzzle) -> Translation | None:
        """A way to a built-in puzzle, if the model to use was trained on that one."""
        if not self.models:
            served = find_default(puzzle) or (is_built_in(puzzle.name) and load_puzzle(puzzle.name) is puzzle)
            return None if served else recognise(puzzle)[1]
        if not isinstance(model := self.models[0], str | os.PathLike | Model):
            return None
        trained = record_of(model)["puzzle"]
        if trained["fingerprint"] == puzzle.fingerprint or not is_built_in(trained["name"]):
            return None
        return translation(puzzle, load_puzzle(trained["name"]))

    def _pipeline(self, chain: Chain) -> list[StageSearch]:
        projections: list[Projection | None] = [*chain.stages] if chain.subgroups or chain.finish else [None]
        projections += [chain.finish] if chain.finish else []
        if self.models and len(self.models) not in (len(chain.stages), len(projections)):
            raise InputError(
                f"{chain.name} takes a model for each of {len(chain.stages)} stages, not {len(self.models)}"
            )
        return [
            StageSearch(stage, self._network(stage, number), self.settings, projections[number])
            for number, stage in enumerate(trained_puzzles(chain))
        ]

    def _network(self, puzzle: Puzzle, number: int) -> PredictorSource | None:
        """None if there is no model. A search that is there to test a network then has nothing to do."""
        if number < len(self.models):
            model, network = self.models[number], self.network
        else:
            model, network = shipped.name if (shipped := find_default(puzzle)) else None, None
        if model is None:
            if not isinstance(self.settings, Beam) or self.settings.table_depth == 0:
                raise InputError(no_model(puzzle))
            return None
        if isinstance(model, nn.Module) or callable(model):
            return model
        if not isinstance(model, Model):
            model = load_model(model, network=network, puzzle=puzzle)
        model.check_puzzle(puzzle)
        return model.network


def default_chain(puzzle: Puzzle, *, quick: bool = False) -> Chain | None:
    """The chain that the puzzle's default model names, or without a model any built-in chain of its own."""
    if shipped := find_default(puzzle):
        name = (quick and shipped.quick_chain) or shipped.chain
        return load_chain(name) if name else None
    names = (name for name, chain in registered("chains").items() if chain["puzzle"] == puzzle.name)
    return next((c for c in map(load_chain, names) if c.puzzle.fingerprint == puzzle.fingerprint), None)
