"""The fill of each of a puzzle's colours: what its name says, or else one that is unlike the others."""

import colorsys
import re
from collections.abc import Collection, Sequence

import numpy as np
from matplotlib.colors import CSS4_COLORS, to_hex, to_rgb

_INITIALS = {"w": "white", "y": "yellow", "r": "red", "o": "orange", "g": "green", "b": "blue"}
_APART = 0.55  # the distance in RGB at which two fills are easy to tell apart


def fills_for(names: Sequence[str]) -> list[str]:
    """A fill for each name. A name may be a colour of CSS, in words or as #rgb, and initials count if all do.

    >>> fills_for(["Dark Red", "#0f0", "x"])[:2], fills_for(["R", "B"])
    (['#8b0000', '#00ff00'], ['#ff0000', '#0000ff'])
    """
    words = [re.sub(r"[\s_-]", "", name.lower()) for name in names]
    if set(words) <= _INITIALS.keys():
        words = [_INITIALS[word] for word in words]
    fills: list[str | None] = []
    for word in words:
        named = word in CSS4_COLORS or re.fullmatch(r"#([0-9a-f]{3}){1,2}", word)
        fills.append(to_hex(word) if named and to_hex(word) not in fills else None)
    spare = iter(spare_fills(fills.count(None), {fill for fill in fills if fill}))
    return [fill or next(spare) for fill in fills]


def spare_fills(count: int, taken: Collection[str]) -> list[str]:
    """Hues that lie far apart, by the golden ratio. Those that are near a taken fill come last."""
    hues = [colorsys.hls_to_rgb(0.618 * i % 1, (0.6, 0.75, 0.5)[i % 3], 0.7) for i in range(count + 60)]
    others = np.array(list(map(to_rgb, taken))).reshape(-1, 3)
    hues.sort(key=lambda hue: bool((np.linalg.norm(others - hue, axis=1) < _APART).any()))
    return list(map(to_hex, hues[:count]))
