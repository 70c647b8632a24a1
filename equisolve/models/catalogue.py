"""The trained models that load by name, and which of them is each puzzle's default."""

from functools import cache
from typing import Protocol

from equisolve.errors import InputError
from equisolve.kinds import ShippedModel, kinds
from equisolve.storage.tensors import read_record


class Identified(Protocol):
    """A `Puzzle`, or the `Rules` of another game."""

    @property
    def name(self) -> str: ...

    @property
    def fingerprint(self) -> str: ...


def catalogue() -> list[ShippedModel]:
    """Every shipped model, with its puzzle, its metric, its training time and whether it is the default.

    >>> [(model.name, model.minutes) for model in catalogue() if model.puzzle == "cube-qtm"]
    [('cube-48', 40), ('cube-24', 45)]
    """
    return [model for kind in kinds() for model in kind.models]


def shipped_models(puzzle: str | None = "cube") -> list[str]:
    """The names that `load_model` takes, in alphabetical order.

    >>> shipped_models("two-phase")
    ['two-phase-1', 'two-phase-2']

    Args:
        puzzle: "cube", or the name of another puzzle, a chain or a game. None lists all models.
    """
    return sorted(m.name for m in catalogue() if puzzle is None or puzzle in (m.family, m.puzzle, m.name))


def default_model(puzzle: Identified) -> ShippedModel:
    """The model that a puzzle uses when none is named.

    >>> from equisolve.cube import Cube
    >>> default_model(Cube("htm")).name
    'cube-48-htm'

    Args:
        puzzle: It is recognised by the fingerprint of its rules, and never by its name.

    Raises:
        InputError: If no shipped model was trained on it.
    """
    for model in catalogue():
        if model.default and _trained_on(model) == puzzle.fingerprint:
            return model
    raise InputError(f"no model of {puzzle.name} is shipped: train one, and name it with --model")


@cache
def _trained_on(model: ShippedModel) -> str:
    return str(read_record(model.path, "model", 1)["puzzle"]["fingerprint"])
