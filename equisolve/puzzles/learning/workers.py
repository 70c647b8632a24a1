"""Training several stages side by side, each by ``equisolve train`` in a process of its own.

Small networks gain little from a second thread, so each process gets a few cores. A separate process also
lets Lightning start its ranks as it usually does.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from equisolve.errors import EquisolveError

MAX_PROCESSES = 3  # each takes up to 1 GB
_GRACE = 3  # seconds past the end, after which a run is told to save and stop


class Run(NamedTuple):
    """One training run, with its share of the time and the arguments of ``equisolve train``."""

    share: float
    arguments: list[str]
    folder: Path


def train_all(
    runs: Sequence[Run], seconds: float, cores: int, *, accelerated: bool, tick: Callable[[], object]
) -> list[float]:
    """Train for so many seconds in all, and return the seconds of one core that each run was given."""
    if accelerated:  # each run may want every device
        end, given = time.time() + seconds, []
        for number, run in enumerate(runs):
            given.append((end - time.time()) * run.share / sum(later.share for later in runs[number:]))
            _side_by_side([[run]], given[-1], cores, tick)
        return given
    queues: list[list[Run]] = [[] for _ in range(min(MAX_PROCESSES, cores, len(runs)))]
    for run in sorted(runs, key=lambda run: -run.share):
        min(queues, key=_load).append(run)
    _side_by_side(queues, seconds, threads := cores // len(queues), tick)
    return [seconds * threads * run.share / _load(next(q for q in queues if run in q)) for run in runs]


def _load(queue: list[Run]) -> float:
    return sum(run.share for run in queue)


def _side_by_side(queues: list[list[Run]], seconds: float, threads: int, tick: Callable[[], object]) -> None:
    end, environment = time.time() + seconds, os.environ | {"OMP_NUM_THREADS": str(threads)}
    with ExitStack() as stack:
        children: dict[Path, subprocess.Popen[bytes]] = {}
        for queue in queues:
            log = queue[0].folder.with_suffix(".log")
            work = json.dumps([end, [run[:2] for run in queue]])
            output = stack.enter_context(log.open("wb"))
            command = [sys.executable, "-m", f"{__package__}.worker", work]
            # Leaving the context closes the child's input, which stops it, and then waits for it.
            children[log] = stack.enter_context(
                subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=output, stderr=output, env=environment
                )
            )
        while time.time() < end + _GRACE or not all(queue[-1].folder.exists() for queue in queues):
            for log, child in children.items():
                if child.poll():
                    lines = log.read_text("utf-8", "replace").splitlines() or [f"status {child.returncode}"]
                    raise EquisolveError(f"training failed: {lines[-1].removeprefix('error: ')} (see {log})")
            if not (running := [child for child in children.values() if child.returncode is None]):
                return
            with suppress(subprocess.TimeoutExpired):
                running[0].wait(0.5)
            tick()
