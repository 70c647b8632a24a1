from .effects import Ablations as Ablations, Performance as Performance
from .features.descriptions import Description as Description, describe_features as describe_features
from .features.edits import maximise as maximise, piece_importance as piece_importance
from .features.exemplars import Exemplars as Exemplars, top_states as top_states
from .features.interventions import CausalCheck as CausalCheck, check_statement as check_statement
from .features.statements import Statement as Statement, find_statements as find_statements
from .hooks import (
    ablate as ablate,
    hook as hook,
    patch as patch,
    probe_points as probe_points,
    run_with_cache as run_with_cache,
)
from .layers.energy import irrep_energy as irrep_energy
from .layers.linear import (
    ProbeScore as ProbeScore,
    linear_probes as linear_probes,
    untrained_copy as untrained_copy,
)
from .layers.plans import Plan as Plan, find_plan as find_plan
from .programs.explanation import Explanation as Explanation, explain_policy as explain_policy
from .programs.lookahead import Program as Program
from .programs.preservation import kept_by_moves as kept_by_moves
from .programs.reasons import Reason as Reason
from .programs.solutions import Followed as Followed, Step as Step, follow_solution as follow_solution
from .reports.folder import write_report as write_report
from .reports.report import ProbeSettings as ProbeSettings, Report as Report, probe as probe
from .subject import Feature as Feature, Subject as Subject, orbit_error as orbit_error
