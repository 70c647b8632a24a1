"""Calling a kernel: its code comes from the cache, or is compiled into it.

Numba's own cache is of no use to a command that should answer at once. Reading it needs numba imported and
its registries filled, which takes several times as long as a search.
"""

import ctypes
import hashlib
import os
import struct
import threading
from array import array
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np
from numpy.typing import DTypeLike

from equisolve.errors import EquisolveError, one_line
from equisolve.kernels.target import TARGET
from equisolve.runtime.paths import cache_folder
from equisolve.runtime.progress import notice
from equisolve.storage.files import write_atomically
from equisolve.storage.folders import WRITERS_WAIT, lock_folder

ENTRY = "equisolve_kernel"
_DIGEST = hashlib.sha256().digest_size
_CACHE_LINE = 64
_locks = defaultdict[str, threading.Lock](threading.Lock)

Argument = Any
"""An array, an integer, a float, a named tuple of those, or a `Packed`."""

Signature = tuple[Any, ...]
"""For each argument: int or float, an array's dtype and dimensions, or a tuple's class and signature."""


class Packed:
    """Arguments as a kernel takes them: each number's 64 bits, and each array's address and shape.

    Packing takes microseconds an array, so pack those that many calls share once.
    """

    def __init__(self, *arguments: Argument) -> None:
        self._arguments, self.words, kinds = arguments, list[int](), list[Any]()  # the arrays must stay alive
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                if not argument.flags.c_contiguous:
                    raise ValueError("a kernel takes only contiguous arrays")
                self.words += (argument.__array_interface__["data"][0], *argument.shape)
                kinds.append((argument.dtype.char, argument.ndim))
            elif isinstance(argument, tuple | Packed):
                inner = argument if isinstance(argument, Packed) else Packed(*argument)
                self.words += inner.words
                kinds += inner.signature if inner is argument else [(type(argument), inner.signature)]
            elif isinstance(argument, float):
                self.words += struct.unpack("q", struct.pack("d", argument))
                kinds.append(float)
            else:
                self.words.append(int(argument))
                kinds.append(int)
        self.signature: Signature = tuple(kinds)


class Kernel:
    """A numba function of this package, such as "keys.index_keys". It runs without holding the GIL.

    It takes each `Argument`, checks no bounds, allocates nothing and returns nothing.
    """

    def __init__(self, name: str) -> None:
        self.name = name

    def load(self, signature: Signature) -> Any:
        """Return its C function, which takes the address of packed words, and has an ``address`` itself."""
        with _locks[self.name]:
            return _load(self.name, signature)

    def __call__(self, *arguments: Argument) -> None:
        packed = Packed(*arguments)
        self.load(packed.signature)(array("q", packed.words).tobytes())


@cache
def available() -> bool:
    """Whether kernels run here. If a first one does not, a note says why, and torch does all the work."""
    if os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0"):
        return False
    try:
        Kernel("keys.index_keys")(np.zeros(0, np.int64), 63, np.zeros(3, np.uint32))
    except Exception as error:  # numba may refuse this numpy, or the system may forbid new code
        notice(f"note: searching with torch, which is slower, since numba failed ({one_line(error)[:200]})")
        return False
    return True


def aligned(size: int, dtype: DTypeLike) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    length = size * np.dtype(dtype).itemsize
    memory = np.zeros(length + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:length].view(dtype)


@cache
def _load(name: str, signature: Signature) -> Any:
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), TARGET.machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(_object_code(name, signature)))
    engine.finalize_object()
    function: Any = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(engine.get_function_address(ENTRY))
    function.address, function.engine = engine.get_function_address(ENTRY), engine  # which owns the code
    return function


def _object_code(name: str, signature: Signature) -> bytes:
    """A file holds a digest and the code. Its name depends on everything that the code depends on."""
    identity = repr((name, signature, TARGET, llvmlite.__version__, _sources())).encode()
    path = cache_folder() / "kernels" / f"{name}-{hashlib.sha256(identity).hexdigest()[:24]}.bin"
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[:_DIGEST] == hashlib.sha256(identity + stored[_DIGEST:]).digest():
            return stored[_DIGEST:]
    _say_once(f"compiling for this processor ({TARGET.instructions}); later runs skip this")
    from equisolve.kernels.compiler import compile_kernel

    code = compile_kernel(name, signature, ENTRY)
    try:
        with lock_folder(path.parent, WRITERS_WAIT):
            write_atomically(path, hashlib.sha256(identity + code).digest() + code)
    except EquisolveError:
        _say_once(
            f"note: compiled code was not cached in {path.parent}; set EQUISOLVE_CACHE to another folder"
        )
    return code


@cache
def _sources() -> str:
    files = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


_say_once = cache(notice)
