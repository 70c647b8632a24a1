"""Reading a row of lights, and checking an answer."""

import re

from equisolve import InputError
from equisolve.models import Rules
from equisolve.solving import Domain, Verdict

SIZE = 5
LIGHTS = Rules("lights", f"a row of {SIZE}")


class LightsDomain(Domain):
    unit = "row"

    def read(self, text):
        if not re.fullmatch(f"[01]{{{SIZE}}}", text):
            raise InputError(f"a row is {SIZE} zeros and ones, not {text!r}")
        return [int(light) for light in text]

    def check(self, problem, solution):
        if not set(presses := solution.split()) <= set(map(str, range(SIZE))):
            return Verdict("malformed")
        lights = [*problem, 0]
        for press in map(int, presses):
            lights[press] ^= 1
            lights[press + 1] ^= 1
        return Verdict("wrong") if any(lights[:SIZE]) else Verdict("solved", {"presses": len(presses)})
