"""Failures that a user can act on. Each message is one line that names the cause and the place."""


class EquisolveError(Exception):
    """Base of every error that the library raises on purpose."""


class InputError(EquisolveError, ValueError):
    """A state, file or setting that cannot be used."""


def one_line(error: BaseException) -> str:
    """An exception's message on one line, with its type unless it is one of ours."""
    text = " ".join(str(error).split())
    return text if isinstance(error, EquisolveError) else f"{type(error).__name__}: {text}"
