"""How a report draws states: as the puzzle's own net, or else as a row of slots for each orbit."""

import colorsys
from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.colors import to_hex

from equisolve.cayley import Puzzle
from equisolve.probing.anatomy import anatomy_of
from equisolve.puzzles.notation.pictures import picture_of
from equisolve.puzzles.stages.coset_puzzle import CosetPuzzle

_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
_WIDTH = 12  # stickers in a row

Diagram = dict[str, Any]
"""Plain data, with y pointing down.

``polygons`` has the corners of each position, and ``ignored`` those of stickers that a stage does not watch.
``palette`` maps the names of colours to fills, ``labels`` holds [x, y, text], and ``slots`` maps the names of
slots to positions. With ``lettered``, each sticker also shows the name of its colour.
"""


def layout_of(puzzle: Puzzle) -> Diagram:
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
        "lettered": not anatomy.has_faces and not anatomy.is_stage,
    }


def _palette(puzzle: Puzzle) -> dict[str, str]:
    """Hues that lie far apart, by the golden ratio."""
    return {
        name: to_hex(colorsys.hls_to_rgb(0.618 * i % 1, (0.6, 0.75, 0.5)[i % 3], 0.7))
        for i, name in enumerate(puzzle.colour_names)
    }


def _orbits(puzzle: Puzzle) -> Diagram:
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
    return {"polygons": polygons, "palette": _palette(puzzle), "labels": labels}


def _stage(stage: CosetPuzzle) -> Diagram:
    """The whole puzzle's drawing in the stage's colours, with a bar for a pair and squares for parities."""
    whole = layout_of(stage.whole)
    shapes, polygons = [np.array(polygon) for polygon in whole["polygons"]], []
    corners, side = np.concatenate(shapes), max(np.ptp(shape, axis=0).max() for shape in shapes)
    faces = defaultdict[int, set[str]](set)  # where the whole puzzle's goal has each of the stage's colours
    for position, stickers in enumerate(stage.stands_for):
        if len(stickers) == 1:
            polygons.append(shapes[stickers[0]])
            faces[stage.colours[position]].add(anatomy_of(stage).face(position))
        elif stickers:
            slots = anatomy_of(stage.whole).slot_at[list(stickers)]
            a, b = (shapes[stickers[at]].mean(0) for at in np.unique(slots, return_index=True)[1][[0, -1]])
            across = (b - a)[::-1] * (1, -1) * 0.06 * side / np.linalg.norm(b - a)
            polygons.append(np.array([a - across, b - across, b + across, a + across]))
        else:
            place = stage.size - 1 - position
            square = _SQUARE + np.array([place % _WIDTH, 0.5 + place // _WIDTH])
            polygons.append(side * square + (corners[:, 0].min(), corners[:, 1].max()))
    palette = _palette(stage)
    for position, (colour, stickers) in enumerate(zip(stage.colours, stage.stands_for, strict=True)):
        name = stage.colour_names[colour]
        if len(faces[colour]) == 1:
            palette[name] = whole["palette"][min(faces[colour])]
        elif len(stickers) > 1:
            palette[name] = "#222222" if position in stage.solved else "none"
    watched = {stickers[0] for stickers in stage.stands_for if len(stickers) == 1}
    ignored = [shape for sticker, shape in enumerate(shapes) if sticker not in watched]
    return {"polygons": polygons, "ignored": ignored, "palette": palette, "labels": whole["labels"]}
