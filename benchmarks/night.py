"""Whether a long campaign slows down or grows: its rate and memory in each fifth of its time.

python -m benchmarks.night RUN_FOLDER [--leave-free GIB] -- repro fuzz --minutes 9 --out RUN_FOLDER
"""

import argparse
import contextlib
import itertools
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.memory import MemoryWatch, process_family
from repro.fuzz.events import Ran
from repro.fuzz.journal import read_journal

_PARTS = 5
_NEIGHBOUR = """
import sys
from cupy.cuda import runtime
runtime.malloc(runtime.memGetInfo()[0] - int(sys.argv[1]))
print(runtime.memGetInfo()[0] >> 20, flush=True)
sys.stdin.read()
"""


@contextlib.contextmanager
def neighbour(leave_free: float) -> Iterator[None]:
    """Run another process that holds all of the GPU's memory but `leave_free` GiB."""
    command = [sys.executable, "-c", _NEIGHBOUR, str(int(leave_free * (1 << 30)))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        assert holder.stdout
        print(f"another process leaves {int(holder.stdout.readline()):,} MiB of the GPU free", flush=True)
        yield


def device_mebibytes(root: int) -> int:
    """Return the GPU memory of a process and its descendants; 0 if nvidia-smi sees other process ids."""
    if shutil.which("nvidia-smi") is None:
        return 0
    query = ["nvidia-smi", "--query-compute-apps=pid,used_memory", "--format=csv,noheader,nounits"]
    rows = re.findall(r"(\d+), (\d+)", subprocess.check_output(query, text=True))
    family = process_family(root)
    return sum(int(size) for pid, size in rows if int(pid) in family)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder in which the command keeps its journal")
    parser.add_argument("--leave-free", type=float, metavar="GIB")
    parser.add_argument("command", nargs="+")
    given = parser.parse_args()
    device: list[tuple[float, float]] = []
    with neighbour(given.leave_free) if given.leave_free else contextlib.nullcontext(), MemoryWatch() as host:
        started = time.monotonic()
        campaign = subprocess.Popen(given.command)
        while campaign.poll() is None:
            device.append((time.monotonic(), device_mebibytes(campaign.pid)))
            time.sleep(1)
    results = [(at, event.executed) for at, event in read_journal(given.out) if isinstance(event, Ran)]
    part = results[-1][0] / _PARTS
    print(f"exit {campaign.returncode} after {time.monotonic() - started:.0f} s")
    print(f"{len(results):,} cases in {results[-1][0]:.0f} s")
    gap = max((later - at for (at, _), (later, _) in itertools.pairwise(results)), default=0)
    print(f"the first result after {results[0][0]:.1f} s, and then at most {gap:.1f} s between two")
    print("| fifth | kernels a second | GPU MiB, median and peak | host MiB, median and peak |")
    for number in range(_PARTS):
        start, end = number * part, (number + 1) * part
        row = [str(number + 1), f"{sum(ran for at, ran in results if start < at <= end) / part:.1f}"]
        for samples in (device, host.samples):
            sizes = [size for at, size in samples if start < at - started <= end] or [0]
            row.append(f"{statistics.median(sizes):,.0f}; {max(sizes):,.0f}")
        print(f"| {' | '.join(row)} |")
    return campaign.returncode


if __name__ == "__main__":
    sys.exit(main())
