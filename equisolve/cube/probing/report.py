"""Running every probing tool on one network, and saving the findings."""

from __future__ import annotations

import json
import time
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from equisolve.cube.probing.edits import cube_of
from equisolve.cube.probing.features import describe_features, most_used
from equisolve.cube.probing.keeping import kept_by_moves
from equisolve.cube.probing.solutions import stages
from equisolve.errors import InputError
from equisolve.probing.effects import Ablations
from equisolve.probing.energy import irrep_energy
from equisolve.probing.linear import MIN_STATES, linear_probes
from equisolve.probing.subject import DEPTH, Subject, orbit_error
from equisolve.probing.top import top_states
from equisolve.runtime.machine import describe_hardware, peak_memory
from equisolve.runtime.paths import PathLike
from equisolve.storage.files import header, read_json, write_atomically

FORMAT = ("probe", 1)

Row = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class ProbeSettings:
    """The sample sizes of a `probe` report.

    Args:
        states: The number of random-walk states searched for each feature's most activating ones.
        min_depth: The smallest depth of those states. Nearer the goal, nearly all pieces are solved.
        features: The most features to describe at each probe point. Those that vary most are chosen.
        cubes: The number of random cubes whose solutions are analysed for stages.
        beam: The width of the beam search that solves those cubes.
        effort: A factor on the sizes of all other samples and searches.
        seed: The random seed of all samples.
    """

    states: int = 200_000
    min_depth: int = 10
    features: int = 52
    cubes: int = 32
    beam: int = 256
    effort: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        limits = {"states": 10**10, "min_depth": DEPTH, "features": 4096, "cubes": 10**4, "beam": 1 << 18}
        for name, limit in limits.items():
            if not 1 <= getattr(self, name) <= limit:
                raise InputError(f"{name} must be from 1 to {limit:,}, not {getattr(self, name)}")
        if not 0 < self.effort <= 100:
            raise InputError(f"effort must be above 0 and at most 100, not {self.effort}")
        if not 0 <= self.seed < 1 << 63:
            raise InputError(f"the seed must be from 0 to 2^63 − 1, not {self.seed}")


@dataclass(frozen=True)
class Report:
    """The findings of `probe`, as plain data that can be saved as JSON.

    Attributes:
        about: The model's name, size and baseline performance, with the settings and the hardware.
        features: One row for each feature, with the fields of `Description`.
        energy: The result of `equisolve.probing.irrep_energy`.
        probes: One row for each linear probe, with the fields of `equisolve.probing.ProbeScore`.
        kept: The result of `kept_by_moves`.
        stages: One row for each solver, with the fields of `Stages`.
    """

    about: Row
    features: list[Row] = field(repr=False)
    energy: dict[str, dict[str, float]] = field(repr=False)
    probes: list[Row] = field(repr=False)
    kept: list[Row] = field(repr=False)
    stages: list[Row] = field(repr=False)

    def save(self, path: PathLike) -> None:
        """Write the report atomically to `path` as versioned JSON, with one row on each line."""
        parts = []
        for key, value in (header(*FORMAT) | vars(self)).items():
            rows = ",\n".join(map(_compact, value)) if isinstance(value, list) else None
            parts.append(f'"{key}": ' + (_compact(value) if rows is None else f"[\n{rows}\n]"))
        write_atomically(path, "{" + ",\n".join(parts) + "}\n")

    @classmethod
    def load(cls, path: PathLike) -> Report:
        """Read a report that `save` wrote.

        Raises:
            InputError: If the file is missing, damaged or not a report.
        """
        document = read_json(path, *FORMAT)
        try:
            return cls(**{f.name: document[f.name] for f in fields(cls)})
        except KeyError as error:
            raise InputError(f"{path} is damaged: it has no {error}") from None


def probe(subject: Subject, settings: ProbeSettings | None = None, *, progress: bool = False) -> Report:
    """Run every probing tool on a cube network. Pass the result to `write_report` to make a page of it.

    Args:
        subject: The network under study.
        settings: The sample sizes. By default, ``ProbeSettings()``.
        progress: Show progress bars.

    Returns:
        The findings, rounded to four significant digits.

    Raises:
        InputError: If the network's puzzle is not the 3×3×3.
    """
    settings, began = settings or ProbeSettings(), time.perf_counter()
    seed, effort, _ = (
        settings.seed,
        settings.effort,
        cube_of(subject),
    )  # refuses another puzzle before any work

    def scaled(count: int, least: int = DEPTH) -> int:
        return max(least, round(count * effort))

    chosen = most_used(subject, settings.features, seed=seed)
    top = top_states(
        subject, settings.states, features=chosen, min_depth=settings.min_depth, seed=seed, progress=progress
    )
    ablations = Ablations(subject, states=scaled(1040), scrambles=scaled(64, 4), seed=seed)
    sample = subject.walks(scaled(5200), seed, 8).states.numpy()
    findings: Row = {
        "features": describe_features(ablations, top, effort=effort, seed=seed, progress=progress),
        "probes": linear_probes(subject, states=scaled(20_000, MIN_STATES), seed=seed, progress=progress),
        "stages": stages(subject, cubes=settings.cubes, beam=settings.beam, seed=seed, progress=progress),
    }
    findings = {name: list(map(asdict, rows)) for name, rows in findings.items()}
    findings["energy"] = irrep_energy(subject, sample)
    findings["kept"] = kept_by_moves(subject, states=scaled(10_400), seed=seed)
    findings["about"] = {
        "model": subject.name,
        "parameters": sum(parameter.numel() for parameter in subject.network.parameters()),
        "group": subject.order,
        "channels": subject.channels,
        "orbit_error": orbit_error(subject, sample[:DEPTH]),
        **ablations.performance()._asdict(),
        "ablation_states": ablations.states,
        "ablation_scrambles": ablations.scrambles,
        "settings": asdict(settings),
        "hardware": describe_hardware(subject.device),
        "seconds": time.perf_counter() - began,
        "peak_mb": round(peak_memory() / 1e6),
    }
    return Report(**json.loads(json.dumps(findings), parse_float=lambda text: float(f"{float(text):.4g}")))


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
