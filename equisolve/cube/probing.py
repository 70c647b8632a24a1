"""The probing that needs the 3×3×3's geometry: whether solutions pass through the stages of human methods."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from equisolve.cayley import Beam, NonCancellingWalks, search, seeded_generator
from equisolve.cube import random_states, structure, to_facelets
from equisolve.cube.puzzle import Cube, shared_cube
from equisolve.cube.two_phase import Kociemba
from equisolve.errors import EquisolveError, InputError
from equisolve.probing.subject import Subject
from equisolve.runtime.progress import notice, progress_bar

__all__ = ["Stages", "stages"]

_CROSSES = [[edge for edge in range(8, 20) if face in structure.NAMES[edge]] for face in "URFDLB"]


@dataclass(frozen=True)
class Stages:
    """How structure builds up along one solver's solutions, measured in quarter turns.

    Attributes:
        solver: The solver's name.
        attempted: The number of cubes that it was given.
        lengths: The length of each solution that it found.
        curves: For each quantity, such as "solved pieces", its mean with 0, 1, 2, … turns left, up to the
            median solution length.
        milestones: For each condition, such as "a 2×2×2 block", and each solution, the number of turns left
            from which the condition holds to the end. It may lapse in the middle of a half turn.
    """

    solver: str
    attempted: int
    lengths: list[int]
    curves: dict[str, list[float]]
    milestones: dict[str, list[int]]


def stages(
    subject: Subject, *, cubes: int = 50, beam: int = 256, seed: int = 0, progress: bool = False
) -> list[Stages]:
    """Measure whether the network's solutions pass through stages, as human methods do.

    The network searches without the inverse cube or an endgame table, so that every move is its own. Reversed
    random walks serve as a control: any path gains structure as it nears the goal, and only a gain beyond
    that is evidence of a stage.

    Args:
        cubes: The number of uniformly random cubes to solve.
        beam: The width of the beam search.

    Returns:
        The `Stages` of the network, of Kociemba's solver if it is installed, and of the control, in that
        order.
    """
    if not isinstance(subject.puzzle, Cube):
        raise InputError(f"this tool is for the 3×3×3, and the network solves {subject.puzzle.name}")
    if cubes < 1:
        raise InputError(f"need at least one cube, not {cubes}")
    starts, settings = random_states(cubes, seed=seed), Beam(width=beam, inverse=False, table_depth=0)
    paths = []
    with progress_bar("solving", cubes, show=progress, unit="cube") as bar:
        for part in np.split(starts, range(8, cubes, 8)):
            results = search(subject.puzzle, subject.network, part, settings)
            paths += [path_of(start, r.moves) for start, r in zip(part, results, strict=True) if r.moves]
            bar.update(len(part))
    found = [follow("network", paths, cubes)]
    try:
        kociemba = Kociemba()
    except EquisolveError:
        notice("note: without `pip install kociemba`, the stages leave out its solutions")
    else:
        paths = [path_of(start, kociemba.solve(to_facelets(start)).split()) for start in starts]
        found.append(follow("Kociemba", paths, cubes))
    cube, length = shared_cube("qtm"), int(np.median(found[0].lengths or [26]))
    walks = NonCancellingWalks(length)(cube, 20 * cubes * length, seeded_generator(seed, 4)).states.numpy()
    undone = [np.concatenate([walk[::-1], cube.goals]) for walk in walks.reshape(-1, length, walks.shape[1])]
    return [*found, follow("random walk, reversed", undone, len(undone))]


def path_of(start: np.ndarray, moves: Sequence[str]) -> np.ndarray:
    """The states along a solution, one quarter turn apart."""
    cube, states = shared_cube("qtm"), [start]
    for move in cube.indices(turn for name in moves for turn in ([name[0]] * 2 if "2" in name else [name])):
        states.append(cube.play(states[-1], [move]))
    return np.array(states)


def follow(solver: str, paths: Sequence[np.ndarray], attempted: int) -> Stages:
    """The stages of any solver's solutions, each given as its states from the scramble to the goal."""
    values: dict[str, list[np.ndarray]] = {}
    milestones: dict[str, list[int]] = {}
    for path in paths:
        states = path[::-1]
        home, pairs = structure.at_home(states), structure.joined_pairs(states)
        blocks, edges = structure.blocks(states), structure.oriented_edges(states)
        counts = {
            "solved pieces": home.sum(1),
            "oriented edges, best axis": edges.sum(2).max(1),
            "joined pairs": pairs.sum(1),
            "2×2×2 blocks": blocks.sum(1),
        }
        conditions = {  # [turns left, alternatives]: one and the same alternative must hold to the end
            "edges oriented on an axis": edges.all(2),
            "Kociemba's subgroup, on any axis": structure.in_domino_group(states),
            "a pair joined": pairs,
            "6 pairs joined": pairs.sum(1, keepdims=True) >= 6,
            "12 pairs joined": pairs.sum(1, keepdims=True) >= 12,
            "a piece solved": home,
            "a 2×2×2 block": blocks,
            "a cross": home[:, _CROSSES].all(2),
        }
        for name, count in counts.items():
            values.setdefault(name, []).append(count)
        moves = (shared_cube("qtm").moves[:, states[:-1]] == states[1:]).all(2).argmax(0)
        halfway = 1 + np.flatnonzero(moves[1:] == moves[:-1])
        for name, holds in conditions.items():
            holds[halfway] |= holds[halfway + 1]
            milestones.setdefault(name, []).append(int(holds.cumprod(0).sum(0).max()) - 1)
    lengths = [len(path) - 1 for path in paths]
    curves = {
        name: [
            float(np.mean([row[left] for row in rows if left < len(row)]))
            for left in range(int(np.median(lengths)) + 1)
        ]
        for name, rows in values.items()
    }
    return Stages(solver, attempted, lengths, curves, milestones)
