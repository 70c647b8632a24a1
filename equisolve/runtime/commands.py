"""Running ``equisolve`` in a process of its own, since training may start ranks."""

import os
import signal
import subprocess
import sys
import threading
from collections import deque

from equisolve.runtime.cluster import in_worker

_HAS_PARENT = "EQUISOLVE_STOP_WITH_PARENT"


def run_commands(commands: list[list[str]]) -> list[str | None]:
    """Run each list of arguments on this process's cores and GPU, and return its error's line or None."""
    import torch

    share = {_HAS_PARENT: "1", "OMP_NUM_THREADS": str(torch.get_num_threads())}
    if in_worker() and torch.cuda.is_available():
        own, visible = torch.cuda.current_device(), os.environ.get("CUDA_VISIBLE_DEVICES")
        share["CUDA_VISIBLE_DEVICES"] = visible.split(",")[own] if visible else str(own)
    return [_run([sys.executable, "-m", "equisolve", *words], os.environ | share) for words in commands]


def _run(command: list[str], environment: dict[str, str]) -> str | None:
    pipe, nothing = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=pipe, stdout=nothing, stderr=pipe, env=environment, errors="replace"
    ) as child:
        last = deque(child.stderr or (), maxlen=1)
        status = child.wait()
    return ("".join(last).strip().removeprefix("error: ") or f"status {status}") if status else None


def stop_with_parent() -> None:
    """In such a command, standard input closes when its parent ends. The command then saves and stops."""

    def watch() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    if os.environ.get(_HAS_PARENT):
        threading.Thread(target=watch, daemon=True).start()
