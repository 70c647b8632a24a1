"""Small puzzles, independent references, and classes that test configs name."""

import io
import os
import runpy
import signal
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from itertools import product
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from lightning.pytorch import Callback
from torch import nn

from equisolve.cayley import Found, NonCancellingWalks, Puzzle, Search
from equisolve.cube import parse_cube, random_scrambles
from equisolve.puzzles import CustomPuzzle
from equisolve.symmetry import Action, Group

ROOT = Path(__file__).parents[1]
NARROW = "{class_path: equisolve.cayley.Beam, init_args: {width: 2, table_depth: 1, max_moves: 8}}"
SOLVED = "".join(face * 9 for face in "URFDLB")
SUPERFLIP = "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2"

OTHER_GROUPS = {  # with irreps that are not real
    "C3 in space": Group.from_generators([np.roll(np.eye(3), 1, axis=0)]),
    "A4": Action.from_generators([[1, 2, 0, 3], [1, 0, 3, 2]]).group,
    "C7:C3": Action.from_generators([(np.arange(7) + 1) % 7, 2 * np.arange(7) % 7]).group,
    "Q8 x S3": Action.from_generators(
        [
            [1, 2, 3, 0, 5, 6, 7, 4, 8, 9, 10],
            [4, 7, 6, 5, 2, 1, 0, 3, 8, 9, 10],
            [*range(8), 9, 10, 8],
            [*range(8), 9, 8, 10],
        ]
    ).group,
}


def torus():
    """A 3×3 board whose rows and columns slide round. Its four corners look alike, as do its four sides."""
    cells = [(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)]
    moves = {}
    for line in (-1, 0, 1):
        for step in (1, -1):
            moves[f"row{line}{step:+}"] = [
                cells.index(((x + step + 1) % 3 - 1 if y == line else x, y)) for x, y in cells
            ]
            moves[f"col{line}{step:+}"] = [
                cells.index((x, (y + step + 1) % 3 - 1 if x == line else y)) for x, y in cells
            ]
    square = Group.from_generators([[[0, -1, 0], [1, 0, 0], [0, 0, 1]], np.diag([-1, 1, 1])])
    images = [[cells.index(tuple((m[:2, :2] @ cell).round())) for cell in cells] for m in square.matrices]
    return Puzzle(
        "torus",
        moves,
        colours=[abs(x) + abs(y) for x, y in cells],
        symmetries=[Action(square, np.array(images))],
    )


def necklace():
    """Five beads whose neighbours swap. Any rotation of the ring counts as solved."""
    moves = {
        f"swap{i}": [(i + 1) % 5 if j == i else i if j == (i + 1) % 5 else j for j in range(5)]
        for i in range(5)
    }
    mirror = Action(Group.from_generators([np.diag([-1, 1, 1])]), np.array([range(5), [0, 4, 3, 2, 1]]))
    return Puzzle("necklace", moves, goals=[np.roll(range(5), k) for k in range(1, 5)], symmetries=[mirror])


def relabelled(puzzle, seed):
    """The same moves and goal with shuffled positions and new names, and nothing else declared."""
    random = np.random.default_rng(seed)
    image = random.permutation(puzzle.size)
    moves = image[puzzle.moves[random.permutation(len(puzzle.moves))][:, np.argsort(image)]]
    goal = [f"c{colour}" for colour in puzzle.colours[np.argsort(image)]]
    return CustomPuzzle("relabelled", {f"g{i}x": m for i, m in enumerate(moves)}, goal=goal, pieces="auto")


def appearance(puzzle, state):
    return tuple(puzzle.colours[np.argsort(puzzle.permutation(np.asarray(state)))])


def exact_distances(puzzle):
    """Breadth-first search over colourings, in plain Python."""
    distances = {appearance(puzzle, goal): 0 for goal in puzzle.goals}
    queue = list(distances)
    for colours in queue:
        for move in puzzle.moves:
            child = tuple(colours[source] for source in np.argsort(move))
            if child not in distances:
                distances[child] = distances[colours] + 1
                queue.append(child)
    return distances


def scrambled(count, length):
    return np.array([parse_cube(text) for text in random_scrambles(count, length, metric="qtm", seed=0)])


@contextmanager
def threads(count):
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def randomise(module):
    """Float64, with no zero bias to hide behind."""
    module = module.double()
    for parameter in module.parameters():
        nn.init.normal_(parameter, std=0.3)
    return module


class Indifferent(nn.Module):
    """A network with no parameters and no opinion. It counts the states that it sees."""

    def __init__(self, puzzle):
        super().__init__()
        self.moves, self.seen = len(puzzle.moves), 0

    def forward(self, states):
        self.seen += len(states)
        return torch.zeros(len(states), self.moves)


class TwoMoves(Search):
    """Tries every path of one or two moves."""

    def run(self, job):
        puzzle, [state] = job.puzzle, job.states
        paths = (path for length in (1, 2) for path in product(range(len(puzzle.moves)), repeat=length))
        return [Found(next((path for path in paths if puzzle.is_solved(puzzle.play(state, path))), None))]


class DropoutNetwork(nn.Module):
    def __init__(self, puzzle, width: int = 8):
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(len(puzzle.pieces), width), nn.Dropout(), nn.Linear(width, len(puzzle.moves))
        )

    def forward(self, states):
        return self.body(states / 50)


class RecordedWalks(NonCancellingWalks):
    """Appends each batch's labels to a file for this rank."""

    def __init__(self, folder: str):
        super().__init__()
        self.folder = Path(folder)

    def __call__(self, puzzle, size, generator):
        batch = super().__call__(puzzle, size, generator)
        with (self.folder / f"data{os.environ.get('LOCAL_RANK', 0)}.txt").open("a") as file:
            print(batch.moves.tolist(), file=file)
        return batch


class Script(Callback):
    """Makes things happen at given steps, and records each rank's final weights."""

    def __init__(
        self,
        terminate: list[int] = (),
        kill_in_save: int = -1,
        poison: int = -1,
        end_wandb: int = -1,
        weights: str = "",
        interrupt_twice: int = -1,
    ):
        self.terminate, self.kill_in_save, self.poison, self.weights = (
            terminate,
            kill_in_save,
            poison,
            weights,
        )

        self.end_wandb, self.interrupt_twice = end_wandb, interrupt_twice

    def on_train_batch_start(self, trainer, task, *_):
        step = trainer.global_step
        if self.terminate and step == self.terminate[trainer.global_rank]:
            os.kill(os.getpid(), signal.SIGTERM)
        if step == self.interrupt_twice:
            signal.raise_signal(signal.SIGINT)
            signal.raise_signal(signal.SIGINT)
        if step == self.end_wandb:
            helpers = [child for child in psutil.Process().children() if "wandb" in child.name()]
            assert helpers
            for helper in helpers:
                helper.terminate()
            psutil.wait_procs(helpers, timeout=30)
        if step == self.kill_in_save:
            os.fsync = self.die_half_way
        if step == self.poison:
            next(task.parameters()).data.fill_(torch.nan)

    def on_exception(self, trainer, *_):
        if self.terminate and trainer.global_step == self.terminate[trainer.global_rank]:
            # The other rank's signal stopped the run first, so this one arrives on the way out.
            os.kill(os.getpid(), signal.SIGTERM)

    @staticmethod
    def die_half_way(descriptor):
        os.ftruncate(descriptor, 1000)
        os.kill(os.getpid(), signal.SIGKILL)

    def on_train_end(self, trainer, task):
        if self.weights:
            torch.save(task.network.state_dict(), Path(self.weights) / f"weights{trainer.global_rank}.pt")
            facts = {"seed": task.seed, "broadcasts_buffers": trainer.strategy.model.broadcast_buffers}
            torch.save(facts, Path(self.weights) / f"facts{trainer.global_rank}.pt")


def tiny(folder, *overrides):
    """Arguments for a run of eight small steps."""
    return [
        f"--config={ROOT / 'tests/data/tiny.yaml'}",
        f"--trainer.default_root_dir={folder}",
        *map(str, overrides),
    ]


def script(**events):
    return [
        "--trainer.callbacks+=tests.helpers.Script",
        *(f"--trainer.callbacks.{k}={v}" for k, v in events.items()),
    ]


def same_weights(first, second):
    return first.keys() == second.keys() and all(torch.equal(first[name], second[name]) for name in first)


def run_script(script, *words, cwd):
    """In this process, which spares each script the imports."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
        patch.chdir(cwd)
        patch.syspath_prepend(ROOT / "experiments")
        patch.setattr(sys, "argv", [script, *words])
        try:
            runpy.run_path(str(ROOT / "experiments" / script), run_name="__main__")
        except SystemExit as stop:
            status = stop.code
    return subprocess.CompletedProcess(script, status, out.getvalue(), err.getvalue())
