"""Results as HTML, for a notebook. All text is escaped."""

from collections.abc import Iterable
from dataclasses import fields
from html import escape
from typing import Any

_CELL = "text-align:left;overflow-wrap:anywhere"

Square = tuple[float, float, str, str]
"""A square's row, column, fill colour and label."""


def squares_svg(squares: Iterable[Square], size: int) -> str:
    """A picture of squares, each ``size`` pixels wide."""
    squares = list(squares)
    height = size * (max(row for row, *_ in squares) + 1) + 2
    width = size * (max(column for _, column, *_ in squares) + 1) + 2
    shapes = (
        f'<rect x="{1 + size * column:g}" y="{1 + size * row:g}" width="{size}" height="{size}" '
        f'fill="{escape(fill)}" stroke="#222"/><text x="{1 + size * (column + 0.5):g}" '
        f'y="{1 + size * (row + 0.68):g}" text-anchor="middle" font-size="{size / 2:g}">'
        f"{escape(label)}</text>"
        for row, column, fill, label in squares
    )
    return f'<svg width="{width:g}" height="{height:g}" font-family="sans-serif">{"".join(shapes)}</svg>'


def result_html(result: Any, picture: str = "") -> str:
    """A table of the fields that a dataclass's repr shows and that are set, beside a picture."""
    values = ((field.name, getattr(result, field.name)) for field in fields(result) if field.repr)
    rows = "".join(
        f'<tr><th>{name}</th><td style="{_CELL}">{escape(_text(value))}</td></tr>'
        for name, value in values
        if value is not None
    )
    style = "display:flex;flex-wrap:wrap;gap:1.5em;align-items:center"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{picture}<table>{rows}</table></div>'


def _text(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else f"{value:,}" if type(value) is int else str(value)
