"""The mutations themselves. They run beside TVM, once it is imported, and patch nothing else."""

import importlib

import tvm

from ..catalogue import MUTANTS

_RELEASE = "0.27"
_MODULES = {"primitive": "primitives", "pass": "passes", "codegen": "codegen", "workload": "operators"}


def apply(name: str) -> None:
    # On another release a mutation may match nothing, and would pass for one that the gate missed.
    if not tvm.__version__.startswith(f"{_RELEASE}."):
        raise RuntimeError(f"it is written for TVM {_RELEASE}, not {tvm.__version__}")
    module = importlib.import_module(f".{_MODULES[MUTANTS[name].kind]}", __name__)
    getattr(module, name.replace("-", "_"))()
