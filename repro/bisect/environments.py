"""Cached virtual environments, one for each TVM release."""

import importlib.metadata
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from repro.model.errors import HarnessError, InputError

# pip would choose a later ffi, with which these import and then crash.
PINS = {
    "0.25": {"apache-tvm": "0.25.0.post1", "apache-tvm-ffi": "0.1.12"},
    "0.26": {"apache-tvm": "0.26.0", "apache-tvm-ffi": "0.1.14.post1"},
    "0.27": {"apache-tvm": "0.27.0.post1", "apache-tvm-ffi": "0.1.14.post1"},
}
_INSTALL_SECONDS = 1800  # a wheel of 100 MB on a slow line


def parse_releases(text: str) -> list[str]:
    releases = [] if text.strip() == "none" else [name.strip() for name in text.split(",")]
    if unknown := [name for name in releases if name not in PINS]:
        raise InputError(
            f"{unknown[0][:40]!r} is not one of {', '.join(PINS)} or none; for others use --tvm-python"
        )
    return list(dict.fromkeys(releases))


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "kernel-repro").absolute()


def interpreter_for(release: str, on_install: Callable[[Path], None] = lambda folder: None) -> str:
    """A Python that has this release. The environment appears whole or not at all."""
    pins = PINS[release]
    if all(_installed(name) == version for name, version in pins.items()):
        return sys.executable
    folder = cache_folder() / "tvm-{}-ffi-{}-py{}.{}".format(*pins.values(), *sys.version_info)
    python, partial = folder / "bin" / "python", folder.with_name(f"{folder.name}.partial")
    if python.exists():  # the link dangles if the base interpreter was removed
        return str(python)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not python.exists():
                on_install(folder)
                try:
                    _create(partial, pins)
                    shutil.rmtree(folder, ignore_errors=True)
                    partial.rename(folder)  # only an environment's console scripts mind being moved
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
    except OSError as error:
        raise HarnessError(f"cannot create {folder}: {error.strerror}") from None
    return str(python)


def _installed(distribution: str) -> str | None:
    try:
        return importlib.metadata.version(distribution)
    except importlib.metadata.PackageNotFoundError:
        return None


def _create(folder: Path, pins: dict[str, str]) -> None:
    python = str(folder / "bin" / "python")
    requirements = [f"{name}=={version}" for name, version in pins.items()]
    _run("creating a virtual environment", sys.executable, "-I", "-m", "venv", "--clear", str(folder))
    _run(
        "pip install",
        python,
        "-I",
        "-m",
        "pip",
        "install",
        "--no-input",
        "--only-binary=:all:",
        *requirements,
    )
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
