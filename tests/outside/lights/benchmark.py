"""The test set."""

from equisolve.benchmark import Case, DomainSet
from lights.rules import SIZE, LightsDomain


class AllRows(DomainSet):
    def __init__(self):
        cases = [Case(str(number), f"{number:0{SIZE}b}") for number in range(2**SIZE)]
        super().__init__(LightsDomain(), "all rows", cases)
