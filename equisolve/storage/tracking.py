"""Starting a wandb run that never waits for a login."""

from __future__ import annotations

import os
import secrets
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from equisolve.errors import EquisolveError, InputError, one_line

if TYPE_CHECKING:
    from wandb import Run

UPLOAD_SECONDS = 30.0  # to wait at a run's end, within a job's grace time; `wandb sync` can send the rest


@dataclass(frozen=True)
class WandbSettings:
    """Where metrics go.

    Args:
        mode: "offline" writes files for `wandb sync`. Unset, it is $WANDB_MODE, or else offline, except
            that a sweep's trial is online.
        project: The wandb project. Unset, it is $WANDB_PROJECT, or else equisolve.
        entity: The wandb team.
        name: The run's name. Unset, it is $WANDB_NAME, or else the name of its folder.
        group: A name shared by runs that belong together.
        job_type: A name shared by some runs of a group, by which wandb groups them further.
        id: The run's id. Unset, it is $WANDB_RUN_ID, or else a new one.
    """

    mode: Literal["offline", "online", "disabled"] | None = None
    project: str | None = None
    entity: str | None = None
    name: str | None = None
    group: str | None = None
    job_type: str | None = None
    id: str | None = None


def given_run_id(settings: WandbSettings) -> str | None:
    """The id that a user or a sweep agent has chosen for the run, if any."""
    return settings.id or os.environ.get("WANDB_RUN_ID") or None


def start_wandb(
    settings: WandbSettings, folder: Path, run_id: str | None, config: Mapping[str, Any]
) -> Run | None:
    """Start or continue the run with this id, or else a new one. None when wandb is turned off."""
    default = "online" if os.environ.get("WANDB_SWEEP_ID") else "offline"
    mode: Any = settings.mode or os.environ.get("WANDB_MODE") or default
    if mode == "disabled":
        return None
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    try:
        if mode == "online" and not wandb.login(prompt=False, verify=False):
            raise InputError("not logged in")
        return wandb.init(
            project=settings.project or os.environ.get("WANDB_PROJECT") or "equisolve",
            entity=settings.entity,
            name=settings.name or os.environ.get("WANDB_NAME") or folder.resolve().name,
            group=settings.group,
            job_type=settings.job_type,
            id=run_id or secrets.token_hex(6),
            dir=folder.resolve(),  # wandb's helper keeps the working directory that it started in
            mode=mode,
            config=dict(config),
            resume="allow",
            reinit="create_new",
            settings=wandb.Settings(console="off", silent=mode != "online", finish_timeout=UPLOAD_SECONDS),
        )
    except (wandb.Error, OSError, ValueError) as error:
        hint = "run `wandb login`, or use" if mode == "online" else "try"
        raise EquisolveError(
            f"wandb cannot start ({one_line(error)}); {hint} --wandb.mode disabled"
        ) from None


def wandb_table(rows: Sequence[Mapping[str, Any]]) -> Any:
    import wandb

    columns: list[Any] = list(dict.fromkeys(key for row in rows for key in row))
    data: list[Any] = [[row.get(key) for key in columns] for row in rows]
    return wandb.Table(columns=columns, data=data, allow_mixed_types=True)


def log_report(
    run: Run, tables: Mapping[str, Sequence[Mapping[str, Any]]], images: Mapping[str, Path]
) -> None:
    """Log tables and image files. All that `wandb sync` needs stays in the run's folder. No row is cut."""
    import wandb

    size, logged = wandb.Table.MAX_ROWS, dict[str, Any]()
    for name, rows in tables.items():
        for part, first in enumerate(range(0, len(rows), size), start=1):
            logged[name if part == 1 else f"{name}, part {part}"] = wandb_table(rows[first : first + size])
    with _staging_in(run):
        run.log(logged | {name: wandb.Image(str(path)) for name, path in images.items()})


def log_artifact(
    run: Run, name: str, kind: str, paths: Sequence[Path], tables: Mapping[str, Sequence[Mapping[str, Any]]]
) -> None:
    """Log files and tables together, as one artifact."""
    import wandb

    with _staging_in(run):
        artifact = wandb.Artifact(name, type=kind)
        for path in paths:
            artifact.add_file(str(path))
        for key, rows in tables.items():
            artifact.add(wandb_table(rows), key)
        run.log_artifact(artifact)


def _staging_in(run: Run) -> AbstractContextManager[Any]:
    """Make wandb keep its copies of tables and files in the run's folder."""
    from unittest.mock import patch

    return patch.dict(os.environ, WANDB_DATA_DIR=str(Path(run.dir).parent))
