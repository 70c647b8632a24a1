"""Registers Block Sudoku's commands, shipped model and training task."""

from equisolve.kinds import Kind, ShippedModel

KIND = Kind(
    commands="equisolve.blocks.commands:add_commands",
    models=[ShippedModel(name="blocks-evaluator", puzzle="blocks", minutes=12, default=True)],
    trainable=["equisolve.blocks.training"],
)
