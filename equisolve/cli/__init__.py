"""The `equisolve` command. A command parses, calls the library and prints; none imports torch to parse."""

from equisolve.cli.app import main
from equisolve.cli.options import command_group
from equisolve.cli.output import print_results

__all__ = ["command_group", "main", "print_results"]
