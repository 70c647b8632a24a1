"""`equisolve language solve`."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "solve",
        help="ask a language model one puzzle",
        description="Ask a trained language model one puzzle, and play its answer out.",
        epilog="Exit status: 0 if the answer is right, 1 if it is wrong or malformed, 2 for bad input.",
    )
    add = parser.add_argument
    add("problem", metavar="PROBLEM", help="a cube, Sudoku or maze: whichever the model was trained on")
    add("--model", required=True, metavar="PATH", help="a model file or a run folder")
    add("--max-tokens", type=int, metavar="N", help="the longest answer (default: three times the prompt)")
    add("--image", type=Path, metavar="PATH", help="draw the answer step by step, to a .png, .svg or .pdf")
    add("--attention", type=Path, metavar="PATH", help="draw each head's attention over the puzzle")
    add("--token", type=int, metavar="N", help="for this token of the answer, from 0 (default: the mean)")
    add("--device", default="cpu", help="cpu (the default), cuda, cuda:N or auto")
    add("--json", action="store_true", help="print a JSON object")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    from equisolve.io.figures import check_image_path
    from equisolve.language import LanguageModel, draw_attention, draw_steps, judge

    for path in filter(None, (options.image, options.attention)):
        check_image_path(path)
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
