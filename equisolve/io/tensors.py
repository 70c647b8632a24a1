"""Safetensors files with a versioned JSON record and a checksum. Reading one runs no code."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from equisolve.errors import InputError
from equisolve.io.files import PathLike, check_header, header, write_atomically


def write_tensors(
    path: PathLike, tensors: Mapping[str, Tensor], kind: str, version: int, record: Mapping[str, Any]
) -> None:
    plain = {
        name: tensor.detach().cpu().clone(memory_format=torch.contiguous_format)  # tied weights become copies
        for name, tensor in tensors.items()
    }
    text = json.dumps({**record, **header(kind, version)})
    write_atomically(
        path, safetensors.torch.save(plain, {"equisolve": text, "crc32": _checksum(plain, text)})
    )


def read_tensors(path: PathLike, kind: str, version: int) -> tuple[dict[str, Tensor], dict[str, Any]]:
    if not Path(path).is_file():
        raise InputError(f"cannot read {path}: no such file")
    try:
        with safetensors.safe_open(path, framework="pt") as file:
            metadata = file.metadata() or {}
            text = metadata.get("equisolve", "null")
            record = check_header(json.loads(text), kind, version, path)
            # Copies, because a mapped file that changes later would crash the process.
            tensors = {name: file.get_tensor(name).clone() for name in list(file.keys())}
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (safetensors.SafetensorError, json.JSONDecodeError, RecursionError):
        raise InputError(f"{path} is truncated, or is not an equisolve {kind} file") from None
    if metadata.get("crc32") != _checksum(tensors, text):
        raise InputError(f"{path} is damaged: its checksum does not match")
    return tensors, record


def weights_checksum(network: nn.Module) -> str:
    weights = (p.detach().cpu().reshape(-1).view(torch.uint8) for p in network.parameters())
    return f"{zlib.crc32(b''.join(w.numpy().tobytes() for w in weights)):08x}"


def _checksum(tensors: Mapping[str, Tensor], text: str) -> str:
    total = zlib.crc32(text.encode())
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].reshape(-1).view(torch.uint8).numpy().data, total)
    return f"{total:08x}"
