"""Regressions of TVM 0.27, made at run time with no rebuild, for measuring what a gate catches.

They are tests of the gate: never findings, and never stored in suites/. Importing this does not import tvm.

Imports inside the package are relative, because a mutant's interpreter loads it by its path, under another
name. `damage/` runs there, and needs only the standard library and tvm.
"""

from .catalogue import MUTANTS, Mutant
from .interpreter import interpreter_for

__all__ = ["MUTANTS", "Mutant", "interpreter_for"]
