"""Finding and calling the host's C++ compiler, for kernels and for the CPU runtime."""

import functools
import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from repro.devices.cuda.toolchain.headers import include_directories
from repro.isolate.cache import private_cache
from repro.isolate.serving import announce
from repro.model.errors import HarnessError

_PACKAGE = Path(__file__).parent
_INCLUDE, _RUNTIME = _PACKAGE / "include", _PACKAGE / "runtime"
_COMMON_FLAGS = ("-std=gnu++17", "-fPIC", "-fvisibility=hidden", "-fno-exceptions", "-fno-rtti", "-pipe")
_RUNTIME_FLAGS = (
    *("-O2", "-shared", "-fno-strict-aliasing", "-fwrapv"),
    "-U_FORTIFY_SOURCE",  # it forbids our longjmp
)
_KERNEL_FLAGS = (
    "-O0",  # an optimiser splits vector accesses and drops dead ones
    "-gdwarf-4",  # addr2line takes the wrong file name from version 5
    "-g1",
    "-w",
    "-fsanitize=thread",  # it emits a call at every access, and our runtime defines the functions
    "-fsanitize=float-cast-overflow,shift-exponent",  # likewise, where a GPU's result is not the host's
    "-fno-builtin",
    "-fno-plt",
    "-fno-stack-protector",
    "-fno-threadsafe-statics",
    "-fno-asynchronous-unwind-tables",
    "-fsigned-char",
    "-fwrapv",
    "-ffp-contract=off",
)
_GCC_FLAGS = (
    "--param=tsan-distinguish-volatile=1",
    "--param=tsan-instrument-func-entry-exit=0",
    "-fpermissive",
)
_CLANG_FLAGS = (
    *("-mllvm", "-tsan-distinguish-volatile"),
    *("-mllvm", "-tsan-instrument-func-entry-exit=0"),
    *("-mllvm", "-tsan-instrument-read-before-write"),
    "-Wl,--wrap=memcpy",  # how clang copies a vector
    "-fno-sanitize-link-runtime",
    "-Wno-c++11-narrowing",
)
_SUPPORTED = "g++ 11 or later, or clang++ 14 or later"


class Rejected(Exception):
    """The host compiler cannot build this source. The message is its first error."""


def missing_compiler() -> str | None:
    """Return advice on what to install, or None if there is a compiler."""
    if _command():
        return None
    if named := os.environ.get("CXX", "").strip():
        return f"CXX names {named!r}, which cannot be run; point it at g++ or clang++, or unset it."
    return "The CPU executor needs a C++ compiler: install g++ 11 or later (`apt install g++`)."


def compiler_command() -> list[str]:
    """Return the command that starts the compiler, or an empty list if there is none."""
    return list(_command())


def compile_kernel(source: Path, library: Path, defines: dict[str, int]) -> None:
    """Compile a rewritten kernel into a shared library. Raise Rejected for an error in the source."""
    flags = [*_COMMON_FLAGS, *_KERNEL_FLAGS, *(f"-D{name}={value}" for name, value in defines.items())]
    flags += _CLANG_FLAGS if _is_clang(_required_command()) else _GCC_FLAGS
    flags += [f"-I{folder}" for folder in (_INCLUDE, *include_directories())]
    done = _compile(*flags, "-shared", "-nostdlib", str(source), str(runtime_library()), "-o", str(library))
    if done.returncode == 0:
        _require_written(library)
        return
    error = re.search(
        r"^(\S[^\n]*?):(\d+):\d+: (?:fatal |internal compiler )?error: (.*)", done.stderr, re.MULTILINE
    )
    if error is None:  # no complaint about the source: a full disk, a signal, an unknown option
        raise HarnessError(f"the C++ compiler failed; it must be {_SUPPORTED}: {done.stderr[-600:]}")
    raise Rejected(f"line {error[2]}: {error[3]}" if error[1] == "kernel.cu" else error[3])


def runtime_library() -> Path:
    """Return the runtime's library from the user's cache, building it under a lock on first use."""
    library = private_cache() / f"cpu-runtime-{_runtime_key(_required_command())}.so"
    if library.exists():
        return library
    from filelock import FileLock

    announce("load", starting_up=True)  # the wait is not charged to the kernel
    with FileLock(library.with_suffix(".lock")):
        if not library.exists():
            unfinished = library.with_suffix(".part")
            source = str(_RUNTIME / "runtime.cpp")
            done = _compile(*_COMMON_FLAGS, *_RUNTIME_FLAGS, source, "-o", str(unfinished), "-ldl")
            if done.returncode:
                raise HarnessError(f"the C++ compiler cannot build the CPU runtime: {done.stderr[-600:]}")
            _require_written(unfinished)
            unfinished.replace(library)
    return library


def _require_written(output: Path) -> None:
    if not output.exists():
        raise HarnessError(
            f"{shlex.join(_command())} reported success and wrote no library; point CXX at {_SUPPORTED}"
        )


def _command() -> tuple[str, ...]:
    try:
        named = shlex.split(os.environ.get("CXX", ""))
    except ValueError:
        return ()
    for program, *options in [named] if named else [["g++"], ["clang++"], ["c++"]]:
        if found := shutil.which(program):
            return (found, *options)
    return ()


def _required_command() -> tuple[str, ...]:
    if advice := missing_compiler():
        raise HarnessError(advice)
    return _command()


def _compile(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [*_required_command(), *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        env={**os.environ, "LC_ALL": "C"},
    )


@functools.cache
def _is_clang(command: tuple[str, ...]) -> bool:
    return "clang" in subprocess.run([*command, "--version"], capture_output=True, text=True).stdout


@functools.cache
def _runtime_key(command: tuple[str, ...]) -> str:
    program = Path(command[0]).stat()
    identity = (command, program.st_size, program.st_mtime, platform.machine(), _COMMON_FLAGS, _RUNTIME_FLAGS)
    digest = hashlib.sha256(repr(identity).encode())
    for path in sorted([*_RUNTIME.rglob("*.*"), *_INCLUDE.iterdir()]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
