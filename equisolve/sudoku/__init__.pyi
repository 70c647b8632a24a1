from .board.classic import is_solution as is_solution, to_line as to_line
from .board.cover import ExactCover as ExactCover
from .board.shapes import Shape as Shape
from .board.symmetry import Symmetries as Symmetries, random_symmetries as random_symmetries
from .clues.drawing import draw_sets_image as draw_sets_image, draw_sets_text as draw_sets_text
from .clues.minimizer import Minimized as Minimized, minimize as minimize, minimize_file as minimize_file
from .clues.unavoidable import UnavoidableSet as UnavoidableSet, unavoidable_sets as unavoidable_sets
from .counting import Count as Count, count as count, count_file as count_file, count_many as count_many
from .drawing import draw_image as draw_image, draw_text as draw_text
from .exact.classic import (
    Solutions as Solutions,
    fill_singles as fill_singles,
    solve_exactly as solve_exactly,
)
from .generation.hardening import harden as harden
from .generation.puzzles import Puzzles as Puzzles, generate as generate
from .reading.files import parse_grid as parse_grid
from .reading.shapes import load_shape as load_shape
from .search.covers import CoverResult as CoverResult, solve_cover as solve_cover
from .search.frames import Frame as Frame
from .solver import Result as Result, Solver as Solver, solve as solve
