"""How a report draws states: as the puzzle's own net, or else as a row of slots for each orbit."""

import colorsys
from typing import Any

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.probing.anatomy import anatomy_of
from equisolve.puzzles.notation.pictures import picture_of
from equisolve.puzzles.stages.coset_puzzle import CosetPuzzle

_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
_WIDTH = 12  # stickers in a row

Layout = dict[str, Any]
"""Plain data, with y pointing down.

``polygons`` has the corners of each position, and ``ignored`` those of stickers that a stage does not watch.
``palette`` maps the names of colours to fills, ``labels`` holds [x, y, text], and ``slots`` maps the names of
slots to positions. With ``lettered``, each sticker also shows the name of its colour.
"""


def layout_of(puzzle: Puzzle) -> Layout:
    from matplotlib.colors import to_hex

    anatomy, names = anatomy_of(puzzle), puzzle.colour_names
    if isinstance(puzzle, CosetPuzzle):
        layout = _stage(puzzle)
    elif anatomy.has_faces:
        picture = picture_of(puzzle)
        polygons = [polygon * (1, -1) for polygon in picture.polygons]
        faces = [
            np.concatenate([p for p, c in zip(polygons, puzzle.colours, strict=True) if c == colour])
            for colour in range(len(names))
        ]
        layout = {
            "polygons": polygons,
            "palette": dict(zip(names, map(to_hex, picture.palette), strict=True)),
            "labels": [[*corners.mean(0).tolist(), name] for corners, name in zip(faces, names, strict=True)],
        }
    else:
        layout = _orbits(puzzle)
    for key in ("polygons", "ignored"):
        layout[key] = [np.round(polygon, 2).tolist() for polygon in layout.get(key, [])]
    return layout | {
        "slots": dict(zip(anatomy.names, map(list, anatomy.slots), strict=True)),
        "lettered": not anatomy.has_faces and not isinstance(puzzle, CosetPuzzle),
    }


def colours_in(layout: Layout, text: str) -> list[str]:
    """The name of the colour at each position, in a state's text."""
    return (text.split() if " " in text else list(text))[-len(layout["polygons"]) :]


def _hues(count: int) -> list[str]:
    shades = (colorsys.hls_to_rgb(0.618 * i % 1, (0.6, 0.75, 0.5)[i % 3], 0.7) for i in range(count))
    return ["#" + "".join(f"{round(255 * part):02x}" for part in shade) for shade in shades]


def _orbits(puzzle: Puzzle) -> Layout:
    anatomy, polygons, labels = anatomy_of(puzzle), [_SQUARE * 0.0] * puzzle.size, []
    y = -2.2
    for orbit in dict.fromkeys(anatomy.orbits.tolist()):
        x, y = 0.0, y + 2.2
        for slot in np.flatnonzero(anatomy.orbits == orbit):
            size = len(anatomy.slots[slot])
            x, y = (0, y + 1.8) if x and x + size > _WIDTH else (x, y)
            labels.append([x + size / 2, y + 1.35, anatomy.names[slot]])
            for offset, position in enumerate(anatomy.slots[slot]):
                polygons[position] = _SQUARE + np.array([x + offset, y])
            x += size + 0.4
    palette = dict(zip(puzzle.colour_names, _hues(len(puzzle.colour_names)), strict=True))
    return {"polygons": polygons, "palette": palette, "labels": labels}


def _stage(stage: CosetPuzzle) -> Layout:
    """The whole puzzle's drawing in the stage's colours, with a bar for a pair and squares for parities."""
    whole = layout_of(stage.whole)
    shapes, polygons = [np.array(polygon) for polygon in whole["polygons"]], []
    corners, side = np.concatenate(shapes), max(np.ptp(shape, axis=0).max() for shape in shapes)
    members: dict[int, list[str]] = {}
    for position, stickers in enumerate(stage.stands_for):
        if len(stickers) == 1:
            polygons.append(shapes[stickers[0]])
            members.setdefault(stage.colours[position], []).append(anatomy_of(stage).face(position))
        elif stickers:
            slots = anatomy_of(stage.whole).slot_at[list(stickers)]
            a, b = (shapes[stickers[at]].mean(0) for at in np.unique(slots, return_index=True)[1][[0, -1]])
            across = (b - a)[::-1] * (1, -1) * 0.06 * side / np.linalg.norm(b - a)
            polygons.append(np.array([a - across, b - across, b + across, a + across]))
        else:
            place = stage.size - 1 - position
            polygons.append(
                side * (_SQUARE + np.array([place % _WIDTH, 0.5 + place // _WIDTH]))
                + (corners[:, 0].min(), corners[:, 1].max())
            )
    palette, held = (
        dict(zip(stage.colour_names, _hues(len(stage.colour_names)), strict=True)),
        set(stage.solved.tolist()),
    )
    for position, stickers in enumerate(stage.stands_for):
        name, faces = (
            stage.colour_names[stage.colours[position]],
            set(members.get(stage.colours[position], ())),
        )
        if len(faces) == 1:
            palette[name] = whole["palette"][faces.pop()]
        elif len(stickers) > 1:
            palette[name] = "#222222" if position in held else "none"
    watched = {stickers[0] for stickers in stage.stands_for if len(stickers) == 1}
    ignored = [shape for sticker, shape in enumerate(shapes) if sticker not in watched]
    return {"polygons": polygons, "ignored": ignored, "palette": palette, "labels": whole["labels"]}
