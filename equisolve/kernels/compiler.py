"""From a numba function to object code that needs neither numba nor Python to run.

Numba would optimise and emit each helper, and then again inside each of its callers. Here it only translates
them, and LLVM sees a kernel once, whole. Groups of arguments are passed by address, since numba is slow to
spell out a large tuple at every call.
"""

import importlib
import inspect
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils, compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_getattr_generic, models, register_model
from numba.np.arrayobj import populate_array

from equisolve.errors import EquisolveError
from equisolve.kernels.target import TARGET


def compile_kernel(name: str, signature: Sequence[Any], entry: str) -> bytes:
    """Code with one C function, ``entry``, that takes the arguments as `loader.Kernel` packs them."""
    source, _, function = name.partition(".")
    python = getattr(importlib.import_module(f"equisolve.kernels.{source}"), function)
    arguments = _Group(name, list(inspect.signature(python).parameters), signature)
    body, result = helper(python), types.Tuple([kind for _, kind in arguments.fields.values()])

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        fields = [_field(context, builder, arguments, values[0], field) for field in arguments.fields]
        return context.make_tuple(builder, result, fields)

    unpack: Any = intrinsic(lambda _, words: (result(words), emit))

    def wrapper(words: Any) -> None:
        body(*unpack(words))

    translated = _translate(wrapper, (arguments,), called_from_c=True)
    module, machine = llvm.parse_assembly(translated.library.get_llvm_str()), TARGET.machine()
    module.get_function(translated.fndesc.llvm_cfunc_wrapper_name).name = entry
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != entry:
            symbol.linkage = "internal"
    # With one way in, LLVM can prove that nothing raises, and drops numba's code for reporting it.
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    passes.getModulePassManager().run(module, passes)
    if outside := [f.name for f in module.functions if f.is_declaration and not f.name.startswith("llvm.")]:
        raise EquisolveError(f"the kernel {name} calls {outside[0]}, and cannot be loaded: use backend torch")
    return bytes(machine.emit_object(module))


def helper(function: Callable[..., Any]) -> Any:
    """Makes a Python function callable from kernels. It may neither allocate nor raise."""

    def typed(_: Any, *kinds: Any, **named: Any) -> Any:
        translated = _translate(function, tuple(map(types.unliteral, (*kinds, *named.values()))))

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            context.add_linking_libs([translated.library])
            return context.call_internal_no_propagate(builder, translated.fndesc, signature, values)[1]

        return translated.signature, emit

    own = inspect.signature(function)
    first = inspect.Parameter("_", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    typed.__signature__ = own.replace(parameters=[first, *own.parameters.values()])  # type: ignore[attr-defined]
    typed.__name__ = function.__name__
    return intrinsic(typed)


@cache
def _translate(function: Callable[..., Any], kinds: tuple[Any, ...], *, called_from_c: bool = False) -> Any:
    flags: Any = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.forceinline = True
    flags.no_cfunc_wrapper, flags.nrt, flags.error_model = not called_from_c, False, "numpy"
    target = cpu_target.target_context
    library = _Translation(target.codegen(), function.__name__)
    with global_compiler_lock:
        result = compiler.compile_extra(
            target.typing_context, target, function, kinds, None, flags, {}, library
        )
        library.finalize()
    return result


class _Translation(JITCodeLibrary):
    """Holds a function's LLVM code as numba wrote it."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Group(types.Type):
    """The numba type of a named tuple that stays packed. ``fields`` gives each one's first word and type."""

    def __init__(self, name: str, fields: Sequence[str], signature: Sequence[Any]) -> None:
        self.fields, self.words = dict[str, tuple[int, Any]](), 0
        for field, form in zip(fields, signature, strict=True):
            kind: Any
            if form in (int, float):
                kind, words = types.int64 if form is int else types.float64, 1
            elif isinstance(form[0], str):
                kind, words = types.Array(from_dtype(np.dtype(form[0])), form[1], "C"), 1 + form[1]
            else:
                kind = _Group(form[0].__name__, form[0]._fields, form[1])
                words = kind.words
            self.fields[field], self.words = (self.words, kind), self.words + words
        super().__init__(f"{name}{hash(tuple(signature)):x}")


@register_model(_Group)
class _Address(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Group) -> None:
        super().__init__(manager, kind, ir.IntType(64).as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Group

    def generic_resolve(self, group: _Group, field: str) -> Any:  # type: ignore[override]
        return group.fields[field][1]


def _field(context: Any, builder: Any, group: _Group, address: Any, field: str) -> Any:
    """Code that reads a field. The words never change, so LLVM may take that out of a loop."""
    first, kind = group.fields[field]
    if isinstance(kind, _Group):
        return cgutils.gep_inbounds(builder, address, first)
    count = 1 + getattr(kind, "ndim", 0)
    data, *shape = words = [
        builder.load(cgutils.gep_inbounds(builder, address, first + i)) for i in range(count)
    ]
    for word in words:
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
    if not shape:
        return builder.bitcast(data, context.get_value_type(kind))
    array = context.make_array(kind)(context, builder)
    strides = [context.get_constant(types.intp, context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    populate_array(array, builder.inttoptr(data, array.data.type), shape, strides, strides[-1], None)
    return array._getvalue()


lower_getattr_generic(_Group)(_field)
