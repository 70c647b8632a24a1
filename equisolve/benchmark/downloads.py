"""Public test sets. They are not shipped: the user downloads each into a data folder."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from equisolve.errors import InputError
from equisolve.records.text import read_text
from equisolve.runtime.paths import PathLike

_FOLDER: ContextVar[PathLike | None] = ContextVar("data_folder", default=None)


@contextmanager
def data_folder(folder: PathLike | None) -> Iterator[None]:
    """Within the block, public test sets are read from this folder, as the option ``--data`` asks."""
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
        path = find_download(self.url, [self.url.rpartition("/")[2]], folder)
        text = read_text(path)
        if hashlib.sha256(text.encode()).hexdigest() != self.sha256:
            raise InputError(f"{path} does not match its checksum: download {self.url} again")
        return text


def find_download(url: str, names: Sequence[str], folder: PathLike | None) -> Path:
    """The first of these files in the data folder or a folder directly inside it. The last is the URL's."""
    root = Path(_FOLDER.get() or folder or os.environ.get("EQUISOLVE_DATA") or "data").expanduser()
    for name in names:
        for path in (root / name, *sorted(root.glob(f"*/{name}"))):
            if path.is_file():
                return path
    raise InputError(
        f"{root / names[-1]} is missing: download {url}, or name its folder with --data or EQUISOLVE_DATA"
    )
