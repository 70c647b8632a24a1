"""Public test sets. They are not shipped: the user downloads each into a data folder."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from equisolve.errors import InputError
from equisolve.io.files import PathLike
from equisolve.io.text import read_text

_FOLDER: ContextVar[PathLike | None] = ContextVar("data_folder", default=None)


@contextmanager
def data_folder(folder: PathLike | None) -> Iterator[None]:
    """Carry --data to whichever test set a config builds."""
    token = _FOLDER.set(folder)
    try:
        yield
    finally:
        _FOLDER.reset(token)


@dataclass(frozen=True)
class Download:
    """A file in its upstream format. The checksum is of its text with Unix line endings."""

    url: str
    sha256: str

    def read(self, folder: PathLike | None = None) -> str:
        """The file's text, from the data folder or a folder directly inside it."""
        root = Path(_FOLDER.get() or folder or os.environ.get("EQUISOLVE_DATA") or "data").expanduser()
        name = self.url.rpartition("/")[2]
        path = next(
            (found for found in (root / name, *sorted(root.glob(f"*/{name}"))) if found.is_file()), None
        )
        if path is None:
            raise InputError(
                f"{root / name} is missing: download {self.url}, "
                "or name its folder with --data or EQUISOLVE_DATA"
            )
        text = read_text(path)
        if hashlib.sha256(text.encode()).hexdigest() != self.sha256:
            raise InputError(f"{path} does not match its checksum: download {self.url} again")
        return text
