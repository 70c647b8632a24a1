"""An answer played out step by step, as an image."""

from itertools import takewhile
from pathlib import Path

from equisolve import cube
from equisolve.drawing.figures import save_figure, titled_panels
from equisolve.language.alphabets import PuzzleName, alphabet_of, judge
from equisolve.maze.solver import read_answer
from equisolve.maze.text import parse_maze, to_text
from equisolve.maze.walls import walk
from equisolve.puzzles.notation.pictures import MAX_STEPS
from equisolve.runtime.paths import PathLike
from equisolve.sudoku import draw_text

_MAX_PANELS = 30


def draw_steps(path: PathLike, puzzle: PuzzleName, problem: str, answer: str) -> None:
    """Draw an answer, right or wrong, step by step to a .png, .svg, .pdf or .jpg file.

    A cube is shown after each move, a Sudoku after each row, and a maze after each arrow. The drawing stops
    at the first symbol that cannot be played, and long answers are shortened.
    """
    alphabet = alphabet_of(puzzle)
    problem = alphabet.standard(problem)
    if puzzle == "cube":
        moves = takewhile(alphabet.vocabulary.__contains__, answer.split()[:MAX_STEPS])
        cube.draw_image(path, problem, " ".join(moves))
        return
    if puzzle == "sudoku":
        digits = "".join(takewhile(alphabet.vocabulary.__contains__, alphabet.split(answer)))[:81]
        steps = sorted({*range(0, len(digits), 9), len(digits)})
        texts = [draw_text(digits[:step] + problem[step:]) for step in steps]
    else:
        walls = parse_maze(problem)[0]
        arrows = read_answer(walls, answer) or []
        last = len(walk(walls, arrows)) - 1
        steps = sorted({*range(0, last, 1 + last // _MAX_PANELS), last})
        texts = [to_text(walls, arrows[:step]) for step in steps]
    lines = texts[0].splitlines()
    size = min(9, 300 / len(lines[0]))
    width, height = size * len(lines[0]) / 115 + 0.3, size * len(lines) / 58 + 0.7
    figure, panels = titled_panels([f"step {step}" for step in steps], across=5, width=width, height=height)
    figure.suptitle(judge(puzzle, problem, answer))
    for axes, text in zip(panels, texts, strict=True):
        axes.text(0.5, 1, text, family="monospace", size=size, ha="center", va="top", in_layout=False)
        axes.set_axis_off()
    save_figure(figure, Path(path))
