"""Triage's time and memory on a large MetaSchedule log, and its start-up on a pasted error.

python benchmarks/triage.py [--megabytes 1000]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# A real failed trial: its traceback, module and trace. The log repeats it between trials that succeed.
SAMPLE = ROOT / "tests/triage/fixtures/work-0.27/logs/task_0_main.log"
SUCCESS = (
    "2025-01-01 00:00:00 [INFO] [task_scheduler.cc:144] [Task #0: main] Trial #{}: "
    "GFLOPs: 13.1947. Time: 15576.6330 us. Best GFLOPs: 13.1947\n"
)
SUCCESSES_PER_FAILURE = 20


def write_log(path: Path, size: int) -> None:
    sample = SAMPLE.read_text()
    head, _, rest = sample[sample.rindex("\n", 0, sample.index("Trial #2")) + 1 :].partition("Trial #2")
    trial = 0
    with path.open("w") as log:
        while log.tell() < size:
            log.write("".join(SUCCESS.format(trial + n + 1) for n in range(SUCCESSES_PER_FAILURE)))
            trial += SUCCESSES_PER_FAILURE + 1
            log.write(f"{head}Trial #{trial}{rest}")


def measure(label: str, path: Path) -> None:
    started = time.perf_counter()
    command = [sys.executable, "-m", "repro", "triage", str(path)]
    process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
    assert process.stdout is not None
    totals = process.stdout.read().rstrip().rpartition("\n")[2]
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"triage exited with {process.returncode}")
    wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"{label:>14}: {wall:6.2f} s wall, {cpu:6.2f} s CPU, {usage.ru_maxrss / 1000:4.0f} MB  | {totals}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    megabytes = parser.parse_args().megabytes
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "tuning.log"
        log.write_text("RuntimeError: CUDA error: misaligned address\n")
        measure("a pasted error", log)
        for size in (megabytes // 10, megabytes):
            write_log(log, size * 1_000_000)
            measure(f"{size} MB", log)


if __name__ == "__main__":
    main()
