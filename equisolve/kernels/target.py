"""The processor that kernels are compiled for, and the tile sizes that suit its registers."""

import os
from dataclasses import dataclass
from functools import cached_property

import llvmlite.binding as llvm


@dataclass(frozen=True)
class Target:
    """A processor as LLVM names it. ``features`` is a list such as "+avx2,-avx512f"."""

    triple: str
    cpu: str
    features: str

    @cached_property
    def instructions(self) -> str:
        """The family of vector instructions that the kernels use."""
        has = {feature[1:]: feature[0] == "+" for feature in self.features.split(",") if feature}
        if has.get("avx512f") and has.get("avx512bw"):
            return "AVX-512"
        if has.get("avx2"):
            return "AVX2"
        return "NEON" if self.triple.startswith(("aarch64", "arm64")) else "128-bit"

    @cached_property
    def pairs_products(self) -> bool:
        """Whether it has VNNI, which multiplies two pairs of 16-bit integers as fast as one of floats."""
        return self.instructions == "AVX-512" and "+avx512vnni" in self.features

    @cached_property
    def lanes(self) -> int:
        """The float32 numbers in one vector. It holds twice as many 16-bit integers."""
        return {"AVX-512": 16, "AVX2": 8}.get(self.instructions, 4)

    @cached_property
    def product_tiles(self) -> tuple[tuple[int, int], ...]:
        """The (rows, columns) of a matrix product whose sums all stay in registers."""
        if self.instructions in ("AVX-512", "NEON"):  # 32 registers, where the others have 16
            return (8, 1), (8, 2), (8, 3), (6, 4), (4, 4), (2, 4), (4, 5)
        return (8, 1), (6, 2), (4, 3), (2, 4)

    @cached_property
    def row_tiles(self) -> tuple[tuple[int, int], ...]:
        """The same for the first layer: (table rows, vectors in each) that one input adds."""
        if self.instructions in ("AVX-512", "NEON"):
            return (12, 2), (8, 2), (16, 1)
        return (3, 4), (6, 2), (8, 1)

    def machine(self) -> llvm.TargetMachine:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        target = llvm.Target.from_triple(self.triple)
        relocation = "static" if target.name.startswith("x86") else "default"  # what LLVM's JIT can load
        return target.create_target_machine(self.cpu, self.features, opt=3, reloc=relocation, jit=True)


def _host() -> Target:
    """This processor, unless numba's own environment variables name another."""
    cpu = os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name()
    features = os.environ.get("NUMBA_CPU_FEATURES")
    if features is None:
        try:
            features = "" if cpu == "generic" else llvm.get_host_cpu_features().flatten()
        except RuntimeError:  # LLVM cannot list them on every system
            features = ""
    return Target(llvm.get_process_triple(), cpu, features)


TARGET = _host()
