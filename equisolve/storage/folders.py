"""Output folders, which one process at a time may write, and in which no file of a user's is replaced."""

import json
import re
import secrets
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from equisolve.errors import EquisolveError, InputError
from equisolve.runtime.progress import notice
from equisolve.storage.files import (
    PARTIAL,
    check_header,
    header,
    is_intact,
    sealed,
    write_json,
    writing,
)

FORMAT = ("run", 1)
MARKER = "run.json"
WRITERS_WAIT = 120  # seconds that one writer of the cache waits for another
_SIGNATURE = re.compile(rb'"format": ?"equisolve-|"crc32": \d+}')  # a header, or a seal if that is damaged


def claim_folder(
    folder: Path, record: str | Sequence[str], outputs: Sequence[str] = ("*",), wait: float = 0
) -> ExitStack:
    """Lock a command's output folder, unless writing there could replace a user's file.

    A folder is ours if it holds a ``record``, a versioned JSON file that the command writes before any other.
    In any other folder, nothing may match the patterns in ``outputs``, so by default it must be empty.
    """
    records = [record] if isinstance(record, str) else record
    with writing(folder):
        found = [path for pattern in (*records, *outputs) for path in sorted(folder.glob(pattern))]
        taken = [path.name for path in found if not path.name.startswith(".") and not is_blank(path)]
        if taken and not any(_is_ours(folder / name) for name in records):
            raise InputError(
                f"{folder} holds {taken[0]}, which this command did not write: choose a new or empty folder"
            )
    return lock_folder(folder, wait)


def is_blank(path: Path) -> bool:
    """Whether writing a file here loses nothing."""
    return not path.exists() or (not path.is_dir() and path.stat().st_size == 0)


def _is_ours(record: Path) -> bool:
    return record.is_file() and _SIGNATURE.search(record.read_bytes()) is not None


def lock_folder(folder: Path, wait: float = 0) -> ExitStack:
    """Make the folder and hold it until the result is closed, or the process dies.

    Whatever a killed writer left there is removed. ``wait`` is the seconds to wait for another holder.
    """
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".lock").touch()
    held = ExitStack()
    try:
        held.enter_context(FileLock(folder / ".lock", timeout=wait, thread_local=False))
    except Timeout:
        raise InputError(f"{folder} is in use by a run that is still going") from None
    except (OSError, NotImplementedError):
        pass  # some cluster file systems have no locks
    for leftover in folder.glob(f".*{PARTIAL}"):
        with suppress(OSError):
            leftover.unlink()
    return held


def tidy_folder(folder: Path) -> None:
    """Remove what killed writers left in a folder whose writers all lock it, unless one is at work."""
    with suppress(EquisolveError, OSError):
        if any(folder.glob(f".*{PARTIAL}")):
            lock_folder(folder).close()


def run_id(folder: Path, given: str | None = None) -> str:
    """The folder's lasting id, which is also its wandb run's. It is replaced if damaged, or by ``given``."""
    path = folder / MARKER
    if path.exists() and not given:
        marker = {}
        with suppress(OSError, ValueError, TypeError):
            marker = dict(json.loads(path.read_bytes()))
        if is_intact(marker) or (marker.keys() == {"format", "version", "id"}):  # the first had no seal
            return str(check_header(marker, *FORMAT, path)["id"])
        notice(f"note: {path} is damaged, so the run goes on under a new id in wandb")
    marker = header(*FORMAT) | {"id": given or secrets.token_hex(6)}
    write_json(path, sealed(marker))
    return str(marker["id"])
