"""A real MetaSchedule run on a GPU, whose candidates include a misaligned store and a wrong result.

    python -m benchmarks.tuning_run WORK_DIR [--store DIR]

Two tasks have a stored bug and its nearest passing case as their design space. A third is a convolution in
MetaSchedule's own space, whose candidates are then timed by both runners. It exits with 1 unless both bugs
are named and saved, every other candidate is measured, and `repro triage` reads the work directory.
"""

import argparse
import json
import statistics
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec
import tvm
from tvm.s_tir import meta_schedule as ms

from repro.compilers.tvm.lowering.apply import apply_step
from repro.compilers.tvm.lowering.functions import function_for
from repro.metaschedule import Builder, Runner
from repro.model.case import Case
from repro.model.settings import usable_cores
from repro.model.workloads import Conv2d
from repro.reduce.nearest import nearest_from_provenance
from repro.store.folder import Store

FAULTS = ("misaligned_address", "wrong_result")
HEALTHY = Conv2d(1, 32, 32, (28, 28), (3, 3), padding=(1, 1, 1, 1))
TRIALS_PER_TASK = 8
ROUNDS = 3
FAILED = 1e9  # MetaSchedule stores a failure as 1e10 seconds


def stored_bug(store: Path, fault: str) -> tuple[str, Case, Case]:
    """The name of a case that differs from its nearest passing one by its steps alone, and both cases."""
    for path, record in Store(store).records().items():
        listed, nearest = record.expectation_for("0.27"), nearest_from_provenance(record.provenance)
        rows = listed[1].symptoms if listed else {}
        shown = {symptom.fault for symptom in rows.get("gpu", rows.get("cpu", ()))}
        plain = not record.case.target.pass_options and not record.case.target.unaligned_shared
        if shown == {fault} and plain and nearest and nearest[0].workload == record.case.workload:
            return path.name, record.case, nearest[0]
    raise SystemExit(f"{store} has no {fault} with a nearest passing case")


def space_of(*cases: Case) -> Any:
    def schedules(unscheduled: Any) -> list[Any]:
        copies = [unscheduled.copy() for _ in cases]
        for schedule, case in zip(copies, cases, strict=True):
            handles: dict[str, Any] = {}
            for step in msgspec.json.decode(msgspec.json.encode(case.steps)):
                apply_step(schedule, step, handles)
        return copies

    return ms.space_generator.ScheduleFn(schedules, sch_rules=[], postprocs=[], mutator_probs={})


def compare_runners(modules: list[Any], target: Any, builder: Any, runner: Any) -> list[dict[str, Any]]:
    """For each module and runner, the median of some rounds in microseconds, or its error."""
    runners = {"ours": runner, "local": ms.runner.LocalRunner()}
    rows = []
    built = builder.build([ms.builder.BuilderInput(module, target) for module in modules])
    for module, artifact in zip(modules, built, strict=True):
        job = ms.runner.RunnerInput(
            artifact.artifact_path, "cuda", ms.arg_info.ArgInfo.from_entry_func(module)
        )
        results: dict[str, list[Any]] = {name: [] for name in runners}
        for _ in range(ROUNDS):
            for name, each in runners.items():
                if not any(result.error_msg for result in results[name]):
                    results[name].append(each.run([job])[0].result())
        rows.append({name: _summary(row) for name, row in results.items()})
        ms.utils.remove_build_dir(artifact.artifact_path)
    return rows


def _summary(results: list[Any]) -> float | str:
    if results[-1].error_msg:
        return " / ".join(str(results[-1].error_msg).strip().splitlines()[:2])
    return round(1e6 * statistics.median(float(result.run_secs[0]) for result in results), 2)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("--store", type=Path, default=Path("suites/regressions"))
    arguments = parser.parse_args()
    bugs = {fault: stored_bug(arguments.store, fault) for fault in FAULTS}
    workloads = {"healthy": HEALTHY} | {fault: case.workload for fault, (_, case, _) in bugs.items()}
    functions = {name: function_for(workload.plain()) for name, workload in workloads.items() if workload}
    limits = {"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
    arch = "sm_" + tvm.cuda().compute_version.replace(".", "")
    target = tvm.target.Target({"kind": "cuda", "arch": arch, **limits}, host="llvm")

    builder, runner = Builder(), Runner()
    database = ms.tune_tir(
        tvm.IRModule(functions),
        target,
        str(arguments.work_dir),
        max_trials_global=TRIALS_PER_TASK * len(functions),
        max_trials_per_task=TRIALS_PER_TASK,
        num_trials_per_iter=TRIALS_PER_TASK,
        builder=builder,
        runner=runner,
        special_space={fault: space_of(*cases) for fault, (_, *cases) in bugs.items()},
        strategy="replay-trace",
        cost_model="random",
        task_scheduler="round-robin",
        num_tuning_cores=usable_cores(),
        seed=1,
    )
    failures = [*builder.failures, *runner.failures]
    records = database.get_all_tuning_records()
    measured = [record for record in records if float(record.run_secs[0]) < FAILED]
    failed = {str(record.trace): record for record in records if float(record.run_secs[0]) >= FAILED}
    triage = subprocess.run(
        [sys.executable, "-m", "repro", "triage", str(arguments.work_dir), "--json"], capture_output=True
    )
    findings = json.loads(triage.stdout).get("findings", [])
    checks = {
        "each bug is named in its own task": {(f.task, f.symptom and f.symptom.fault) for f in failures}
        == {(fault, fault) for fault in FAULTS},
        "each failure is saved": all(failure.case and failure.case.exists() for failure in failures),
        "only the two bugs' traces fail": len(failed) == len(FAULTS)
        and not any(str(record.trace) in failed for record in measured),
        "every trial is measured or named": len(measured) + len(failures) == TRIALS_PER_TASK * len(functions),
        "every output was checked": not runner.unchecked,
        "triage names both": triage.returncode == 0 and {each["fault"] for each in findings} >= set(FAULTS),
    }
    summary = {
        "device": tvm.cuda().device_name,
        "tvm": tvm.__version__,
        "cases": [name for name, *_ in bugs.values()],
        "measured": len(measured),
        "failed": Counter(f"{failure.task}: {failure.symptom}" for failure in failures),
        "triage": Counter(f"{each['fault']}, {each['role']}" for each in findings),
        "checks": checks,
    }
    print(json.dumps(summary, indent=2), flush=True)

    healthy = [r for r in measured if tuple(map(int, r.args_info[-1].shape)) == HEALTHY.output_shape]
    modules = [record.as_measure_candidate().sch.mod for record in (*healthy, *failed.values())]
    for row in compare_runners(modules, target, builder, Runner(check_output=False)):
        print(json.dumps(row), flush=True)
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
