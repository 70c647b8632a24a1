"""What language models add to the library."""

from equisolve.kinds import Kind

KIND = Kind(
    commands="equisolve.language.commands:add_commands",
    trainable=["equisolve.language.training"],
)
