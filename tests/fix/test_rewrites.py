"""Each rewrite repairs a stored defect, and leaves a function that it does not concern alone."""

import msgspec
import pytest

from repro.compilers.tvm import workarounds
from repro.model.case import Case, Rewritten
from repro.model.casefile import read_record
from repro.model.cell import FORK
from repro.model.workloads import TVMScript

BEFORE = {
    "inline_unit_reductions": "dlight-gemv-asserts-on-unit-reduction",
    "guard_loads": "winograd-partial-tile-reads-past-input",
}
AFTER = {
    "guard_blocks": "cross-thread-store-loses-guard",
    "compute_in_float32": "float16-cosh-is-undefined",
    "wrap_narrow_integers": "narrow-integers-do-not-wrap",
    "separate_shared_updates": "cumsum-function-races-in-a-warp",
    "allocate_inside_kernels": "topi-scan-function-shares-its-locals",
    "launch_host_loops": "index-put-function-has-no-kernel",
    "run_in_one_thread": "index-put-function-has-no-kernel",
    "without_async_copies": "async-copy-read-too-early",
    "without_pipelining": "thread-annotation-wraps-pipeline-body",
    "without_row_padding": "storage-align-on-cross-thread-result",
    "without_partitioning": "partition-hint-starts-before-zero",
    "without_auto_copies": "auto-copy-drops-a-cast",
    "without_unrolling": "unrolled-cross-thread-reduction",
    "without_vectors": "misaligned-vector-store",
    "without_virtual_threads": "virtual-thread-of-variable-extent",
    "without_hints": "misaligned-vector-store",
}
CUBE = """
@T.prim_func(s_tir=True)
def main(a: T.Buffer((64,), "float32"), b: T.Buffer((64,), "float32")):
    for i in T.thread_binding(64, thread="threadIdx.x"):
        b[i] = T.pow({base}, T.float32({exponent}))
"""
SWAPS = {"swap_x_and_y": "blockIdx.y", "swap_x_and_z": "blockIdx.z"}
COPY = """
@T.prim_func(s_tir=True)
def main(a: T.Buffer(({rows},), "int32"), b: T.Buffer(({rows},), "int32")):
    for i in T.thread_binding({rows}, thread="{axis}"):
        b[i] = a[i]
"""


def verdict(harness, case, **rewrites):
    return harness.check(Rewritten(**msgspec.structs.asdict(case), **rewrites), cells=[FORK]).verdict


@pytest.mark.parametrize("name", BEFORE | AFTER)
def test_it_repairs_its_defect(harness, regressions, name):
    case = read_record(regressions / f"{(BEFORE | AFTER)[name]}.repro.json").case
    assert verdict(harness, case).outcome == "fault"
    assert verdict(harness, case, **{"before" if name in BEFORE else "after": (name,)}).outcome == "pass"


@pytest.mark.parametrize("exponent", [3, 2, -1])
def test_a_whole_power_of_a_negative_number_is_checked_and_repaired(harness, exponent):
    case = Case(TVMScript(CUBE.format(base="a[i]", exponent=exponent)))
    assert (
        harness.with_cause(harness.check(case, cells=[FORK])).verdict.cause.damage == "power-of-negative-base"
    )
    assert verdict(harness, case, after=("multiply_out_powers",)).outcome == "pass"


@pytest.mark.parametrize(("base", "exponent"), [("a[i]", 1.5), ("T.fabs(a[i])", 3)])
def test_a_power_that_has_no_negative_base_passes(harness, base, exponent):
    assert verdict(harness, Case(TVMScript(CUBE.format(base=base, exponent=exponent)))).outcome == "pass"


@pytest.mark.parametrize(("name", "axis"), SWAPS.items())
def test_a_long_axis_of_the_grid_becomes_x(harness, name, axis):
    case = Rewritten(TVMScript(COPY.format(rows=65_536, axis=axis)))
    assert harness.check(case, cells=[FORK]).verdict.fault == "resource_limit"
    assert harness.check(msgspec.structs.replace(case, after=(name,)), cells=[FORK]).verdict.outcome == "pass"


@pytest.mark.parametrize("name", sorted({*BEFORE, *AFTER, *SWAPS} - {"guard_loads"}))
def test_it_does_not_apply_to_a_plain_copy(harness, name):
    case = Rewritten(TVMScript(COPY.format(rows=4, axis="blockIdx.x")), after=(name,))
    assert "nothing to rewrite" in harness.check(case, cells=[FORK]).verdict.reason


def test_each_rewrite_of_the_search_is_tested():
    listed = [each if isinstance(each, tuple) else (each,) for each in vars(workarounds).values()]
    used = {each.name for row in listed for each in row if isinstance(each, workarounds.Rewrite)}
    assert used == {*BEFORE, *AFTER, *SWAPS, "multiply_out_powers"}
