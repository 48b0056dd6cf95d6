"""repro.py, which runs a report's case with TVM alone."""

import json
import math
import re
from functools import partial
from itertools import groupby

from repro.compilers.tvm.graph_script import relax_imports, relax_module
from repro.compilers.tvm.printing import context_arguments
from repro.model.arrays import unpack
from repro.model.case import Case
from repro.model.kernel import Buffer, Kernel, Scalar
from repro.model.workloads import Graph
from repro.report.arrays import literal, poisoned, random_input, tolerance_of
from repro.report.facts import SCRIPT, Report
from repro.report.listing import function_name, imports, listing
from repro.report.model_run import run_of_model
from repro.report.pages import render
from repro.report.program import needs_infinity
from repro.report.same_inputs import comparisons, initial_arrays, needs_same_inputs, run_on_same_inputs

# Up to this many characters, a wrong result comes with its own inputs and the reference. TVM on LLVM
# makes a shorter script, but shares most passes with TVM on CUDA, and so some of its bugs.
_LITERALS = 600
_ONE_SCREEN = 30  # lines; a longer script loses its blank ones, unless they set a model apart


def script_for(report: Report, case: Case, kernel: Kernel | None) -> str:
    """Return a script that fails while the fault is there. A graph goes through plain `tvm.compile`."""
    verdict, workload = report.verdict, case.workload
    if verdict.fault == "init_after_fork":
        return render("fork.py")
    if case.is_raw:
        return render("raw_kernel.py", report=report)
    runs = kernel is not None and verdict.stage != "compile"
    run: dict[str, object] | None = None
    if isinstance(workload, Graph):
        # A model that TVM leaves with no kernel builds, and fails only when it is called.
        runs |= verdict.fault == "missing_thread_binding" and report.builds_unbound
        needed, lines = relax_imports(workload.plain()), relax_module(workload.plain()).splitlines()
        needed = [line for line in needed if line not in ("import numpy as np", "from tvm import relax")]
        run = run_of_model(report, workload, kernel) if runs or report.changes_a_type else None
    else:
        needed, lines = imports(case), listing(case)
        run = run_of(report, case, kernel) if kernel and runs else None
    is_opencl = case.target.kind == "opencl"
    if is_opencl and kernel and runs:
        run = _run_with_opencl(report, kernel)
    # With no GPU to ask, TVM would fall back to sm_50.
    is_plain = is_opencl or (runs and case.target.arch == "native" and not case.target.attributes)
    target = "llvm" if report.changes_a_type else case.target.kind if is_plain else _target(report, case)
    text = render(
        "repro.py",
        report=report,
        imports=needed,
        listing=lines,
        is_model=isinstance(workload, Graph),
        is_opencl=is_opencl,
        function=function_name(case),
        target=json.dumps(target),
        is_plain=isinstance(target, str),
        options=context_arguments(case.target),
        own_compiler=runs
        and not (report.only_on and isinstance(workload, Graph))  # that GPU's own default is right
        and (case.target.arch, case.target.image, case.target.unaligned_shared) != ("native", "cubin", False),
        run=run,
        code="\n".join([*lines, str(run)]),  # to see which helpers and imports it calls for
        is_unseen=SCRIPT in report.unseen,
        ending=_ending(report) if runs and not is_opencl else None,
    )
    is_long = text.count("\n") > _ONE_SCREEN and not isinstance(workload, Graph)
    return re.sub(r"\n{2,}", "\n" if is_long else "\n\n", text)


def run_of(report: Report, case: Case, kernel: Kernel) -> dict[str, object]:
    """Return the values for running.py.j2, which launches the kernel on a GPU and checks its outputs."""
    unwritten = _unwritten(report, kernel)
    if case.workload is not None and needs_same_inputs(case.workload, kernel):
        return run_on_same_inputs(report, case.workload, kernel, unwritten)
    parameters = [buffer for buffer in kernel.buffers if buffer.role != "workspace"]
    outputs = [position for position, buffer in enumerate(parameters) if buffer.role == "output"]
    prefer_literals = report.verdict.fault == "wrong_result"
    literals = _literals(kernel, parameters) if prefer_literals and kernel.has_reference else None
    poison = partial(poisoned, unwritten)
    arrays = []
    for _, run in groupby(parameters, lambda b: b.name if literals else (b.role, b.dtype, b.values)):
        first, *others = run
        fill = poison if first.role == "output" else random_input
        if others:
            arrays.append(f"{fill(first, 'shape')} for shape in {[b.shape for b in (first, *others)]}")
        elif literals and fill is random_input:
            arrays.append(literals[first.name])
        else:
            arrays.append(fill(first, str(first.shape)))
    return {
        "arguments": None,
        "arrays": arrays,
        "outputs": outputs,
        "expected": literals and [literals[parameters[i].name] for i in outputs],
        "compares": kernel.has_reference,
        "tolerance": tolerance_of(kernel),
    }


def _run_with_opencl(report: Report, kernel: Kernel) -> dict[str, object]:
    """Return the values for opencl.py.j2. TVM's wheels have no OpenCL runtime, so the script launches."""
    positions = {buffer.name: at for at, buffer in enumerate(kernel.buffers)}

    def argument(value: str | Scalar) -> str:
        return (
            f"buffers[{positions[value]}]" if isinstance(value, str) else f"np.{value.dtype}({value.value!r})"
        )

    launches = [
        (launch, tuple(map(math.prod, zip(launch.grid, launch.block, strict=True))))
        for launch in kernel.launches
    ]
    return {
        "arrays": initial_arrays(report, kernel, _unwritten(report, kernel)),
        "launches": [
            (it.function, items, it.block, list(map(argument, it.arguments))) for it, items in launches
        ],
        "checks": comparisons(report, list(enumerate(kernel.buffers)), kernel),
    }


def _target(report: Report, case: Case) -> dict[str, object]:
    return {"kind": "cuda"} | case.target.tvm_attributes(report.target.arch)


def _unwritten(report: Report, kernel: Kernel) -> str:
    return "np.inf" if needs_infinity(report, kernel) else "np.nan"


def _ending(report: Report) -> str | None:
    """Return the further check after a run that passes, so that the status is 0 only if the fault is gone."""
    return "sanitizer" if report.sanitizer else "undecided" if SCRIPT in report.unseen else None


def _literals(kernel: Kernel, parameters: list[Buffer]) -> dict[str, str] | None:
    if sum(math.prod(buffer.shape) for buffer in parameters) > _LITERALS // 3:
        return None
    expected = {b.name: unpack(b.expected or "", b.shape, b.dtype) for b in kernel.outputs}
    arrays = kernel.input_arrays() | expected
    texts = {buffer.name: literal(arrays[buffer.name]) for buffer in parameters}
    return texts if sum(map(len, texts.values())) <= _LITERALS else None
