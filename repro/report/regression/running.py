"""The checks that run the function: for its bounds, for its result, or only to see that it does not trap."""

import json
import math
import textwrap

from repro.compilers.tvm.graph_script import parameters_of
from repro.model.case import Case
from repro.model.kernel import Buffer, Kernel
from repro.model.script_text import scalar_parameters
from repro.model.workloads import Graph, Named, TVMScript
from repro.model.workloads.shipped import Shipped
from repro.report.regression import arrays
from repro.report.regression.layout import Code
from repro.report.regression.subjects import in_context

CPU, OUT_OF_BOUNDS = '"llvm"', "out of bounds"
_RNG = "rng = np.random.default_rng(0)"
_DRAWS = 16  # of the inputs of an output with one or two elements, which one draw may leave right by chance
# By a sign in the function's text, the edit that it needs to be built for a CPU.
_FOR_A_CPU = {
    "thread_binding": "(tirx.For, lambda s: tirx.For(s.loop_var, s.min, s.extent, 0, s.body))",
    "launch_thread": "(tirx.AttrStmt, lambda s: tirx.For(s.node.var, 0, s.value, 0, s.body) "
    'if "thread" in s.attr_key else s)',
    "T.tvm_": "(tirx.Evaluate, lambda s: tirx.Evaluate(0))",
}
_CHECKED = '''\
def with_bounds_checked(func):
    """Return the function, made serial, with a check around each {verb}."""
    fail = tirx.call_packed("testing.test_raise_error", "AssertionError", "{verb} {message}")

    def checked(access):
        pairs = zip(access.indices, access.{buffer}.shape)
        inside = tirx.all(*(tirx.all(i >= 0, i < n) for i, n in pairs))
        return {guarded}

    edits = [{edits}]
    return func.with_body(tvm_ffi.structural_map(func.body, edits))'''
_READS = {
    "verb": "read",
    "node": "tvm.ir.TensorLoad",
    "buffer": "source",
    "guarded": "tirx.if_then_else(inside, access, fail.astype(access.ty))",
}
_WRITES = {
    "verb": "write",
    "node": "tirx.BufferStore",
    "buffer": "buffer",
    "guarded": "tirx.IfThenElse(inside, access, tirx.Evaluate(fail))",
}


def stays_in_bounds(function: str, case: Case, kernel: Kernel, writes: bool, script: str | None) -> Code:
    """Run the function on the CPU with a check around each write, or else each read.

    `script` is its text, or None if it may hold anything. Threads become loops, and barriers and
    reductions across threads are dropped: that changes values, but no index.
    """
    words = _WRITES if writes else _READS
    edits = [
        f"({words['node']}, checked)",
        *(edit for sign, edit in _FOR_A_CPU.items() if script is None or sign in script),
    ]
    helper = _CHECKED.format(**words, message=OUT_OF_BOUNDS, edits=", ".join(edits))
    call = _call(case, f"tvm.compile(with_bounds_checked({function}), {CPU})", "args")
    return Code("\n".join([_RNG, _drawn(case, kernel), _tensors("args", CPU), call]), helper)


def launches(case: Case, kernel: Kernel, target: str) -> Code:
    """Run the schedule or the model on a GPU, and wait for it."""
    build, run = _built(case, target)
    return Code("\n".join([build, _RNG, _drawn(case, kernel), run, "tvm.cuda().sync()"]))


def agrees_with_the_cpu(case: Case, kernel: Kernel, target: str) -> Code:
    """Compare the schedule or the model, built for the target, with the unscheduled one built for LLVM."""
    (build, run), (plain, expect) = _built(case, target), _built(case, CPU, is_reference=True)
    wanted = [f"want{place}.numpy()" for place in _places(case, kernel)]
    trial = "\n".join([_drawn(case, kernel), run, expect, *_comparisons(case, kernel, wanted)])
    if sum(math.prod(each.shape) for each in kernel.outputs) <= 2:
        trial = f"for _ in range({_DRAWS}):\n{textwrap.indent(trial, '    ')}"
    return Code("\n".join([build, plain, _RNG, trial]))


def gives_the_reference(case: Case, kernel: Kernel, target: str) -> Code | None:
    """Compare with the expected output, written out. None if that or the inputs would be too long."""
    if (written := arrays.written_out(kernel, _parameters(case, kernel))) is None:
        return None
    build, run = _built(case, target)
    return Code("\n".join([build, written[0], run, *_comparisons(case, kernel, written[1])]))


def _built(case: Case, target: str, is_reference: bool = False) -> tuple[str, str]:
    """Return code that builds for the target, and code that runs that on `arrays`."""
    lib, results = ("reference", "want") if is_reference else ("lib", "got")
    if isinstance(case.workload, Graph):
        device = "tvm.cpu()" if target == CPU else "tvm.cuda()"
        build = f'{lib} = relax.VirtualMachine(tvm.compile(Module, {target}), {device})["main"]'
        run = f"{_tensors('args', target)}\n{results} = {lib}(*args)"
    else:
        build = f"{lib} = tvm.compile({'func' if is_reference else 'sch.mod'}, {target})"
        run = f"{_tensors(results, target)}\n{_call(case, lib, results)}"
    return build if is_reference else in_context(case, build), run


def _tensors(name: str, target: str) -> str:
    return f"{name} = [tvm.runtime.tensor(array{', tvm.cuda()' * (target != CPU)}) for array in arrays]"


def _places(case: Case, kernel: Kernel) -> list[str]:
    """Return the subscript of each output among a run's results."""
    if isinstance(case.workload, Graph):
        return [f"[{at}]" * (len(kernel.outputs) > 1) for at in range(len(kernel.outputs))]
    return [f"[{at}]" for at, each in enumerate(_parameters(case, kernel)) if each.role == "output"]


def _comparisons(case: Case, kernel: Kernel, wanted: list[str]) -> list[str]:
    is_half = any("float" in each.dtype and each.dtype[-2:] not in ("32", "64") for each in kernel.buffers)
    least = 1e-2 if is_half else 1e-5
    tolerance = (
        f"rtol={max(kernel.tolerance.relative, least):.2g}, atol={max(kernel.tolerance.absolute, least):.2g}"
    )
    pairs = zip(_places(case, kernel), wanted, strict=True)
    return [f"tvm.testing.assert_allclose(got{place}.numpy(), {want}, {tolerance})" for place, want in pairs]


def _drawn(case: Case, kernel: Kernel) -> str:
    return arrays.drawn(kernel, _parameters(case, kernel), any_floats=isinstance(case.workload, Named))


def _parameters(case: Case, kernel: Kernel) -> list[Buffer]:
    if isinstance(case.workload, Graph):  # its constants come after its inputs, and it allocates its outputs
        inputs = [each for each in kernel.buffers if each.role == "input"]
        return inputs[: len(parameters_of(case.workload.plain()))]
    return [each for each in kernel.buffers if each.role != "workspace"]


def _call(case: Case, lib: str, tensors: str) -> str:
    """Return code that calls the built function on the list `tensors`, with its scalars among them."""
    workload, sizes = case.workload, {}
    if isinstance(workload, TVMScript):
        sizes = {name: workload.sizes[name] for name in scalar_parameters(workload.source).values()}
    elif isinstance(workload, Shipped):  # which of them are parameters is known only to TVM
        sizes = workload.sizes
    if not sizes:
        return f"{lib}(*{tensors})"
    arguments = "sizes[p.name] if p.name in sizes else next(tensors) for p in func.params"
    return f"sizes, tensors = {json.dumps(sizes)}, iter({tensors})\n{lib}(*({arguments}))"
