"""Failures that a user can act on. Each message is one line that names the cause and the place."""

from collections.abc import Iterator
from contextlib import contextmanager

MAX_DIGITS = 100
"""Of a whole number in a config or on the command line. A float cannot hold a much longer one."""


class EquisolveError(Exception):
    """Base of every error that the library raises on purpose."""


class InputError(EquisolveError, ValueError):
    """A state, file or setting that cannot be used."""


@contextmanager
def errors_in(place: object) -> Iterator[None]:
    """Put a place, such as a file, before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def check_seed(seed: int | None) -> None:
    if seed is not None and seed < 0:
        raise InputError(f"the seed cannot be negative, as {seed} is")


def check_count(count: int, least: int, most: int) -> None:
    if not least <= count <= most:
        raise InputError(f"the count must be from {least} to {most:,}, not {count}")


def one_line(error: BaseException) -> str:
    """An exception's message on one line, with its type unless it is one of ours."""
    text = " ".join(str(error).split())
    return text if isinstance(error, EquisolveError) else f"{type(error).__name__}: {text}"


def is_out_of_memory(error: BaseException) -> bool:
    """On a CPU, torch reports a failed allocation as a plain RuntimeError."""
    words = ("can't allocate memory", "out of memory", "size calculation overflowed")
    return isinstance(error, MemoryError) or any(word in str(error) for word in words)
