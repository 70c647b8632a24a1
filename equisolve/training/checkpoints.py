"""Writing checkpoints atomically, reading them safely, and exporting them to model files."""

import io
import zipfile
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch.plugins.io import TorchCheckpointIO

from equisolve.errors import EquisolveError, InputError
from equisolve.models.files import FORMAT as MODEL_FORMAT
from equisolve.runtime.paths import PathLike
from equisolve.storage.files import check_header, write_atomically
from equisolve.storage.folders import is_blank
from equisolve.storage.tensors import read_record, write_tensors
from equisolve.training.task import CHECKPOINT_FORMAT

CHECKPOINT = "last.ckpt"


class AtomicCheckpointIO(TorchCheckpointIO):
    """Writes checkpoints atomically.

    Lightning's own writer moves a file across file systems, and swallows a PermissionError. Only rank 0
    writes, and the others wait for it, so a failure is kept for `Supervisor` to share.
    """

    def __init__(self) -> None:
        super().__init__()
        self.failure: EquisolveError | None = None

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        buffer = io.BytesIO()
        torch.save(checkpoint, buffer)
        try:
            write_atomically(path, buffer.getvalue())
        except EquisolveError as error:
            self.failure = error

    def load_checkpoint(self, path: Any, *_: Any, **__: Any) -> dict[str, Any]:
        return read_checkpoint(path)


def read_checkpoint(path: PathLike) -> dict[str, Any]:
    """Read and verify a checkpoint. Only tensors and plain data are loaded, so no code in it is run."""
    if not Path(path).is_file():
        raise InputError(f"cannot read {path}: no such file")
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.testzip():  # torch itself ignores the checksums
                raise zipfile.BadZipFile
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    except Exception:  # a damaged archive can fail in any way
        raise InputError(f"{path} is damaged, or is not an equisolve checkpoint file") from None
    check_header(
        checkpoint.get("equisolve") if isinstance(checkpoint, dict) else None, *CHECKPOINT_FORMAT, path
    )
    return checkpoint


def export_checkpoint(source: PathLike, destination: PathLike) -> None:
    """Export a checkpoint's network as a model file, without the optimiser's state.

    Args:
        source: A checkpoint file, or a run folder for its last checkpoint.
        destination: The model file to write, in safetensors format.

    Raises:
        InputError: If the checkpoint is missing or damaged, or the destination holds anything but a model.
    """
    path = Path(source) / CHECKPOINT if Path(source).is_dir() else Path(source)
    if path.resolve() == Path(destination).resolve():
        raise InputError(f"exporting to {destination} would overwrite the checkpoint itself")
    if not is_blank(Path(destination)):
        try:
            read_record(destination, *MODEL_FORMAT)
        except InputError:
            raise InputError(f"{destination} exists, and is not a model file: choose another name") from None
    write_model(read_checkpoint(path), destination)


def write_model(checkpoint: dict[str, Any], destination: PathLike) -> None:
    write_tensors(destination, network_state(checkpoint), *MODEL_FORMAT, checkpoint["equisolve"]["record"])


def network_state(checkpoint: dict[str, Any]) -> dict[str, torch.Tensor]:
    named = checkpoint["state_dict"].items()
    return {name.removeprefix("network."): tensor for name, tensor in named if name.startswith("network.")}
