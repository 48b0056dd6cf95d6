"""Which published models plain TVM breaks, whether `repro fix` cures them, and what an inference then costs.

    python -m benchmarks.published FOLDER [NAME]...

It needs a GPU, torch, torchvision, timm, transformers, onnx, onnxscript and onnxruntime. The files stay in
FOLDER, and a step whose result is there is not repeated. Inferences are timed last, on an idle machine.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.published.catalogue import MODELS

_AGREES = 1e-3  # of the largest output
_ROUNDS, _CALLS = 15, 10


def _step(folder: Path, name: str, *words: object) -> dict[str, Any]:
    """Run a Python module with these arguments, once, and return its status, output and seconds."""
    kept = folder / f"{name}.json"
    if not kept.exists():
        began, command = time.monotonic(), [sys.executable, "-m", *map(str, words)]
        done = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | {"OMP_NUM_THREADS": "2"}
        )
        said = {"status": done.returncode, "out": done.stdout, "error": done.stderr[-3000:]}
        kept.write_text(json.dumps(said | {"seconds": time.monotonic() - began}))
    result: dict[str, Any] = json.loads(kept.read_text())
    return result


def _work_on(folder: Path, jobs: int) -> dict[str, dict[str, Any]]:
    folder.mkdir(parents=True, exist_ok=True)
    model, script = folder / folder.name, folder / "fixed.py"
    _step(folder, "export", f"{__package__}.exporting", model)

    def build(name: str, source: Path) -> dict[str, Any]:
        return _step(
            folder, name, f"{__package__}.building", source, model.with_suffix(".npz"), folder / f"{name}.so"
        )

    with ThreadPoolExecutor(1) as beside:
        plain = beside.submit(build, "plain", model)
        fix = _step(folder, "fix", "repro", "fix", model, "-o", script, "--json", "--jobs", jobs)
        return {"fix": fix, "cured": build("cured", script), "plain": plain.result()}


def _milliseconds(folder: Path) -> dict[str, float]:
    """Return each build's median time for an inference, over rounds in which the builds take turns."""
    import tvm

    device = tvm.cuda()
    given = tvm.runtime.tensor(np.load(next(folder.glob("*.npz")))["input"], device)
    builds = {
        path.stem: tvm.relax.VirtualMachine(tvm.runtime.load_module(str(path)), device)["main"]
        for path in sorted(folder.glob("*.so"))
    }
    rounds: dict[str, list[float]] = {name: [] for name in builds}
    for _ in range(_ROUNDS):
        for name, call in builds.items():
            began = time.perf_counter()
            for _ in range(_CALLS):
                call(given)
            device.sync()
            rounds[name].append((time.perf_counter() - began) / _CALLS * 1000)
    return {name: statistics.median(each) for name, each in rounds.items()}


def _agreement(build: dict[str, Any]) -> str:
    if build["status"]:
        return "does not build or run"
    error = float(build["out"].split()[-1])
    return f"{'agrees' if error < _AGREES else 'wrong'}, {error:.0e}"


def _row(folder: Path, steps: dict[str, dict[str, Any]]) -> str:
    functions = json.loads(steps["fix"]["out"] or "{}").get("functions", [])
    kinds = Counter(each["kind"] for each in functions if each["kind"])
    workarounds = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
    times = _milliseconds(folder)
    cells = [
        folder.name,
        _agreement(steps["plain"]),
        f"exit {steps['fix']['status']}" if steps["fix"]["status"] else workarounds or "none needed",
        _agreement(steps["cured"]),
        *(f"{times[name]:.2f}" if name in times else "" for name in ("plain", "cured")),
        f"{times['cured'] / times['plain']:.2f}" if len(times) == 2 else "",
        f"{steps['fix']['seconds']:.0f}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=MODELS)
    parser.add_argument("--at-once", type=int, default=6, help="models that are worked on side by side")
    parser.add_argument("--jobs", type=int, default=4, help="of each `repro fix`")
    options = parser.parse_args()
    folders = [options.folder / name for name in options.names]
    with ThreadPoolExecutor(options.at_once) as threads:
        results = list(threads.map(lambda folder: _work_on(folder, options.jobs), folders))
    sys.modules["torch"] = None  # type: ignore[assignment]
    print(
        "| model | plain TVM | workarounds | cured build | plain, ms | cured, ms | ratio | `repro fix`, s |"
    )
    print("| --- | --- | --- | --- | ---: | ---: | ---: | ---: |")
    for folder, steps in zip(folders, results, strict=True):
        print(_row(folder, steps), flush=True)


if __name__ == "__main__":
    main()
