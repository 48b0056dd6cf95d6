"""The CPU executor: a Kernel's own CUDA source, built by the host's C++ compiler and checked as it runs."""

from pathlib import Path

from repro.execute.cpu.build import prepare
from repro.execute.cpu.compiler import missing_compiler
from repro.execute.protocol import Announce
from repro.model.kernel import Kernel
from repro.model.verdict import Observation

__all__ = ["missing_compiler", "prepare", "run"]


def run(kernel: Kernel, prepared: Path, announce: Announce) -> Observation:
    from repro.execute.cpu.running import run_program  # NumPy would slow every command's start

    return run_program(kernel, prepared, announce)
