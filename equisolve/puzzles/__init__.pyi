from .definitions.carried import puzzle_of as puzzle_of
from .definitions.custom import CustomPuzzle as CustomPuzzle, PuzzleFile as PuzzleFile
from .definitions.families import FAMILIES as FAMILIES, Graph as Graph
from .definitions.formats.matrices import matrix_group as matrix_group
from .definitions.growth import Growth as Growth, growth as growth
from .definitions.info import Family as Family, PuzzleInfo as PuzzleInfo, describe as describe
from .definitions.megaminx import Megaminx as Megaminx
from .definitions.named import PUZZLES as PUZZLES, load_puzzle as load_puzzle
from .definitions.pieces import Pieces as Pieces
from .definitions.reach import is_reachable as is_reachable
from .definitions.sampling import random_states as random_states
from .domain import Result as Result
from .formulas.listing import (
    Formula as Formula,
    find_formulas as find_formulas,
    repeated_sequences as repeated_sequences,
)
from .formulas.tuning import pair_heuristic as pair_heuristic
from .kaggle.submissions import SubmittedRow as SubmittedRow, submit as submit
from .learning.folder import LearnedSolver as LearnedSolver, LearnedStage as LearnedStage
from .learning.start import learn as learn
from .methods.method import Method as Method
from .methods.settings import Settings as Settings
from .notation.text import colouring as colouring, parse_state as parse_state
from .notation.viewer import draw_image as draw_image
from .problems.problem import Problem as Problem
from .solver import Solver as Solver, solve as solve
from .stages.chains import CHAINS as CHAINS, Chain as Chain, Stage as Stage, load_chain as load_chain
