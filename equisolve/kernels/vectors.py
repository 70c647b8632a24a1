"""Writing LLVM's vector instructions from Python, for the inner loops that numba would not vectorise well.

A Python loop in such a function is unrolled, since it runs at compile time. `Code.loop` loops at run time.
"""

import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from equisolve.kernels.target import TARGET

LANES = TARGET.lanes
WORD = ir.IntType(64)
FLOATS = ir.VectorType(ir.FloatType(), LANES)
INTS = ir.VectorType(ir.IntType(32), LANES)
SHORTS = ir.VectorType(ir.IntType(16), 2 * LANES)

Value = Any  # an LLVM value, or a Python integer where an index is meant


class Code:
    """An IR builder, ``ir``, with the few operations that the kernels share. Arrays are flat pointers."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self.ir = builder

    def at(self, pointer: Value, *offsets: Value) -> Value:
        for offset in offsets:
            pointer = self.ir.gep(
                pointer, [WORD(offset) if isinstance(offset, int) else offset], inbounds=True
            )
        return pointer

    def times(self, index: Value, factor: Value) -> Value:
        return self.ir.mul(index, WORD(factor) if isinstance(factor, int) else factor)

    def index(self, pointer: Value, *offsets: Value) -> Value:
        """An integer that is not negative, as 64 bits."""
        return self.ir.zext(self.ir.load(self.at(pointer, *offsets)), WORD)

    def indices(self, pointer: Value, count: int) -> list[Value]:
        """Some neighbouring integers. Loads are scarce beside wide vectors, so one fetches several."""
        bits = pointer.type.pointee.width
        each = math.gcd(count, 64 // bits)
        words = [self.load(ir.IntType(each * bits), pointer, first) for first in range(0, count, each)]
        return [
            self.ir.and_(self.ir.lshr(self.ir.zext(word, WORD), WORD(bits * i)), WORD(2**bits - 1))
            for word in words
            for i in range(each)
        ]

    def load(self, kind: ir.Type, pointer: Value, *offsets: Value) -> Value:
        return self.ir.load(self.ir.bitcast(self.at(pointer, *offsets), kind.as_pointer()), align=2)

    def store(self, value: Value, pointer: Value, *offsets: Value) -> None:
        self.ir.store(value, self.ir.bitcast(self.at(pointer, *offsets), value.type.as_pointer()), align=2)

    def shuffle(self, first: Value, second: Value, lanes: Sequence[int]) -> Value:
        return self.ir.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))

    def spread(self, scalar: Value, lanes: int = LANES) -> Value:
        """A vector with the scalar in every lane."""
        vector = self.ir.insert_element(ir.VectorType(scalar.type, lanes)(None), scalar, WORD(0))
        return self.shuffle(vector, vector, [0] * lanes)

    def multiply_add(self, a: Value, b: Value, c: Value) -> Value:
        return self.call(f"llvm.fmuladd.v{LANES}f32", FLOATS, a, b, c)

    def pairs_multiply_add(self, a: Value, b: Value, c: Value) -> Value:
        """The same where each lane of ``a`` and ``b`` holds two 16-bit integers, and of ``c`` a wider one."""
        integers = (self.ir.bitcast(vector, INTS) for vector in (c, a, b))
        return self.ir.bitcast(self.call("llvm.x86.avx512.vpdpwssd.512", INTS, *integers), FLOATS)

    def larger(self, a: Value, b: Value) -> Value:
        return self.ir.select(self.ir.fcmp_ordered(">", a, b), a, b)

    def smaller(self, a: Value, b: Value) -> Value:
        return self.ir.select(self.ir.fcmp_ordered("<", a, b), a, b)

    def call(self, name: str, result: ir.Type, *arguments: Value) -> Value:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.ir.call(cgutils.get_or_insert_function(self.ir.module, kind, name), arguments)

    def variable(self, value: Value) -> Value:
        """A place that LLVM turns into a register."""
        return cgutils.alloca_once_value(self.ir, value)

    @contextmanager
    def loop(self, count: Value) -> Iterator[Value]:
        with cgutils.for_range(self.ir, count) as loop:
            yield loop.index

    def cases(self, selector: Value, count: int) -> Iterator[int]:
        """Each number below ``count``. What the caller writes for it runs when the selector equals it."""
        end = self.ir.append_basic_block()
        switch = self.ir.switch(selector, end)
        for number in range(count):
            switch.add_case(number, block := self.ir.append_basic_block())
            self.ir.position_at_end(block)
            yield number
            self.ir.branch(end)
        self.ir.position_at_end(end)


def vectorised(write: Callable[..., Value]) -> Any:
    """Makes ``write(code, ...)`` callable from kernels, without ``code``. It returns a word, or None."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = [
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Array)
            else context.cast(builder, value, kind, types.int64)
            for kind, value in zip(signature.args, arguments, strict=True)
        ]
        result = write(Code(builder), *values)
        return WORD(0) if result is None else result

    def typed(_: Any, *kinds: Any, **named: Any) -> Any:
        return types.int64(*kinds, *named.values()), emit

    typed.__signature__ = inspect.signature(write)  # type: ignore[attr-defined]
    typed.__name__ = write.__name__
    return intrinsic(typed)


def floats(number: float) -> Value:
    return FLOATS([number] * LANES)


def shorts(number: int) -> Value:
    return SHORTS([number] * SHORTS.count)


def ints(number: int) -> Value:
    return INTS([number] * LANES)


@vectorised
def fetch(code: Code, array: Value, index: Value) -> Value:
    """An index from an array. It keeps LLVM from vectorising a short loop with slow gathers."""
    return code.ir.zext(
        code.ir.load_atomic(code.at(array, index), "unordered", array.type.pointee.width // 8), WORD
    )


@vectorised
def prefetch(code: Code, array: Value, index: Value) -> None:
    address, options = (
        code.ir.bitcast(code.at(array, index), cgutils.voidptr_t),
        map(ir.IntType(32), (0, 3, 1)),
    )
    code.call("llvm.prefetch.p0", ir.VoidType(), address, *options)
