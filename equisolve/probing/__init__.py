"""Looking inside a network: hooks for any, and for a policy, tools that say what each neuron does."""

from equisolve.probing.edits import maximise, piece_importance
from equisolve.probing.effects import Ablations, Performance
from equisolve.probing.energy import irrep_energy
from equisolve.probing.features import Description, describe_features
from equisolve.probing.hooks import ablate, hook, patch, probe_points, run_with_cache
from equisolve.probing.keeping import kept_by_moves
from equisolve.probing.linear import ProbeScore, linear_probes, untrained_copy
from equisolve.probing.report import ProbeSettings, Report, probe
from equisolve.probing.solutions import Stages, stages
from equisolve.probing.subject import Feature, Subject, orbit_error
from equisolve.probing.top import Examples, top_states
from equisolve.probing.writing import write_report

__all__ = [
    "Ablations",
    "Description",
    "Examples",
    "Feature",
    "Performance",
    "ProbeScore",
    "ProbeSettings",
    "Report",
    "Stages",
    "Subject",
    "ablate",
    "describe_features",
    "hook",
    "irrep_energy",
    "kept_by_moves",
    "linear_probes",
    "maximise",
    "orbit_error",
    "patch",
    "piece_importance",
    "probe",
    "probe_points",
    "run_with_cache",
    "stages",
    "top_states",
    "untrained_copy",
    "write_report",
]
