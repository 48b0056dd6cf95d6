"""The second half of a test: what it asserts. `mod` is code for the module that the culprit has left."""

import json
import math
from itertools import groupby

from repro.model.case import Case
from repro.model.kernel import Buffer, Kernel
from repro.model.script_text import scalar_parameters
from repro.model.workloads import TVMScript
from repro.report.regression.layout import Code
from repro.report.regression.subjects import in_context

BARRIER = "T.tvm_storage_sync"
OUT_OF_BOUNDS = "out of bounds"
_FOR_A_CPU = {
    "thread_binding": "(tirx.For, lambda s: tirx.For(s.loop_var, s.min, s.extent, tirx.ForKind.SERIAL, s.body))",
    "launch_thread": "(tirx.AttrStmt, lambda s: tirx.For(s.node.var, 0, s.value, 0, s.body))",
    "T.tvm_": "(tirx.Evaluate, lambda s: tirx.Evaluate(0))",
}
_CHECKED = '''\
def with_bounds_checked(func):
    """Return the function for a CPU, where a {verb} outside a buffer raises."""
    fail = tirx.call_packed("testing.test_raise_error", "AssertionError", "a {verb} is {message}")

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


def is_well_formed(mod: str) -> Code:
    return Code(f"assert s_tir.analysis.verify_well_formed({mod})")


def compiles(case: Case, arch: str, with_nvrtc: bool) -> Code:
    """Build `sch.mod` for CUDA. With no GPU, TVM itself only generates the source."""
    build = in_context(case, f"lib = tvm.compile(sch.mod, target={target_of(case, arch)})")
    source = "lib.mod.imports[0].inspect_source()"
    last = f'nvcc.compile_cuda({source}, "{case.target.image}", "{arch}")'
    return Code(f"{build}\nassert {last if with_nvrtc else 'lib.mod.imports'}")


def target_of(case: Case, arch: str) -> str:
    return json.dumps({"kind": "cuda"} | case.target.tvm_attributes(arch))


def stays_in_bounds(mod: str, case: Case, kernel: Kernel, writes: bool, script: str) -> Code:
    """Run the module on the CPU with a check around each write, or each read.

    `script` is the module's text, or some of it. Its threads become loops, and its barriers and reductions
    across threads are dropped: that changes values, but no index.
    """
    words = _WRITES if writes else _READS
    edits = ", ".join(
        [f"({words['node']}, checked)", *(edit for sign, edit in _FOR_A_CPU.items() if sign in script)]
    )
    helper = _CHECKED.format(**words, message=OUT_OF_BOUNDS, edits=edits)
    arrays = _arrays(kernel, "np.zeros({shape}, {dtype})" if _needs_no_values(kernel) else None)
    call = f'tvm.compile(with_bounds_checked({mod}["main"]), "llvm")({_arguments(case, "args")})'
    lines = [*["rng = np.random.default_rng(0)"] * ("rng" in arrays), arrays]
    return Code("\n".join([*lines, "args = [tvm.runtime.tensor(array) for array in arrays]", call]), helper)


def computes_the_same(case: Case, kernel: Kernel, target: str) -> Code:
    """Compare `sch.mod`, built for the target, with the unscheduled `func` on the CPU."""
    is_cpu = target == '"llvm"'
    parameters = _parameters(kernel)
    is_half = any("float" in each.dtype and each.dtype[-2:] not in ("32", "64") for each in parameters)
    tolerance = (
        max(kernel.tolerance.relative, 1e-2 if is_half else 1e-5),
        max(kernel.tolerance.absolute, 1e-5),
    )
    devices = ("", "") if is_cpu else (", tvm.cuda()", "")
    comparisons = (
        f"tvm.testing.assert_allclose(got[{at}].numpy(), want[{at}].numpy(), rtol=%.1g, atol=%.1g)"
        % tolerance
        for at, each in enumerate(parameters)
        if each.role == "output"
    )
    lines = [
        "rng = np.random.default_rng(0)",
        _arrays(kernel),
        f"got = [tvm.runtime.tensor(array{devices[0]}) for array in arrays]",
        "want = [tvm.runtime.tensor(array) for array in arrays]",
        in_context(case, f"tvm.compile(sch.mod, {target})({_arguments(case, 'got')})"),
        f'tvm.compile(func, "llvm")({_arguments(case, "want")})',
        *comparisons,
    ]
    return Code("\n".join(lines))


def has_a_barrier_between(first: str, second: str, skippable: int) -> Code:
    """Look for a barrier between two accesses in `mod`, beyond so many that need not be reached."""
    found = f'between.count("{BARRIER}") > {skippable}  # {skippable} may be skipped'
    lines = [
        "script = mod.script()",
        f"between = script[script.index({json.dumps(first)}) : script.rindex({json.dumps(second)})]",
        f"assert {found}" if skippable else f'assert "{BARRIER}" in between, "two threads race"',
    ]
    return Code("\n".join(lines))


def has_no_barrier_in(node: str, case: Case, arch: str) -> Code:
    """Lower `sch.mod`, and look for a barrier in a branch, or in a loop of variable extent."""
    exempt = "isinstance(stmt.extent, tirx.IntImm) or " * (node == "For")
    lowering = [
        f'target = tvm.target.Target({target_of(case, arch)}, host="llvm")',
        'pipeline = tirx.get_tir_pipeline("default")[0]',
        in_context(case, "mod = pipeline(tirx.transform.BindTarget(target)(sch.mod))"),
    ]
    check = [
        "def check(stmt):  # not every thread takes it alike",
        f'    assert {exempt}"{BARRIER}" not in stmt.script(), "threads miss a barrier"',
        "",
        f'tvm_ffi.structural_walk(mod["main_kernel"].body, (tirx.{node}, check))',
    ]
    return Code("\n".join(lowering)) + Code("\n".join(check))


def _parameters(kernel: Kernel) -> list[Buffer]:
    return [each for each in kernel.buffers if each.role != "workspace"]


def _needs_no_values(kernel: Kernel) -> bool:
    return all("float" in each.dtype for each in kernel.buffers)


def _arrays(kernel: Kernel, fill: str | None = None) -> str:
    """Return statements that leave an array for each parameter in `arrays`. Outputs are filled too."""
    parameters = _parameters(kernel)
    inputs = {each.name: _range_of(kernel, at) for at, each in enumerate(parameters) if each.is_filled}
    lines, span = list[str](), (1, 10)
    spans = [
        span := inputs.get(each.name, span) if "float" in each.dtype else inputs.get(each.name, (1, 2))
        for each in parameters
    ]
    pairs = zip(parameters, spans, strict=True)
    for (dtype, (low, high)), run in groupby(
        pairs, lambda pair: (pair[0].dtype, pair[1] if not fill else span)
    ):
        draw = "uniform" if "float" in dtype and isinstance(low, float) else "integers"
        array = (fill or f"rng.{draw}({low}, {high}, {{shape}}).astype({{dtype}})").format(
            shape="shape", dtype=f'"{dtype}"'
        )
        shapes = [each.shape for each, _ in run]
        lines.append(f"arrays {'+' * bool(lines)}= [{array} for shape in {shapes}]")
    return "\n".join(lines)


def _range_of(kernel: Kernel, position: int) -> tuple[float, float]:
    """Return the range of the values on which the harness saw the fault, without its end."""
    buffer = _parameters(kernel)[position]
    values = kernel.input_arrays()[buffer.name].astype(float) if math.prod(buffer.shape) else None
    if values is None or not buffer.values.data:
        low, high, divisor = buffer.values.low, buffer.values.high + 1, buffer.values.divisor
        return (low, high) if divisor == 1 else (round(low / divisor, 3), round(high / divisor, 3))
    finite = values[abs(values) < 2**62]
    return (math.floor(finite.min()), math.floor(finite.max()) + 1) if finite.size else (1, 2)


def _arguments(case: Case, tensors: str) -> str:
    """Return the arguments of a call, with the function's scalars among the list `tensors`."""
    scalars = scalar_parameters(case.workload.source) if isinstance(case.workload, TVMScript) else {}
    arguments, start = [], 0
    for earlier, (position, name) in enumerate(scalars.items()):
        assert isinstance(case.workload, TVMScript)
        arguments += [f"*{tensors}[{start}:{position - earlier}]", repr(case.workload.sizes[name])]
        start = position - earlier
    return ", ".join([*arguments, f"*{tensors}[{start}:]" if scalars else f"*{tensors}"])
