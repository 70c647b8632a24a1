"""Registers the commands and the training task of language models."""

from equisolve.kinds import Kind

KIND = Kind(commands="equisolve.language.commands:add_commands", trainable=["equisolve.language.training"])
