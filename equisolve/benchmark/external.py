"""Any other program as a benchmark solver, through its standard input and output."""

import re
import shlex
import time
from pathlib import Path

from equisolve.benchmark.protocols import Answer
from equisolve.errors import EquisolveError, InputError
from equisolve.runtime.budgets import check_seconds
from equisolve.runtime.subprocesses import Child
from equisolve.storage.digests import digest, file_digests

_PLACEHOLDER = "{problem}"


class ExternalSolver:
    """Any other program as a benchmark solver. It reads a problem on each line, and prints its answer.

    The program is started before the first case, outside the timing, and again after a failure. A case is an
    error if the program dies, takes too long or prints an unexpected line. No shell is involved. Each regular
    expression must match a whole line.

    Args:
        command: The program and its arguments. If one of them contains "{problem}", the program runs once for
            each case with no input, and its start-up is timed too.
        request: The line that asks for a solution, with "{problem}" in it.
        answer: A regular expression for the line with the answer. The solution is its group named
            ``solution``, or else the whole line. A group named ``nodes`` is recorded too.
        unsolved: A regular expression for a line by which the program gives up.
        skip: A regular expression for lines to ignore, such as prompts and timings. An empty line is ignored
            too, unless it matches ``answer``.
        ready: A regular expression for the line that ends the start-up. All lines before it are ignored.
        timeout: The most seconds that one answer may take.
        start_timeout: The most seconds to wait for the ``ready`` line.
        folder: The program's working directory. A relative path to the program starts there too.
    """

    def __init__(
        self,
        command: str | list[str],
        *,
        request: str = _PLACEHOLDER,
        answer: str = ".*",
        unsolved: str | None = None,
        skip: str | None = None,
        ready: str | None = None,
        timeout: float = 60,
        start_timeout: float = 600,
        folder: str | None = None,
    ) -> None:
        try:
            self._words = shlex.split(command) if isinstance(command, str) else list(map(str, command))
        except ValueError as error:
            raise InputError(f"cannot read the command {command!r}: {error}") from None
        if not self._words or _PLACEHOLDER not in request:
            raise InputError(f"an external solver needs a command, and a request with {_PLACEHOLDER} in it")
        check_seconds(timeout, "timeout")
        check_seconds(start_timeout, "start_timeout")
        patterns = {"answer": answer, "unsolved": unsolved, "skip": skip, "ready": ready}
        self._patterns = {name: _pattern(name, text) for name, text in patterns.items() if text is not None}
        self._request, self._folder = request, folder
        self._timeout, self._start_timeout = timeout, start_timeout
        self._once = any(_PLACEHOLDER in word for word in self._words)
        self._process: Child | None = None
        self._refusal: str | None = None
        self.fingerprint = repr((self._words, folder, request, patterns))
        self.content_key = digest(file_digests(self._words, Path(folder or "")))

    def before_timing(self) -> None:
        """Start the command, unless it is running. A start that fails is not tried again before `close`."""
        if self._refusal is not None:
            raise EquisolveError(self._refusal)
        if not self._once and self._process is None:
            try:
                self._start(self._words)
            except EquisolveError as error:
                self._refusal = str(error)
                raise

    def solve(self, problem: str) -> Answer:
        """Send one problem to the program, and return its `Answer`.

        Args:
            problem: The problem, as text.

        Raises:
            EquisolveError: If the program dies, takes too long or prints an unexpected line.
        """
        self.before_timing()
        if self._once:
            self._start([word.replace(_PLACEHOLDER, problem) for word in self._words])
        try:
            answer = self._exchange(problem)
        except BaseException:
            self._stop()
            raise
        if self._once:
            self._stop()
        return answer

    def close(self) -> None:
        """End the command, and whatever it has started."""
        self._refusal = None
        self._stop()

    after_benchmark = close

    def _stop(self) -> None:
        if self._process is not None:
            self._process.end()
            self._process = None

    def _start(self, words: list[str]) -> None:
        self._process = process = Child(words, self._folder, listens=not self._once)
        deadline, late = time.monotonic() + self._start_timeout, f"was not ready in {self._start_timeout:g} s"
        try:
            while "ready" in self._patterns and not self._match("ready", process.read(deadline, late)):
                pass
        except BaseException:
            self._stop()
            raise

    def _exchange(self, problem: str) -> Answer:
        assert self._process is not None
        deadline = time.monotonic() + self._timeout
        if not self._once:
            self._process.write(self._request.replace(_PLACEHOLDER, " ".join(problem.splitlines())))
        while True:
            line = self._process.read(deadline, f"gave no answer in {self._timeout:g} s")
            if self._match("skip", line):
                continue
            if self._match("unsolved", line):
                return Answer(None)
            if found := self._match("answer", line):
                parts = found.groupdict()
                return Answer(
                    parts.get("solution", line) or "", int(parts["nodes"]) if parts.get("nodes") else None
                )
            if line:
                raise EquisolveError(f"{self._words[0]} printed {line[:100]!r}, which is not an answer")

    def _match(self, name: str, line: str) -> re.Match[str] | None:
        return self._patterns[name].fullmatch(line) if name in self._patterns else None


def _pattern(name: str, text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise InputError(f"{name} is not a regular expression: {error}") from None
