"""Calling a kernel: its code comes from the cache, or is compiled into it.

Numba's own cache is of no use to a command that should answer at once. Reading it needs numba imported and
its registries filled, which takes several times as long as a search.
"""

import ctypes
import hashlib
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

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
_lock = threading.Lock()

Argument = np.ndarray | int
Signature = tuple[tuple[str, int] | None, ...]
"""The dtype and the number of dimensions of each array, and None for each integer."""


class Kernel:
    """A numba function of this package, such as "keys.look_up". It runs without holding the GIL.

    It takes C-contiguous arrays and integers, checks no bounds, allocates nothing and returns nothing.
    """

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *arguments: Argument) -> None:
        words: list[int] = []  # each integer, and each array's address and shape
        for argument in arguments:
            if not isinstance(argument, np.ndarray):
                words.append(int(argument))
            elif argument.flags.c_contiguous:
                words += (argument.ctypes.data, *argument.shape)
            else:
                raise ValueError(f"{self.name} takes only contiguous arrays")
        signature = tuple((a.dtype.char, a.ndim) if isinstance(a, np.ndarray) else None for a in arguments)
        with _lock:
            function, _ = _load(self.name, signature)
        function((ctypes.c_int64 * len(words))(*words))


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
def _load(name: str, signature: Signature) -> tuple[Callable[..., None], llvm.ExecutionEngine]:
    """The function, and the engine that owns its memory."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), TARGET.machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(_object_code(name, signature)))
    engine.finalize_object()
    return ctypes.CFUNCTYPE(None, ctypes.c_void_p)(engine.get_function_address(ENTRY)), engine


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
