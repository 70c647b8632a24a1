"""The ``equisolve language`` commands."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from equisolve.cli.options import add_command, command_group, image_file
from equisolve.errors import InputError


def add_commands(commands: Any) -> None:
    group = command_group(commands, "language", "write puzzles as text, and ask a language model")
    _add_archive(group)
    _add_solve(group)


_COUNTS = {"cube": 5000, "sudoku": 20_000, "maze": 10_000}
_RECORD, _PARTS = "archive.json", ("train.txt", "test.txt")


def _add_archive(commands: Any) -> None:
    add = add_command(commands, "archive", _archive, "write solved puzzles as text")
    add("puzzle", choices=list(_COUNTS))
    add("--out", required=True, type=Path, metavar="DIR", help="the output folder")
    add("--count", type=int, metavar="N", help="default: 5000 cubes, 20000 Sudokus or 10000 mazes")
    add("--seed", type=int, default=0, metavar="S", help="picks the examples and the split (default: 0)")
    add("--sizes", type=int, nargs="+", metavar="N", help="of the mazes (default: 4 5)")
    add("--arrows", action="store_true", help="answer a maze with arrows alone, and not with a drawing")


def _archive(options: Namespace) -> int:
    """Write solved puzzles in the GPT-2 paper's format: duplicates removed, 80% in train.txt and 20% in
    test.txt.
    """
    if options.puzzle != "maze" and (options.sizes or options.arrows):
        raise InputError("--sizes and --arrows are for mazes")

    from equisolve.language import MazeExamples, SudokuExamples, write_archive
    from equisolve.language.paper import KociembaExamples, split_examples
    from equisolve.storage.files import header, write_json
    from equisolve.storage.folders import claim_folder

    if options.puzzle == "maze":
        source: Any = MazeExamples(options.sizes or (4, 5), drawn=not options.arrows)
    else:
        source = KociembaExamples() if options.puzzle == "cube" else SudokuExamples()
    count = _COUNTS[options.puzzle] if options.count is None else options.count
    with claim_folder(options.out, _RECORD, _PARTS):
        parts = split_examples(source, count, seed=options.seed, progress=True)
        settings = {name: vars(options)[name] for name in ("puzzle", "seed", "sizes", "arrows")}
        write_json(options.out / _RECORD, header("archive", 1) | settings | {"count": count})
        for name, examples in zip(_PARTS, parts, strict=True):
            write_archive(options.out / name, examples)
            print(f"{options.out / name}: {len(examples):,} examples")
    return 0


def _add_solve(commands: Any) -> None:
    add = add_command(commands, "solve", _solve, "ask a language model one puzzle")
    add("problem", metavar="PROBLEM", help="a cube, Sudoku or maze: whichever the model was trained on")
    add("--model", required=True, metavar="PATH", help="a model file or a run folder")
    add("--max-tokens", type=int, metavar="N", help="the longest answer (default: three times the prompt)")
    add(
        "--image",
        type=image_file,
        metavar="PATH",
        help="draw the answer step by step, to a .png, .svg or .pdf",
    )
    add("--attention", type=image_file, metavar="PATH", help="draw each head's attention over the puzzle")
    add("--token", type=int, metavar="N", help="for this token of the answer, from 0 (default: the mean)")
    add("--device", default="cpu", help="cpu (the default), cuda, cuda:N or auto")
    add("--json", action="store_true", help="print a JSON object")


def _solve(options: Namespace) -> int:
    """Ask a trained language model one puzzle, and play its answer out.

    Exit status: 0 if the answer is right, 1 if it is wrong or malformed, 2 for bad input.
    """
    from equisolve.language import LanguageModel, draw_attention, draw_steps, judge

    model = LanguageModel.load(options.model, device=options.device)
    [reply] = model.generate([options.problem], max_tokens=options.max_tokens)
    verdict = judge(model.puzzle, options.problem, reply.answer)
    solved = verdict == "solved"
    if options.json:
        result = {"status": "solved" if solved else "unsolved", "solution": reply.answer if solved else None}
        print(json.dumps(result | {"verdict": verdict, "answer": reply.answer, "tokens": len(reply.tokens)}))
    else:
        print(reply.answer if solved else f"# {verdict}: {reply.answer!r}")
    if options.image:
        draw_steps(options.image, model.puzzle, options.problem, reply.answer)
    if options.attention:
        draw_attention(options.attention, model, options.problem, reply, token=options.token)
    return 0 if solved else 1
