"""A pretend CUDA GPU, which computes on the CPU and counts what a real one would be asked to do.

A tensor is on it if its storage carries a mark, so views, parameters and autograd need no help. One torch
mode sees the calls that Python makes, and answers for "cuda". Another sees the operations that those become,
refuses any that mixes devices, and counts the rest. It knows nothing of CUDA's kernels, streams or speed.
"""

import inspect
import sys
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

import torch
import torch._dynamo  # an optimiser would import it later, and it would take the GPU for real
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

import equisolve

aten = torch.ops.aten
CUDA, PACKAGE = torch.device("cuda", 0), str(Path(equisolve.__file__).parent)

ANSWERS = {  # of the functions in torch.cuda
    "is_available": True,
    "device_count": 1,
    "current_device": 0,
    "get_device_name": "pretend",
    "get_device_capability": (7, 0),
    "is_bf16_supported": True,
    "is_current_stream_capturing": False,
    "mem_get_info": (8 << 30, 8 << 30),
    "memory_reserved": 0,
    "memory_allocated": 0,
    "max_memory_allocated": 0,
    "get_rng_state_all": [],
    "get_rng_state": None,
    "set_rng_state_all": None,
    "set_rng_state": None,
    "manual_seed_all": None,
    "set_device": None,
    "reset_peak_memory_stats": None,
}
PROPERTIES = {Tensor.device.__get__: CUDA, Tensor.is_cuda.__get__: True, Tensor.is_cpu.__get__: False}
INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
GATHERS = {aten.index, aten.index_select, aten.gather, aten.take, aten.embedding, aten.searchsorted}
READS = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


@dataclass
class Counts:
    """Operations launched, the bytes that they read and wrote, and the host's waits, by function."""

    operations: Counter = field(default_factory=Counter)
    bytes: Counter = field(default_factory=Counter)
    waits: Counter = field(default_factory=Counter)


class PretendGPU:
    """Within `installed`, "cuda" names this device."""

    def __init__(self):
        self.counts = Counts()
        self.call = None  # the function that Python called, if it runs on the device
        self.copying = False

    @contextmanager
    def installed(self):
        def on_cpu(function):
            return lambda device_type, *args, **kwargs: function("cpu", *args, **kwargs)

        autocasts = ("autocast", "is_autocast_enabled", "get_autocast_dtype")
        answers = {name: lambda *_, answer=answer, **__: answer for name, answer in ANSWERS.items()}
        with (
            mock.patch.multiple(torch, **{name: on_cpu(getattr(torch, name)) for name in autocasts}),
            mock.patch.multiple(torch.cuda, **answers),
            mock.patch("torch.Generator", Generator),
            mock.patch("torch.backends.cudnn.is_acceptable", return_value=False),
            Calls(self),
            Operations(self),
        ):
            yield self

    @contextmanager
    def steps(self, owner, method):
        """Give a list of the `Counts` from each call of a class's method to the next on the same object."""
        steps, original, previous = [], getattr(owner, method), None

        def counted(instance, *args, **kwargs):
            nonlocal previous
            if instance is previous:
                steps.append(self.counts)
            previous, self.counts = instance, Counts()
            return original(instance, *args, **kwargs)

        counted.__signature__ = inspect.signature(original)  # Lightning counts a step's arguments
        with mock.patch.object(owner, method, counted):
            yield steps

    def wait(self):
        self.counts.waits[caller()] += 1

    def launch(self, operations, size):
        name = caller()
        self.counts.operations[name] += operations
        self.counts.bytes[name] += size


class Generator(torch.Generator):
    device = None

    def __new__(cls, device="cpu"):
        return super().__new__(cls)

    def __init__(self, device="cpu"):
        self.device = CUDA if is_cuda(device) else torch.device(device)


class Calls(TorchFunctionMode):
    def __init__(self, gpu):
        self.gpu = gpu

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function.__name__ == "__get__":
            return PROPERTIES[function] if function in PROPERTIES and is_marked(args[0]) else function(*args)
        if function in (torch.device, torch._C._nn._parse_to):
            return function(*args, **kwargs)
        if function in (Tensor.to, Tensor.cpu, Tensor.cuda):
            named = () if function is Tensor.to else (function.__name__,)
            return self.to(args[0], *named, *args[1:], **kwargs)
        marked, device = any(map(is_marked, tensors([*args, *kwargs.values()]))), kwargs.get("device")
        on_gpu = marked if device is None else is_cuda(device)
        if function in (torch.tensor, torch.as_tensor, Tensor.new_tensor) and (marked or on_gpu):
            return self.to(function(*args, **kwargs | {"device": "cpu"}), CUDA if on_gpu else "cpu")
        if kwargs.get("generator") is not None and is_cuda(kwargs["generator"].device) != on_gpu:
            raise RuntimeError(f"{function.__name__}: the generator is on another device")
        if not on_gpu:
            return function(*args, **kwargs)
        if function in (Tensor.numpy, Tensor.__array__):
            raise TypeError("a tensor on cuda:0 cannot become an array")
        if function is Tensor.tolist:
            self.gpu.wait()
        self.gpu.call = function
        try:
            result = function(*args, **kwargs if device is None else kwargs | {"device": "cpu"})
        finally:
            self.gpu.call = None
        return mark(result) if function is Tensor.__deepcopy__ else result

    def to(self, tensor, *args, copy=False, **kwargs):
        """Any copy between the devices makes the host wait, except an upload that is ``non_blocking``."""
        device, dtype, non_blocking, layout = torch._C._nn._parse_to(*args, **kwargs)
        if args and isinstance(args[0], Tensor):
            on_gpu = is_marked(args[0])
        else:
            on_gpu = is_marked(tensor) if device is None else is_cuda(device)
        crosses = self.gpu.copying = on_gpu != is_marked(tensor)
        try:
            result = tensor.to("cpu" if on_gpu else device, dtype, copy=copy or crosses, memory_format=layout)
        finally:
            self.gpu.copying = False
        if crosses and tensor.numel():
            self.gpu.launch(1, size_of(result))
            if not (on_gpu and non_blocking):
                self.gpu.wait()
        return mark(result) if on_gpu else result


class Operations(TorchDispatchMode):
    def __init__(self, gpu):
        super().__init__()
        self.gpu = gpu

    @classmethod
    def _should_skip_dynamo(cls):
        return False  # nothing is compiled here, and the guard would slow each operation

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs, gpu, kind = kwargs or {}, self.gpu, operation.overloadpacket
        if torch.is_inference_mode_enabled():  # without autograd, composite operations arrive whole
            with self:
                if (result := operation.decompose(*args, **kwargs)) is not NotImplemented:
                    return result
        if gpu.copying or operation.is_view or kind is aten._has_compatible_shallow_copy_type:
            return operation(*args, **kwargs)
        inputs = tensors([*args, *(value for name, value in kwargs.items() if name != "out")])
        hosted = [tensor for tensor in inputs + tensors([kwargs.get("out")]) if not is_marked(tensor)]
        if not (any(map(is_marked, inputs)) if inputs else gpu.call):
            return operation(*args, **kwargs)
        if waits(operation, args, hosted) and gpu.call is not torch.nn.functional.one_hot:
            gpu.wait()  # one_hot checks its range only on a CPU
        result = operation(*args, **kwargs)
        outputs = tensors([result])
        if kind is not aten.copy_:
            for output in outputs:
                mark(output)
        if "empty" not in kind.__name__ and kind not in (aten._unsafe_view, aten.set_):
            gpu.launch(launches(kind, args), bytes_moved(kind, inputs, outputs))
        return result


def waits(operation, args, hosted):
    """Whether the host needs a value or a size from the device, or must send it some ``hosted`` tensors."""
    kind = operation.overloadpacket
    if kind in INDEXING and is_marked(args[0]):
        return bool(hosted) or any(index.dtype == torch.bool for index in tensors(args[1]))
    if kind is aten.copy_:
        return any(tensor.ndim or tensor is args[0] for tensor in hosted)
    if any(tensor.ndim for tensor in hosted):
        raise RuntimeError(f"{operation}: expected all tensors on one device, but found cuda:0 and cpu")
    return not READS.isdisjoint(operation.tags)


def launches(kind, args):
    """An operation on lists is one launch only if their tensors have one type, and match in layout."""
    if not kind.__name__.startswith("_foreach"):
        return 1
    lists = [part for part in args if isinstance(part, list) and isinstance(part[0], Tensor)]
    alike = len({tensor.dtype for tensor in tensors(lists)}) == 1
    return 1 if alike and all(tensor.is_contiguous() for tensor in tensors(lists)) else len(args[0])


def bytes_moved(kind, inputs, outputs):
    """Each input is read once, and each output written. A gather reads at most as much as it writes."""
    read, written = list(map(size_of, inputs)), sum(map(size_of, outputs))
    if kind in GATHERS:
        read[0] = min(read[0], written)
    elif kind is aten.copy_ or kind.__name__.startswith("new_") or kind.__name__.endswith("_like"):
        read[0] = 0
    return sum(read) + written


def size_of(tensor):
    return min(tensor.nbytes, tensor.untyped_storage().nbytes())  # an expanded tensor is small


def tensors(values):
    found = []
    for value in values:
        if isinstance(value, Tensor):
            found.append(value)
        elif isinstance(value, list | tuple):
            found += tensors(value)
    return found


def is_cuda(device):
    return torch.device(device).type == "cuda"


def is_marked(tensor):
    return hasattr(tensor.untyped_storage(), "on_gpu")


def mark(tensor):
    tensor.untyped_storage().on_gpu = True
    return tensor


def caller():
    """The library's innermost running function, as "file.function"."""
    frame = sys._getframe()
    while frame and not frame.f_code.co_filename.startswith(PACKAGE):
        frame = frame.f_back
    return f"{frame.f_globals['__name__'].rpartition('.')[2]}.{frame.f_code.co_name}" if frame else "outside"
