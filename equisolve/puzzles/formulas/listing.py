"""A puzzle's formulas, and the sequences that a network repeats, for a person to read."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from equisolve.cayley import Puzzle, Symmetry
from equisolve.cayley.tables.classes import MAX_ORDER
from equisolve.errors import InputError, check_count
from equisolve.models.catalogue import no_model
from equisolve.puzzles.definitions.named import load_puzzle
from equisolve.puzzles.definitions.sampling import random_states
from equisolve.puzzles.formulas.insertion import Inserter
from equisolve.puzzles.formulas.openings import FamilyGoal
from equisolve.puzzles.formulas.residues import Residue
from equisolve.puzzles.formulas.solver import FormulaSolver
from equisolve.puzzles.formulas.writing import bracketed, effect_text
from equisolve.puzzles.notation.text import state_text
from equisolve.puzzles.solver import Solver
from equisolve.runtime.paths import PathLike
from equisolve.runtime.splitmix import new_state

MAX_COUNT = 100
_READ, _LENGTHS, _LEAST_REPEATS = 400, range(3, 13), 3


@dataclass(frozen=True, kw_only=True)
class Formula:
    """A sequence of moves, and what it does.

    Attributes:
        family: The pieces that it is for, in words, or None for a sequence that a network repeats.
        alike: The number of families, with this one, that have the same formulas in other moves.
        brackets: The sequence in bracket notation: [A, B] is A B A' B', and [A: B] is A B A'.
        moves: The same, move by move.
        effect: The pieces that it cycles or twists. A piece is named by its colours, or by its position.
        repeats: How often a network played it, or its image under a symmetry. None for a discovered formula.
    """

    family: str | None = None
    alike: int = 1
    brackets: str
    moves: tuple[str, ...]
    effect: str
    repeats: int | None = None


def find_formulas(puzzle: PathLike | Puzzle, count: int = 3, *, progress: bool = False) -> list[Formula]:
    """Return the shortest pure 3-cycles that were found for each family of pieces, and a twist of two pieces.

    A family that has too few pieces or 3-cycles is left out. `Solver` uses a stabiliser chain for those.

    Args:
        puzzle: A built-in puzzle's name, a definition file, or a `Puzzle`.
        count: The 3-cycles to list for each family.
        progress: Show progress on standard error.

    Example::

        corners = find_formulas("cube-qtm")[0]
        print(corners.brackets, corners.effect)
    """
    check_count(count, 1, MAX_COUNT)
    solver, found = FormulaSolver(puzzle := load_puzzle(puzzle), pure=True, progress=progress), []
    for context, alike in Counter(inserter.context for inserter in solver.inserters).items():
        inserter = next(inserter for inserter in solver.inserters if inserter.context == context)
        formulas, letters = inserter.formulas, inserter.family.letters
        cheapest = np.argsort(formulas.lengths[formulas.firsts[1:-1]], kind="stable")[:_READ] + 1
        groups = (
            [
                solver.syllables.moves(letters[formulas.formula(n)])
                for n in range(*formulas.firsts[group : group + 2])
            ]
            for group in cheapest
        )

        def plainness(moves: list[int]) -> tuple[int, int, int]:
            text = bracketed(puzzle, moves)
            return len(moves), len(text.split()), len(text)

        chosen = sorted((min(group, key=plainness) for group in groups), key=plainness)[:count]
        chosen += [solver.syllables.moves(_twist(inserter, puzzle.size))] if context.twists > 1 else []
        found += [_formula(puzzle, moves, family=str(inserter.family), alike=alike) for moves in chosen]
    return found


def _twist(inserter: Inserter, size: int) -> np.ndarray:
    """A word that turns two pieces in their slots, in opposite directions."""
    family, shown, word, random = inserter.family, np.arange(size), np.zeros(0, np.int16), new_state(0)
    shown[family.placements[[0, family.twists + 1]]] = family.placements[[1, family.twists]]
    residue = Residue(FamilyGoal(family, np.arange(size)), inserter, shown)
    while residue.wrong:
        word = residue.improve(word, shown, random)
    return word


def repeated_sequences(
    puzzle: PathLike | Puzzle, model: Any = None, count: int = 3, *, states: int = 200, progress: bool = False
) -> list[Formula]:
    """Return the sequences that a network's solutions repeat the most, beyond what chance would give.

    Sequences that a symmetry turns into each other count as one. A solution's last few moves come from the
    endgame table.

    Args:
        puzzle: A built-in puzzle's name, a definition file, or a `Puzzle`.
        model: A model or a learned solver's folder, as `Solver` takes it. By default, the shipped one.
        count: The sequences to list.
        states: The uniformly random states to solve.
        progress: Show progress on standard error.
    """
    check_count(count, 1, MAX_COUNT)
    solver = Solver(puzzle := load_puzzle(puzzle), model, beam=256, method="network")
    if solver.network is None:
        raise InputError(no_model(puzzle))
    results = solver.solve_many(
        [state_text(puzzle, s) for s in random_states(puzzle, states, seed=0)], progress=progress
    )
    solutions = [puzzle.indices(result.solution.split()) for result in results if result.solution]
    if not solutions:
        raise InputError(f"the model solved none of {states} random states, so it has no solutions to read")
    chosen: list[tuple[int, list[str]]] = []
    for repeats, images in _by_surprise(puzzle, solutions):
        if not any(image in other[0] or other[0] in image for _, other in chosen for image in images):
            chosen.append((repeats, images))
        if len(chosen) == count:
            break
    return [_formula(puzzle, list(map(ord, images[0])), repeats=repeats) for repeats, images in chosen]


def _by_surprise(puzzle: Puzzle, solutions: list[list[int]]) -> Iterator[tuple[int, list[str]]]:
    """Each repeated sequence's count and images, a character for each move. Chance knows pairs."""
    turns = Symmetry(
        puzzle, max(order for order in puzzle.symmetries if order <= MAX_ORDER)
    ).moves.permutations
    views = [["".join(map(chr, row)) for row in turns[:, solution].tolist()] for solution in solutions]
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for length in (1, 2, *_LENGTHS):
        for texts in views:
            counts[length].update(t[i : i + length] for t in texts for i in range(len(t) - length + 1))
    scores = {}
    for text, seen in (item for length in _LENGTHS for item in counts[length].items()):
        if seen >= _LEAST_REPEATS:
            steps = (counts[2][text[i : i + 2]] / counts[1][text[i]] for i in range(len(text) - 1))
            expected = counts[1][text[0]] * math.prod(steps)
            scores[text] = seen * math.log(seen / expected) - seen + expected if seen > expected else 0
    for text in sorted(scores, key=lambda text: (-scores[text], text)):
        images = sorted({"".join(map(chr, row)) for row in turns[:, list(map(ord, text))].tolist()})
        repeats = counts[len(text)][text] * len(images) // len(turns)
        if repeats >= _LEAST_REPEATS and scores[text]:
            yield repeats, images


def _formula(puzzle: Puzzle, moves: list[int], **more: Any) -> Formula:
    names = tuple(puzzle.move_names[move] for move in moves)
    return Formula(brackets=bracketed(puzzle, moves), moves=names, effect=effect_text(puzzle, moves), **more)


def formulas_text(formulas: list[Formula]) -> str:
    lines, heading = [], ""
    for formula in formulas:
        others = f", and {formula.alike - 1} more like it in other moves" * (formula.alike > 1)
        title = f"For {formula.family}{others}:" if formula.family else "The network's solutions repeat:"
        lines += [heading := title] if title != heading else []
        times = f", played {formula.repeats} times" if formula.repeats else ""
        lines.append(f"  {formula.brackets}  // {len(formula.moves)} moves{times}: {formula.effect}")
    return "\n".join(lines)
