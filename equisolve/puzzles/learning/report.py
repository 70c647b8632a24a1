"""Explaining a learned solver to a person."""

from collections import Counter
from decimal import Decimal
from pathlib import Path

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.drawing.figures import save_figure, titled_panels
from equisolve.puzzles.definitions.recognition import with_picture
from equisolve.puzzles.learning.folder import CHAIN, LearnedSolver
from equisolve.puzzles.learning.trials import COUNT
from equisolve.puzzles.notation.pictures import picture_of
from equisolve.puzzles.stages.chains import Chain
from equisolve.puzzles.stages.coset_puzzle import products
from equisolve.symmetry.orbits import components, links_of

PICTURE = "stages.png"


def possible_colours(puzzle: Puzzle, generators: np.ndarray) -> list[set[int]]:
    """The colours that each position can show while only these moves are played from the goal."""
    orbits = components(puzzle.size, links_of(generators))
    return [set(puzzle.colours[orbits == orbit].tolist()) for orbit in orbits]


def settled_text(puzzle: Puzzle, group: np.ndarray, subgroup: np.ndarray) -> str:
    """Say which pieces look solved all through the subgroup, and not through the group."""
    before, after = (np.array(list(map(len, possible_colours(puzzle, g)))) for g in (group, subgroup))
    pieces = [list(piece) for piece in puzzle.pieces]
    settled = Counter(len(piece) for piece in pieces if after[piece].max() == 1 < before[piece].max())
    confined = sum((after[piece] < before[piece]).any() and after[piece].max() > 1 for piece in pieces)
    parts = [
        f"{count} with {size} sticker{'s' * (size > 1)}" for size, count in sorted(settled.items())[::-1]
    ]
    return ", ".join(parts or ["none"]) + f"; it confines {confined} more to smaller orbits" * bool(confined)


def draw_stages(path: Path, puzzle: Puzzle, chain: Chain) -> None:
    """Draw what is settled after each stage, if the puzzle is one that has a picture, in any numbering."""
    path.unlink(missing_ok=True)
    if (pictured := with_picture(puzzle)) is None:
        return
    known, numbers = pictured
    titles = [f"after stage {number + 1}" for number in range(len(chain.groups))]
    figure, panels = titled_panels(titles, across=3, width=3.6, height=2.7)
    for axes, words in zip(panels, [*chain.groups[1:], {}], strict=True):
        generators = products(known, {name: numbers[word].tolist() for name, word in words.items()})
        picture_of(known).draw(axes, possible_colours(known, generators))
    save_figure(figure, path)


def solver_text(solver: LearnedSolver) -> str:
    """Each stage, the result, and what to do next."""
    lines = []
    for number, stage in enumerate(solver.stages, start=1):
        symmetry = f"{stage.symmetries} symmetries" if stage.symmetries > 1 else "no symmetry"
        training = f" and {stage.minutes:.1f} core-minutes" if stage.minutes else ""
        untrained = "a network of another shard" if stage.network else "a table"
        rows = {
            "moves": " ".join(stage.moves),
            "index": f"{Decimal(stage.index):.2e}" if len(stage.index) > 9 else f"{int(stage.index):,}",
            "pieces settled": stage.settles,
            "solved by": f"{stage.model}, with {symmetry}{training}" if stage.model else untrained,
            "length": _measured(stage.solved, stage.length),
        }
        lines += [f"stage {number}", *(f"  {label:<16}{text}" for label, text in rows.items())]
    if solver.solved is None:
        return "\n".join(
            [*lines, f"To finish: equisolve puzzle learn --out {solver.folder} --merge OTHER_SHARDS"]
        )
    lines.append(
        f"{solver.puzzle}, after {solver.minutes:.1f} minutes: {_measured(solver.solved, solver.length)}"
    )
    if (solver.folder / PICTURE).exists():
        lines.append(f"{solver.folder / PICTURE} shows what each stage settles.")
    if solver.untrained is not None:
        lines.append(f"Without training it takes {solver.untrained:.1f} moves.")
    if not solver.leads:
        lines[-1] += (
            " The stages did not clearly beat that solver, so they answer only under --method network."
        )
    elif not solver.alone:
        lines[-1] += " With more time it may catch up, so both run, and the shorter answer counts."
    if solver.solved != 1 or any(stage.solved != 1 for stage in solver.stages):
        lines.append(_advice(solver))
    return "\n".join([*lines, f"To solve: equisolve puzzle solve --model {solver.folder} --seconds 10 STATE"])


def _advice(solver: LearnedSolver) -> str:
    """Blame only the stages that failed by themselves, and advise training only where there is a network."""
    weak = {str(number): stage for number, stage in enumerate(solver.stages, start=1) if stage.solved != 1}
    cause = (
        f"Stage {' and '.join(weak)} is weak." if weak else "Each stage passed alone, but not all together."
    )
    split = f"add a subgroup to {solver.folder / CHAIN}"
    if any(stage.network for stage in weak.values() or solver.stages):
        return f"{cause} Run this command again to train longer, or first {split}."
    return f"{cause} Training would not help, so {split} and run this command again."


def _measured(solved: float | None, length: float | None) -> str:
    if solved is None:
        return "not tried"
    tried = f"{round(solved * COUNT)} of {COUNT} random states solved in a brief search"
    return tried if length is None else f"{length:.1f} moves; {tried}"
