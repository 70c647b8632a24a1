from .config import run_config as run_config
from .external import ExternalSolver as ExternalSolver
from .protocols import Answer as Answer, Case as Case, CaseSet as CaseSet, Entry as Entry, Solver as Solver
from .results import Results as Results
from .runner import WandbSettings as WandbSettings, run_benchmark as run_benchmark
from .sets import DomainSet as DomainSet
