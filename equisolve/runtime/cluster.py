"""Many workers, on Dask's distributed scheduler. Outside `workers`, all work stays in this process."""

from __future__ import annotations

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

from equisolve.errors import EquisolveError, InputError, check_count
from equisolve.runtime.progress import notice

MAX_WORKERS = 1024
LOST = "every worker that took it died, perhaps for lack of memory"
_AHEAD, _HELD = 3, 64  # for each worker: tasks that are sent, and batches that may wait for an earlier one
_BUNDLE, _QUICK = 8, 0.005  # batches in one task, while each takes less than so many seconds
_CONNECTING, _RECOUNT = 15, 1  # seconds to reach a scheduler, and between counts of its workers

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class _Cluster(NamedTuple):
    client: Any
    threads: int | None  # of each worker, or None for its share of its machine


_current = ContextVar[_Cluster | None]("cluster", default=None)
_loaded: dict[str, Any] = {}  # in a worker: its work, by token
_busy = threading.Lock()  # a solver serves one thread


@contextmanager
def workers(count: int | None = None, *, cluster: str | None = None) -> Iterator[None]:
    """Spread the solvers' batches, benchmarks' cases, studies' trials and `learn`'s stages over processes.

    Each worker loads its solver once, and takes one GPU or its share of the cores. With neither argument,
    the work stays in this process. A script that starts workers needs ``if __name__ == "__main__"``.

    Args:
        count: Start so many workers on this machine. They listen only on the loopback address.
        cluster: Use the workers of the Dask scheduler at this address. They must see the same files.

    Example::

        with equisolve.workers(4):
            results = list(Solver("megaminx", seconds=10).solve_file("states.txt"))
    """
    if count is not None and cluster is not None:
        raise InputError("give either a number of workers or a cluster's address")
    with ExitStack() as stack:
        if count is not None or cluster is not None:
            stack.callback(_current.reset, _current.set(_connect(stack, count, cluster)))
        yield


def _connect(stack: ExitStack, count: int | None, address: str | None) -> _Cluster:
    try:
        import dask
        from distributed import Client, LocalCluster
    except ImportError:
        raise EquisolveError("workers need the extra dask: run `pip install distributed`") from None
    if count is None:
        try:
            return _Cluster(
                stack.enter_context(Client(address, timeout=_CONNECTING, set_as_default=False)), None
            )
        except (OSError, ValueError):
            raise InputError(f"no Dask scheduler answers at {address}") from None
    import torch

    check_count(count, 1, MAX_WORKERS)
    threads = max(1, torch.get_num_threads() // count)
    # By default, Dask sets one thread and its own allocator's settings, in this process too.
    stack.enter_context(dask.config.set({"distributed.nanny.pre-spawn-environ": {}}))
    local = LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        memory_limit=0,  # it would count a shared table against each worker
        silence_logs=logging.CRITICAL,
    )
    return _Cluster(stack.enter_context(Client(stack.enter_context(local), set_as_default=False)), threads)


def worker_count() -> int:
    """The workers that `spread` has now, or 0 if it has no cluster."""
    cluster = _current.get()
    return 0 if cluster is None else max(1, len(cluster.client.nthreads()))


def in_worker() -> bool:
    return _busy.locked()


def spread(
    work: Callable[[list[Item]], Sequence[Outcome]],
    batches: Iterable[list[Item]],
    lost: Callable[[Item], Outcome],
    *,
    ordered: bool = True,
) -> Iterator[tuple[list[Item], Sequence[Outcome]]]:
    """Yield each batch with its outcomes, in flat memory.

    Args:
        work: Gives an outcome for each item. A worker unpickles it once, and at the end calls any ``close``.
        batches: The items.
        lost: Gives the outcome of an item that kills the workers that take it.
        ordered: Keep the batches' order. Otherwise each comes as soon as it is done.
    """
    if (cluster := _current.get()) is None:
        return ((batch, work(batch)) for batch in batches)
    return _Spread(cluster, work, lost).run(enumerate(batches), ordered=ordered)


class _Spread:
    def __init__(self, cluster: _Cluster, work: Callable[..., Any], lost: Callable[[Any], Any]) -> None:
        import cloudpickle

        try:
            pickled = cloudpickle.dumps(work)
        except Exception as error:
            raise InputError(f"the solver cannot be sent to workers: {error}") from None
        self._client, self._lost, self._token = cluster.client, lost, uuid4().hex
        self._sent, self._held, self._turn = dict[Any, Any](), dict[int, Any](), 0
        self._parcel = self._client.submit(tuple, (self._token, pickled, str(Path.cwd()), cluster.threads))

    def run(self, batches: Iterator[tuple[int, list[Any]]], *, ordered: bool) -> Iterator[Any]:
        try:
            for number, batch, outcomes in self._finished(batches):
                self._held[number if ordered else self._turn] = batch, outcomes
                while self._turn in self._held:
                    yield self._held.pop(self._turn)
                    self._turn += 1
        finally:
            self._client.cancel(list(self._sent))
            self._client.run(_unload, self._token, on_error="ignore")

    def _finished(self, batches: Iterator[tuple[int, list[Any]]]) -> Iterator[tuple[int, list[Any], Any]]:
        """A batch whose workers died may be innocent, so its items run again with nothing beside them."""
        from distributed import KilledWorker, as_completed

        if not (count := len(self._client.nthreads())):
            notice("waiting for the cluster's first worker")
        futures, suspects, counted = as_completed(loop=self._client.loop), list[Any](), time.monotonic()
        bundled = 1
        while True:
            if time.monotonic() > counted + _RECOUNT:
                count, counted = len(self._client.nthreads()), time.monotonic()
            room = min(_AHEAD * max(1, count) - len(self._sent), _HELD * max(1, count) - len(self._held))
            while room > 0 and not suspects and (task := list(islice(batches, bundled))):
                self._sent[future := self._send([batch for _, batch in task])], room = task, room - 1
                futures.add(future)
            if self._sent:
                task = self._sent.pop(future := next(futures))
                try:
                    outcomes, seconds = future.result()
                except KilledWorker:
                    suspects += task
                    continue
                bundled = _BUNDLE if seconds < _QUICK * len(task) else 1
                yield from ((*pair, found) for pair, found in zip(task, outcomes, strict=True))
            elif suspects:
                number, batch = suspects.pop(0)
                yield number, batch, list(map(self._alone, batch))
            else:
                return

    def _send(self, batches: list[list[Any]]) -> Any:
        return self._client.submit(_work, self._parcel, _Sealed(batches), pure=False)

    def _alone(self, item: Any) -> Any:
        from distributed import KilledWorker

        try:
            [[outcome]], _ = self._send([[item]]).result()
        except KilledWorker:
            return self._lost(item)
        return outcome


class _Sealed:
    """Keeps Dask from looking for tasks among the items."""

    def __init__(self, batches: list[list[Any]]) -> None:
        self.batches = batches


def _work(parcel: tuple[str, bytes, str, int | None], task: _Sealed) -> tuple[list[list[Any]], float]:
    import cloudpickle

    token, pickled, folder, threads = parcel
    with _busy:
        with suppress(OSError):  # relative paths then name the client's files
            os.chdir(folder)
        if token not in _loaded:
            sys.path += [] if folder in sys.path else [folder]
            _take_share(threads)
            _loaded.clear()
            _loaded[token] = cloudpickle.loads(pickled)
        began = time.perf_counter()
        return [list(_loaded[token](batch)) for batch in task.batches], time.perf_counter() - began


def _unload(token: str) -> None:
    if callable(close := getattr(_loaded.pop(token, None), "close", None)):
        close()


def _take_share(threads: int | None) -> None:
    """The workers of one machine share its cores, and take its GPUs in turn."""
    import psutil
    import torch
    from distributed import get_client, get_worker
    from distributed.comm import get_address_host

    own = get_worker().address
    near = sorted(one for one in get_client().nthreads() if get_address_host(one) == get_address_host(own))
    allowed = len(psutil.Process().cpu_affinity()) if sys.platform != "darwin" else MAX_WORKERS
    torch.set_num_threads(threads or max(1, min(allowed, (os.cpu_count() or 1) // len(near))))
    if torch.cuda.is_available():
        torch.cuda.set_device(near.index(own) % torch.cuda.device_count())
