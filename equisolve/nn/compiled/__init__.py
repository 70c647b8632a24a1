"""A `PolicyNetwork` as machine code for the CPU. The torch module stays the reference."""

from equisolve.nn.compiled.policy import CompiledPolicy, compiled_form, obstacle

__all__ = ["CompiledPolicy", "compiled_form", "obstacle"]
