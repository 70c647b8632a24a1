"""The lists of methods that a solver's ``method`` names. To ship a new method, put it in these."""

from equisolve.errors import InputError
from equisolve.puzzles.methods.formulas import FormulasMethod
from equisolve.puzzles.methods.method import Method
from equisolve.puzzles.methods.models import Models
from equisolve.puzzles.methods.network import NetworkMethod
from equisolve.puzzles.methods.pairs import PairsMethod, PartsMethod
from equisolve.puzzles.methods.pieces import PiecesMethod
from equisolve.puzzles.methods.portfolio import OVERTIME, Portfolio
from equisolve.puzzles.methods.stages import StagesMethod
from equisolve.puzzles.methods.table import TableMethod
from equisolve.puzzles.methods.variant import VariantMethod

METHODS: dict[str, list[type[Method]]] = {
    "auto": [TableMethod, VariantMethod, NetworkMethod, StagesMethod, PiecesMethod, PartsMethod],
    "network": [TableMethod, VariantMethod, NetworkMethod, StagesMethod, PiecesMethod],
    "pairs": [PairsMethod],
    "formulas": [FormulasMethod],
}


def portfolio_of(models: Models) -> Portfolio:
    """Return the methods that the settings name. Whoever chose a model or a search gets only those."""
    settings = models.settings
    method = settings.method or ("network" if settings.chosen else "auto")
    if method in ("pairs", "formulas") and settings.chosen:
        raise InputError(f"{method} need no model, chain or search, so leave those options out")
    return Portfolio(models, methods_named(method), OVERTIME)


def methods_named(method: object) -> list[type[Method]]:
    """Return the classes that a name, a class or a tuple of those stands for."""
    return [kind for part in (method if isinstance(method, tuple) else [method]) for kind in _named(part)]


def _named(part: object) -> list[type[Method]]:
    if isinstance(part, type) and issubclass(part, Method):
        return [part]
    if isinstance(part, str) and part in METHODS:
        return METHODS[part]
    raise InputError(f"a method must be {', '.join(METHODS)} or a subclass of Method, not {part!r:.30}")
