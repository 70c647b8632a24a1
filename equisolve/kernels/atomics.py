"""For kernels: atomic operations on 64-bit integers, and calls by address."""

import numpy as np
from llvmlite import ir

from equisolve.kernels.compiler import helper
from equisolve.kernels.vectors import WORD, Code, Value, vectorised


@vectorised
def acquire(code: Code, array: Value, index: Value) -> Value:
    """Read a number, and with it all that its writer did before the `release`."""
    return code.ir.load_atomic(code.at(array, index), "acquire", 8)


@vectorised
def release(code: Code, array: Value, index: Value, value: Value) -> None:
    code.ir.store_atomic(value, code.at(array, index), "release", 8)


@vectorised
def add(code: Code, array: Value, index: Value, amount: Value) -> Value:
    return code.ir.atomic_rmw("add", code.at(array, index), amount, "acq_rel")


@vectorised
def exchange(code: Code, array: Value, index: Value, old: Value, new: Value) -> Value:
    """Replace a number if it is still the old one, and return whether it was."""
    outcome = code.ir.cmpxchg(code.at(array, index), old, new, "acq_rel", "acquire")
    return code.ir.zext(code.ir.extract_value(outcome, 1), WORD)


@vectorised
def address_of(code: Code, array: Value) -> Value:
    return code.ir.ptrtoint(array, WORD)


@vectorised
def invoke(code: Code, address: Value, first: Value, second: Value) -> None:
    """Call a C function that takes at most two integers or pointers."""
    function = code.ir.inttoptr(address, ir.FunctionType(ir.VoidType(), [WORD, WORD]).as_pointer())
    code.ir.call(function, [first, second])


@helper
def call_rows(words: np.ndarray, states: np.ndarray, outputs: np.ndarray, rows: int) -> None:
    """Call a `RowKernel`, given its words, on the first rows of two arrays."""
    words[1], words[2], words[4], words[5] = address_of(states), rows, address_of(outputs), rows
    invoke(words[0], address_of(words[1:]), 0)
