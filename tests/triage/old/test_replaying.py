"""Records through a real old TVM, captured or live, and then through the CPU executor."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from repro import Buffer, Case, Kernel, Launch
from repro.check.doctor import check_tuner
from repro.devices.cuda.toolchain.nvrtc import compile_source
from repro.model.arrays import unpack
from repro.model.casefile import read_record
from repro.model.kernel import Scalar
from repro.model.record import release_order
from repro.report.facts import read_report
from repro.report.writing import write_report
from repro.triage.replay.old.edits import StepEdits
from repro.triage.replay.old.records import old_record
from repro.triage.screen import screen

POOLING_STEPS = [
    [kind, stage, *arguments]
    for stage in (2, 1)
    for kind, *arguments in (
        ("FU", [0, 1, 2, 3]),
        ("SP", 0, 64 * 96 * 40 * 40, [32], 1),
        ("AN", 0, 5),
        ("AN", 1, 6),
    )
]


def words(logs):
    return " ".join(screen(logs).split())


def case_at(path):
    return read_record(Path(path)).case


@pytest.mark.parametrize(
    ("name", "assumed"),
    [
        (
            "conv2d_relu",
            "NCHW conv2d of 1x12x7x7 with window 3x3, stride 1x1, padding [1, 1, 1, 1], then relu",
        ),
        ("relay_conv2d", "conv2d of 1x32x32x32 with window 1x1, stride 1x1, padding [0, 0, 0, 0], then add"),
        ("relay_depthwise", "depthwise of 1x1024x2x2 with window 3x3"),
        ("relay_global_pool", "adaptive avg pooling of 1x1024x2x2"),
    ],
)
def test_conv2d_and_pooling_are_recovered_with_no_script_and_pass(name, assumed, replayed, records, old_tvms):
    if name == "relay_global_pool" and release_order(old_tvms[0].installation.version) < (0, 10):
        pytest.skip("the key is of TVM 0.16, whose TOPI names a pooling's stages otherwise")
    replay = replayed(records.ansor(name), tasks=False).successes[0].replay
    assert (replay.verdict.outcome, replay.verdict.reference) == ("pass", "stored")
    assert assumed in replay.assumed[0]


def test_a_recovered_workload_has_the_reference_of_the_users_own(replayed, records):
    def answers(tasks):
        replay = replayed(records.ansor("conv2d_relu"), tasks=tasks).successes[0].replay
        return [buffer.expected for buffer in case_at(replay.case).kernel.outputs], bool(replay.assumed)

    (own, is_own_assumed), (recovered, is_assumed) = answers(True), answers(False)
    assert (own, is_own_assumed, is_assumed) == (recovered, False, True)


def test_a_written_case_is_a_raw_kernel_whose_check_can_fail(replayed, records, harness):
    case = case_at(replayed(records.ansor("product")).successes[0].replay.case)
    inputs = case.kernel.input_arrays()
    assert case.kernel.expecting([inputs["a"] @ inputs["b"]]).outputs == case.kernel.outputs
    wrong = replace(case.kernel, source=case.kernel.source.replace("= 0.000000e+00f", "= 1.0f"))
    assert harness.check(replace(case, kernel=wrong)).verdict.fault == "wrong_result"


def test_a_task_too_large_to_check_runs_on_a_part_and_says_so(replayed, records):
    key = ["pool_layer", "avg", 64, 96, 80, 80, 2, 2, 2, "VALID"]
    logs = replayed(records.ansor("product", key=key, steps=POOLING_STEPS), tasks=False)
    replay = logs.successes[0].replay
    assert (replay.verdict.outcome, replay.cut) == ("pass", ((64, 96, 40, 40), (1, 40, 40, 40)))
    assert case_at(replay.case).kernel.buffers[0].shape == (1, 96, 80, 80)  # with its strides
    assert "a part of the output: 1x40x40x40 of 64x96x40x40" in words(logs)


def test_an_unknown_key_or_template_is_said_and_the_rest_is_replayed(replayed, records):
    other_hash = ["0" * 32, [1, 32, 32, 32], [64, 32, 1, 1], [1, 64, 32, 32]]
    unknown = [records.ansor("product"), records.ansor("relay_softmax"), records.staged_product(4, 3)]
    text = "".join([*unknown, records.ansor("relay_conv2d", key=other_hash), records.ansor("conv2d_relu")])
    *refused, known = (trial.replay for trial in replayed(text, tasks=False).successes)
    assert all("is unknown" in each.summary and "--tasks" in each.summary for each in refused)
    assert '["product", 30, 24, 18]' in refused[0].summary and "staged_product" in refused[2].summary
    assert known.verdict.outcome == "pass"


def test_autotvms_first_format_goes_through_todays_template(replayed, write):
    current = json.loads(write.autotvm_record(knobs=write.knobs | {"unroll_explicit": 0}))
    entity = [
        [name, "sp" if isinstance(value, list) else "ot", value]
        for name, _, value in current["config"]["entity"]
    ]
    arguments = [*current["input"][2][:2], [1, 1], [1, 1], "NCHW", "float32"]
    inputs = ["cuda", "topi_nn_conv2d", arguments, {}, [], {"i": 1, "e": entity, "t": "direct", "c": None}]
    logs = replayed(json.dumps({"i": inputs, "r": current["result"], "v": 0.1}), tasks=False)
    assert logs.successes[0].replay.verdict.outcome == "pass"


@pytest.mark.parametrize(
    "arguments", [["tanh", "float16"], ["power", "float16"], ["double", "bfloat16"]], ids="-".join
)
def test_sixteen_bit_floats_run_with_the_helpers_of_an_old_prelude(replayed, records, arguments):
    replay = replayed(records.autotvm("elementwise", arguments)).successes[0].replay
    assert (replay.verdict.outcome, replay.verdict.reference) == ("pass", "stored")


def test_an_old_tvm_rounds_a_tie_away_from_zero(replayed, records):
    replay = replayed(records.autotvm("elementwise", ["round", "float32"])).successes[0].replay
    kernel = case_at(replay.case).kernel
    (given,), (output,) = kernel.input_arrays().values(), kernel.outputs
    assert replay.verdict.outcome == "pass"
    assert np.array_equal(unpack(output.expected, (32,), "float32"), np.trunc((given + np.sign(given)) / 2))
    assert (given % 4 == 1).any()


def test_a_record_for_tensor_cores_passes(replayed, records):
    tiles = ("block_row_warps", "block_col_warps", "warp_row_tiles", "warp_col_tiles", "chunk", "vec")
    knobs = dict.fromkeys(tiles, 1) | {"offset": 0, "offsetCS": 0, "wmma_m": 16}
    matrix = ["TENSOR", [32, 32], "float16"]
    entity = [[name, "ot", value] for name, value in knobs.items()]
    record = records.autotvm("dense_tensorcore.cuda", [matrix, matrix, None, "float32"], entity)
    replay = replayed(record, tasks=False).successes[0].replay
    assert (replay.verdict.outcome, replay.verdict.reference) == ("pass", "stored")
    assert "wmma::mma_sync" in case_at(replay.case).kernel.source


@pytest.mark.parametrize(
    ("value", "right"),
    [("powf(a[i], 2.0f)", lambda a: a * a), ("a[i] * 0x1p-70f * tiny * 0x1p70f * 0x1p70f", lambda a: a)],
    ids=["power of a negative number", "subnormal"],
)
def test_an_old_tvms_kernel_runs_without_fast_math(regressions, harness, value, right):
    old = case_at(regressions / "ansor-vector-fetch-behind-odd-array.repro.json").kernel.source
    source = f"""extern "C" __global__ void k(float* a, float* b, float tiny) {{
        int i = threadIdx.x; b[i] = {value}; }}"""
    buffers = Buffer("a", "input", "float32", (32,)), Buffer("b", "output", "float32", (32,))
    launch = Launch("k", ("a", "b", Scalar("float32", 2.0**-70)), block=(32, 1, 1))
    faults = []
    for prelude in (old.partition('extern "C"')[0], ""):
        kernel = Kernel(prelude + source, buffers, (launch,))
        kernel = kernel.expecting([right(kernel.input_arrays()["a"])])
        verdict = harness.check(Case(kernel=kernel)).verdict
        faults.append((verdict.outcome, verdict.fault))
        ptx = compile_source(kernel.source, "sm_80", "ptx", slim=True).image
        assert (b"mul.ftz" in ptx or b"add.ftz" in ptx) == (not prelude)
    assert faults == [("pass", None), ("fault", "wrong_result")]


def test_steps_that_do_not_build_get_tvms_error_and_no_case(replayed, records):
    replay = replayed(records.ansor("product", error_no=2, steps=[])).findings[0].replay
    assert (replay.verdict.fault, replay.case) == ("missing_thread_binding", None)
    assert replay.summary.startswith("does not build with TVM")


def test_an_ansor_trap_is_named_shrunk_and_left_out_of_the_log(
    replayed, records, harness, tmp_path, monkeypatch
):
    every_edit = StepEdits.simpler  # to the end they take minutes
    monkeypatch.setattr(StepEdits, "simpler", lambda *given: itertools.islice(every_edit(*given), 4))
    good, trap, victim = (
        records.ansor("product"),
        records.ansor("product_that_traps", 4),
        records.ansor("product", 4),
    )
    logs = replayed("# tuned today\n" + good + trap + victim, shrink=True)
    assert [(each.role, each.blame) for each in logs.findings] == [
        ("offender", "compiler"),
        ("victim", "compiler"),
    ]
    replay = logs.findings[0].replay
    assert (replay.verdict.fault, replay.cause) == ("misaligned_address", "possible")
    assert replay.shrunk_record.sizes[1] < replay.shrunk_record.sizes[0]
    assert harness.check(case_at(replay.shrunk)).verdict.fault == "misaligned_address"
    assert harness.check(case_at(replay.nearest.case)).verdict.outcome == "pass"
    assert len(replay.nearest.changes) == 1 and "in place of [4]" in replay.nearest.changes[0]
    assert Path(replay.left_out_of).read_text() == "# tuned today\n" + good + victim
    assert trap in (tmp_path / "input/run.log").read_text()
    assert replay.left_out_of in words(logs)

    write_report(harness, read_record(Path(replay.shrunk)), tmp_path / "report")
    assert read_report(tmp_path / "report").lowered_from.record == replay.shrunk_record.record
    assert replay.shrunk_record.record in (tmp_path / "report/issue.md").read_text()
    assert "--use_fast_math" not in read_report(tmp_path / "report").build_command


def test_an_autotvm_trap_is_shrunk_in_its_knobs(replayed, records, old_tvms):
    replay = replayed(records.staged_product(3, 3, error_no=4), shrink=True).findings[0].replay
    least, nearest = json.loads(replay.shrunk_record.record), json.loads(replay.nearest.record)
    assert [value for _, _, value in least["config"]["entity"]] == [[-1, 1], [-1, 2], [-1, 1], 2, 0]
    assert replay.nearest.changes == ("tile_i: [-1, 4] in place of [-1, 3]",)
    index = nearest["config"]["index"]  # the first knob counts fastest
    for (_, _, value), choices in zip(
        nearest["config"]["entity"], old_tvms[1].knob_choices(nearest).values(), strict=True
    ):
        index, place = divmod(index, len(choices))
        assert choices[place] == value


def test_a_failed_record_that_runs_well_is_no_offender_and_stays_in_the_log(replayed, records, tmp_path):
    (finding,) = replayed(records.staged_product(4, 3, error_no=4)).findings
    assert (finding.role, finding.replay.verdict.outcome) == ("unknown", "pass")
    assert not list(tmp_path.glob("out/*without-offenders*"))


def test_a_record_without_either_cache_still_passes(replayed, read, records):
    record = old_record(read(records.ansor("conv2d_relu"), for_replay=True).successes[0])

    def caches(record):
        return [step for step in record.steps if step[0] == "CHR"]

    fewer = [each for each in StepEdits().simpler(record) if len(caches(each)) == 1]
    logs = replayed("".join(records.ansor("conv2d_relu", steps=each.steps) for each in fewer))
    assert [trial.replay.verdict.outcome for trial in logs.successes] == ["pass", "pass"]
    assert {case_at(t.replay.case).kernel.source.count("__shared__") for t in logs.successes} == {1}


@pytest.mark.parametrize("tool", ["Ansor", "AutoTVM"])
def test_the_doctor_lowers_a_record_of_each_tuner(tool, old_tvms):
    assert check_tuner(old_tvms[0], tool).status == "ok"
