"""Equivariant layers and networks. They know a group's actions, and no puzzle."""

from equisolve.nn.checks import assert_equivariant, equivariance_error
from equisolve.nn.layers import GroupLinear, Lift, Readout
from equisolve.nn.policy import PolicyNetwork
from equisolve.nn.value import ValueNetwork

__all__ = [
    "GroupLinear",
    "Lift",
    "PolicyNetwork",
    "Readout",
    "ValueNetwork",
    "assert_equivariant",
    "equivariance_error",
]
