"""Reading a model's file, and seeing which models TVM's importers convert."""

import importlib
import importlib.abc
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from repro.compilers.tvm.graph.framework import Framework, Imported
from repro.compilers.tvm.ir.nodes import describe
from repro.model.errors import InputError, MachineError
from repro.model.formats import FORMATS


def allow_pytorch() -> None:
    """Make PyTorch importable again. Only for a worker that does nothing else, as CUDA may start."""
    if sys.modules.get("torch", True) is None:
        del sys.modules["torch"]


def framework_for(suffix: str) -> type[Framework]:
    module, _, name = FORMATS[suffix].framework.partition(":")
    found: type[Framework] = getattr(importlib.import_module(module), name)
    return found


def load_model(path: Path) -> Framework:
    """Load a model's file. It raises InputError if its framework cannot read it."""
    known = FORMATS[path.suffix.lower()]
    if importlib.util.find_spec(known.packages[0]) is None:
        raise MachineError(f"reading {path.name} needs {known.packages[0]}: {known.remedy}")
    importlib.import_module(known.frontend)  # first, so that a watcher never sees a half-imported module
    framework = framework_for(path.suffix.lower())
    try:
        return framework.load(path)
    except Exception as error:
        raise InputError(f"it cannot be read as {known.title}: {describe(error)[:600]}") from None


class ImportWatcher(importlib.abc.MetaPathFinder):
    """Keeps in `imported` each model that an importer converts, for the rest of the process.

    A framework takes seconds to import, so an importer is patched only once something else imports it.
    """

    def __init__(self) -> None:
        self.imported: list[Imported] = []
        self._awaited = {known.frontend: suffix for suffix, known in FORMATS.items()}
        for name in self._awaited.keys() & sys.modules.keys():
            framework_for(self._awaited.pop(name)).watch(self.imported.append)
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if (suffix := self._awaited.pop(name, None)) is None:
            return None
        spec: Any = importlib.util.find_spec(name)
        run_module = spec.loader.exec_module

        def run_and_watch(module: ModuleType) -> None:
            run_module(module)
            framework_for(suffix).watch(self.imported.append)

        spec.loader.exec_module = run_and_watch
        return spec  # type: ignore[no-any-return]
