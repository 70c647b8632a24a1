"""The 3×3×3 cube: reading it, solving it and drawing it."""

from equisolve.cube.drawing import draw_image, draw_text
from equisolve.cube.facelets import to_facelets
from equisolve.cube.puzzle import Cube
from equisolve.cube.sampling import random_scrambles, random_states
from equisolve.cube.solver import Result, Solver, solve
from equisolve.cube.structure import at_home, blocks, joined_pairs, oriented_edges
from equisolve.cube.text import apply_moves, parse_cube

__all__ = [
    "Cube",
    "Result",
    "Solver",
    "apply_moves",
    "at_home",
    "blocks",
    "draw_image",
    "draw_text",
    "joined_pairs",
    "oriented_edges",
    "parse_cube",
    "random_scrambles",
    "random_states",
    "solve",
    "to_facelets",
]
