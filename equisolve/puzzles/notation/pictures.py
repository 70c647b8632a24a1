"""Drawing a puzzle that has a picture: the cubes and the megaminx."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_UNKNOWN = "#d9d9d9"


class Picture(NamedTuple):
    """A puzzle's net. A puzzle that has one keeps it as its attribute ``picture``.

    Attributes:
        polygons: The corners [k, 2] of the sticker at each position.
        palette: A colour of matplotlib for each of the puzzle's colours.
    """

    polygons: Sequence[np.ndarray]
    palette: Sequence[str]

    def draw(self, axes: Axes, colours: Sequence[Collection[int]]) -> None:
        """Draw the colours that each position may show: one, or one with a dot of another, or else grey."""
        from matplotlib.collections import PolyCollection

        fills = [self.palette[min(shown)] if 0 < len(shown) <= 2 else _UNKNOWN for shown in colours]
        axes.add_collection(
            PolyCollection(self.polygons, facecolors=fills, edgecolors="#222222", linewidths=0.5)
        )
        dotted = [
            (shape, max(shown))
            for shape, shown in zip(self.polygons, colours, strict=True)
            if len(shown) == 2
        ]
        dots = [0.55 * shape + 0.45 * shape.mean(axis=0) for shape, _ in dotted]
        axes.add_collection(PolyCollection(dots, facecolors=[self.palette[colour] for _, colour in dotted]))
        axes.autoscale_view()
        axes.set_aspect("equal")
        axes.set_axis_off()


def picture_of(puzzle: Any) -> Picture:
    return cast(Picture, puzzle.picture)
