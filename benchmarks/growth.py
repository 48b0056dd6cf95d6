"""Whether cost grows with the job: seven jobs, each at its usual size, and at ten times that.

python -m benchmarks.growth [NAME ...]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from repro.fuzz.events import JOURNAL_FORMAT, AnyEvent, Attributed, Joined, Ran, Started
from repro.isolate.memory import VARIABLE
from repro.model.case import Case
from repro.model.casefile import SUFFIX, encode_record
from repro.model.kernel import Buffer, Kernel, Launch
from repro.model.plan import Plan
from repro.model.record import Expectation, Record
from repro.model.verdict import Symptom
from repro.store.layout import JOURNAL

ON_THE_CPU = ["--executor", "cpu"]
MEMORY_GIB = 1  # a worker's cap for the job that outgrows any
AUTOTVM_RECORD = json.dumps(
    {
        "input": ["cuda -keys=gpu", "dense.cuda", [["TENSOR", [4, 4], "float32"]], {}],
        "config": {"index": 1, "code_hash": None, "entity": [["tile_x", "sp", [-1, 2]]]},
        "result": [[0.001], 0, 1.0, 2.0],
        "version": 0.2,
    }
)
POOL_SCRIPT = """
from tvm import s_tir, te, topi
image = te.placeholder((2, 2, 2, 2), name="image")
pooled = topi.nn.pool2d(image, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
sch = s_tir.Schedule(te.create_prim_func([image, pooled]))
loop = sch.get_loops(sch.get_sblock("pool_max"))[0]
for _ in range({pairs}):
    loop = sch.fuse(*sch.split(loop, [None, 1]))
sch.bind(loop, "threadIdx.x")
"""


@dataclass(frozen=True)
class Job:
    name: str
    unit: str
    usual: int
    write: Callable[[Path, int], list[str]]  # makes the input in a folder, and gives the command


def _raw_case(name: str, launches: int = 1, comment_lines: int = 0) -> Case:
    source = f"// {'.' * 76}\n" * comment_lines + f'extern "C" __global__ void {name}(int* a) {{ *a = 1; }}'
    kernel = Kernel(source, (Buffer("a", "output", "int32", (1,)),), (Launch(name, ("a",)),) * launches)
    return Case(kernel=kernel.expecting([np.ones(1)]))


def _write_store(store: Path, cases: int) -> list[str]:
    """Write a store in which each case is another defect, and return their signatures."""
    store.mkdir()
    expect = {"0.27": Expectation("open", {"cpu": (Symptom("wrong_result", "compare", "wrong-values"),)})}
    signatures = [f"wrong_result: wrong result, in the kernel k{number}" for number in range(cases)]
    for number, signature in enumerate(signatures):
        record = Record(_raw_case(f"k{number}"), signature, expect=expect)
        (store / f"k{number}{SUFFIX}").write_text(encode_record(record))
    return signatures


def merge(folder: Path, size: int) -> list[str]:
    _write_store(folder / "theirs", size)
    return ["merge", "theirs", "--store", "ours"]


def script(folder: Path, size: int) -> list[str]:
    healthy = POOL_SCRIPT.format(pairs=0)
    (folder / "long.py").write_text(f"{healthy}for _ in range({size}):\n    sch.get_sblock('pool_max')\n")
    return ["run", "long.py", *ON_THE_CPU]


def error_line(folder: Path, size: int) -> list[str]:
    for name, text in (
        ("a", "ValueError: Cannot convert type list to a tensor\n"),
        ("b", "Error even lane for "),
    ):
        (folder / f"{name}.log").write_text(text * (1000 * size // len(text)))
    return ["triage", "."]


def launches(folder: Path, size: int) -> list[str]:
    (folder / f"many{SUFFIX}").write_text(encode_record(Record(_raw_case("k", size, 30 * size))))
    return ["run", f"many{SUFFIX}", *ON_THE_CPU]


def resume(folder: Path, size: int) -> list[str]:
    plan = Plan(1, ("pooling",), cases=1, recheck=False)
    events: list[AnyEvent] = [
        Started(JOURNAL_FORMAT, plan, str(folder / "store"), "2026-01-01"),
        Joined("0.27", {"executor": "cpu"}),
        Ran("pooling", "pass"),
        *(Attributed(None, signature) for signature in _write_store(folder / "store", size)),
    ]
    (folder / "run").mkdir()
    (folder / "run" / JOURNAL).write_bytes(b"".join(msgspec.json.encode((0, it)) + b"\n" for it in events))
    return ["fuzz", "--resume", "--out", "run", *ON_THE_CPU]


def memory(folder: Path, size: int) -> list[str]:
    (folder / "nested.py").write_text(POOL_SCRIPT.format(pairs=size))
    return ["run", "nested.py", *ON_THE_CPU]


def damaged_files(folder: Path, size: int) -> list[str]:
    for number in range(size):
        (folder / f"{number}.log").write_text(f"{AUTOTVM_RECORD}\n{AUTOTVM_RECORD[:90]}")
    return ["triage", "."]


JOBS = (
    Job("merge", "cases", 60, merge),
    Job("script", "primitives", 190, script),
    Job("error-line", "kB of each line", 50, error_line),
    Job("launches", "launches", 400, launches),
    Job("resume", "known defects", 300, resume),
    Job("memory", "pairs", 10, memory),
    Job("damaged-files", "files", 1000, damaged_files),
)


def measure(job: Job, size: int) -> str:
    """Return the job's wall time with start-up, in words. A command that fails ends the benchmark."""
    cap = {VARIABLE: str(MEMORY_GIB)} if job.write is memory else {}
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "repro", *job.write(Path(folder), size)]
        started = time.perf_counter()
        done = subprocess.run(command, cwd=folder, env=os.environ | cap, capture_output=True, text=True)
        seconds = time.perf_counter() - started
    status, text = done.returncode, done.stdout + done.stderr
    is_capped = VARIABLE in text
    if status != 0 and not is_capped:
        raise SystemExit(f"{job.name} at {size} exited with {status}:\n{text[-2000:]}")
    return f"{seconds:.1f} s{f', stopped at {MEMORY_GIB} GiB' if is_capped else ''}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(job.name for job in JOBS))
    names = parser.parse_args().names
    if unknown := set(names) - {job.name for job in JOBS}:
        parser.error(f"no job is named {min(unknown)}")
    print("| job | usual size | time | at ten times the size |\n| --- | --- | --- | --- |")
    for job in JOBS:
        if job.name in names or not names:
            usual, large = measure(job, job.usual), measure(job, 10 * job.usual)
            print(f"| `{job.name}` | {job.usual:,} {job.unit} | {usual} | {large} |", flush=True)


if __name__ == "__main__":
    main()
