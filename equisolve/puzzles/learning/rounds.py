"""A round of training: one run for each stage, in this process or side by side on workers."""

import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from threading import Event
from typing import NamedTuple, NoReturn

import torch

from equisolve.errors import EquisolveError
from equisolve.runtime.cluster import LOST, in_worker, spread, worker_count
from equisolve.runtime.commands import run_commands

_GPU = 30  # cores that one is taken to be worth
_DEADLINE = "equisolve.puzzles.learning.deadline.Deadline"
_MAY_START_RANKS = ("--trainer.devices", "--trainer.num_nodes", "--trainer.strategy", "--config", "-c")


class Run(NamedTuple):
    """A config of ``equisolve train``, the arguments that override it, and its time with its set-up."""

    config: str
    settings: list[str]
    seconds: float


def cores_each(settings: list[str]) -> int:
    """Return the cores that a run with these settings has, here or on a worker."""

    def count(_: object) -> list[int]:
        return [_GPU if _uses_gpu(settings) else torch.get_num_threads()]

    [(_, [cores])] = spread(count, [[None]], _lost)
    return cores


def train_round(
    configs: Sequence[str],
    shares: Sequence[float],
    settings: list[str],
    seconds: float,
    tick: Callable[[], object],
) -> list[float]:
    """Train for so many seconds, with a queue of runs for each worker. Return each config's seconds."""
    queues: list[dict[str, float]] = [{} for _ in range(min(len(configs), max(1, worker_count())))]
    for share, config in sorted(zip(shares, configs, strict=True), reverse=True):
        min(queues, key=lambda queue: sum(queue.values()))[config] = share
    batches = [
        [
            Run(config, settings, max(1, seconds) * share / sum(queue.values()))
            for config, share in queue.items()
        ]
        for queue in queues
    ]
    done = Event()

    def keep_ticking() -> None:
        while not done.wait(0.5):
            tick()

    with ThreadPoolExecutor(1) as thread:
        ticking = thread.submit(keep_ticking)
        try:
            list(spread(_train_in_turn, batches, _lost, ordered=False))
        finally:
            done.set()
    ticking.result()
    given = {run.config: run.seconds for batch in batches for run in batch}
    return [given[config] for config in configs]


def duration(seconds: float) -> str:
    """At least a second, as DD:HH:MM:SS, which is how a model's record keeps it."""
    whole = max(1, int(seconds))
    return f"{whole // 86400:02}:{time.strftime('%H:%M:%S', time.gmtime(whole))}"


def _train_in_turn(runs: list[Run]) -> list[None]:
    """Each run has its share of the time that is left. It resumes, since its worker may have died."""
    end, apart = time.time() + sum(run.seconds for run in runs), _needs_process(runs[0].settings)
    if not apart:
        import_module("equisolve.training.launcher")  # so that importing Lightning is not charged to one run
    for number, (config, settings, seconds) in enumerate(runs):
        now, share = time.time(), seconds / sum(later.seconds for later in runs[number:])
        deadline = [
            f"--trainer.callbacks+={_DEADLINE}",
            f"--trainer.callbacks.end={now + share * (end - now)}",
        ]
        arguments = ["--resume", f"--config={config}", f"--trainer.max_time={duration(seconds)}"]
        _train([*arguments, *settings, *deadline], apart=apart)
    return [None] * len(runs)


def _train(arguments: list[str], *, apart: bool) -> None:
    if apart:
        if error := run_commands([["train", *arguments]])[0]:
            raise EquisolveError(f"training failed: {error}")
        return
    from equisolve.training import Interrupted, train

    try:
        train(arguments)
    except Interrupted:  # its advice is for one run, where `learn` itself resumes
        raise KeyboardInterrupt from None


def _needs_process(settings: list[str]) -> bool:
    """Lightning starts ranks by running its command again, and takes the first GPU that it can see."""
    return any(word.startswith(_MAY_START_RANKS) for word in settings) or (
        in_worker() and _uses_gpu(settings)
    )


def _uses_gpu(settings: list[str]) -> bool:
    return torch.cuda.is_available() and not re.search("accelerator[= ]cpu", " ".join(settings))


def _lost(_: object) -> NoReturn:
    raise EquisolveError(f"a stage could not be trained: {LOST}")
