"""How a report draws states: as the puzzle's own net, or else as a row of slots for each orbit."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.path import Path

from equisolve.cayley import Puzzle
from equisolve.probing.anatomy import anatomy_of
from equisolve.probing.reports.colours import fills_for, spare_fills
from equisolve.puzzles.notation.notation import colour_word
from equisolve.puzzles.notation.pictures import picture_of
from equisolve.puzzles.stages.coset_puzzle import CosetPuzzle

_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
_WIDTH = 12  # stickers in a row

Diagram = dict[str, Any]
"""Plain data, with y pointing down.

``polygons`` has the corners of each position, and ``ignored`` those of stickers that a stage does not watch.
``centres`` holds [corners, fill] for the middle of each face that has no sticker there. ``palette`` maps
colours, as a state's text writes them, to fills. ``labels`` holds [x, y, text], and ``slots`` maps the names
of slots to positions. With ``lettered``, each sticker also shows a tag for its colour.
"""


def layout_of(puzzle: Puzzle) -> Diagram:
    anatomy = anatomy_of(puzzle)
    if isinstance(puzzle, CosetPuzzle):
        layout = _stage(puzzle)
    else:
        layout = _net(puzzle) if anatomy.has_faces else _orbits(puzzle)
    for key in ("polygons", "ignored"):
        layout[key] = [np.round(polygon, 2).tolist() for polygon in layout.get(key, [])]
    return layout | {
        "slots": dict(zip(anatomy.names, map(list, anatomy.slots), strict=True)),
        "lettered": not anatomy.has_faces and not anatomy.is_stage,
    }


def _palette(puzzle: Puzzle, fills: list[str]) -> dict[str, str]:
    return dict(zip(map(colour_word, puzzle.colour_names), fills, strict=True))


def _net(puzzle: Puzzle) -> Diagram:
    picture, labels, centres = picture_of(puzzle), [], []
    polygons, fills = [polygon * (1, -1) for polygon in picture.polygons], list(map(to_hex, picture.palette))
    for colour, name in enumerate(puzzle.colour_names):
        stickers = [polygons[at] for at in np.flatnonzero(puzzle.colours == colour)]
        corners = np.concatenate(stickers)
        middle = corners.mean(0)
        labels.append([*middle.tolist(), name])
        distances = np.linalg.norm(corners - middle, axis=1)
        if distances.min() > 1e-3 and not any(Path(sticker).contains_point(middle) for sticker in stickers):
            rim = corners[distances < 1.01 * distances.min()]
            centres.append([rim[np.arctan2(*(rim - middle).T).argsort()].round(2).tolist(), fills[colour]])
    return {"polygons": polygons, "palette": _palette(puzzle, fills), "labels": labels, "centres": centres}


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
    palette = _palette(puzzle, fills_for(puzzle.colour_names))
    return {"polygons": polygons, "palette": palette, "labels": labels, "centres": []}


def _stage(stage: CosetPuzzle) -> Diagram:
    """The whole puzzle's drawing in the stage's colours, with a bar for a pair and squares for parities."""
    whole = layout_of(stage.whole)
    shapes, polygons = [np.array(polygon) for polygon in whole["polygons"]], []
    corners, side = np.concatenate(shapes), max(np.ptp(shape, axis=0).max() for shape in shapes)
    faces = defaultdict[int, set[str]](set)  # where the whole puzzle's goal has each of the stage's colours
    for position, stickers in enumerate(stage.stands_for):
        if len(stickers) == 1:
            polygons.append(shapes[stickers[0]])
            faces[stage.colours[position]].add(colour_word(anatomy_of(stage).face(position)))
        elif stickers:
            slots = anatomy_of(stage.whole).slot_at[list(stickers)]
            a, b = (shapes[stickers[at]].mean(0) for at in np.unique(slots, return_index=True)[1][[0, -1]])
            across = (b - a)[::-1] * (1, -1) * 0.06 * side / np.linalg.norm(b - a)
            polygons.append(np.array([a - across, b - across, b + across, a + across]))
        else:
            place = stage.size - 1 - position
            square = _SQUARE + np.array([place % _WIDTH, 0.5 + place // _WIDTH])
            polygons.append(side * square + (corners[:, 0].min(), corners[:, 1].max()))
    palette = _palette(stage, spare_fills(len(stage.colour_names), whole["palette"].values()))
    for position, (colour, stickers) in enumerate(zip(stage.colours, stage.stands_for, strict=True)):
        name = colour_word(stage.colour_names[colour])
        if len(faces[colour]) == 1:
            palette[name] = whole["palette"][min(faces[colour])]
        elif len(stickers) > 1:
            palette[name] = "#222222" if position in stage.solved else "none"
    watched = {stickers[0] for stickers in stage.stands_for if len(stickers) == 1}
    ignored = [shape for sticker, shape in enumerate(shapes) if sticker not in watched]
    return whole | {"polygons": polygons, "ignored": ignored, "palette": palette}
