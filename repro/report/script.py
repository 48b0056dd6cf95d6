"""A report's Python: repro.py, which runs the case with TVM alone, and a test for TVM's own suite."""

import json
import math
import re
import textwrap
from functools import partial
from itertools import groupby

from msgspec.structs import replace

from repro.compilers.tvm.edits.candidate import lets_tvm_choose
from repro.compilers.tvm.printing import context_arguments
from repro.model.arrays import Array, unpack
from repro.model.case import Case
from repro.model.cause import IrDump
from repro.model.kernel import Buffer, Kernel
from repro.model.workloads import TVMScript
from repro.report.facts import SCRIPT, TEST, Report
from repro.report.listing import WIDTH, function_name, imports, listing
from repro.report.pages import render
from repro.report.program import needs_infinity
from repro.report.same_inputs import needs_same_inputs, poisoned, run_on_same_inputs

# Up to this many characters, a wrong result comes with its own inputs and the reference. TVM on LLVM
# makes a shorter script, but shares most passes with TVM on CUDA, and so some of its bugs.
_LITERALS = 600
_ONE_SCREEN = 40  # lines; blank ones are removed if that makes a script fit
_QUOTED_LENGTH = 70  # characters of the offending line, enough to find it again
_TARGET = re.compile(r"T\.target\(\{[^()]*\}\)")  # as printed, with this machine's triple


def script_for(report: Report, case: Case, kernel: Kernel | None) -> str:
    verdict = report.verdict
    if verdict.fault == "init_after_fork":
        return render("fork.py")
    if case.is_raw:
        return render("raw_kernel.py", report=report)
    runs = kernel is not None and verdict.stage != "compile"
    # With no GPU to ask, TVM would fall back to sm_50.
    is_plain = runs and case.target.arch == "native" and not case.target.attributes
    text = render(
        "repro.py",
        report=report,
        imports=imports(case),
        listing=listing(case),
        function=function_name(case),
        target='"cuda"' if is_plain else _target(report, case),
        options=context_arguments(case.target),
        own_compiler=runs
        and (case.target.arch, case.target.image, case.target.unaligned_shared) != ("native", "cubin", False),
        needle=_offending_line(report, kernel),
        run=_run_of(report, case, kernel) if kernel and runs else None,
        is_unseen=SCRIPT in report.unseen,
        ending=_ending(report) if runs else None,
    )
    dense = text.replace("\n\n", "\n")
    return dense if dense.count("\n") < _ONE_SCREEN <= text.count("\n") else text


def _target(report: Report, case: Case) -> str:
    return json.dumps({"kind": "cuda"} | case.target.tvm_attributes(report.target.arch))


def _ending(report: Report) -> str | None:
    """Return the further check after a run that passes, so that the status is 0 only if the fault is gone."""
    if SCRIPT not in report.unseen:
        return report.sanitizer and "sanitizer"
    if TEST in report.generated and not report.test_needs_gpu:
        return "test"
    return "sanitizer" if report.sanitizer else "undecided"


def _offending_line(report: Report, kernel: Kernel | None) -> str | None:
    number = next(filter(None, (verdict.evidence.source_line for verdict in report.verdicts)), None)
    if kernel is None or report.sanitizer is None or number is None:
        return None
    lines = kernel.source.split("\n")[number - 1 : number]
    return json.dumps(lines[0].strip()[:_QUOTED_LENGTH]) if lines else None


def _run_of(report: Report, case: Case, kernel: Kernel) -> dict[str, object]:
    """Return the values for running.py.j2, which launches the kernel on a GPU and checks its outputs."""
    unwritten = "np.inf" if needs_infinity(report, kernel) else "np.nan"
    if case.workload is not None and needs_same_inputs(case.workload, kernel):
        return run_on_same_inputs(case.workload, kernel, unwritten)
    parameters = [buffer for buffer in kernel.buffers if buffer.role != "workspace"]
    outputs = [position for position, buffer in enumerate(parameters) if buffer.role == "output"]
    prefer_literals = report.verdict.fault == "wrong_result"
    literals = _literals(kernel, parameters) if prefer_literals and kernel.has_reference else None
    poison = partial(poisoned, unwritten)
    arrays = []
    for _, run in groupby(parameters, lambda b: b.name if literals else (b.role, b.dtype, b.values)):
        first, *others = run
        fill = poison if first.role == "output" else _random
        if others:
            arrays.append(f"{fill(first, 'shape')} for shape in {[b.shape for b in (first, *others)]}")
        elif literals and fill is _random:
            arrays.append(literals[first.name])
        else:
            arrays.append(fill(first, str(first.shape)))
    tolerance = kernel.tolerance
    return {
        "arguments": None,
        "unpacks": False,
        "arrays": [_wrapped(array) for array in arrays],
        "outputs": outputs,
        "expected": literals and [_wrapped(literals[parameters[i].name]) for i in outputs],
        "compares": kernel.has_reference,
        "tolerance": f"rtol={tolerance.relative:.3g}, atol={tolerance.absolute:.3g}",
    }


def _literals(kernel: Kernel, parameters: list[Buffer]) -> dict[str, str] | None:
    if sum(math.prod(buffer.shape) for buffer in parameters) > _LITERALS // 3:
        return None
    expected = {b.name: unpack(b.expected or "", b.shape, b.dtype) for b in kernel.outputs}
    arrays = kernel.input_arrays() | expected
    texts = {buffer.name: _literal(arrays[buffer.name]) for buffer in parameters}
    return texts if sum(map(len, texts.values())) <= _LITERALS else None


def _literal(array: Array) -> str:
    def number(value: float) -> str:
        if not math.isfinite(value):
            return str(value).replace("inf", "np.inf").replace("nan", "np.nan")
        return str(int(value)) if value == int(value) and abs(value) < 2**63 else f"{value:.9g}"

    values = ", ".join(map(number, array.ravel().tolist()))
    return f'np.array([{values}], "{array.dtype}").reshape({", ".join(map(str, array.shape)) or "()"})'


def _random(buffer: Buffer, shape: str) -> str:
    """Return code for an input of whole numbers, whose sums are exact, with no zeros to hide a lost term."""
    low, high, one_in = buffer.values.low, buffer.values.high, buffer.values.one_in
    if low < 0 < high <= 127 and low >= -128:
        values = f"rng.choice(np.r_[{low}:0, 1:{high + 1}], {shape})"
    else:
        values = f"rng.integers({low}, {high + 1}, {shape})"
    if one_in > 1:
        values = f"({values} * (rng.random({shape}) < 1 / {one_in}))"
    return f'{values}.astype("{buffer.dtype}")'


def _wrapped(expression: str) -> str:
    if not expression.startswith("np.array("):
        return expression
    lines = textwrap.wrap(expression, WIDTH, break_long_words=False, break_on_hyphens=False)
    return f"\n{' ' * 8}".join(lines)


def regression_test_for(
    report: Report, case: Case, kernel: Kernel | None, shown: IrDump | None
) -> str | None:
    """Return test_regression.py, which needs no GPU if the culprit comes before code generation.

    Return None if the cause is not in TVM, or if no test could tell a fix: a wrong operator, for one, leaves
    nothing in TVM to compare with.
    """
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
    lines, target = listing(case), _target(report, case)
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
        run=_run_of(report, case, kernel) if kernel and report.test_needs_gpu else None,
    )


def _has_own_arguments(workload: TVMScript, kernel: Kernel | None) -> bool:
    """Whether the function needs particular sizes or inputs, which the test's interpreter cannot give."""
    buffers = kernel.buffers if kernel else ()
    return bool(workload.sizes or workload.inputs) or any(
        buffer.in_place or (buffer.role == "input" and buffer.values.low >= 0) for buffer in buffers
    )
