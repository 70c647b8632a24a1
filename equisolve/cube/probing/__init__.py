"""Interpretability tools that use the 3×3×3's geometry, and a report that gathers all findings.

Start with `probe`, which runs every tool on an `equisolve.probing.Subject`, and `write_report`, which turns
its result into a web page. A feature is one channel at one probe point. It has one unit for each symmetry,
and these tools describe unit 0, that of the identity.

Example::

    report = probe(Subject("cube-48"), ProbeSettings(states=20_000, features=8))
    write_report(report, "runs/probe")
"""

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
