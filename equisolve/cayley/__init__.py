"""Any permutation puzzle: its definition, random walks, an endgame table, and search."""

from equisolve.cayley.beam import Beam
from equisolve.cayley.greedy import Greedy
from equisolve.cayley.networks import Prediction
from equisolve.cayley.predictors import Predictor, as_predictor
from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.searches import Found, Search, SearchJob
from equisolve.cayley.solver import SearchResult, search
from equisolve.cayley.symmetry import EncodingName, Symmetry
from equisolve.cayley.table import EndgameTable, endgame_table
from equisolve.cayley.walks import (
    Batch,
    LeavingWalks,
    NonCancellingWalks,
    RestartWalks,
    Walks,
    seeded_generator,
)

__all__ = [
    "Batch",
    "Beam",
    "EncodingName",
    "EndgameTable",
    "Found",
    "Greedy",
    "LeavingWalks",
    "NonCancellingWalks",
    "Prediction",
    "Predictor",
    "Puzzle",
    "RestartWalks",
    "Search",
    "SearchJob",
    "SearchResult",
    "Symmetry",
    "Walks",
    "as_predictor",
    "endgame_table",
    "search",
    "seeded_generator",
]
