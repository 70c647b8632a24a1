import typing

from .effects import Ablations as Ablations, Performance as Performance
from .energy import irrep_energy as irrep_energy
from .hooks import (
    ablate as ablate,
    hook as hook,
    patch as patch,
    probe_points as probe_points,
    run_with_cache as run_with_cache,
)
from .linear import ProbeScore as ProbeScore, linear_probes as linear_probes, untrained_copy as untrained_copy
from .subject import Feature as Feature, Subject as Subject, orbit_error as orbit_error
from .top import Examples as Examples, top_states as top_states

def __getattr__(name: str) -> typing.Any: ...  # the names in equisolve.released
