"""Sources of examples to train on: an archive, or a generator that never runs out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from equisolve import cube, maze, sudoku
from equisolve.cayley import NonCancellingWalks, seeded_generator
from equisolve.cube.puzzle import Metric, shared_cube
from equisolve.errors import InputError
from equisolve.language.archives import Example, read_archive
from equisolve.language.notations import PuzzleName
from equisolve.maze.walls import Method
from equisolve.runtime.progress import notice
from equisolve.sudoku.generator import Difficulty


class Examples:
    """Base of the sources. An example's problem is in standard form."""

    puzzle: PuzzleName

    def draw(self, count: int, seed: int, start: int = 0) -> list[Example]:
        """The examples that follow the first ``start`` of a seed's stream."""
        raise NotImplementedError

    def validation(self, count: int) -> list[Example]:
        """Fixed examples from a stream that no run's seed reaches."""
        return self.draw(count, 1 << 64)


def _seed(seed: int, start: int) -> int:
    return int(np.random.SeedSequence([seed, start]).generate_state(1, np.uint64)[0]) >> 1


class Archive(Examples):
    """An archive's examples, in a new order on each pass. Unreadable ones are reported and left out.

    Args:
        path: The archive.
        puzzle: What it holds.
        held_out: Its last examples, which only validation sees.
    """

    def __init__(self, path: str, puzzle: PuzzleName, held_out: int = 32) -> None:
        self.path, self.puzzle, self.held_out = path, puzzle, held_out

    @cached_property
    def _examples(self) -> list[Example]:
        examples = read_archive(self.path, self.puzzle)
        errors = [example.error for example in examples if example.error]
        if not 1 <= self.held_out < len(examples) - len(errors):
            first = f"; the first error is on {errors[0]}" if errors else ""
            found = f"{len(examples) - len(errors)} examples in {self.path}"
            raise InputError(f"cannot hold out {self.held_out} of the {found}{first}")
        if errors:
            notice(f"note: {len(errors):,} examples of {self.path} are left out; the first is on {errors[0]}")
        return [example for example in examples if not example.error]

    def draw(self, count: int, seed: int, start: int = 0) -> list[Example]:
        size = len(self._examples) - self.held_out
        passes = range(start // size, (start + count) // size + 1)
        order = np.concatenate([np.random.default_rng([seed, number]).permutation(size) for number in passes])
        return [self._examples[index] for index in order[start % size :][:count]]

    def validation(self, count: int) -> list[Example]:
        return self._examples[-self.held_out :][:count]


@dataclass
class CubeExamples(Examples):
    """States of non-cancelling walks, each with the walk undone as its answer.

    Args:
        length: Moves in each walk. Every depth up to it is as likely.
        metric: Whether a half turn is one move.
    """

    puzzle = "cube"
    length: int = 5
    metric: Metric = "htm"

    def draw(self, count: int, seed: int, start: int = 0) -> list[Example]:
        rules, generator = shared_cube(self.metric), seeded_generator(_seed(seed, start))
        batch = NonCancellingWalks(self.length)(rules, count * self.length, generator)
        states, moves = batch.states.numpy(), batch.moves.tolist()
        firsts = self.length * np.arange(count)
        lasts = firsts + (start + np.arange(count)) % self.length
        return [
            Example(
                cube.to_facelets(states[last]),
                " ".join(rules.move_names[m] for m in moves[first : last + 1][::-1]),
            )
            for first, last in zip(firsts, lasts, strict=True)
        ]


@dataclass
class SudokuExamples(Examples):
    """Puzzles from `equisolve.sudoku.generate`, with their solutions.

    Args:
        difficulty: The paper's are "easy".
        clues: Exactly this many clues.
    """

    puzzle = "sudoku"
    difficulty: Difficulty | None = "easy"
    clues: int | None = None

    def draw(self, count: int, seed: int, start: int = 0) -> list[Example]:
        made = sudoku.generate(count, difficulty=self.difficulty, clues=self.clues, seed=seed, start=start)
        return [
            Example(sudoku.to_line(puzzle).replace(".", "0"), sudoku.to_line(solution))
            for puzzle, solution in zip(made.puzzles, made.solutions, strict=True)
        ]


@dataclass
class MazeExamples(Examples):
    """Mazes from `equisolve.maze.generate`, solved by search. Small mazes are few, so they repeat.

    Args:
        sizes: Cells a side, taken in turn.
        loops: Further walls taken out of each.
        method: The search that gives the answers.
        drawn: The answer is the whole maze again with its path, as in the paper, and not the arrows alone.
    """

    puzzle = "maze"
    sizes: Sequence[int] = (4, 5)
    loops: int = 0
    method: Method = "bfs"
    drawn: bool = True

    def draw(self, count: int, seed: int, start: int = 0) -> list[Example]:
        if not self.sizes:
            raise InputError("mazes need at least one size")
        examples = []
        for number in range(start, start + count):
            size = self.sizes[number % len(self.sizes)]
            [problem] = maze.generate(size=size, loops=self.loops, seed=_seed(seed, number))
            found = maze.solve(problem, method=self.method)
            answer = str(found.drawing if self.drawn else found.solution)
            examples.append(Example(problem.replace("\n", "/"), answer.replace("\n", "/")))
        return examples
