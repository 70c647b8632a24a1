"""Sources of examples to train on: an archive, or a generator that never runs out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from equisolve import cube, maze, sudoku
from equisolve.cayley import NonCancellingWalks, seeded_generator
from equisolve.cube.puzzle import Metric, shared_cube
from equisolve.errors import InputError
from equisolve.language.alphabets import PuzzleName
from equisolve.language.archives import Example, read_archive
from equisolve.maze.walls import Traversal
from equisolve.runtime.progress import notice
from equisolve.sudoku.generation.puzzles import Difficulty


class Examples:
    """The base class of sources of training examples. A subclass sets ``puzzle`` and implements `draw`.

    Attributes:
        puzzle: The kind of puzzle, which is "cube", "sudoku" or "maze".
    """

    puzzle: PuzzleName

    def draw(self, count: int, seed: int, start: int = 0) -> list[Example]:
        """Return ``count`` examples of the seed's endless, repeatable stream, from the position ``start``."""
        raise NotImplementedError

    def validation(self, count: int) -> list[Example]:
        """Return up to ``count`` fixed examples, by default of a seed that no training run uses."""
        return self.draw(count, 1 << 64)


def _seed(seed: int, start: int) -> int:
    return int(np.random.SeedSequence([seed, start]).generate_state(1, np.uint64)[0]) >> 1


class Archive(Examples):
    """The examples of a text archive, shuffled anew for each epoch.

    Examples that cannot be read are reported and left out.

    Args:
        path: The archive file, in the format of `write_archive`.
        puzzle: The kind of puzzle that it holds: "cube", "sudoku" or "maze".
        held_out: The number of examples at the end of the file that are kept for validation.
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
    """Scrambled cubes, each with the inverse of its scramble as the answer.

    Scrambles are random walks whose moves do not cancel.

    Args:
        length: The most moves in a scramble. Every length from 1 up to it is equally frequent.
        metric: "htm" to count a half turn as one move, or "qtm" for quarter turns only.
    """

    puzzle = "cube"
    length: int = 5
    metric: Metric = "htm"

    def draw(self, count: int, seed: int, start: int = 0) -> list[Example]:
        rules, generator = shared_cube(self.metric), seeded_generator(_seed(seed, start))
        batch = NonCancellingWalks(self.length)(rules, count * self.length, generator)
        states, moves = batch.states.numpy(), batch.moves.tolist()
        examples = []
        for number in range(count):
            first = number * self.length
            last = first + (start + number) % self.length
            answer = " ".join(rules.move_names[move] for move in reversed(moves[first : last + 1]))
            examples.append(Example(cube.to_facelets(states[last]), answer))
        return examples


@dataclass
class SudokuExamples(Examples):
    """Puzzles from `equisolve.sudoku.generate`, each with its solution as the answer.

    Args:
        difficulty: "easy", "minimal" or "hard". Those of Noever and Burdick's paper are easy.
        clues: The exact number of clues in each puzzle.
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
    """Mazes from `equisolve.maze.generate`, solved by search. There are few small mazes, so those repeat.

    Args:
        sizes: The side lengths in cells, which are used in turn.
        loops: The number of extra walls removed from each maze, each of which makes a loop.
        method: The search that finds the answers, "bfs" for breadth-first or "dfs" for depth-first.
        drawn: Answer with the whole maze and its path, as Noever and Burdick do, rather than the arrows
            alone.

    Example:
        >>> MazeExamples(sizes=[2], drawn=False).draw(1, seed=0)[0].answer in (">> vv", "vv >>")
        True
    """

    puzzle = "maze"
    sizes: Sequence[int] = (4, 5)
    loops: int = 0
    method: Traversal = "bfs"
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
