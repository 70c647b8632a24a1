"""Registers the maze commands."""

from equisolve.kinds import Kind

KIND = Kind(commands="equisolve.maze.commands:add_commands")
