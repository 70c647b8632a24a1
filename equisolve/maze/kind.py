"""What mazes add to the library."""

from equisolve.kinds import Kind

KIND = Kind(
    commands="equisolve.maze.commands:add_commands",
)
