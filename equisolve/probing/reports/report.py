"""Running the probing tools on one network, and saving the findings."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pkgutil import resolve_name
from typing import Any

from equisolve.errors import InputError
from equisolve.kinds import registered
from equisolve.probing.effects import Ablations
from equisolve.probing.features.descriptions import describe_features, favoured_move, most_used
from equisolve.probing.features.exemplars import Exemplars, top_states
from equisolve.probing.features.interventions import check_statement
from equisolve.probing.features.statements import find_statements
from equisolve.probing.layers.linear import TooFewStatesError, untrained_subject
from equisolve.probing.layers.plans import check_control, find_plan
from equisolve.probing.programs.explanation import Explanation, explain_policy
from equisolve.probing.programs.lookahead import TooManyMovesError
from equisolve.probing.programs.preservation import kept_by_moves
from equisolve.probing.programs.solutions import follow_solution, read_scramble
from equisolve.probing.reports.diagrams import Diagram, layout_of
from equisolve.probing.subject import DEPTH, Feature, Subject
from equisolve.puzzles import load_puzzle
from equisolve.puzzles.notation.text import state_text
from equisolve.runtime.machine import describe_hardware, peak_memory
from equisolve.runtime.paths import PathLike
from equisolve.runtime.progress import notice, progress_bar
from equisolve.storage.files import from_fields, header, read_json, write_atomically

FORMAT = ("probe", 3)
MAX_SCRAMBLES = 100
CHECKED = 24  # the best statements are checked causally, and so are all good ones

Row = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class ProbeSettings:
    """The sample sizes of a `probe` report.

    Args:
        states: The number of random-walk states searched for each feature's most activating ones.
        min_depth: The smallest depth of those states.
        features: The most features to describe at each probe point. Those that vary most are chosen.
        cubes: The number of random cubes whose solutions are analysed for stages, on the 3×3×3.
        beam: The width of the beam search that solves those cubes, and the followed scrambles.
        effort: A factor on the sizes of all other samples and searches.
        seed: The random seed of all samples.
    """

    states: int = 100_000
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

    def scaled(self, count: int, least: int = DEPTH) -> int:
        """Return a sample's size, which is `count` at an effort of 1, and never under `least`."""
        return max(least, round(count * self.effort))


@dataclass(frozen=True)
class Report:
    """The findings of `probe`, as plain data that can be saved as JSON.

    Attributes:
        about: The model's name, size and baseline performance, with the settings and the hardware.
        features: One row for each feature, with the fields of `Description`. Under "statement" and "check"
            are those of its `Statement` and `CausalCheck`, and "untrained_r2" scores the same search on the
            same channel of an untrained copy.
        energy: In a report of version 1 or 2, the result of `equisolve.probing.irrep_energy`.
        probes: In those, one row for each linear probe, with the fields of `equisolve.probing.ProbeScore`.
        kept: The result of `kept_by_moves`.
        stages: On the 3×3×3, one row for each solver, with the fields of `equisolve.cube.probing.Stages`.
        followed: One row for each scramble, with the fields of `Followed`.
        layouts: How to draw the network's "own" states, and for a stage, those of the "whole" puzzle.
        explained: The share of the variance of the logits that the program explains, as in `Explanation`.
        program: The figures of that `Explanation`, with the program's width and weights. It is
            empty, and ``explained`` is None, in an older report or if the puzzle does not allow one.
        plan: The fields of `Plan`, or likewise nothing.
    """

    about: Row
    features: list[Row] = field(repr=False)
    energy: dict[str, dict[str, float]] = field(repr=False)
    probes: list[Row] = field(repr=False)
    kept: list[Row] = field(repr=False)
    stages: list[Row] = field(repr=False)
    followed: list[Row] = field(default_factory=list, repr=False)
    layouts: dict[str, Diagram] = field(
        default_factory=lambda: {"own": layout_of(load_puzzle("cube-qtm"))}, repr=False
    )
    explained: float | None = None
    program: Row = field(default_factory=dict, repr=False)
    plan: Row = field(default_factory=dict, repr=False)

    def save(self, path: PathLike) -> None:
        """Write the report atomically to `path`, as versioned JSON."""
        write_atomically(path, json.dumps(header(*FORMAT) | vars(self), ensure_ascii=False) + "\n")

    @classmethod
    def load(cls, path: PathLike) -> Report:
        """Read a report that `save` wrote, or raise `equisolve.InputError` if it is not a whole one."""
        document = read_json(path, *FORMAT)
        if document["version"] == 1:  # always of the 3×3×3
            document |= {"followed": [], "layouts": {"own": layout_of(load_puzzle("cube-qtm"))}}
        if document["version"] < 3:
            document |= {"explained": None, "program": {}, "plan": {}}
        return from_fields(cls, document, path)


def probe(
    subject: Subject,
    settings: ProbeSettings | None = None,
    *,
    scrambles: Sequence[str] | None = None,
    control: Subject | None = None,
    progress: bool = False,
) -> Report:
    """Run the probing tools on a network. Pass the result to `write_report` to make a page of it.

    Args:
        settings: The sample sizes. By default, ``ProbeSettings()``.
        scrambles: Up to 100 scrambles or colourings of the whole puzzle, whose solutions are followed. By
            default one is made up.
        control: A network without lookahead heads, as for `find_plan`.

    Returns:
        The findings, rounded to four significant digits.
    """
    settings, began = settings or ProbeSettings(), time.perf_counter()
    seed, puzzle = settings.seed, subject.puzzle
    given = [scrambles] if isinstance(scrambles, str) else list(scrambles or ())
    if len(given) > MAX_SCRAMBLES:
        raise InputError(f"a report follows at most {MAX_SCRAMBLES} scrambles, not {len(given)}")
    for text in given:  # before any work
        read_scramble(subject.whole, text)
    check_control(subject, control)
    ablations = Ablations(subject, states=settings.scaled(520), scrambles=settings.scaled(48, 4), seed=seed)
    explanation = _explanation(ablations, settings, progress)
    program = explanation.program if explanation else None
    follow = partial(follow_solution, ablations, program=program, beam=settings.beam, seed=seed)
    chosen = most_used(subject, settings.features, seed=seed)
    top = top_states(
        subject, settings.states, features=chosen, min_depth=settings.min_depth, seed=seed, progress=progress
    )
    findings: Row = {
        "explained": explanation.explained if explanation else None,
        "program": explanation.as_data() if explanation else {},
        "plan": _plan(subject, control, settings, progress),
        "features": _features(ablations, top, settings, progress),
        "probes": [],
        "stages": [],
        "energy": {},
        "kept": kept_by_moves(subject, states=settings.scaled(10_400), seed=seed),
        "followed": [asdict(follow(text, progress=progress)) for text in given or (None,)],
        "layouts": {"own": layout_of(puzzle)}
        | ({} if subject.whole is puzzle else {"whole": layout_of(subject.whole)}),
    }
    if puzzle.name in registered("milestones") and puzzle.fingerprint == load_puzzle(puzzle.name).fingerprint:
        stages = resolve_name(registered("milestones")[puzzle.name])
        found = stages(subject, cubes=settings.cubes, beam=settings.beam, seed=seed, progress=progress)
        findings["stages"] = list(map(asdict, found))
    findings["about"] = {
        "puzzle": subject.whole.name,
        "stage": subject.stage + 1,
        "stage_count": len(subject.route),
        "goal": state_text(puzzle, puzzle.solved),
        "model": subject.name,
        "parameters": sum(parameter.numel() for parameter in subject.network.parameters()),
        "group": subject.order,
        "channels": subject.channels,
        "drivers_among": len(subject.features),
        **ablations.performance()._asdict(),
        "ablation_states": ablations.states,
        "ablation_scrambles": ablations.scrambles,
        "settings": asdict(settings),
        "hardware": describe_hardware(subject.device),
        "seconds": time.perf_counter() - began,
        "peak_mb": round(peak_memory() / 1e6),
    }
    return Report(**json.loads(json.dumps(findings), parse_float=lambda text: float(f"{float(text):.4g}")))


def _features(
    ablations: Ablations, top: dict[Feature, Exemplars], settings: ProbeSettings, progress: bool
) -> list[Row]:
    """Each feature's description, statement and check, and the score of its channel in an untrained copy."""
    subject, seed, depth = ablations.subject, settings.seed, settings.min_depth
    described = describe_features(ablations, top, effort=settings.effort, seed=seed, progress=progress)
    rows = [asdict(description) for description in described]
    with progress_bar("statements", len(top), show=progress, unit=" features") as bar:
        trained, control = (
            find_statements(one, top, states=settings.scaled(18_000, 600), min_depth=depth, seed=seed)
            for one in (subject, untrained_subject(subject, seed))
        )
        fresh = subject.deep_states(settings.scaled(5000, 400), depth, seed, 11)
        best = sorted(top, key=lambda feature: -trained[feature].r2)[:CHECKED]
        for row, (feature, found) in zip(rows, trained.items(), strict=True):
            check, move = None, favoured_move(row["moves"])
            if row["examples"] and (feature in best or found.quality == "good"):
                check = check_statement(ablations, feature, found, fresh, move=move, seed=seed)
            said = {key: value for key, value in asdict(found).items() if key not in ("terms", "weights")}
            row.update(statement=said, check=check and asdict(check), untrained_r2=control[feature].r2)
            bar.update()
    return rows


def _explanation(ablations: Ablations, settings: ProbeSettings, progress: bool) -> Explanation | None:
    """More effort gives more states, but never a wider program."""
    try:
        return explain_policy(
            ablations.subject,
            width=min(64, settings.scaled(64, 1)),
            states=min(10_000, settings.scaled(1100, 66)),
            scrambles=ablations.scrambles,
            seed=settings.seed,
            progress=progress,
        )
    except (TooFewStatesError, TooManyMovesError) as error:
        notice(f"note: {error}, so there is no program")
        return None


def _plan(subject: Subject, control: Subject | None, settings: ProbeSettings, progress: bool) -> Row:
    states = settings.scaled(30_000, 200)
    try:
        return asdict(
            find_plan(subject, control=control, states=states, seed=settings.seed, progress=progress)
        )
    except TooFewStatesError as error:
        notice(f"note: {error}, so no plan is read")
        return {}
