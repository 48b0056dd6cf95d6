"""Finding compute-sanitizer and running its checks."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec

from repro.execute.sanitizer.reading import read_output
from repro.model.kernel import Kernel
from repro.model.verdict import Evidence, Observation

_OPTIONS = {
    # Padding keeps an overrun from landing in the next allocation, where it would be valid.
    "memcheck": ("--padding=65536", "--print-limit=64"),
    # Only single hazards come with their values, and those that change nothing are only `info`.
    "racecheck": (
        "--racecheck-report=hazard",
        "--racecheck-detect-level=info",
        "--print-level=info",
        "--print-limit=20000",
    ),
}


def available() -> bool:
    return _program() is not None


def sanitize(kernel: Kernel, image: Path, checks: Iterable[str] = tuple(_OPTIONS)) -> Observation:
    """`image` is a cubin with line information. A pass says nothing of the kernel's output."""
    for check in checks:
        if check == "racecheck" and "__shared__" not in kernel.source:
            continue  # it looks at nothing else
        try:
            seen = read_output(output_of(check, kernel, image), kernel)
        except OSError as error:
            return Observation("not_checked", evidence=Evidence(f"compute-sanitizer did not start: {error}"))
        if seen.outcome != "pass":
            return seen
    return Observation("pass")


def output_of(check: str, kernel: Kernel, image: Path) -> str:
    described = image.with_suffix(".sanitizer.json")
    described.write_bytes(msgspec.json.encode(kernel))
    launcher = [sys.executable, "-m", "repro.execute.sanitizer.launcher", str(described), str(image)]
    done = subprocess.run(
        [
            _program() or "compute-sanitizer",
            f"--tool={check}",
            "--show-backtrace=device",
            *_OPTIONS[check],
            *launcher,
        ],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        # The package may be a bare checkout.
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
    )
    return done.stdout + done.stderr


def _program() -> str | None:
    toolkits = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda"]
    folders = [*os.get_exec_path(), *(f"{toolkit}/bin" for toolkit in toolkits if toolkit)]
    return shutil.which("compute-sanitizer", path=os.pathsep.join(folders))
