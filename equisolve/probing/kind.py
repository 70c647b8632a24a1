"""Registers `equisolve probe`."""

from equisolve.kinds import Kind

KIND = Kind(commands="equisolve.probing.commands:add_commands")
