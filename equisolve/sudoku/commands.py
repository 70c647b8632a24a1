"""The ``equisolve sudoku`` commands."""

from __future__ import annotations

import json
import secrets
import shutil
import sys
from argparse import Namespace
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from equisolve.cli.options import (
    EXIT_STATUS_HELP,
    Add,
    add_command,
    add_drawing_options,
    add_network_options,
    command_group,
    given_input,
    image_file,
    network_class,
    solve_given,
)
from equisolve.cli.output import image_path, print_results, show
from equisolve.errors import InputError

if TYPE_CHECKING:
    from equisolve.sudoku import Count, Minimized, Result


def add_commands(commands: Any) -> None:
    summary = "solve, count, generate and minimise Sudoku puzzles, and play Unsolve"
    group = command_group(commands, "sudoku", summary)
    for add in (_add_solve, _add_count, _add_generate, _add_minimize, _add_unavoidable, _add_unsolve):
        add(group)


_SHAPES = "a size such as 16x16, x (diagonal), jigsaw, latin, samurai, or a file of regions"


def _add_puzzles(add: Add) -> None:
    add("puzzle", nargs="*", metavar="PUZZLE", help="the cells in reading order, with . or 0 for a blank")
    add("--file", metavar="F", help="a text, CSV or JSON file of puzzles; - is standard input")
    add("--shape", help=f"{_SHAPES}; a jigsaw's regions follow its clues (default: a plain grid of any size)")


def _add_solve(commands: Any) -> None:
    add = add_command(
        commands, "solve", _solve, "solve puzzles with a trained network", epilog=EXIT_STATUS_HELP
    )
    _add_puzzles(add)
    add(
        "--model",
        metavar="NAME|PATH",
        help="sudoku-cover (the default), another of `equisolve models`, exact, a model file or a run folder",
    )
    add(
        "--steps",
        type=int,
        metavar="N",
        help="the most network evaluations for a puzzle (default: 65536, or no limit with --seconds)",
    )
    add("--seconds", type=float, metavar="S", help="the most time for each puzzle, loading aside")
    add("--attempts", type=int, metavar="N", help="with 1 the network works alone, and never guesses")
    add("--seed", type=int, default=0, metavar="S", help="of the network's noise and guesses (default: 0)")
    add_network_options(add, "puzzle")
    add_drawing_options(add, "puzzle", "the network's confidence as it works")


def _solve(options: Namespace) -> int:
    """Solve puzzles with a trained network. Every answer is checked before it is printed."""
    text = given_input(options, options.puzzle, "a puzzle")

    from equisolve.sudoku import Solver, draw_image, draw_text

    solver = Solver(
        options.model,
        steps=options.steps,
        attempts=options.attempts,
        seed=options.seed,
        record=bool(options.draw or options.image) and options.model != "exact",
        device=options.device,
        network=network_class(options),
        shape=options.shape,
        seconds=options.seconds,
    )
    results = solve_given(solver, options, text)

    def draw(number: int, result: Result) -> None:
        if result.puzzle and options.draw:
            show(options, partial(draw_text, result))
        if result.puzzle and options.image:
            draw_image(image_path(options, number), result)

    return print_results(options, results, _line, after=draw, hidden=["frames", "shape"], flush=False)


def _line(result: Result) -> str:
    """The digits, then a comment: so the output reads as a file of grids."""
    notes = ["the puzzle has several solutions"] if result.unique is False else []
    if result.status != "solved":
        return f"# {result.status}: " + "; ".join([str(result.error), *notes])
    if result.steps:
        notes.append("1 step" if result.steps == 1 else f"{result.steps:,} steps")
        if result.guesses is not None:
            notes[-1] += f", {result.guesses or 'no'} {'guesses' if result.guesses > 1 else 'guess'}"
    return f"{result.solution}  # {'; '.join(notes)}" if notes else str(result.solution)


def _add_count(commands: Any) -> None:
    add = add_command(commands, "count", _count, "count each puzzle's solutions")
    _add_puzzles(add)
    add("--limit", type=int, default=10_000, metavar="N", help="stop at this many solutions (default: 10000)")
    add("--json", action="store_true", help="print one JSON object for each puzzle")


def _count(options: Namespace) -> int:
    """Count each puzzle's solutions with the exact solver. --json also gives the first.

    Exit status: 0 if all have a solution, 1 if counting gave up, 2 if any is invalid.
    """
    text = given_input(options, options.puzzle, "a puzzle")

    from equisolve.sudoku import count, count_file

    if text is None:
        counts = count_file(options.file, limit=options.limit, progress=True, shape=options.shape)
        return print_results(options, counts, _count_line, flush=False)
    found = count(text, limit=options.limit, shape=options.shape)
    return print_results(options, [found], _count_line, refused=found.count is None)


def _count_line(result: Count) -> str:
    if result.count is None or result.status == "unsolved":
        return f"# {result.status}: {result.error}"
    note = "or more" if result.capped else result.error
    return f"{result.count}  # {note}" if note else str(result.count)


BATCH, SHAPED_BATCH = 256, 8


def _add_generate(commands: Any) -> None:
    add = add_command(commands, "generate", _generate, "print puzzles that have one solution")
    add("--count", type=int, default=1, metavar="N", help="how many (default: 1)")
    add(
        "--difficulty",
        choices=["easy", "minimal", "hard"],
        help="easy: singles solve it; minimal (the default): no clue can go; hard: also needs guessing",
    )
    add("--clues", type=int, metavar="N", help="exactly this many clues, from 21 on a plain 9x9")
    add("--shape", help=f"{_SHAPES} (default: 9x9)")
    add("--seed", type=int, metavar="S", help="repeat an earlier output")
    add("--json", action="store_true", help="print one JSON object for each puzzle, with its solution")


def _generate(options: Namespace) -> int:
    from equisolve.runtime.progress import progress_bar
    from equisolve.sudoku import generate
    from equisolve.sudoku.generation.puzzles import check_settings
    from equisolve.sudoku.reading.shapes import choose_shape

    seed = secrets.randbits(64) if options.seed is None else options.seed
    shape = choose_shape(options.shape)
    check_settings(options.count, options.difficulty, options.clues, seed, shape)
    batch = BATCH if options.shape is None else SHAPED_BATCH
    with progress_bar("generating", options.count, unit=" puzzles", delay=2) as bar:
        for start in range(0, options.count, batch):
            size = min(batch, options.count - start)
            made = generate(
                size, difficulty=options.difficulty, clues=options.clues, seed=seed, start=start, shape=shape
            )
            bar.clear()
            for (puzzle, solution), clues in zip(made.lines(), made.puzzles > 0, strict=True):
                row = {"puzzle": puzzle, "solution": solution, "clues": int(clues.sum())}
                print(json.dumps(row) if options.json else puzzle)
            bar.update(size)
    return 0


def _add_minimize(commands: Any) -> None:
    add = add_command(commands, "minimize", _minimize, "remove as many clues as possible")
    add("grid", nargs="*", metavar="GRID", help="a full grid, or a puzzle whose clues may only be removed")
    add("--file", metavar="F", help="a text, CSV or JSON file of them; - is standard input")
    add("--seconds", type=float, default=10.0, metavar="S", help="the time for each grid (default: 10)")
    add(
        "--strategy",
        choices=["walk", "random", "seeded", "greedy"],
        default="walk",
        help="walk is the default, and the others are baselines",
    )
    add("--seed", type=int, default=0, metavar="S", help="of the search (default: 0)")
    add("--json", action="store_true", help="print one JSON object for each grid")


def _minimize(options: Namespace) -> int:
    """Find the fewest clues that keep one solution. Ctrl-C prints the best so far.

    Exit status: 0, or 2 if any input is invalid, or 130 if Ctrl-C cut a file short.
    """
    text = given_input(options, options.grid, "a grid")

    from equisolve.sudoku import minimize, minimize_file

    settings = {name: getattr(options, name) for name in ("seconds", "strategy", "seed")}
    if text is not None:
        return print_results(options, [minimize(text, progress=True, **settings)], _minimized_line)

    def stop(_: int, result: Minimized) -> None:
        if result.interrupted:
            raise KeyboardInterrupt

    return print_results(
        options, minimize_file(options.file, progress=True, **settings), _minimized_line, after=stop
    )


def _minimized_line(result: Minimized) -> str:
    if result.error:
        return f"# invalid: {result.error}"
    return f"{result.puzzle}  # {result.clues} clues, {'optimal' if result.optimal else 'the fewest found'}"


def _add_unavoidable(commands: Any) -> None:
    add = add_command(
        commands, "unavoidable", _unavoidable, "list and draw a grid's minimal unavoidable sets"
    )
    add("grid", nargs="+", metavar="GRID", help="a full grid, or a puzzle with one solution")
    add("--max-size", type=int, default=12, metavar="N", help="the most cells in a set (default: 12)")
    add("--json", action="store_true", help="print one JSON object for each set, with its other solution")
    add("--draw", action="store_true", help="draw the smallest sets in the terminal")
    add("--image", type=image_file, metavar="PATH", help="draw them to a .png, .svg or .pdf")
    add("--first", type=int, default=12, metavar="N", help="how many sets to draw (default: 12)")


def _unavoidable(options: Namespace) -> int:
    """List the minimal sets of cells in which every puzzle of a grid needs a clue."""
    from equisolve.sudoku import draw_sets_image, draw_sets_text, unavoidable_sets
    from equisolve.sudoku.board.shapes import CLASSIC

    if options.first < 1:
        raise InputError(f"--first must be at least 1, not {options.first}")
    sets = unavoidable_sets(" ".join(options.grid), max_size=options.max_size, progress=True)
    for found in sets:
        print(json.dumps(vars(found)) if options.json else " ".join(map(CLASSIC._cell_name, found.cells)))
    if not sets:
        print(f"the grid has no unavoidable set of up to {options.max_size} cells", file=sys.stderr)
    elif options.draw:
        drawn = draw_sets_text(sets[: options.first], width=shutil.get_terminal_size().columns)
        print(drawn, file=sys.stderr if options.json else sys.stdout)
    if sets and options.image:
        draw_sets_image(options.image, sets[: options.first])
    return 0


def _add_unsolve(commands: Any) -> None:
    add = add_command(commands, "unsolve", _unsolve, "play Unsolve in a browser")
    add(
        "--puzzles",
        metavar="F",
        help="puzzles with few clues, as the games' targets (default: 16 of 18 clues)",
    )
    add(
        "--port", type=int, metavar="N", help="the port on 127.0.0.1; 0 is any (default: 8917, if it is free)"
    )


def _unsolve(options: Namespace) -> int:
    """Serve the game on this machine: remove clues for as long as the solution stays unique."""
    from equisolve.sudoku.unsolve import Game, Server

    with Server(Game(options.puzzles), options.port) as server, suppress(KeyboardInterrupt):
        print("Open this address in a browser. Ctrl-C ends the game.", file=sys.stderr)
        print(server.url, flush=True)
        server.serve_forever()
    return 0
