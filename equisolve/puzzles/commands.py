"""`equisolve puzzle`."""

from __future__ import annotations

import json
import re
import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from equisolve.cli.options import (
    EXIT_STATUS_HELP,
    Add,
    add_command,
    add_control_options,
    add_metric_option,
    add_network_options,
    add_search_options,
    add_worker_options,
    command_group,
    given_input,
    image_file,
    import_quickly,
    solve_given,
    solver_options,
)
from equisolve.cli.output import cost_remarks, print_results, unasked
from equisolve.errors import InputError
from equisolve.kinds import registered

if TYPE_CHECKING:
    from equisolve.puzzles import Result


def add_commands(commands: Any) -> None:
    group = command_group(
        commands, "puzzle", "solve, learn or describe other cubes, the megaminx, or any puzzle"
    )
    for add in (
        _add_solve,
        _add_learn,
        _add_formulas,
        _add_shorten,
        _add_submit,
        _add_info,
        _add_growth,
        _add_scramble,
    ):
        add(group)


def _add_puzzle(add: Add, *, required: bool = True) -> None:
    names = [*registered("puzzles"), *(f"{family}:N" for family in registered("families"))]
    add(
        "--puzzle",
        metavar="NAME|FILE",
        required=required,
        help=f"{', '.join(names)}, module.function:N, or a definition: our YAML, .tws, KPuzzle, GAP, "
        "CayleyPy's JSON, or Kaggle's puzzle_info. FILE:NAME chooses one from a file of several",
    )


def _add_solve(commands: Any) -> None:
    add = add_command(
        commands, "solve", _solve, "solve states of any permutation puzzle", epilog=EXIT_STATUS_HELP
    )
    add("scramble", nargs="*", metavar="SCRAMBLE", help="moves, or the colour at each position")
    _add_puzzle(add, required=False)
    add("--file", metavar="F", help="a file of states: text, CSV, TSV, JSON or .scr; - is standard input")
    _add_solver_options(add)
    add_metric_option(add, "qtm")
    add(
        "--goal",
        metavar="GOAL",
        help="reach another state, or a mask: the solved colours with a dot for those to ignore",
    )
    add_control_options(add)
    add(
        "--image", type=image_file, metavar="PATH", help="draw each step of one input to a .png, .svg or .pdf"
    )
    add_network_options(add, "scramble")


def _add_solver_options(add: Add) -> None:
    chains = ", ".join(registered("chains"))
    add("--chain", metavar="NAME|FILE", help=f"solve by stages: {chains}, or a chain file")
    add(
        "--model",
        metavar="NAME|PATH",
        action="append",
        help="a folder of `puzzle learn`, a shipped model, a model file, a run folder, hf:OWNER/NAME, or "
        "pairs for the pair heuristic; with --chain, repeat it for each stage",
    )
    add(
        "--method",
        help="network: networks, stages and tables. pairs: the pair heuristic and formulas, which need no "
        "training. formulas: those alone. auto: pairs where the others fail; the default, unless you choose "
        "a model file, a chain or a search",
    )
    add_search_options(add)
    add("--max-moves", type=int, metavar="N", help="give up after so many steps (default: by the puzzle)")


def _solver_options(options: Namespace) -> dict[str, Any]:
    models = options.model if options.chain else options.model and options.model[-1]
    given = {key: getattr(options, key) for key in ("chain", "max_moves", "method")}
    return solver_options(options) | given | {"model": models}


def _solve(options: Namespace) -> int:
    """Solve states with networks, tables or formulas. Every answer is replayed first."""
    text = given_input(options, options.scramble, "a scramble")
    if options.puzzle is None and options.chain is None and not options.model:
        raise InputError("name the puzzle with --puzzle, or a chain of stages with --chain")

    if options.image and text is None:
        raise InputError("--image draws one input, so give it on the command line")
    if options.link and options.goal is not None:
        raise InputError("--link shows whole solutions; for a goal on the 3×3×3, use cube solve")

    import_quickly("equisolve.puzzles.solver")
    from equisolve.puzzles import Solver
    from equisolve.puzzles.notation.pictures import picture_of
    from equisolve.puzzles.notation.viewer import cube_size, draw_image, twizzle_link

    solver = Solver(options.puzzle, **_solver_options(options))
    cube = solver.models.serving(solver.puzzle) if options.metric else solver.puzzle
    size = cube_size(cube) if options.link else 0
    if options.image:
        picture_of(solver.puzzle)

    def link(result: Result) -> str:
        return twizzle_link(size, None, result.solution or "")

    def draw(_: int, result: Result) -> None:
        if options.image and text and result.status != "invalid":
            draw_image(options.image, solver.puzzle, text, result.solution or "")

    results = solve_given(solver, options, text, goal=options.goal)
    return print_results(
        options, results, _line, after=draw, hidden=unasked(options), link=link if size else None
    )


def _line(result: Result) -> str:
    if result.error:
        return f"// {result.status}: {result.error}"
    first, *more = str(result.method).split("+")
    work = {"table": "from a table", "formulas": "by formulas", "shortening": "after shortening"}.get(first)
    work = (
        work or f"{result.nodes:,} nodes" + " of the pair heuristic" * (first == "pairs")
    ) + " and then formulas" * len(more)
    effort = f"{result.moves} move{'s' * (result.moves != 1)}, {work}, {result.seconds:.2f} s"
    effort = next(cost_remarks(result)) + effort + (f", reaching {result.goal}" if result.goal else "")
    listed = list(zip(result.solutions or (), cost_remarks(result), strict=False))
    others = (f"\n{other}  // {cost}{len(other.split())} moves" for other, cost in listed[1:])
    return f"{result.solution}  // {effort}{''.join(others)}" if result.moves else "// already solved"


def _add_learn(commands: Any) -> None:
    add = add_command(
        commands, "learn", _learn, "choose stages for any puzzle, and train a solver", overrides=[]
    )
    _add_puzzle(add, required=False)
    add("--minutes", type=float, default=5, metavar="M", help="the time budget (default: 5)")
    add("--out", type=Path, metavar="DIR", help="the solver's folder (default: runs/ and the puzzle's name)")
    add("--chain", metavar="NAME|FILE", help="train this chain, and do not choose one")
    add("--dense", action="store_true", help="share no weights over symmetries, for comparison")
    add("--json", action="store_true", help="print the solver's record as JSON")
    add_worker_options(add, "stages")
    add("--merge", nargs="+", default=(), metavar="DIR", help="take the models that shards have trained")


def _learn(options: Namespace) -> int:
    """Learn a solver from a puzzle's moves alone. Run it again on the same folder to resume, to train for
    longer, or to train an edited chain.yaml. Options of `equisolve train`, such as --trainer.devices 2 or
    --wandb.mode online, go to every stage's training.

    Exit status: 0 if it solves its trial states or is a shard, 1 if not, 2 after an error.
    """
    if (source := options.puzzle or options.chain or options.out) is None:
        raise InputError("name the puzzle with --puzzle, or an earlier run's folder with --out")
    import_quickly("equisolve.puzzles.learning.learner")
    from equisolve.puzzles import learn
    from equisolve.puzzles.learning.folder import as_document
    from equisolve.puzzles.learning.report import solver_text

    name = str(source).removeprefix(f"{Path(str(source).partition(':')[0]).parent}/")
    out = options.out or Path("runs", re.sub(r"[^\w.-]+", "-", name))
    given = {key: getattr(options, key) for key in ("minutes", "chain", "dense", "shard", "merge")}
    solver = learn(options.puzzle, out=out, settings=options.overrides, progress=True, **given)
    print(json.dumps({"folder": str(out), **as_document(solver)}) if options.json else solver_text(solver))
    return int(solver.solved != 1 and not options.shard)


def _add_formulas(commands: Any) -> None:
    add = add_command(
        commands,
        "formulas",
        _formulas,
        "list short sequences that cycle three pieces, or twist two, and leave the rest",
    )
    _add_puzzle(add)
    add("--count", type=int, default=3, metavar="N", help="how many for each kind of piece (default: 3)")
    add(
        "--model",
        metavar="NAME|PATH",
        nargs="?",
        const="",
        help="also list what this network's solutions repeat; without a name, the shipped one's",
    )
    add(
        "--states",
        type=int,
        default=200,
        metavar="N",
        help="random states that it solves for that (default: 200)",
    )
    add(
        "--image",
        type=image_file,
        metavar="PATH",
        help="draw them to a .png, .svg or .pdf; for the built-in twisty puzzles",
    )
    add("--json", action="store_true", help="print one JSON object for each")


def _formulas(options: Namespace) -> int:
    """List short sequences that cycle three pieces, or twist two, and leave the rest. [A, B] is A B A' B',
    and [A: B] is A B A'.
    """
    import_quickly("equisolve.puzzles.formulas.listing")
    from equisolve.puzzles import find_formulas, load_puzzle, repeated_sequences
    from equisolve.puzzles.formulas.listing import formulas_text
    from equisolve.puzzles.formulas.writing import draw_sequences
    from equisolve.runtime.progress import notice

    found = find_formulas(puzzle := load_puzzle(options.puzzle), options.count, progress=True)
    if not found:
        notice(f"note: no pieces of {puzzle.name} have all their 3-cycles, so a stabiliser chain is used")
    if options.model is not None:
        found += repeated_sequences(
            puzzle, options.model or None, options.count, states=options.states, progress=True
        )
    if found:
        print("\n".join(json.dumps(asdict(one)) for one in found) if options.json else formulas_text(found))
    if found and options.image:
        draw_sequences(options.image, puzzle, [(one.brackets, puzzle.indices(one.moves)) for one in found])
    return 0


def _add_shorten(commands: Any) -> None:
    add = add_command(commands, "shorten", _shorten, "make a solution shorter, whichever tool it came from")
    add(
        "solution",
        nargs="*",
        metavar="MOVES",
        help="the solution; put -- before it if it begins with a minus",
    )
    _add_puzzle(add)
    add("--file", metavar="F", help="a solution on each line, or in a column named solution, moves or path")
    add(
        "--model",
        metavar="NAME|PATH",
        help="the model that solves stretches again (default: the shipped one)",
    )
    add("--seconds", type=float, default=5, metavar="S", help="the time for each solution (default: 5)")
    add("--json", action="store_true", help="print one JSON object for each solution")


def _shorten(options: Namespace) -> int:
    """Make a solution shorter, whichever tool it came from. The answer solves the same state, and is never
    longer.
    """
    text = given_input(options, options.solution, "a solution")
    import_quickly("equisolve.puzzles.solver")
    from equisolve.puzzles import Solver

    solver = Solver(options.puzzle, options.model, seconds=options.seconds)
    results = solver.shorten_file(options.file, progress=True) if text is None else [solver.shorten(text)]
    return print_results(options, results, _line)


def _add_submit(commands: Any) -> None:
    add = add_command(
        commands, "submit", _submit, "solve a Kaggle competition's folder, and write its submission file"
    )
    add(
        "folder",
        type=Path,
        metavar="DIR",
        help="has puzzle_info.csv and puzzles.csv, or puzzle_info.json and test.csv, or pancakes in test.csv",
    )
    add("--out", type=Path, default="submission.csv", metavar="F", help="the file (default: submission.csv)")
    add(
        "--minutes",
        type=float,
        metavar="M",
        help="the time for all rows (default: one quick attempt at each)",
    )
    add("--rows", metavar="IDS", help="solve only these ids, such as 0-99,150")
    add(
        "--merge",
        nargs="+",
        default=(),
        metavar="F",
        help="first take the shorter rows of other submission files",
    )
    add(
        "--reference",
        metavar="F",
        help="others' solutions or lengths; the minutes go where we are furthest behind",
    )
    _add_solver_options(add)
    add("--moves", metavar="MOVES", help='use only these moves, with their inverses and powers, as in "R U"')
    add("--seed", type=int, metavar="S", help="picks among equally good formulas")
    add_network_options(add, "row")


def _submit(options: Namespace) -> int:
    """Solve Santa 2023's puzzles, or those of a CayleyPy competition such as the megaminx, and write the
    submission file. Nothing is uploaded. Run it again to resume, or to improve the file.

    Exit status: 0 if the file has every chosen row, 1 if not, 2 after an error.
    """
    import_quickly("equisolve.puzzles.kaggle.submissions")
    from equisolve.puzzles.kaggle.submissions import submit, totals_text

    given = {key: getattr(options, key) for key in ("minutes", "seed", "rows", "shard", "merge", "reference")}
    rows = submit(options.folder, options.out, progress=True, **given, **_solver_options(options))
    print("\n".join(json.dumps(asdict(row)) for row in rows) if options.json else totals_text(rows))
    return int(any(row.moves is None for row in rows))


def _add_info(commands: Any) -> None:
    add = add_command(
        commands, "info", _info, "derive a puzzle's pieces, states and symmetries from its moves"
    )
    add("state", nargs="*", metavar="STATE", help="also say whether moves can solve this state")
    _add_puzzle(add)
    add("--json", action="store_true", help="print one JSON object for each puzzle")


def _info(options: Namespace) -> int:
    import_quickly("equisolve.puzzles.definitions.info")
    from equisolve.puzzles import describe, is_reachable, load_puzzle, parse_state
    from equisolve.puzzles.definitions.info import info_text
    from equisolve.puzzles.definitions.named import choices
    from equisolve.runtime.progress import notice

    status = 0
    for source in ({} if options.state else choices(options.puzzle)).values() or [options.puzzle]:
        try:
            puzzle = load_puzzle(source)
        except InputError as error:
            if source == options.puzzle:
                raise
            notice(f"error: {error}")
            status = 2
            continue
        asked = {}
        if options.state:
            asked["reachable"] = is_reachable(puzzle, parse_state(puzzle, " ".join(options.state)))
        info = describe(puzzle)
        if options.json:
            exact = {"order": info.order and str(info.order), "states": info.states and str(info.states)}
            print(json.dumps(asdict(info) | exact | asked), flush=True)
        else:
            answers = {True: "yes", False: "no", None: "not worked out"}
            lines = [f"  {key:<14}{answers[found]}" for key, found in asked.items()]
            print(info_text(info), *lines, sep="\n", flush=True)
    return status


def _add_growth(commands: Any) -> None:
    add = add_command(commands, "growth", _growth, "count the states at each distance from the goal")
    _add_puzzle(add)
    add("--depth", type=int, metavar="D", help="stop at this distance (default: find every state)")
    add(
        "--antipodes",
        type=int,
        metavar="N",
        help="the most farthest states to list (default: 5; in JSON, 1,000)",
    )
    add("--image", type=image_file, metavar="PATH", help="plot the counts to a .png, .svg or .pdf")
    add("--json", action="store_true", help="print one JSON object")


def _growth(options: Namespace) -> int:
    """Count the states at each distance from the goal, and find the diameter and the farthest states."""
    import_quickly("equisolve.puzzles.definitions.growth")
    from equisolve.drawing.figures import save_figure
    from equisolve.puzzles.definitions.growth import growth, growth_text

    usual = 1000 if options.json else 5
    listed = usual if options.antipodes is None else options.antipodes
    found = growth(options.puzzle, options.depth, antipodes=listed, progress=True)
    print(json.dumps(asdict(found)) if options.json else growth_text(found))
    if options.image:
        save_figure(found.plot(), options.image)
    return 0


def _add_scramble(commands: Any) -> None:
    add = add_command(
        commands, "scramble", _scramble, "print uniformly random states, as the colour at each position"
    )
    _add_puzzle(add)
    add_metric_option(add, "qtm; the states are the same in each")
    add("--count", type=int, default=1, metavar="N", help="how many (default: 1)")
    add("--seed", type=int, metavar="S", help="repeat an earlier output")
    add("--json", action="store_true", help="print one JSON object for each state")


def _scramble(options: Namespace) -> int:
    import_quickly("equisolve.puzzles.definitions.named")
    from equisolve.puzzles import load_puzzle
    from equisolve.puzzles.definitions.sampling import draw_states
    from equisolve.puzzles.notation.text import state_text
    from equisolve.puzzles.variants.metrics import in_metric
    from equisolve.runtime.progress import progress_bar

    puzzle = load_puzzle(options.puzzle)
    in_metric(puzzle, options.metric)
    states = draw_states(puzzle, options.count, options.seed)
    with progress_bar("drawing", options.count, show=not sys.stdout.isatty(), unit=" states", delay=2) as bar:
        for state in states:
            text = state_text(puzzle, state)
            print(json.dumps({"facelets": text}) if options.json else text)
            bar.update()
    return 0
