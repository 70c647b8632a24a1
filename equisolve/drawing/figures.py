"""Matplotlib figures without pyplot's global state, written atomically."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING

from equisolve.errors import InputError
from equisolve.storage.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")


def new_figure(width: float, height: float) -> Figure:
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), dpi=120, layout="constrained")


def check_image_path(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot tell the image format of {path}; end it with one of {' '.join(SUFFIXES)}")


def save_figure(figure: Figure, path: Path) -> None:
    check_image_path(path)
    buffer = io.BytesIO()
    figure.savefig(buffer, format=path.suffix[1:].lower())
    write_atomically(path, buffer.getvalue())


def literal(text: str) -> str:
    """A user's text as a label: no formula between dollar signs, and not hidden by a leading underscore."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")
