"""test_regression.py: a test for TVM's own suite, which needs no GPU where the cause is before CUDA."""

import json
import re

from msgspec.structs import replace

from repro.model.case import Case
from repro.model.cause import IrDump
from repro.model.kernel import Kernel
from repro.model.workloads import TVMScript
from repro.reduce.oracle import lets_tvm_choose
from repro.report.facts import Report
from repro.report.listing import function_name, imports, listing
from repro.report.rendering import render
from repro.report.script import context_arguments, run_of

_TARGET = re.compile(r"T\.target\(\{[^()]*\}\)")  # as printed, with this machine's triple


def regression_test_for(
    report: Report, case: Case, kernel: Kernel | None, shown: IrDump | None
) -> str | None:
    """None without a cause in TVM, and for a wrong operator, which leaves nothing in TVM to compare with."""
    cause, probe = report.cause, shown.probe if shown and report.asserts else None
    if cause is None or cause.kind == "toolchain" or report.verdict.blame != "compiler":
        return None
    if cause.kind == "workload" and probe and probe.harm == "wrong-output":
        return None
    if probe and isinstance(case.workload, TVMScript) and _has_own_arguments(case.workload, kernel):
        return None
    if probe and ("match_buffer" in probe.uses or probe.harm == "misaligned-fragment"):
        return None  # the interpreter knows neither views nor alignment, so the test could not show a fix
    if probe and probe.after is None and not lets_tvm_choose(case):
        case = replace(case, steps=case.steps[: probe.steps])
    # A wrong value needs the unscheduled function beside it.
    alone = shown and shown.alone and (probe.harm != "wrong-output" if probe else shown.after is None)
    lines, target = (
        listing(case),
        json.dumps({"kind": "cuda"} | case.target.tvm_attributes(report.target.arch)),
    )
    first_step = next(at for at, line in enumerate(lines, 1) if line.lstrip().startswith("sch = "))
    return render(
        "test_regression.py",
        report=report,
        probe=probe,
        alone=shown.alone if shown and alone else (),
        before=shown and _TARGET.sub(f'T.target({target}, host="llvm")', shown.before),
        imports=imports(case),
        function_lines=lines[:first_step],
        step_lines=lines[first_step:],
        function=function_name(case),
        batch=case.workload.plain().get("sizes", {}).get("batch") if case.workload else None,
        target=target,
        options=context_arguments(case.target),
        run=run_of(report, case, kernel) if kernel and report.test_needs_gpu else None,
    )


def _has_own_arguments(workload: TVMScript, kernel: Kernel | None) -> bool:
    """The test's interpreter knows no sizes or inputs of a script, and would fail for that reason."""
    buffers = kernel.buffers if kernel else ()
    return bool(workload.sizes or workload.inputs) or any(
        buffer.in_place or (buffer.role == "input" and buffer.values.low >= 0) for buffer in buffers
    )
