"""Model files: weights, the basis that they are written in, and a record of how they were made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from equisolve.cayley import Puzzle
from equisolve.errors import InputError, one_line
from equisolve.io.files import PathLike
from equisolve.io.machine import resolve_device
from equisolve.io.tensors import read_tensors, write_tensors
from equisolve.io.tensors import weights_checksum as weights_checksum
from equisolve.models.policy import PuzzlePolicy
from equisolve.models.sudoku.base import SudokuModule
from equisolve.models.sudoku.cnn import SudokuCNN
from equisolve.models.sudoku.equivariant import EquivariantSudoku
from equisolve.models.sudoku.lstm import SudokuLSTM
from equisolve.nn import PolicyNetwork, ValueNetwork

FORMAT = ("model", 1)
LANGUAGE_MODEL = "language-model"
_SHIPPED = Path(__file__).parent

NetworkSource = nn.Module | Callable[..., nn.Module]
_FROM_TENSORS = {"policy": PolicyNetwork.from_state_dict, "value": ValueNetwork.from_state_dict}
_SUDOKU_NETWORKS = {kind.architecture: kind for kind in (EquivariantSudoku, SudokuCNN, SudokuLSTM)}


class Rules(NamedTuple):
    """How a model file names a game that is not a permutation `Puzzle`."""

    name: str
    fingerprint: str


SUDOKU = Rules("sudoku", "9x9")
BLOCKS = Rules("blocks", "9x9, 59 pieces, 460 features")


@dataclass(frozen=True)
class Model:
    """A loaded network, and its file's record: ``puzzle``, ``config``, ``seed``, ``samples`` and more."""

    name: str
    network: nn.Module = field(repr=False)
    record: Mapping[str, Any] = field(repr=False)

    def check_puzzle(self, puzzle: Puzzle | Rules) -> None:
        """Refuse a puzzle other than the one that the model was trained on."""
        _check_puzzle(self.name, self.record, puzzle)


def shipped_models(puzzle: str | None = "cube") -> list[str]:
    """The names that `load_model` takes: for "cube", another puzzle, a chain or a game; all with None."""
    names = sorted(path.stem for path in _SHIPPED.glob("*.safetensors"))
    return [name for name in names if puzzle is None or f"{name}-".startswith(f"{puzzle}-")]


def describe_network(network: nn.Module, puzzle: Puzzle | Rules) -> dict[str, Any]:
    """The part of a record that loading depends on."""
    kind = type(network)
    architecture, arguments = "policy" if kind in (PolicyNetwork, PuzzlePolicy) else "custom", {}
    if (
        isinstance(network, ValueNetwork) and vars(kind).get("architecture") == "value"
    ):  # not a user's subclass
        architecture = "value"
    if isinstance(network, SudokuModule) and kind in _SUDOKU_NETWORKS.values():
        architecture, arguments = network.architecture, dict(network.settings)
    return {
        "architecture": architecture,
        "network": {"class_path": f"{kind.__module__}.{kind.__qualname__}", "init_args": arguments},
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "puzzle": {"name": puzzle.name, "fingerprint": puzzle.fingerprint},
    }


def save_model(
    path: PathLike, network: nn.Module, puzzle: Puzzle | Rules, record: Mapping[str, Any] | None = None
) -> None:
    """Write a model file atomically. ``record`` is any JSON data to keep with it."""
    write_tensors(
        path, network.state_dict(), *FORMAT, {**(record or {}), **describe_network(network, puzzle)}
    )


def read_model(source: PathLike) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and the record of a shipped model, a model file or a run folder."""
    path = _SHIPPED / f"{source}.safetensors" if source in shipped_models(None) else Path(source)
    if path.is_dir():
        path /= "model.safetensors"
    if not path.exists():
        raise InputError(f"no model file {path}; the shipped models are {', '.join(shipped_models(None))}")
    if path.suffix == ".ckpt":
        raise InputError(f"{path} is a checkpoint, not a model file: run `equisolve export` on it")
    return read_tensors(path, *FORMAT)


def load_model(
    source: PathLike,
    *,
    network: NetworkSource | None = None,
    puzzle: Puzzle | Rules | None = None,
    device: torch.device | str = "cpu",
) -> Model:
    """Load a model in evaluation mode. Nothing that the file names is imported or run.

    Args:
        source: A shipped model's name, a model file, or a run folder.
        network: For a network of your own: a module to fill, or its class, which is called with the
            puzzle (unless that is `SUDOKU` or `BLOCKS`) and the ``init_args`` in the record.
        puzzle: When given, the model must have been trained on it.
        device: Where to put the network.
    """
    state, record = read_model(source)
    if record["architecture"] == LANGUAGE_MODEL:
        raise InputError(
            f"{source} is a language model: use `equisolve language solve` or LanguageModel.load"
        )
    if puzzle is not None:
        _check_puzzle(str(source), record, puzzle)
    if network is None and record["architecture"] not in (*_FROM_TENSORS, *_SUDOKU_NETWORKS):
        raise InputError(
            f"{source} holds a {record['network']['class_path']}, and loading never imports a class: "
            "name it yourself with --network, or network= in Python"
        )
    fixed = record["puzzle"] in (SUDOKU._asdict(), BLOCKS._asdict())
    if not isinstance(network, nn.Module | None) and puzzle is None and not fixed:
        raise InputError("to build a network from its class, pass the puzzle too")
    try:
        if network is None and record["architecture"] in _FROM_TENSORS:
            module: nn.Module = _FROM_TENSORS[record["architecture"]](state)
        else:
            arguments = record["network"]["init_args"]
            if network is None:
                module = _build(_SUDOKU_NETWORKS[record["architecture"]], arguments, state)
            elif isinstance(network, nn.Module):
                module = network
            else:
                module = network(**arguments) if fixed else network(puzzle, **arguments)
            module.load_state_dict(state)
    except (KeyError, RuntimeError, TypeError) as error:
        raise InputError(f"{source} does not fit the network: {one_line(error)[:300]}") from None
    return Model(str(source), module.to(resolve_device(device)).eval(), record)


def _build(
    kind: Callable[..., nn.Module], arguments: Mapping[str, Any], state: Mapping[str, Tensor]
) -> nn.Module:
    """A record's sizes take no memory until they are known to match the file's tensors."""
    with torch.device("meta"):
        outline = kind(**arguments)
    outline.load_state_dict(state, assign=True)
    with torch.random.fork_rng(devices=[]):
        return kind(**arguments)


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


def _check_puzzle(name: str, record: Mapping[str, Any], puzzle: Puzzle | Rules) -> None:
    trained = record["puzzle"]
    if trained["fingerprint"] != puzzle.fingerprint:
        other = "another definition of it" if trained["name"] == puzzle.name else puzzle.name
        raise InputError(f"{name} was trained on {trained['name']}, and cannot solve {other}")
