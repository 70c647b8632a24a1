from .domain import Result as Result
from .puzzle import SlidingPuzzle as SlidingPuzzle, random_boards as random_boards
from .solver import Solver as Solver, solve as solve
from .walks import SlidingWalks as SlidingWalks
