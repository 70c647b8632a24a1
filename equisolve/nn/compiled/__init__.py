"""Fast CPU inference for a `PolicyNetwork`, through kernels compiled with numba.

Searches use this automatically. To call it yourself, check that `obstacle` returns None, and then call
`compiled_form`. The torch module remains the reference implementation.
"""

from equisolve.nn.compiled.policy import CompiledPolicy, compiled_form, obstacle

__all__ = ["CompiledPolicy", "compiled_form", "obstacle"]
