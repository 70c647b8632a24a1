import numpy as np
from hypothesis import given, strategies as st
from sympy.combinatorics import Permutation, PermutationGroup

from equisolve.puzzles import load_puzzle
from equisolve.symmetry.membership import StabiliserChain

permutations = st.permutations(range(7))


@given(st.lists(permutations, min_size=1, max_size=3), permutations)
def test_order_and_membership_agree_with_sympy(generators, other):
    ours, theirs = StabiliserChain(np.array(generators)), PermutationGroup(list(map(Permutation, generators)))
    assert (ours.order, np.array(other) in ours) == (theirs.order(), theirs.contains(Permutation(other)))


def test_the_cube_has_its_known_order():
    assert StabiliserChain(load_puzzle("cube-qtm").moves).order == 43_252_003_274_489_856_000
