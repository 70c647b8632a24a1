"""From a numba function to object code that needs neither numba nor Python to run."""

import importlib
from collections.abc import Sequence
from itertools import count
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from equisolve.errors import EquisolveError
from equisolve.kernels.target import TARGET

OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}  # no allocations, and no exceptions
INTERNAL: dict[str, Any] = OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def compile_kernel(name: str, signature: Sequence[tuple[str, int] | None], entry: str) -> bytes:
    """Code with one C function, ``entry``, that takes the arguments as `loader.Kernel` packs them."""
    source, _, function = name.partition(".")
    python = getattr(importlib.import_module(f"equisolve.kernels.{source}"), function)
    unpack = _unpacker(signature)
    body = numba.njit(python, **INTERNAL)

    @numba.cfunc(types.void(types.CPointer(types.int64)), **OPTIONS)
    def wrapper(words: Any) -> None:
        body(*unpack(words))

    module, machine = llvm.parse_assembly(wrapper.inspect_llvm()), TARGET.machine()
    module.get_function(wrapper.native_name).name = entry
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != entry:
            symbol.linkage = "internal"
    # With one way in, LLVM can prove that nothing raises, and drops numba's code for reporting it.
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1))
    passes.getModulePassManager().run(module, passes)
    if outside := [f.name for f in module.functions if f.is_declaration and not f.name.startswith("llvm.")]:
        raise EquisolveError(f"the kernel {name} calls {outside[0]}, and cannot be loaded: use backend torch")
    return bytes(machine.emit_object(module))


def _unpacker(signature: Sequence[tuple[str, int] | None]) -> Any:
    kinds: list[Any] = [
        types.int64 if kind is None else types.Array(numba.from_dtype(np.dtype(kind[0])), kind[1], "C")
        for kind in signature
    ]
    result = types.Tuple(kinds)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        words = (builder.load(cgutils.gep_inbounds(builder, arguments[0], i)) for i in count())
        values = []
        for kind in kinds:
            if kind is types.int64:
                values.append(next(words))
                continue
            array = context.make_array(kind)(context, builder)
            data, shape = (
                builder.inttoptr(next(words), array.data.type),
                [next(words) for _ in range(kind.ndim)],
            )
            strides = [context.get_constant(types.intp, kind.dtype.bitwidth // 8)]
            for length in shape[:0:-1]:
                strides.insert(0, builder.mul(strides[0], length))
            populate_array(array, data, shape, strides, strides[-1], None)
            values.append(array._getvalue())
        return context.make_tuple(builder, result, values)

    return intrinsic(lambda _, words: (result(words), emit))
