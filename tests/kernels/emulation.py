"""Running this process's kernels in another Python, such as an emulated Arm one that has no torch.

`forward` sends each call's arguments there. `serve` compiles and loads the kernel as usual, and sends back
the arrays as it left them.
"""

import ctypes
import math
import pickle
import subprocess
import sys
import threading
import time
from typing import NamedTuple

import numpy as np

from equisolve.kernels.loader import Kernel, Packed
from equisolve.kernels.target import TARGET

CLOCK = 5  # its place among the arguments of beam.run


class Call(NamedTuple):
    """A kernel and its arguments. As an argument itself, it stands for `RowKernel.words`."""

    name: str
    arguments: tuple


def arrays(argument):
    if isinstance(argument, Packed):
        argument = argument._arguments
    if isinstance(argument, tuple):
        return [array for part in argument for array in arrays(part)]
    return [argument] if isinstance(argument, np.ndarray) else []


def forward(command):
    """Start the other Python, lay out networks for its vectors, and return the names of the kernels run."""
    child = subprocess.Popen(
        [*command, "-c", f"import {__name__} as e; e.serve()"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    vars(TARGET).update(vars(pickle.load(child.stdout)))
    from equisolve.cayley.searches import compiled_loop
    from equisolve.kernels.threads import RowKernel

    names, lock = set(), threading.Lock()

    def run(kernel, *arguments):
        with lock:
            send(call := Call(kernel.name, arguments), child.stdin)
            for ours, theirs in zip(arrays(call), pickle.load(child.stdout), strict=True):
                if ours.tobytes() != theirs.tobytes():
                    ours[...] = theirs
            names.add(kernel.name)

    Kernel.__call__ = run
    RowKernel._fill = lambda rows, states, outputs: run(rows._kernel, states, outputs, *rows._others())
    RowKernel.words = lambda rows: Call(rows._kernel.name, (rows.states, rows.outputs, *rows._others()))
    compiled_loop._SLICE = math.inf  # or a beam would pause before its first step
    return names


def send(value, stream):
    pickle.dump(value, stream)
    stream.flush()


def local(argument, alive):
    """An argument with this process's addresses."""
    if isinstance(argument, Packed):
        return Packed(*argument._arguments)
    if not isinstance(argument, Call):
        return argument
    alive.append(packed := Packed(*(local(part, alive) for part in argument.arguments)))
    return np.array([Kernel(argument.name).load(packed.signature).address, *packed.words])


def serve():
    system = ctypes.CDLL(None)
    clock = [ctypes.cast(one, ctypes.c_void_p).value for one in (system.clock_gettime, system.sched_yield)]
    send(TARGET, sys.stdout.buffer)
    while sys.stdin.buffer.peek(1):
        call, alive = pickle.load(sys.stdin.buffer), []
        arguments = [local(argument, alive) for argument in call.arguments]
        if call.name == "beam.run":
            arguments[CLOCK] = np.array([0, 0, time.CLOCK_MONOTONIC, *clock])
        Kernel(call.name)(*arguments)
        send(arrays(call), sys.stdout.buffer)
