"""The text of a mutant's `sitecustomize`: it waits for `import tvm`, and mutates before that returns.

Python only prints an error in `sitecustomize` and goes on, so all that can fail happens during the import.
"""

import importlib
import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_PACKAGE = "_tvm_mutants"


class _MutatingFinder:
    """Finds tvm wherever the other finders would."""

    def __init__(self, mutant: str, package_folder: str) -> None:
        self._mutant, self._package_folder = mutant, package_folder

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "tvm":
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec: Any = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec is None or spec.loader is None:
            return None
        run_tvm = spec.loader.exec_module

        def run_and_mutate(module: ModuleType) -> None:
            run_tvm(module)
            if module.__name__ == "tvm":
                self._mutate()

        spec.loader.exec_module = run_and_mutate
        return spec  # type: ignore[no-any-return]

    def _mutate(self) -> None:
        try:
            _load(importlib.util.spec_from_file_location(_PACKAGE, f"{self._package_folder}/__init__.py"))
            importlib.import_module(f"{_PACKAGE}.damage").apply(self._mutant)
        except Exception as error:
            raise ImportError(f"the mutant {self._mutant} cannot be applied: {error!r}") from error


def _load(spec: Any) -> None:
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])


def install(mutant: str, package_folder: str) -> None:
    """Watch for tvm, then run the `sitecustomize` that this one hides, if any."""
    sys.meta_path.insert(0, _MutatingFinder(mutant, package_folder))
    last = max(at for at, folder in enumerate(sys.path) if folder == os.path.dirname(__file__))
    if hidden := PathFinder.find_spec("sitecustomize", sys.path[last + 1 :]):
        _load(hidden)
