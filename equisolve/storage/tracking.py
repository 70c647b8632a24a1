"""Starting a wandb run that never waits for a login."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from equisolve.errors import EquisolveError, InputError, one_line

if TYPE_CHECKING:
    from wandb import Run


@dataclass(frozen=True)
class WandbSettings:
    """Where metrics go.

    Args:
        mode: "offline" writes files for `wandb sync`. Unset, it is $WANDB_MODE, or else offline.
        project: The wandb project. Unset, it is $WANDB_PROJECT, or else equisolve.
        entity: The wandb team.
        name: The run's name. Unset, it is the name of its folder.
        group: A name shared by runs that belong together.
    """

    mode: Literal["offline", "online", "disabled"] | None = None
    project: str | None = None
    entity: str | None = None
    name: str | None = None
    group: str | None = None


def start_wandb(settings: WandbSettings, folder: Path, run_id: str, config: Mapping[str, Any]) -> Run | None:
    """Start or continue the run with this id. None when wandb is turned off."""
    mode: Any = settings.mode or os.environ.get("WANDB_MODE") or "offline"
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
            name=settings.name or folder.resolve().name,
            group=settings.group,
            id=run_id,
            dir=folder.resolve(),  # wandb's helper keeps the working directory that it started in
            mode=mode,
            config=dict(config),
            resume="allow" if mode == "online" else None,
            reinit="create_new",
            settings=wandb.Settings(console="off", silent=mode != "online"),
        )
    except (wandb.Error, OSError, ValueError) as error:
        hint = "run `wandb login`, or use" if mode == "online" else "try"
        raise EquisolveError(
            f"wandb cannot start ({one_line(error)}); {hint} --wandb.mode disabled"
        ) from None


def wandb_table(rows: Sequence[Mapping[str, Any]]) -> Any:
    import wandb

    columns: list[Any] = list(dict.fromkeys(key for row in rows for key in row))
    return wandb.Table(columns=columns, data=[[row.get(key) for key in columns] for row in rows])
