"""Any permutation puzzle: its definition, random walks, an endgame table, and search."""

from equisolve.cayley.beam import Beam
from equisolve.cayley.greedy import Greedy
from equisolve.cayley.puzzle import Puzzle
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
    "Greedy",
    "LeavingWalks",
    "NonCancellingWalks",
    "Puzzle",
    "RestartWalks",
    "SearchResult",
    "Symmetry",
    "Walks",
    "endgame_table",
    "search",
    "seeded_generator",
]
