"""Puzzles beyond the 3×3×3: other cubes, the megaminx, and your own."""

from equisolve.puzzles.chains import CHAINS, Chain, Stage, load_chain
from equisolve.puzzles.custom import CustomPuzzle, PuzzleFile
from equisolve.puzzles.geometric import Megaminx, NCube
from equisolve.puzzles.named import PUZZLES, load_puzzle
from equisolve.puzzles.pocket import cube2_distances
from equisolve.puzzles.solver import Result, Solver, solve
from equisolve.puzzles.text import colouring, parse_state

__all__ = [
    "CHAINS",
    "PUZZLES",
    "Chain",
    "CustomPuzzle",
    "Megaminx",
    "NCube",
    "PuzzleFile",
    "Result",
    "Solver",
    "Stage",
    "colouring",
    "cube2_distances",
    "load_chain",
    "load_puzzle",
    "parse_state",
    "solve",
]
