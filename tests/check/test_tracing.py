"""The causes of real faults, found afresh."""

import contextlib
import resource
from pathlib import Path
from unittest import mock

import pytest
from msgspec.structs import replace

from repro import Case, Harness, Pool2d, Settings, Step, WinogradConv2d
from repro.check.judge import with_trace
from repro.isolate.host import Host
from repro.model.casefile import name_of, read_record
from repro.model.cause import HUGE_PROGRAM, Cause
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.verdict import Verdict
from repro.store.folder import Store

STORE = Path(__file__).parents[2] / "suites/regressions"
BUGS = {
    name_of(path): record
    for path, record in Store(STORE).records().items()
    if list(record.expect.values())[-1].status == "open" and record.blame == "compiler"
}
OVERFLOWS_THE_STACK = BUGS["loop-partition-recurses-without-end"].case


@pytest.fixture
def traced(harness):
    def traced(case):
        with small_stack() if case == OVERFLOWS_THE_STACK else contextlib.nullcontext(harness) as chosen:
            return chosen.with_cause(chosen.check(case, cells=[FORK])).verdict

    return traced


@contextlib.contextmanager
def small_stack():
    """A harness whose workers have 1 MiB of stack. TVM's recursion takes a second to fill each MiB."""
    start = Host.start

    def start_limited(host, method):
        worker = start(host, method)
        resource.prlimit(worker.pid, resource.RLIMIT_STACK, (1 << 20, 1 << 20))
        return worker

    with (
        mock.patch.object(Host, "start", start_limited),
        Harness(Settings(executor="cpu", jobs=1)) as harness,
    ):
        yield harness


def stored(name):
    return read_record(STORE / f"{name}.repro.json").case


@pytest.mark.parametrize("name", BUGS)
def test_an_open_bug_has_the_cause_that_is_stored(harness, traced, name):
    record = BUGS[name]
    if list(record.expect)[-1] != harness.tvm.release:
        pytest.skip("a case keeps the cause of its newest release")
    verdict = traced(record.case)
    assert record.cause is not None or name in (
        "metaschedule-int8-vector-too-wide",
        "metaschedule-bfloat16-vector-of-three",
        "float8-sign-leaks-into-exponent",
        "emulated-float8-zero-is-not-zero",
        "dlight-tiles-exceed-shared-memory",
        "dense-tiles-exceed-shared-memory",
        "index-put-function-has-no-kernel",
    )
    assert (verdict.cause, verdict.blame) == (record.cause, "compiler"), verdict.no_cause


@pytest.mark.parametrize(
    ("name", "kind", "culprit", "words"),
    [
        ("winograd-partial-tile-reads-past-input", "workload", "workload", "but the shape is"),
        ("bias-inlined-into-reduction", "primitive", "reverse_compute_inline", "should be"),
        # The step that lost the guard, and not the rfactor that the symptom needs.
        ("rfactor-loses-split-guard", "primitive", "compute_at", "but the shape is"),
        # The pass that dropped the wait, and not the one that made the copy asynchronous.
        ("async-copy-read-too-early", "pass", "tirx.RemoveNoOp", "copy"),
        # These fail steps later: in NVRTC, and in another pass.
        ("pipelined-tile-uses-foreign-variable", "pass", "s_tir.CompactBufferAllocation", "nothing defines"),
        ("storage-align-on-cross-thread-result", "pass", "s_tir.LowerCrossThreadReduction", "aligns axis"),
        ("dlight-grouped-convolution", "rule", "dlight.gpu.Reduction", ""),
        ("loop-partition-segfault", "primitive", "loop_partition", ""),
        ("misaligned-vector-store", "codegen", "codegen", "8-byte write"),
    ],
)
def test_the_culprit_is_the_step_that_did_the_damage(traced, name, kind, culprit, words):
    case = stored(name)
    cause = traced(case).cause
    assert (cause.kind, cause.name) == (kind, culprit)
    assert words in cause.detail
    assert (case.steps[cause.step - 1].op if cause.step else None) == (
        culprit if kind == "primitive" else None
    )


@pytest.mark.parametrize("name", ["barrier-inside-split-guard", "three-float16-lanes"])
def test_a_refusal_on_purpose_is_the_schedules(traced, name):
    assert traced(stored(name)).blame == "schedule"


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("historic-unaligned-shared", "raw kernel"),
        ("ptx-for-newer-architecture", "environment"),
        ("global-pool-partly-bound", "lacks one that binds"),
    ],
)
def test_a_fault_with_no_culprit_says_why(traced, name, why):
    verdict = traced(stored(name))
    assert verdict.cause is None and why in verdict.no_cause


@pytest.mark.parametrize("image", ["cubin", "ptx"])
def test_an_asynchronous_copy_for_sm_75_is_no_steps_doing(traced, image):
    case = stored("async-copy-read-too-early")
    verdict = traced(replace(case, target=replace(case.target, arch="sm_75", image=image)))
    assert (verdict.blame, verdict.cause) == ("schedule", None)
    assert "the architecture lacks" in verdict.no_cause


def test_a_case_that_is_too_large_to_evaluate_whole_has_the_cause_of_its_small_twin(traced):
    small = BUGS["partitioned-reduction-restarts"]
    verdict = traced(replace(small.case, workload=replace(small.case.workload, batch=32, size=(300, 300))))
    assert (verdict.fault, verdict.cause) == ("wrong_result", small.cause)


def test_a_pass_has_neither_a_cause_nor_a_reason_for_none(traced):
    verdict = traced(stored("historic-aligned-twin"))
    assert (verdict.outcome, verdict.cause, verdict.no_cause) == ("pass", None, None)


def test_an_abort_is_named_by_its_uncaught_exception(traced):
    verdict = traced(stored("divisibility-check-aborts-under-a-guard"))
    assert (verdict.fault, "what():" in verdict.evidence.message) == ("compiler_crash", True)
    assert verdict.cause.damage == "abort on check failed: hint_it != hint_map_->end()"


def test_a_crash_with_no_exception_is_no_abort(traced):
    verdict = traced(stored("loop-partition-segfault"))
    assert (verdict.fault, verdict.cause.damage.startswith("abort")) == ("compiler_crash", False)


def test_what_belongs_to_one_case_is_no_part_of_a_cause():
    assert Cause("primitive", "rfactor", "wrong-elements", "B[0]", 3) == Cause(
        "primitive", "rfactor", "wrong-elements", "C[7]", 9
    )


@pytest.mark.parametrize("stage", ["lower", "compile"])
def test_slowness_on_a_huge_program_is_no_defect_of_the_compiler(harness, stage):
    def as_if_timed_out(width):
        steps = (
            Step("get_sblock", {"name": "pool_max"}, ("pool",)),
            Step("get_loops", {"block": "pool"}, ("n", "_", "_", "column", "*_")),
            Step("bind", {"loop": "n", "thread_axis": "blockIdx.x"}),
            Step("unroll", {"loop": "column"}),
            Step("annotate", {"block_or_loop": "n", "ann_key": "pragma_unroll_explicit", "ann_val": 1}),
        )
        checked = harness.check(Case(Pool2d("max", 1, 1, (1, width), (1, 1)), steps), cells=[FORK])
        late = replace(checked.verdict, outcome="fault", fault="timeout", stage=stage, rule="deadline")
        return harness.with_cause(Checked(checked.case, late, checked.kernel)).verdict

    huge = as_if_timed_out(600)
    assert (huge.cause, huge.no_cause, huge.blame) == (None, HUGE_PROGRAM, "schedule")
    assert as_if_timed_out(4).no_cause != HUGE_PROGRAM


def test_winograds_long_constant_tables_do_not_make_a_case_too_large(traced):
    verdict = traced(read_record(Path(__file__).with_name("winograd_as_drawn.json")).case)
    assert verdict.cause == BUGS["winograd-partial-tile-reads-past-input"].cause, verdict.no_cause


def test_the_pass_that_makes_a_stray_write_land_on_its_neighbour_is_not_the_culprit(traced):
    verdict = traced(read_record(Path(__file__).with_name("overrun_into_next_row.json")).case)
    assert verdict.cause == BUGS["cross-thread-store-loses-guard"].cause


def test_the_pass_that_stops_earlier_iterations_from_hiding_a_wrong_tile_is_not_the_culprit(traced):
    verdict = traced(read_record(Path(__file__).with_name("blockized_overlapping_tiles.json")).case)
    assert verdict.cause == BUGS["blockize-drops-a-negative-offset"].cause
    assert "After s_tir.PlanAndUpdateBufferAllocationLocation" in verdict.cause.detail


def test_a_lost_wait_for_a_copy_of_the_same_value_is_not_the_code_generators(traced):
    verdict = traced(read_record(Path(__file__).with_name("copy_of_the_same_value_in_flight.json")).case)
    assert verdict.cause == BUGS["async-copy-read-too-early"].cause


@pytest.mark.parametrize("name", ["cache_of_an_index_table", "tiled_index_table"])
def test_the_step_that_trips_over_a_tables_narrow_loops_is_not_the_culprit(traced, name):
    verdict = traced(read_record(Path(__file__).with_name(f"{name}.json")).case)
    assert verdict.cause == Cause("primitive", "cache_index", "index-widths-mixed")


@pytest.mark.parametrize("name", ["read-at-makes-32-bit-loops", "compute-at-region-has-no-bound"])
def test_a_tables_narrow_loops_do_not_explain_another_steps_own_error(traced, name):
    case = stored(name)
    table = (
        Step("get_sblock", {"name": "pool_max"}, ("first",)),
        Step("cache_index", {"block": "first", "storage_scope": "global"}),
    )
    assert traced(replace(case, steps=(*table, *case.steps))).cause == BUGS[name].cause


def test_a_rule_that_trips_over_a_wrong_functions_empty_loop_is_not_the_culprit(traced):
    workload = WinogradConv2d(1, 1, 1, (8, 2), padding=(1, 1, 1, 1), tile=4, layout="NHWC")
    verdict = traced(Case(workload, (Step("apply_dlight", {"rule": "default"}),)))
    assert "Divide by zero" in verdict.evidence.message
    assert verdict.cause == BUGS["winograd-partial-tile-reads-past-input"].cause


def test_an_undefined_variable_is_seen_inside_a_call_that_cannot_be_evaluated(traced):
    # Emulated bfloat16 wraps each load in `reinterpret`, until CommonSubexprElim hoists the index out.
    verdict = traced(read_record(Path(__file__).with_name("undefined_under_reinterpret.json")).case)
    assert verdict.cause == Cause("pass", "s_tir.CompactBufferAllocation", "undefined-variable")


def test_a_rule_that_raises_another_error_by_itself_is_not_the_culprit(traced):
    assert traced(stored("metaschedule-tiles-a-dynamic-loop")).cause.name == "meta_schedule.MultiLevelTiling"


def test_taking_off_an_annotation_that_is_not_there_is_refused(traced):
    steps = (
        Step("get_sblock", {"name": "pool_max"}, ("pool",)),
        Step("unannotate", {"block_or_loop": "pool", "ann_key": "double_buffer_scope"}),
    )
    assert traced(Case(Pool2d("max", 1, 1, (2, 2), (2, 2)), steps)).outcome == "rejected"


@pytest.mark.parametrize("name", ["int8-depthwise-wrong-only-on-gpu", "pipelined-index-wraps-in-eight-bits"])
def test_what_only_a_gpu_shows_of_a_right_source_is_nvrtcs(harness, name):
    """The GPU's verdict is the stored one. The IR and the source are checked afresh."""
    record = read_record(STORE / f"{name}.repro.json")
    (seen,) = record.expect["0.27"].symptoms["gpu"]
    on_cpu = harness.check(record.case, executor="cpu", cells=[FORK])
    assert on_cpu.verdict.outcome == "pass"
    on_gpu = Verdict(
        "fault", seen.fault, seen.stage, seen.rule, "compiler", executor="gpu", ran_on=on_cpu.verdict.ran_on
    )
    traced = harness.tvm.trace(Checked(record.case, on_gpu, on_cpu.kernel), lambda: on_cpu.verdict)
    verdict = with_trace(on_gpu, traced)
    assert (verdict.cause, verdict.cause.kind, verdict.blame) == (record.cause, "toolchain", "unknown")
