from .clues.drawing import draw_sets_image as draw_sets_image, draw_sets_text as draw_sets_text
from .clues.minimizer import Minimized as Minimized, minimize as minimize, minimize_file as minimize_file
from .clues.unavoidable import UnavoidableSet as UnavoidableSet, unavoidable_sets as unavoidable_sets
from .counting import Count as Count, count as count, count_file as count_file, count_many as count_many
from .cover.problem import ExactCover as ExactCover
from .cover.solver import CoverResult as CoverResult, solve_cover as solve_cover
from .drawing import draw_image as draw_image, draw_text as draw_text
from .exact import Solutions as Solutions, fill_singles as fill_singles, solve_exactly as solve_exactly
from .files import parse_grid as parse_grid
from .generator import Puzzles as Puzzles, generate as generate
from .grids import Frame as Frame, is_solution as is_solution, to_line as to_line
from .hardening import harden as harden
from .naming import load_shape as load_shape
from .shapes import Shape as Shape
from .solver import Result as Result, Solver as Solver, solve as solve
from .symmetry import Symmetries as Symmetries, random_symmetries as random_symmetries
