"""`equisolve cube scramble`."""

import json
from argparse import Namespace
from typing import Any

from equisolve.errors import InputError


def add_parser(commands: Any) -> None:
    summary = "print random scrambles, or uniformly random cubes"
    parser = commands.add_parser("scramble", help=summary, description=summary)
    add = parser.add_argument
    add("--count", type=int, default=1, metavar="N", help="how many (default: 1)")
    add("--length", type=int, metavar="N", help="moves in each scramble (default: 25)")
    add("--metric", choices=["qtm", "htm"], help="whether half turns are moves (default: htm)")
    add("--uniform", action="store_true", help="print the facelets of uniformly random cubes instead")
    add("--seed", type=int, metavar="S", help="repeat an earlier output")
    add("--json", action="store_true", help="print one JSON object for each cube")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    if options.uniform and (options.length is not None or options.metric):
        raise InputError("--uniform draws cubes without moves, so it takes no --length or --metric")

    from equisolve.cube import parse_cube, random_scrambles, random_states, to_facelets

    if options.uniform:
        for facelets in map(to_facelets, random_states(options.count, seed=options.seed)):
            print(json.dumps({"facelets": facelets}) if options.json else facelets)
        return 0
    length = 25 if options.length is None else options.length
    for scramble in random_scrambles(
        options.count, length, metric=options.metric or "htm", seed=options.seed
    ):
        if options.json:
            print(json.dumps({"scramble": scramble, "facelets": to_facelets(parse_cube(scramble))}))
        else:
            print(scramble)
    return 0
