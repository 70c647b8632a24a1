"""Progress bars, always on standard error."""

import sys
from typing import Any

from tqdm import tqdm

TIME_BAR = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"  # for work whose count would tell a user nothing


def progress_bar(description: str, total: float | None, *, show: bool = True, **options: Any) -> "tqdm[Any]":
    """A bar that redraws seldom when standard error is a log file."""
    interval = 0.2 if sys.stderr.isatty() else 10
    return tqdm(
        desc=description,
        total=total,
        file=sys.stderr,
        disable=not show,
        mininterval=interval,
        miniters=0,
        dynamic_ncols=True,
        **options,
    )


def notice(message: str) -> None:
    """One line on standard error that does not break a bar."""
    tqdm.write(message, file=sys.stderr)
