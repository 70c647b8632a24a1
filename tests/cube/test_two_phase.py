import sys

import pytest

from equisolve import EquisolveError, InputError
from equisolve.cube import apply_moves
from equisolve.cube.two_phase import Kociemba
from tests.helpers import SOLVED


@pytest.fixture
def kociemba():
    pytest.importorskip("kociemba")
    return Kociemba()


def test_the_packages_traps_are_guarded(kociemba):
    assert kociemba.solve(SOLVED) == ""
    assert len(set(apply_moves("M U", kociemba.solve("M U"))[:9])) == 1
    with pytest.raises(InputError, match="URF and DFR"):
        kociemba.solve("UUUUUUUUDRRRRRRRRRFFFFFFFFFDDUDDDDDDLLLLLLLLLBBBBBBBBB")


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "kociemba", None)
    with pytest.raises(EquisolveError, match="pip install kociemba"):
        Kociemba()
