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
    add_control_options,
    add_network_options,
    add_search_options,
    command_group,
    control_options,
    given_input,
    import_quickly,
    search_options,
    solve_given,
)
from equisolve.cli.output import print_results
from equisolve.errors import InputError
from equisolve.kinds import registered
from equisolve.puzzles.command_options import METHODS, add_puzzle, result_line, unasked
from equisolve.puzzles.formulas.commands import add_formulas, add_shorten, add_submit

if TYPE_CHECKING:
    from equisolve.puzzles import Result


def add_commands(commands: Any) -> None:
    group = command_group(
        commands, "puzzle", "solve, learn or describe other cubes, the megaminx, or any puzzle"
    )
    for add in (_add_solve, _add_learn, add_formulas, add_shorten, add_submit, _add_info, _add_scramble):
        add(group)


def _add_solve(commands: Any) -> None:
    parser = commands.add_parser(
        "solve",
        help="solve states of any permutation puzzle",
        description="Solve states with networks, tables or formulas. Every answer is replayed first.",
        epilog=EXIT_STATUS_HELP,
    )
    add = parser.add_argument
    add("scramble", nargs="*", metavar="SCRAMBLE", help="moves, or the colour at each position")
    add_puzzle(parser, required=False)
    chains = ", ".join(registered("chains"))
    add("--chain", metavar="NAME|FILE", help=f"solve by stages: {chains}, or a chain file")
    add("--file", metavar="F", help="a file of states: text, CSV, TSV, JSON or .scr; - is standard input")
    add(
        "--model",
        metavar="NAME|PATH",
        action="append",
        help="a folder of `puzzle learn`, a shipped model, a model file or a run folder; with --chain, "
        "repeat it for each stage",
    )
    add(
        "--method",
        choices=METHODS,
        help="network: networks, stages and tables. formulas: 3-cycles, which need no training. auto: "
        "formulas where the others fail; the default, unless you choose a model, a chain or a search",
    )
    add_search_options(parser)
    add("--max-moves", type=int, metavar="N", help="give up after so many steps (default: 60; greedy, 100)")
    add(
        "--goal",
        metavar="GOAL",
        help="reach another state, or a mask: the solved colours with a dot for those to ignore",
    )
    add_control_options(parser)
    add("--image", type=Path, metavar="PATH", help="draw each step of one input to a .png, .svg or .pdf")
    add_network_options(parser, "scramble")
    parser.set_defaults(run=_solve)


def _solve(options: Namespace) -> int:
    text = given_input(options, options.scramble, "a scramble")
    if options.puzzle is None and options.chain is None and not options.model:
        raise InputError("name the puzzle with --puzzle, or a chain of stages with --chain")

    if options.image and text is None:
        raise InputError("--image draws one input, so give it on the command line")
    if options.link and options.goal is not None:
        raise InputError("--link shows whole solutions; for a goal on the 3×3×3, use cube solve")

    import_quickly("equisolve.puzzles.solver")
    from equisolve.drawing.figures import check_image_path
    from equisolve.puzzles import Solver
    from equisolve.puzzles.notation.pictures import picture_of
    from equisolve.puzzles.notation.viewer import cube_size, draw_image, twizzle_link

    if options.image:
        check_image_path(options.image)
    settings = search_options(options) | control_options(options)
    settings |= {"max_moves": options.max_moves, "method": options.method}
    models = options.model if options.chain else options.model and options.model[-1]
    solver = Solver(options.puzzle, models, chain=options.chain, **settings)
    size = cube_size(solver.puzzle) if options.link else 0
    if options.image:
        picture_of(solver.puzzle)

    def link(result: Result) -> str:
        return twizzle_link(size, None, result.solution or "")

    def draw(_: int, result: Result) -> None:
        if options.image and text and result.status != "invalid":
            draw_image(options.image, solver.puzzle, text, result.solution or "")

    results = solve_given(solver, options, text, goal=options.goal)
    return print_results(
        options, results, result_line, after=draw, hidden=unasked(options), link=link if size else None
    )


def _add_learn(commands: Any) -> None:
    parser = commands.add_parser(
        "learn",
        help="choose stages for any puzzle, and train a solver",
        description="Learn a solver from a puzzle's moves alone. Run it again on the same folder to resume, "
        "to train for longer, or to train an edited chain.yaml. Options of `equisolve train`, such as "
        "--trainer.devices 2 or --wandb.mode online, go to every stage's training.",
        epilog="Exit status: 0 if it solves its trial states, 1 if a stage is weak, 2 after an error.",
    )
    add_puzzle(parser, required=False)
    add = parser.add_argument
    add("--minutes", type=float, default=5, metavar="M", help="the time budget (default: 5)")
    add("--out", type=Path, metavar="DIR", help="the solver's folder (default: runs/ and the puzzle's name)")
    add("--chain", metavar="NAME|FILE", help="train this chain, and do not choose one")
    add("--dense", action="store_true", help="share no weights over symmetries, for comparison")
    add("--json", action="store_true", help="print the solver's record as JSON")
    parser.set_defaults(run=_learn, overrides=[])


def _learn(options: Namespace) -> int:
    if (source := options.puzzle or options.chain or options.out) is None:
        raise InputError("name the puzzle with --puzzle, or an earlier run's folder with --out")
    import_quickly("equisolve.puzzles.learning.learner")
    from equisolve.puzzles import learn
    from equisolve.puzzles.learning.folder import as_document
    from equisolve.puzzles.learning.report import solver_text

    name = str(source).removeprefix(f"{Path(str(source).partition(':')[0]).parent}/")
    out = options.out or Path("runs", re.sub(r"[^\w.-]+", "-", name))
    given = {key: getattr(options, key) for key in ("minutes", "chain", "dense")}
    solver = learn(options.puzzle, out=out, settings=options.overrides, progress=True, **given)
    print(json.dumps({"folder": str(out), **as_document(solver)}) if options.json else solver_text(solver))
    return int(solver.solved != 1)


def _add_info(commands: Any) -> None:
    summary = "derive a puzzle's pieces, states and symmetries from its moves"
    parser = commands.add_parser("info", help=summary, description=summary)
    add = parser.add_argument
    add("state", nargs="*", metavar="STATE", help="also say whether moves can solve this state")
    add_puzzle(parser)
    add("--json", action="store_true", help="print one JSON object for each puzzle")
    parser.set_defaults(run=_info)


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


def _add_scramble(commands: Any) -> None:
    summary = "print uniformly random states, as the colour at each position"
    parser = commands.add_parser("scramble", help=summary, description=summary)
    add_puzzle(parser)
    add = parser.add_argument
    add("--count", type=int, default=1, metavar="N", help="how many (default: 1)")
    add("--seed", type=int, metavar="S", help="repeat an earlier output")
    add("--json", action="store_true", help="print one JSON object for each state")
    parser.set_defaults(run=_scramble)


def _scramble(options: Namespace) -> int:
    import_quickly("equisolve.puzzles.definitions.named")
    from equisolve.puzzles import load_puzzle
    from equisolve.puzzles.definitions.sampling import draw_states
    from equisolve.puzzles.notation.text import state_text
    from equisolve.runtime.progress import progress_bar

    puzzle = load_puzzle(options.puzzle)
    states = draw_states(puzzle, options.count, options.seed)
    with progress_bar("drawing", options.count, show=not sys.stdout.isatty(), unit=" states", delay=2) as bar:
        for state in states:
            text = state_text(puzzle, state)
            print(json.dumps({"facelets": text}) if options.json else text)
            bar.update()
    return 0
