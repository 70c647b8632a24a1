"""The `equisolve` command. Each module parses, calls the library and prints; none imports torch to parse."""

from equisolve.cli.app import main

__all__ = ["main"]
