"""Output folders that one process at a time may write."""

import secrets
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

from equisolve.errors import InputError
from equisolve.io.files import PARTIAL, header, read_json, write_json, writing

FORMAT = ("run", 1)
MARKER = "run.json"


def lock_folder(folder: Path) -> IO[bytes]:
    """Make the folder and hold it until the returned file is closed, or the process dies."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / ".lock").open("ab")
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
            raise InputError(f"{folder} is in use by a run that is still going") from None
        except OSError:
            pass  # some cluster file systems have no locks
    for leftover in folder.glob(f".*{PARTIAL}"):  # from a process that was killed while writing
        with suppress(OSError):
            leftover.unlink()
    return lock


def run_id(folder: Path) -> str:
    """The folder's lasting id, which is also its wandb run's."""
    if not (folder / MARKER).exists():
        write_json(folder / MARKER, {**header(*FORMAT), "id": secrets.token_hex(6)})
    return read_json(folder / MARKER, *FORMAT)["id"]
