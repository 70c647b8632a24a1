"""The one batch solver, and what it needs to know of a kind of puzzle."""

from equisolve.solving.batches import BatchJob, BatchSolver
from equisolve.solving.domain import Attempt, Domain, Result, Verdict

__all__ = ["Attempt", "BatchJob", "BatchSolver", "Domain", "Result", "Verdict"]
