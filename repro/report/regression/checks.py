"""The checks that run nothing: that the IR is well formed, that it builds, and where its barriers are."""

import json

from repro.model.case import Case
from repro.model.workloads import Graph
from repro.report.regression.layout import Code
from repro.report.regression.subjects import in_context

BARRIER = "T.tvm_storage_sync"


def target_of(case: Case, arch: str) -> str:
    return json.dumps({"kind": "cuda"} | case.target.tvm_attributes(arch))


def is_well_formed(mod: str) -> Code:
    return Code(f"assert s_tir.analysis.verify_well_formed({mod})")


def compiles(case: Case, arch: str, with_nvrtc: bool) -> Code:
    """Build the schedule or the model for CUDA. With no GPU, TVM itself only generates the source."""
    is_model = isinstance(case.workload, Graph)
    target = target_of(case, arch)
    if is_model:  # dlight's rules would ask a device for these
        limits = ', "max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}'
        target = f"tvm.target.Target({target.replace('}', limits)})"
    build = in_context(case, f"lib = tvm.compile({'Module' if is_model else 'sch.mod'}, target={target})")
    kernels = f"lib.mod{'.imports[0]' * is_model}.imports"
    compiled = f'nvcc.compile_cuda({kernels}[0].inspect_source(), "{case.target.image}", "{arch}")'
    return Code(f"{build}\nassert {compiled}" if with_nvrtc else f'{build}\nassert {kernels}, "no kernel"')


def has_a_barrier_between(first: str, second: str, skippable: int) -> Code:
    """Look for a barrier between two accesses in `mod`, beyond so many that need not be reached."""
    found = f'between.count("{BARRIER}") > {skippable}' if skippable else f'"{BARRIER}" in between'
    lines = [
        "script = mod.script()",
        f"start, end = script.index({json.dumps(first)}), script.rindex({json.dumps(second)})",
        *[f"# {skippable} of the barriers are in a loop or a branch that need not run."] * bool(skippable),
        f'assert {found.replace("between", "script[start:end]")}, "two threads race"',
    ]
    return Code("\n".join(lines))


def has_no_barrier_in(node: str, case: Case, arch: str) -> Code:
    """Lower `sch.mod`, and look for a barrier in a branch, or in a loop of variable extent."""
    lowering = [
        f'target = tvm.target.Target({target_of(case, arch)}, host="llvm")',
        'pipeline = tirx.get_tir_pipeline("default")[0]',
        in_context(case, "mod = pipeline(tirx.transform.BindTarget(target)(sch.mod))"),
    ]
    indent = " " * (8 if node == "For" else 4)
    check = [
        "def check(stmt):",
        *["    if not isinstance(stmt.extent, tirx.IntImm):"] * (node == "For"),
        f'{indent}assert "{BARRIER}" not in stmt.script(), "some threads miss a barrier"',
        "",
        f'tvm_ffi.structural_walk(mod["main_kernel"].body, (tirx.{node}, check))',
    ]
    return Code("\n".join(lowering)) + Code("\n".join(check))
