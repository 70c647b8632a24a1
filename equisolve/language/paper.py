"""The data sets of Noever and Burdick's GPT-2 paper, made anew."""

from functools import cache

import numpy as np

from equisolve.cube import apply_moves, random_scrambles
from equisolve.cube.two_phase import Kociemba
from equisolve.errors import InputError
from equisolve.language import Example, Examples
from equisolve.runtime.progress import progress_bar

MAX_COUNT = 1_000_000


class KociembaExamples(Examples):
    """The paper's cubes: scrambles of 1 to 5 moves, with Kociemba's solutions, which may be longer."""

    puzzle = "cube"

    def __init__(self) -> None:
        self._solve = cache(Kociemba().solve)

    def draw(self, count: int, seed: int, start: int = 0) -> list[Example]:
        cubes = (
            apply_moves(random_scrambles(1, 1 + number % 5, seed=seed << 64 | number)[0], "")
            for number in range(start, start + count)
        )
        return [Example(cube, self._solve(cube)) for cube in cubes]


def split_examples(
    source: Examples, count: int, *, seed: int = 0, progress: bool = False
) -> tuple[list[Example], list[Example]]:
    """Draw examples, remove those that repeat a problem, and split the rest at random, 80 to 20."""
    if not 1 <= count <= MAX_COUNT or seed < 0:
        raise InputError(f"need a count from 1 to {MAX_COUNT:,} and a seed ≥ 0, not {count} and {seed}")
    distinct: dict[str, Example] = {}
    with progress_bar("examples", count, show=progress, unit=" examples", delay=1) as bar:
        for start in range(0, count, 100):
            drawn = source.draw(min(100, count - start), seed, start)
            distinct |= {example.problem: example for example in drawn}
            bar.update(len(drawn))
    examples = list(distinct.values())
    shuffled = [examples[index] for index in np.random.default_rng(seed).permutation(len(examples))]
    return shuffled[len(shuffled) // 5 :], shuffled[: len(shuffled) // 5]
