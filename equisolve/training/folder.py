"""The run folder, which is locked during a run, and the check that a resumed run has the same settings."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from equisolve.errors import InputError
from equisolve.storage.configs import config_text
from equisolve.storage.files import write_atomically
from equisolve.storage.folders import MARKER, claim_folder, lock_folder
from equisolve.training.checkpoints import CHECKPOINT
from equisolve.training.config import Configuration
from equisolve.training.logger import METRICS

CONFIG, MODEL = "config.yaml", "model.safetensors"


class RunFolder(ExitStack):
    """Rank 0 claims the folder, and holds it until this context ends."""

    def __init__(self, path: Path, configuration: Configuration, *, resume: bool) -> None:
        super().__init__()
        self.path, self.configuration, self.resume = path, configuration, resume
        self.config = configuration.as_dict()

    def checkpoint(self) -> Path | None:
        """The checkpoint to continue from."""
        return next(self.path.glob(CHECKPOINT), None) if self.resume else None

    def claim(self) -> None:
        resumed = self.checkpoint() is not None  # then the folder is ours, even if its marker is damaged
        self.enter_context(lock_folder(self.path) if resumed else claim_folder(self.path, MARKER, [METRICS]))
        if self.resume and (self.path / MARKER).exists() and (self.path / CONFIG).exists():
            saved = self.configuration.read_saved(self.path / CONFIG)
            if self.configuration.drew_seed:  # a requeued job asks for a random seed again
                source, copy = (saved, self.config) if self.checkpoint() else (self.config, saved)
                copy["seed_everything"] = source["seed_everything"]
            for key in ("seed_everything", "model"):
                for difference in _differences(saved[key], self.config[key], key):
                    raise InputError(f"cannot resume {self.path}: {difference}; start a new run to change it")
            if (self.path / MODEL).exists() and not self.checkpoint():
                raise InputError(f"cannot resume {self.path}: it holds a model, but its {CHECKPOINT} is gone")
        elif found := [name for name in (MODEL, CHECKPOINT, CONFIG) if (self.path / name).exists()]:
            advice = "" if self.resume else "continue it with --resume, or "
            raise InputError(f"{self.path} already holds a run ({found[0]}): {advice}choose another folder")
        if any(self.path.glob("hpc_ckpt_*")):
            raise InputError(f"{self.path} holds another job's hpc_ckpt file, which Lightning would load")

    def save_config(self) -> None:
        write_atomically(self.path / CONFIG, config_text(self.config))


def _differences(saved: Any, current: Any, key: str) -> Iterator[str]:
    if isinstance(saved, Mapping) and isinstance(current, Mapping):
        for name in {**saved, **current}:
            yield from _differences(saved.get(name), current.get(name), f"{key}.{name}")
    elif saved != current:
        yield f"{key} was {saved}, and is now {current}"
