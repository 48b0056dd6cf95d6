"""How well each gate catches mutants of TVM, and how often it is red on stock TVM.

    python -m benchmarks.gate FOLDER [--gate NAME]... [--mutant NAME]...

Every run is the command that a user types. Its files stay in FOLDER, and a run that is there is not repeated.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from benchmarks.mutants import MUTANTS, interpreter_for
from repro.store import DEFAULT_STORE, HEALTHY

Result = dict[str, Any]
_CASES = "400"
_SEED = 1  # for the mutants. The corpus was chosen with 0
_STOCK_SEEDS = (1, 2, 3, 4, 5)


def _compare(python: str, seed: int, out: Path) -> Result:
    status, summary = _repro("compare", python, seed, out)
    return {
        "status": status,
        "causes": [entry["cause"] for entry in summary.get("regressions", ())],
        "failing": summary.get("results", {}).get("regression"),
        "cases": summary.get("cases"),
    }


def _fuzz(python: str, seed: int, out: Path) -> Result:
    store = shutil.copytree(DEFAULT_STORE, out / "store")  # a mutant's defects never enter the real one
    status, summary = _repro("fuzz", python, seed, out, "--fail-on-new", "--store", str(store))
    return {
        "status": status,
        "causes": [it["cause"] for it in summary.get("findings", ()) if it["status"] == "new"],
    }


def _pytest(python: str, seed: int, out: Path) -> Result:
    """Run the healthy corpus. It catches a mutant only if a case ran and failed."""
    junit = out / "junit.xml"
    status = _run_module("pytest", HEALTHY, "-x", f"--tvm-python={python}", f"--junitxml={junit}").returncode
    failures = (failure.text or "" for failure in ElementTree.parse(junit).iter("failure"))
    is_caught = any(not text.startswith("the harness failed") for text in failures)
    return {"status": 1 if is_caught else 3 if status else 0, "causes": []}


def _repro(command: str, python: str, seed: int, out: Path, *options: str) -> tuple[int, Result]:
    common = ("--tvm-python", python, "--cases", _CASES, "--seed", seed, "--out", out / "run", "--json")
    ran = _run_module("repro", command, *common, *options)
    (out / "stderr").write_bytes(ran.stderr)
    return ran.returncode, json.loads(ran.stdout)


def _run_module(*words: object) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([sys.executable, "-m", *map(str, words)], capture_output=True, check=False)


_GATES: dict[str, Callable[[str, int, Path], Result]] = {
    "compare": _compare,
    "pytest": _pytest,
    "fuzz": _fuzz,
}


def _result(folder: Path, gate: str, name: str, python: str, seed: int) -> Result:
    out = folder / gate / name
    kept = out / "result.json"
    if not kept.exists():
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir(parents=True)
        started = time.monotonic()
        result = _GATES[gate](python, seed, out)
        kept.write_text(json.dumps(result | {"seconds": round(time.monotonic() - started)}))
    found: Result = json.loads(kept.read_text())
    causes = ", ".join(cause["name"] if cause else "no cause" for cause in found["causes"])
    failing = f"{found['failing']} of {found['cases']} fail" if "failing" in found else ""
    print(
        f"{gate:<8}{name:<28}exit {found['status']}{found['seconds']:>5} s  {failing:<17}{causes}", flush=True
    )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--gate", action="append", choices=_GATES)
    parser.add_argument("--mutant", action="append", choices=MUTANTS)
    asked = parser.parse_args()
    folder, names = asked.folder.absolute(), asked.mutant or list(MUTANTS)
    for gate in asked.gate or _GATES:
        seeds = _STOCK_SEEDS[:1] if gate == "pytest" else _STOCK_SEEDS
        alarms = sum(
            _result(folder, gate, f"stock-{seed}", sys.executable, seed)["status"] != 0 for seed in seeds
        )
        caught = named = 0
        for name in names:
            result = _result(folder, gate, name, str(interpreter_for(name, folder / "mutants")), _SEED)
            first = next(iter(result["causes"]), None) or {}
            caught += result["status"] == 1
            named += (first.get("kind"), first.get("name")) == (MUTANTS[name].kind, MUTANTS[name].culprit)
        print(
            f"{gate}: catches {caught} of {len(names)}; its first defect names the culprit for {named}; "
            f"not green on stock TVM in {alarms} of {len(seeds)} runs\n"
        )


if __name__ == "__main__":
    main()
