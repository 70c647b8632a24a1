"""Model files: weights, the basis that they are written in, and a record of how they were made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from equisolve.cayley import Puzzle
from equisolve.errors import InputError, one_line
from equisolve.io.files import PathLike
from equisolve.io.machine import resolve_device
from equisolve.io.tensors import read_tensors, write_tensors
from equisolve.models.policy import PuzzlePolicy
from equisolve.nn import PolicyNetwork

FORMAT = ("model", 1)
_SHIPPED = Path(__file__).parent

NetworkSource = nn.Module | Callable[..., nn.Module]


@dataclass(frozen=True)
class Model:
    """A loaded network, and its file's record: ``puzzle``, ``config``, ``seed``, ``samples`` and more."""

    name: str
    network: nn.Module = field(repr=False)
    record: Mapping[str, Any] = field(repr=False)

    def check_puzzle(self, puzzle: Puzzle) -> None:
        """Refuse a puzzle other than the one that the model was trained on."""
        _check_puzzle(self.name, self.record, puzzle)


def shipped_models() -> list[str]:
    """The names that `load_model` takes in place of a path."""
    return sorted(path.stem for path in _SHIPPED.glob("*.safetensors"))


def describe_network(network: nn.Module, puzzle: Puzzle) -> dict[str, Any]:
    """The part of a record that loading depends on."""
    kind = type(network)
    return {
        "architecture": "policy" if kind in (PolicyNetwork, PuzzlePolicy) else "custom",
        "network": {"class_path": f"{kind.__module__}.{kind.__qualname__}", "init_args": {}},
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "puzzle": {"name": puzzle.name, "fingerprint": puzzle.fingerprint},
    }


def save_model(
    path: PathLike, network: nn.Module, puzzle: Puzzle, record: Mapping[str, Any] | None = None
) -> None:
    """Write a model file atomically. ``record`` is any JSON data to keep with it."""
    write_tensors(
        path, network.state_dict(), *FORMAT, {**(record or {}), **describe_network(network, puzzle)}
    )


def read_model(source: PathLike) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and the record of a shipped model, a model file or a run folder."""
    path = _SHIPPED / f"{source}.safetensors" if source in shipped_models() else Path(source)
    if path.is_dir():
        path /= "model.safetensors"
    if not path.exists():
        raise InputError(f"no model file {path}; the shipped models are {', '.join(shipped_models())}")
    if path.suffix == ".ckpt":
        raise InputError(f"{path} is a checkpoint, not a model file: run `equisolve export` on it")
    return read_tensors(path, *FORMAT)


def load_model(
    source: PathLike,
    *,
    network: NetworkSource | None = None,
    puzzle: Puzzle | None = None,
    device: torch.device | str = "cpu",
) -> Model:
    """Load a model in evaluation mode. Nothing that the file names is imported or run.

    Args:
        source: A shipped model's name, a model file, or a run folder.
        network: For a network of your own: a module to fill, or its class, which is called with the
            puzzle and the ``init_args`` in the record.
        puzzle: When given, the model must have been trained on it.
        device: Where to put the network.
    """
    state, record = read_model(source)
    if puzzle is not None:
        _check_puzzle(str(source), record, puzzle)
    if network is None and record["architecture"] != "policy":
        raise InputError(
            f"{source} holds a {record['network']['class_path']}, and loading never imports a class: "
            "name it yourself with --network, or network= in Python"
        )
    if not isinstance(network, nn.Module | None) and puzzle is None:
        raise InputError("to build a network from its class, pass the puzzle too")
    try:
        if network is None:
            module: nn.Module = PolicyNetwork.from_state_dict(state)
        else:
            arguments = record["network"]["init_args"]
            module = network if isinstance(network, nn.Module) else network(puzzle, **arguments)
            module.load_state_dict(state)
    except (KeyError, RuntimeError, TypeError) as error:
        raise InputError(f"{source} does not fit the network: {one_line(error)[:300]}") from None
    return Model(str(source), module.to(resolve_device(device)).eval(), record)


def load_hidden_layers(source: PathLike, network: nn.Module) -> dict[str, Any]:
    """Copy a model's hidden layers into a network with the same inputs and sizes, and return its record."""
    state, record = read_model(source)
    if record["architecture"] != "policy" or not isinstance(network, PolicyNetwork):
        raise InputError(f"to take only the hidden layers of {source}, both networks must be a PuzzlePolicy")
    ours, theirs = (
        {name: t for name, t in tensors.items() if not name.startswith(PolicyNetwork.HEADS)}
        for tensors in (network.state_dict(), state)
    )
    for name in sorted(ours.keys() | theirs.keys()):
        fits = name in ours and name in theirs and ours[name].shape == theirs[name].shape
        if not fits or not (ours[name].is_floating_point() or (ours[name].cpu() == theirs[name]).all()):
            raise InputError(f"the hidden layers of {source} do not fit the network: {name} differs")
    network.load_state_dict(theirs, strict=False)
    return record


def _check_puzzle(name: str, record: Mapping[str, Any], puzzle: Puzzle) -> None:
    trained = record["puzzle"]
    if trained["fingerprint"] != puzzle.fingerprint:
        other = "another definition of it" if trained["name"] == puzzle.name else puzzle.name
        raise InputError(f"{name} was trained on {trained['name']}, and cannot solve {other}")
