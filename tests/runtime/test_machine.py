import platform
import subprocess
import sys

import pytest

from equisolve import InputError
from equisolve.runtime.machine import resolve_device

MAPPED_BLOCKS = """
import ctypes
class Info(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in "arena ordblks smblks hblks a b c d e f".split()]
libc = ctypes.CDLL(None)
libc.mallinfo.restype = Info
def maps():
    before = libc.mallinfo().hblks
    libc.malloc(30 << 20)
    return libc.mallinfo().hblks - before
print(maps())
from equisolve.models import load_model
print(maps())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
def test_a_python_program_takes_large_blocks_from_the_heap():
    assert subprocess.check_output([sys.executable, "-c", MAPPED_BLOCKS], text=True).split() == ["1", "0"]


def test_mps_is_refused_even_where_it_exists():
    with pytest.raises(InputError, match="64-bit"):
        resolve_device("mps")
