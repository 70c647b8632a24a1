"""The megaminx. Every move and symmetry is derived from where the stickers are."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.puzzles.definitions.geometry import clockwise, cubie_pieces, point_action, point_permutation
from equisolve.puzzles.notation.events import EventLayout
from equisolve.puzzles.notation.files import PuzzleLayout
from equisolve.puzzles.notation.grammar import Effect, normalise, product
from equisolve.puzzles.notation.notation import Notation
from equisolve.puzzles.notation.pictures import Picture
from equisolve.records import Record
from equisolve.records.record import EMPTY, Lines
from equisolve.symmetry import Group

MEGAMINX_FACES = ("U", "F", "R", "BR", "BL", "L", "D", "B", "DL", "FL", "FR", "DR")
_PALETTE = "white green red royalblue gold purple dimgrey lime orange lightskyblue wheat hotpink"
# A row has five pairs of moves. One with a pair more or less is still a part of its scramble.
_ROW = re.compile(r"(([RD](\+\+|--)[\s,;]*){8,12}|([+-]{2}[\s,;]*){4,6})U'?")
_CARROT = re.compile(r"([RD](?:\+\+|--))(?![0-9'])|(?<![A-Za-z])([+-])([+-])")


class Megaminx(Puzzle):
    """20 corners and 30 edges, with symmetry groups of order 60 and 120. A move turns one face by a fifth.

    F, R, BR, BL and L lie round U, anticlockwise as seen from it. Opposite those six are D, B, DL, FL, FR
    and DR. Each face has ten stickers, clockwise from the edge that it shares with the first face named.
    """

    def __init__(self) -> None:
        up, front = np.array([0.0, 1, 0]), np.array([0, 1, 2]) / 5**0.5
        ring = [np.linalg.matrix_power(clockwise(up, 5).T, k) @ front for k in range(5)]
        normals = np.array([up, *ring, -up, *-np.array(ring)])
        near = np.isclose(normals @ normals.T, 5**-0.5)
        cubies = []  # each sticker's piece, as the sum of its faces' normals
        polygons = []
        for number, (normal, neighbours) in enumerate(zip(normals, near, strict=True)):
            fifth, first = clockwise(normal, 5), normals[neighbours][0]
            sides = [np.linalg.matrix_power(fifth, k) @ first for k in range(6)]
            cubies += [normal + sides[k] + corner * sides[k + 1] for k in range(5) for corner in (0, 1)]
            polygons += _unfolded(normal, sides, normals[number // 6 * 6])
        points = np.array(cubies) + normals.repeat(10, axis=0)
        heights = np.array(cubies) @ normals.T
        moves: dict[str, np.ndarray] = {}
        rotations: dict[str, np.ndarray] = {}
        for face, normal, height in zip(MEGAMINX_FACES, normals, heights.T, strict=True):
            rotations[face] = point_permutation(points, clockwise(normal, 5))
            move = np.where(height > 1.4, rotations[face], np.arange(len(points)))
            moves |= {face: move, f"{face}'": np.argsort(move)}
        turns = [clockwise(up, 5), clockwise(front, 5)]
        groups = Group.from_generators(turns), Group.from_generators([*turns, -np.eye(3)])
        super().__init__(
            "megaminx",
            moves,
            pieces=cubie_pieces(np.array(cubies)),
            colours=[face for face in MEGAMINX_FACES for _ in range(10)],
            symmetries=[point_action(points, group) for group in groups],
        )
        self.notation, self.picture = MegaminxNotation(self, rotations), Picture(polygons, _PALETTE.split())
        self.layout = _CompetitionLayout(self)


def _unfolded(normal: np.ndarray, sides: list[np.ndarray], pole: np.ndarray) -> list[np.ndarray]:
    """A face's stickers in the net, which is U with its ring of faces, and to the right D with its own."""
    corners = np.array([np.linalg.solve([normal, *sides[k : k + 2]], np.ones(3)) for k in range(5)])
    hinge = normal + pole  # two reflections lay the face flat beside the pole, about their common edge
    flat = corners - 2 * np.outer(corners @ hinge, hinge) / (hinge @ hinge)
    flat += 2 * (normal - (normal @ pole) * pole) / (1 + normal @ pole)
    points = flat[:, [0, 2]] * [pole[1], -1] + [4.4 * (pole[1] < 0), 0]
    inner = (points + points.mean(axis=0)) / 2

    def towards(k: int, step: int) -> np.ndarray:
        return np.asarray(0.6 * points[k] + 0.4 * points[(k + step) % 5])

    edges = [[towards(k - 1, 1), towards(k, -1), inner[k], inner[k - 1]] for k in range(5)]
    tips = [[towards(k, -1), points[k], towards(k, 1), inner[k]] for k in range(5)]
    return [np.array(shape) for pair in zip(edges, tips, strict=True) for shape in pair]


class MegaminxNotation(Notation):
    """Adds rotations such as ``Uv``, and the moves of competition scrambles.

    ``R++`` turns all but the L layer by two fifths, clockwise as seen from DR, and ``D++`` turns all but the
    U layer. They move centres, so twelve more positions follow those. The state is the puzzle as it is then
    held. In Carrot notation, a pair of signs is one of each: ``+-`` is ``R++ D--``.

    Args:
        puzzle: The megaminx.
        rotations: Each face's fifth turn of the whole puzzle.
    """

    def __init__(self, puzzle: Puzzle, rotations: Mapping[str, np.ndarray]) -> None:
        super().__init__(puzzle)
        self._rotations = rotations

    @cached_property
    def effects(self) -> dict[str, Effect]:
        size = self.puzzle.size
        effects = {
            name: effect._replace(permutation=np.concatenate([effect.permutation, size + np.arange(12)]))
            for name, effect in Notation(self.puzzle).effects.items()
        }
        for face, turn in self._rotations.items():
            effects[f"{face}v"] = Effect(np.concatenate([turn, size + turn[::10] // 10]))
        for name, face, still in (("R", "DR", "L"), ("D", "D", "U")):
            fifth = product([effects[f"{face}v"], effects[still]], size + 12)
            effects[f"{name}++"], effects[f"{name}--"] = fifth.repeated(2), fifth.repeated(3)
        return effects

    def effect(self, text: str) -> Effect:
        def spelt(move: re.Match[str]) -> str:
            return f"{move[1]} " if move[1] else f"R{2 * move[2]} D{2 * move[3]} "

        return super().effect(_CARROT.sub(spelt, normalise(text)))

    def after(self, permutation: np.ndarray) -> np.ndarray:
        size, rotations = self.puzzle.size, self.puzzle.symmetries[60].permutations
        held = rotations[(rotations[:, ::10] // 10 == permutation[size:] - size).all(axis=1).argmax()]
        return super().after(permutation[np.argsort(held)])


class _CompetitionLayout(EventLayout, PuzzleLayout):
    """A competition's scramble is printed on seven lines."""

    event = "megaminx"

    def scan(self, lines: Lines) -> Iterator[Record]:
        return super().scan(_joined(lines))


def _joined(lines: Lines) -> Lines:
    """An empty line ends a shorter scramble, unless one follows each of its rows."""
    rows: list[tuple[int, str]] = []
    for number, line in chain(lines, [(0, "#")]):
        text = normalise(line[:200].strip('",;\t '))
        is_row = bool(_ROW.fullmatch(text))
        is_spacing = bool(EMPTY.fullmatch(line)) and all(b[0] - a[0] > 1 for a, b in pairwise(rows))
        if is_row:
            rows.append((number, re.sub("[,;\t]", " ", text)))
        if rows and (len(rows) == 7 or not (is_row or is_spacing)):
            yield rows[0][0], " ".join(row for _, row in rows)
            rows = []
        if not (is_row or is_spacing):
            yield number, line


def named(_: str) -> Megaminx:
    return Megaminx()
