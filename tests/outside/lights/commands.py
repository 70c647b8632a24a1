"""`equisolve lights`. Every command imports this module, so torch waits until it is needed."""

from equisolve.cli import command_group, print_results


def add_commands(commands):
    parser = command_group(commands, "lights", "put out rows of lights").add_parser("solve")
    parser.add_argument("--file", required=True)
    parser.add_argument("--model")
    parser.add_argument("--json", action="store_true")
    parser.set_defaults(run=_solve)


def _solve(options):
    from lights.network import LightsSolver

    results = LightsSolver(options.model).solve_file(options.file)
    return print_results(options, results, lambda result: result.error or result.solution)
