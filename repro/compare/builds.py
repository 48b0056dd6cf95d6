"""Opening the old and the new build of TVM, so that neither can import the other's."""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path

from repro.check.harness import Harness
from repro.model.errors import HarnessError, InputError, MachineError
from repro.model.settings import Settings


@dataclass(frozen=True)
class Builds:
    old: Harness
    new: Harness

    def other_than(self, harness: Harness) -> Harness:
        return self.old if harness is self.new else self.new

    @property
    def are_one_release(self) -> bool:
        return self.old.tvm.release == self.new.tvm.release


def require_interpreters(new: str | None, old: str | None) -> None:
    """Raise HarnessError if an interpreter is missing, since that means a broken build and not bad input."""
    for name, python in (("new", new), ("old", old)):
        with _importing(name):
            Settings(tvm_python=python)


@contextlib.contextmanager
def open_builds(new: Harness, baseline_python: str | None, baseline_path: Sequence[Path]) -> Iterator[Builds]:
    """Yield both builds once each has imported TVM. If one is broken, raise a HarnessError that names it."""
    for folder in baseline_path:
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder")
    with new.with_other_tvm(baseline_python, baseline_environment(baseline_path)) as old:
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(_require_tvm, ("new", "old"), (new, old)))
        if baseline_path and not any(Path(old.tvm.folder).parent.samefile(it) for it in baseline_path):
            raise HarnessError(
                f"the old build imports {old.tvm.folder}, which is not on its path: "
                "give --baseline-path the folder that contains its tvm package"
            )
        new.start_ahead()
        new.require_executor()
        yield Builds(old, new)


def baseline_environment(path: Sequence[Path]) -> dict[str, str]:
    """Return the old build's PYTHONPATH and TVM_LIBRARY_PATH.

    The user's values belong to the new build, or a checkout would be compared with itself. If our own TVM is
    not installed but lies on PYTHONPATH, that folder and those after it are kept.
    """
    given = [os.path.abspath(it) for it in os.environ.get("PYTHONPATH", "").split(os.pathsep) if it]
    is_installed = _has_tvm([it for it in sys.path[1:] if os.path.abspath(it) not in given])
    ours = [] if is_installed else [at for at, folder in enumerate(given) if _has_tvm([folder])]
    kept = given[ours[-1] :] if ours else []
    return {"PYTHONPATH": os.pathsep.join([*map(os.path.abspath, path), *kept]), "TVM_LIBRARY_PATH": ""}


def describe_build(harness: Harness) -> dict[str, str]:
    where = {"python": harness.settings.tvm_python or sys.executable, "folder": harness.tvm.folder}
    return harness.tvm.versions() | where


def _require_tvm(name: str, harness: Harness) -> None:
    with _importing(name):
        harness.tvm.versions()
    try:
        harness.tvm.require_working()
    except MachineError as error:
        raise MachineError(f"the {name} build cannot be compared: {error}") from None


@contextlib.contextmanager
def _importing(name: str) -> Iterator[None]:
    try:
        yield
    except (HarnessError, InputError) as error:
        raise HarnessError(f"the {name} build does not import TVM: {error}") from None


def _has_tvm(folders: list[str]) -> bool:
    found = PathFinder.find_spec("tvm", folders)
    return found is not None and found.origin is not None
