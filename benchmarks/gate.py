"""How well each gate catches mutants of TVM, and how often it is red on stock TVM.

    python -m benchmarks.gate FOLDER [--gate NAME]... [--mutant NAME]... [--lookalikes]
                                     [--parallel N] [--no-stock]

Every run is the command that a user types. Its files stay in FOLDER, and a run that is there is not repeated.
A campaign catches a mutant only if it calls a defect with the mutant's culprit new, and not for a surge.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from benchmarks.mutants import MUTANTS, Mutant, interpreter_for
from repro.fuzz.events import Stored
from repro.fuzz.journal import has_journal, read_journal
from repro.store import DEFAULT_STORE, HEALTHY

Result = dict[str, Any]
_SEED = 1  # for the mutants. The corpus was chosen with 0
_STOCK_SEEDS = (1, 2, 3, 4, 5)


class _Run(NamedTuple):
    python: str
    seed: int
    jobs: int
    cases: int
    out: Path
    until: Mutant | None = None  # a campaign is interrupted once it has stored a new defect of this culprit


def _compare(run: _Run) -> Result:
    status, summary = _repro("compare", run)
    return {
        "status": status,
        "causes": [entry["cause"] for entry in summary.get("regressions", ())],
        "failing": summary.get("results", {}).get("regression"),
        "cases": summary.get("cases"),
    }


def _fuzz(run: _Run) -> Result:
    store = shutil.copytree(DEFAULT_STORE, run.out / "store")  # a mutant's defects never enter the real one
    status, summary = _repro("fuzz", run, "--fail-on-new", "--store", str(store))
    new = [it for it in summary.get("findings", ()) if it["status"] == "new"]
    return {
        "status": status,
        "causes": [it["cause"] for it in new if not (it["surge"] or it["returned"])],
        "surges": sum(bool(it["surge"]) for it in new),
    }


def _pytest(run: _Run) -> Result:
    """Run the healthy corpus. It catches a mutant only if a case ran and failed."""
    junit = run.out / "junit.xml"
    options = "-x", f"--tvm-python={run.python}", f"--junitxml={junit}"
    status = _run_module("pytest", HEALTHY, *options).returncode
    failures = (failure.text or "" for failure in ElementTree.parse(junit).iter("failure"))
    is_caught = any(not text.startswith("the harness failed") for text in failures)
    return {"status": 1 if is_caught else 3 if status else 0, "causes": []}


def _repro(command: str, run: _Run, *options: str) -> tuple[int, Result]:
    common = "--tvm-python", run.python, "--cases", run.cases, "--seed", run.seed, "--jobs", run.jobs
    words = sys.executable, "-m", "repro", command, *common, "--out", run.out / "run", "--json", *options
    with open(run.out / "stdout", "wb") as stdout, open(run.out / "stderr", "wb") as stderr:
        process = subprocess.Popen(list(map(str, words)), stdout=stdout, stderr=stderr)
        while run.until and process.poll() is None and not _has_found(run.out / "run", run.until):
            time.sleep(2)
        if run.until:
            process.send_signal(signal.SIGINT)
        status = process.wait()
    return status, json.loads((run.out / ("run/summary.json" if run.until else "stdout")).read_text())


def _has_found(folder: Path, mutant: Mutant) -> bool:
    events = (event for _, event in read_journal(folder)) if has_journal(folder) else ()
    causes = (it.cause for it in events if isinstance(it, Stored) and it.is_new)
    return any(cause and (cause.kind, cause.name) == (mutant.kind, mutant.culprit) for cause in causes)


def _run_module(*words: object) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([sys.executable, "-m", *map(str, words)], capture_output=True, check=False)


_GATES: dict[str, Callable[[_Run], Result]] = {
    "compare": _compare,
    "pytest": _pytest,
    "fuzz": _fuzz,
}


def _result(gate: str, run: _Run) -> Result:
    kept = run.out / "result.json"
    if not kept.exists():
        shutil.rmtree(run.out, ignore_errors=True)
        run.out.mkdir(parents=True)
        started = time.monotonic()
        result = _GATES[gate](run)
        kept.write_text(json.dumps(result | {"seconds": round(time.monotonic() - started)}))
    found: Result = json.loads(kept.read_text())
    causes = ", ".join(cause["name"] if cause else "no cause" for cause in found["causes"])
    remark = f"{found['failing']} of {found['cases']} fail" if "failing" in found else ""
    remark = f"{found['surges']} by a surge" if found.get("surges") else remark
    ended = f"exit {found['status']}{found['seconds']:>5} s"
    print(f"{gate:<8}{run.out.name:<34}{ended}  {remark:<17}{causes}", flush=True)
    return found


def _names_culprit(cause: Result | None, mutant: Mutant) -> bool:
    return cause is not None and (cause["kind"], cause["name"]) == (mutant.kind, mutant.culprit)


def _is_caught(gate: str, result: Result, mutant: Mutant) -> bool:
    is_named = any(_names_culprit(cause, mutant) for cause in result["causes"])
    return is_named if gate == "fuzz" else result["status"] == 1


def _measure(gate: str, mutants: list[Mutant], seeds: tuple[int, ...], asked: argparse.Namespace) -> str:
    """Run the gate on the mutants, and on stock TVM with those seeds. Return the totals as a sentence."""
    folder, parallel = asked.folder.absolute(), asked.parallel
    jobs = max(len(os.sched_getaffinity(0)) // parallel, 1)

    def of_mutant(mutant: Mutant) -> Result:
        python = str(interpreter_for(mutant.name, folder / "mutants"))
        until = mutant if asked.stop_early and gate == "fuzz" else None
        return _result(gate, _Run(python, _SEED, jobs, asked.cases, folder / gate / mutant.name, until))

    def of_stock(seed: int) -> Result:
        return _result(gate, _Run(sys.executable, seed, jobs, asked.cases, folder / gate / f"stock-{seed}"))

    with ThreadPoolExecutor(parallel) as pool:
        stock = pool.map(of_stock, seeds)
        results = list(zip(pool.map(of_mutant, mutants), mutants, strict=True))
        alarms = sum(result["status"] != 0 for result in stock)
    missed = [mutant.name for result, mutant in results if not _is_caught(gate, result, mutant)]
    named = sum(_names_culprit(next(iter(result["causes"]), None), mutant) for result, mutant in results)
    totals = [
        f"{gate}: catches {len(mutants) - len(missed)} of {len(mutants)}",
        f"its first defect names the culprit for {named}",
        f"not green on stock TVM in {alarms} of {len(seeds)} runs" if seeds else "stock TVM was not run",
        f"missed: {', '.join(missed) or 'none'}",
    ]
    return "; ".join(totals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--gate", action="append", choices=_GATES)
    parser.add_argument("--mutant", action="append", choices=MUTANTS, default=[], metavar="NAME")
    parser.add_argument(
        "--lookalikes", action="store_true", help="the mutants with the culprit and damage of a stored defect"
    )
    parser.add_argument("--parallel", type=int, default=1, metavar="N", help="share the cores among N runs")
    parser.add_argument("--cases", type=int, default=400, metavar="N", help="to draw in each run")
    parser.add_argument("--stop-early", action="store_true", help="end a campaign once it has the mutant")
    parser.add_argument("--no-stock", action="store_true", help="skip the runs on stock TVM")
    asked = parser.parse_args()
    if asked.parallel < 1:
        parser.error("--parallel must be at least 1")
    chosen = [it for it in MUTANTS.values() if it.name in asked.mutant or (asked.lookalikes and it.damage)]
    for gate in asked.gate or _GATES:
        seeds = () if asked.no_stock else _STOCK_SEEDS[:1] if gate == "pytest" else _STOCK_SEEDS
        mutants = chosen or list(MUTANTS.values())
        print(_measure(gate, mutants, seeds, asked), end="\n\n")


if __name__ == "__main__":
    main()
