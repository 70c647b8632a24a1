from .results import StudyResults as StudyResults
from .runner import run_study as run_study
