"""Cached virtual environments, one for each TVM release."""

import importlib.metadata
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from repro.isolate.cache import private_cache
from repro.model.errors import HarnessError, InputError

# Left to itself, pip would choose a later apache-tvm-ffi, with which these releases crash.
PINS = {
    "0.25": {"apache-tvm": "0.25.0.post1", "apache-tvm-ffi": "0.1.12"},
    "0.26": {"apache-tvm": "0.26.0", "apache-tvm-ffi": "0.1.14.post1"},
    "0.27": {"apache-tvm": "0.27.0.post1", "apache-tvm-ffi": "0.1.14.post1"},
}
# TVM sets no bounds on these, so they are taken from pyproject.toml, which gives the reasons.
BESIDE_TVM = ("numpy>=2,<2.6", "ml_dtypes>=0.5,<0.7")
_INSTALL_SECONDS = 1800  # a wheel of 100 MB on a slow line

T = TypeVar("T")


def parse_releases(text: str) -> list[str]:
    releases = [] if text.strip() == "none" else [name.strip() for name in text.split(",")]
    if unknown := [name for name in releases if name not in PINS]:
        known = f"--releases takes {', '.join(PINS)} or none"
        raise InputError(f"{known}, not {unknown[0][:40]!r}; give any other TVM with --tvm-python")
    return list(dict.fromkeys(releases))


def open_release(release: str, open_tvm: Callable[[str], T], say: Callable[[str], None]) -> T:
    """Call `open_tvm` with a Python that has this release, and return its result.

    `open_tvm` must raise HarnessError if that Python's TVM does not work. A cached environment that is
    missing, or that `open_tvm` refuses, is installed anew, once, and appears whole or not at all.
    Raises HarnessError if there is no working TVM after that.
    """
    pins = PINS[release]
    if all(_installed(name) == version for name, version in pins.items()):
        return open_tvm(sys.executable)
    folder = private_cache() / "tvm-{}-ffi-{}-py{}.{}".format(*pins.values(), *sys.version_info)
    python = folder / "bin" / "python"
    try:
        with FileLock(f"{folder}.lock"):  # so that no run replaces what another has just repaired
            if python.exists():  # the link dangles if the base interpreter was removed
                try:
                    return open_tvm(str(python))
                except HarnessError:
                    say(f"the TVM in {folder} does not work; installing it again")
            else:
                say(f"installing TVM {release} into {folder}, where later runs will find it")
            _replace(folder, pins)
            return open_tvm(str(python))
    except OSError as error:
        raise HarnessError(f"cannot create {folder}: {error.strerror}") from None


def _replace(folder: Path, pins: dict[str, str]) -> None:
    partial = folder.with_name(f"{folder.name}.partial")
    try:
        _create(partial, pins)
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)  # a move breaks only the console scripts, which we do not use
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _installed(distribution: str) -> str | None:
    try:
        return importlib.metadata.version(distribution)
    except importlib.metadata.PackageNotFoundError:
        return None


def _create(folder: Path, pins: dict[str, str]) -> None:
    python = str(folder / "bin" / "python")
    requirements = [*BESIDE_TVM, *(f"{name}=={version}" for name, version in pins.items())]
    _run("creating a virtual environment", sys.executable, "-I", "-m", "venv", "--clear", str(folder))
    pip = [python, "-I", "-m", "pip", "install", "--no-input", "--only-binary=:all:"]
    _run("pip install", *pip, *requirements)
    _run("importing tvm", python, "-I", "-c", "import tvm")


def _run(what: str, *command: str) -> None:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=_INSTALL_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise HarnessError(f"{what} did not finish in {_INSTALL_SECONDS} s") from None
    if done.returncode:
        lines = [line for line in (done.stdout + done.stderr).splitlines() if line.strip()]
        causes = [line for line in lines if not line.startswith("[notice]")]
        raise HarnessError(f"{what} failed: {causes[-1] if causes else f'exit status {done.returncode}'}")
