"""Talking to another program line by line, with deadlines."""

import queue
import subprocess
import threading
import time
from collections import deque
from contextlib import suppress
from typing import IO

import psutil

from equisolve.errors import EquisolveError

MAX_LINE = 2**20  # characters
_WAITING_LINES = 100


class Child:
    """A running program. Threads serve its pipes, so that no wait for it outlasts a deadline."""

    def __init__(self, words: list[str], folder: str | None, *, listens: bool) -> None:
        self._name, pipe = words[0], subprocess.PIPE
        try:
            self._child = subprocess.Popen(
                words,
                cwd=folder,
                stdin=pipe if listens else subprocess.DEVNULL,
                stdout=pipe,
                stderr=pipe,
                encoding="utf-8",
                errors="replace",
            )
        except (OSError, ValueError) as error:
            raise EquisolveError(f"cannot start {self._name}: {error}") from None
        self._lines: queue.Queue[str | None] = queue.Queue(_WAITING_LINES)
        self._requests: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._complaints: deque[str] = deque(maxlen=1)
        self._ended = False
        self._listener = threading.Thread(target=self._keep_errors, args=[self._child.stderr], daemon=True)
        self._listener.start()
        threading.Thread(target=self._receive, args=[self._child.stdout], daemon=True).start()
        if listens:
            threading.Thread(target=self._send, args=[self._child.stdin], daemon=True).start()

    def write(self, line: str) -> None:
        self._requests.put(line + "\n")

    def read(self, deadline: float, complaint: str) -> str:
        try:
            if (left := deadline - time.monotonic()) <= 0:  # a command that never stops talking is late too
                raise queue.Empty
            line = self._lines.get(timeout=left)
        except queue.Empty:
            raise EquisolveError(f"{self._name} {complaint}") from None
        if line is None:
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(1)
            self._listener.join(1)
            status = self._child.returncode
            how = "closed its output" if status is None else f"ended with status {status}"
            raise EquisolveError(": ".join([f"{self._name} {how}", *self._complaints]))
        if len(line) > MAX_LINE:
            raise EquisolveError(f"{self._name} printed a line of over {MAX_LINE:,} characters")
        return line.strip()

    def end(self) -> None:
        """By its id: some solvers take the end of their input for the last request, again and again."""
        self._ended = True
        if self._child.poll() is None:
            with suppress(psutil.Error):
                for descendant in psutil.Process(self._child.pid).children(recursive=True):
                    with suppress(psutil.Error):
                        descendant.kill()
            self._child.kill()
        self._child.wait()
        self._requests.put("")
        with suppress(queue.Empty):
            while True:
                self._lines.get_nowait()

    def _receive(self, stream: IO[str]) -> None:
        with stream:
            while not self._ended and (line := stream.readline(MAX_LINE + 1)):
                self._lines.put(line)
        self._lines.put(None)

    def _keep_errors(self, stream: IO[str]) -> None:
        with stream:
            while line := stream.readline(MAX_LINE):
                self._complaints.extend(filter(None, [line.strip()[:200]]))

    def _send(self, stream: IO[str]) -> None:
        with suppress(OSError), stream:  # `read` reports a command that has died
            while request := self._requests.get():
                stream.write(request)
                stream.flush()
