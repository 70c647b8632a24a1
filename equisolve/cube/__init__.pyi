from .domain import Result as Result
from .drawing import draw_image as draw_image, draw_text as draw_text
from .links import viewer_link as viewer_link
from .ncube import NCube as NCube
from .puzzle import Cube as Cube, to_facelets as to_facelets
from .sampling import random_scrambles as random_scrambles, random_states as random_states
from .solver import Solver as Solver, solve as solve
from .structure import (
    at_home as at_home,
    blocks as blocks,
    joined_pairs as joined_pairs,
    oriented_edges as oriented_edges,
)
from .text import apply_moves as apply_moves, parse_cube as parse_cube
