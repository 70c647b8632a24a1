"""What the machine has: devices, memory and fast number formats.

Whatever runs a network imports this module, which calls `keep_freed_memory`.
"""

import ctypes
import platform
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import torch

from equisolve.errors import InputError


def resolve_device(name: str | torch.device) -> torch.device:
    """A device that exists here. "auto" is a CUDA GPU if there is one, and otherwise the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        check_device_type(torch.device(name))
        probe = torch.zeros(1, device=name)
        probe.item()
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"device {name} is not available here; try cpu, cuda or cuda:N") from None
    return probe.device


def check_device_type(device: torch.device) -> None:
    """Refuse Apple's MPS. Searches need float64, and walks draw 62-bit integers."""
    if device.type == "mps":
        raise InputError("device mps lacks the 64-bit arithmetic that searches and training need; use cpu")


def free_memory(device: torch.device) -> int:
    """Bytes that this process could still take, within any limit of a container, a job or `ulimit`."""
    if device.type == "cuda":
        spare = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + spare
    free = psutil.virtual_memory().available
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            group = Path(line.split(":", 2)[2].lstrip("/"))
            for folder in (group, *group.parents):
                for limit in (folder / "memory.max", "memory" / folder / "memory.limit_in_bytes"):
                    with suppress(OSError, ValueError):
                        allowed = int(("/sys/fs/cgroup" / limit).read_text())
                        free = min(free, allowed - psutil.Process().memory_info().rss)
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (allowed := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                free = min(free, allowed - taken)
    return free


def reset_peak_memory() -> None:
    """Start `peak_memory` again from the present. Only Linux can."""
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def peak_memory() -> int:
    """The most bytes that the process has held in main memory; outside Linux, what it holds now."""
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text()):
            return 1024 * int(found[1])
    return psutil.Process().memory_info().rss


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 matrix products run in hardware. Emulated, they are far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and re.search(r"\b(avx512_|amx_)?bf16\b", _cpu_info()) is not None


def keep_freed_memory() -> None:
    """Ask glibc to reuse freed blocks, for the whole process. Without glibc this does nothing.

    By default it hands each large activation back to the kernel, and faulting the pages in again
    slows every step, most of all in a virtual machine.
    """
    trim_threshold, mmap_threshold = -1, -3
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(mmap_threshold, 32 << 20)
        mallopt(trim_threshold, 512 << 20)


def describe_hardware(device: torch.device | str = "cpu") -> dict[str, Any]:
    """What a timing was taken on."""
    device = resolve_device(device)
    name = re.search(r"model name\s*: (.*)", _cpu_info())
    return {
        "cpu": name[1] if name else platform.processor() or platform.machine(),
        "instructions": torch.backends.cpu.get_cpu_capability(),
        "threads": torch.get_num_threads(),
        "gpu": torch.cuda.get_device_name(device) if device.type == "cuda" else None,
        "torch": str(torch.__version__),
    }


def _cpu_info() -> str:
    try:
        return Path("/proc/cpuinfo").read_text()
    except OSError:
        return ""


keep_freed_memory()
