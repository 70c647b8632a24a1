"""Time budgets."""

import numpy as np

from equisolve.errors import InputError

MAX_SECONDS = 10**7


def check_seconds(seconds: object, name: str = "seconds") -> None:
    if seconds is not None and not (
        isinstance(seconds, int | float | np.number) and 0 < seconds <= MAX_SECONDS
    ):
        raise InputError(f"{name} must be a number above 0 and at most {MAX_SECONDS:,}, not {seconds!r:.30}")
