"""The probing tools that know the cube's geometry, and the report that gathers all tools' findings."""

from equisolve.cube.probing.edits import maximise, piece_importance
from equisolve.cube.probing.features import Description, describe_features
from equisolve.cube.probing.keeping import kept_by_moves
from equisolve.cube.probing.report import ProbeSettings, Report, probe
from equisolve.cube.probing.solutions import Stages, stages
from equisolve.cube.probing.writing import write_report

__all__ = [
    "Description",
    "ProbeSettings",
    "Report",
    "Stages",
    "describe_features",
    "kept_by_moves",
    "maximise",
    "piece_importance",
    "probe",
    "stages",
    "write_report",
]
