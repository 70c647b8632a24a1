from .chains import CHAINS as CHAINS, Chain as Chain, Stage as Stage, load_chain as load_chain
from .custom import CustomPuzzle as CustomPuzzle, PuzzleFile as PuzzleFile
from .domain import Result as Result
from .formulas.listing import (
    Formula as Formula,
    find_formulas as find_formulas,
    repeated_sequences as repeated_sequences,
)
from .info import Family as Family, PuzzleInfo as PuzzleInfo, describe as describe
from .learned import LearnedSolver as LearnedSolver, LearnedStage as LearnedStage
from .learning.learner import learn as learn
from .megaminx import Megaminx as Megaminx
from .methods.method import Method as Method
from .methods.settings import Settings as Settings
from .named import PUZZLES as PUZZLES, load_puzzle as load_puzzle
from .problems.problem import Problem as Problem
from .reach import is_reachable as is_reachable
from .sampling import random_states as random_states
from .solver import Solver as Solver, solve as solve
from .submissions import SubmittedRow as SubmittedRow, submit as submit
from .text import colouring as colouring, parse_state as parse_state
from .viewing import draw_image as draw_image
