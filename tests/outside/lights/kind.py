"""The entry point: ``lights = "lights.kind:KIND"`` in the group ``equisolve.kinds``."""

from pathlib import Path

from equisolve.kinds import Kind, ShippedModel

KIND = Kind(
    commands="lights.commands:add_commands",
    models=[
        ShippedModel(
            name="lights-5",
            puzzle="lights",
            metric="presses",
            minutes=0.1,
            default=True,
            folder=Path(__file__).parent,
        )
    ],
    architectures={"lights": "lights.network:LightsNetwork"},
    trainable=["lights.training"],
)
