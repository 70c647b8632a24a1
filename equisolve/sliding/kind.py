"""Registers the sliding puzzles' commands and models."""

from equisolve.kinds import Kind, ShippedModel

KIND = Kind(
    commands="equisolve.sliding.commands:add_commands",
    models=[
        ShippedModel(name="sliding-15", puzzle="15-puzzle", metric="moves", minutes=20, default=True),
        ShippedModel(name="sliding-24", puzzle="24-puzzle", metric="moves", minutes=10, default=True),
    ],
    trainable=["equisolve.sliding.puzzle", "equisolve.sliding.walks"],
)
