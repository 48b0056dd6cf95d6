"""Scripts that leave modules, models and dynamic functions."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from repro import Harness, InputError, ScriptFault, Settings, load
from repro.check.check_module import survey
from repro.check.functions import Choices
from repro.check.loading import load_all
from repro.model.casefile import read_record
from repro.model.complexity import largest_tensor
from repro.model.primitives import EXPANDED, NOT_STEPS, PRIMITIVES
from repro.model.workloads import SavedFunction
from repro.reduce.reduction import reduce_case
from repro.report.listing import imports, listing
from repro.report.same_inputs import run_on_same_inputs

IMPORTS = """
import tvm
from tvm import relax, s_tir, te, topi
from tvm.s_tir import dlight, meta_schedule
from tvm.script import ir as I, relax as R, tirx as T
target = tvm.target.Target({"kind": "cuda", "arch": "sm_80", "max_threads_per_block": 256, "max_shared_memory_per_block": 49152})
"""  # noqa: E501
MODEL = """
@I.ir_module
class Model:
    @R.function
    def main(x: R.Tensor((4, 8), "float16"), w: R.Tensor((8, 8), "float16")):
        return R.nn.softmax(R.matmul(x, w))
"""
UNGUARDED = """
@T.prim_func(s_tir=True)
def scale(a: T.handle, by: T.float32, b: T.handle):
    n = T.int64()
    A, B = T.match_buffer(a, (n,)), T.match_buffer(b, (n,))
    for block in T.thread_binding((n + 31) // 32, thread="blockIdx.x"):
        for thread in T.thread_binding(32, thread="threadIdx.x"):
            B[block * 32 + thread] = A[block * 32 + thread] * by
"""
TWO_STAGES = """
a = te.placeholder((8,), name="a")
b = te.compute((8,), lambda i: a[i] * 2, name="b")
sch = s_tir.Schedule(te.create_prim_func([a, topi.nn.pad(b, (1,), (1,), name="out")]))
"""


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "script.py").write_text(IMPORTS + text)
        return tmp_path / "script.py"

    return write


@pytest.fixture
def subjects(repro_harness, written):
    return lambda text, **choices: load_all(written(text), repro_harness, choices=Choices(**choices))


def outcomes(harness, subjects):
    return {each.subject.name: each.checked.verdict.outcome for each in survey(harness, subjects)}


def test_a_model_that_is_not_scheduled_takes_the_default_pipeline(repro_harness, subjects):
    assert outcomes(repro_harness, subjects(MODEL)) == {"matmul": "pass", "softmax": "pass"}


def test_dlights_steps_and_the_scripts_settings_are_kept(subjects):
    config = '{"tirx.disable_vectorize": True, "tirx.UnrollLoop": {"auto_max_step": 8}}'
    found = subjects(
        f"""{MODEL}
with target, tvm.transform.PassContext(3, disabled_pass=["tirx.RemoveNoOp"], config={config}):
    mod = dlight.ApplyDefaultSchedule(dlight.gpu.Fallback())(relax.transform.LegalizeOps()(Model))
""",
        functions=["softmax"],
    )
    (case,) = (each.record.case for each in found)
    assert (case.scheduled_by_tvm, case.workload.by_tvm) == (True, True)
    assert "bind" in {step.op for step in case.steps}
    assert "thread" not in case.workload.source
    target = case.target
    assert (target.attributes["arch"], target.attributes["max_threads_per_block"]) == ("sm_80", 256)
    assert (target.opt_level, target.disabled_passes) == (3, ("tirx.RemoveNoOp",))
    assert target.pass_options == ("tirx.disable_vectorize",)
    assert target.pass_config["tirx.UnrollLoop"]["auto_max_step"] == 8


def test_a_databases_trace_becomes_the_steps(subjects):
    (found,) = subjects(
        f"""{MODEL}
model = relax.transform.LegalizeOps()(Model)
task = meta_schedule.tune_context._normalize_mod(model["matmul"])
tuned = s_tir.Schedule(task)
tuned.bind(tuned.get_loops("matmul")[1], "threadIdx.y")
database = meta_schedule.database.MemoryDatabase()
database.commit_tuning_record(meta_schedule.database.TuningRecord(tuned.trace, database.commit_workload(task), [1.0], target))
with target, database:
    mod = relax.transform.MetaScheduleApplyDatabase()(model)
""",  # noqa: E501
        functions=["matmul"],
    )
    assert found.record.case.steps[-1].args["thread_axis"] == "threadIdx.y"


def test_a_function_that_the_allow_list_refuses_is_still_checked(repro_harness, subjects):
    (found,) = subjects("""
@T.prim_func(s_tir=True)
def main(A: T.Buffer((8,), "float32"), B: T.Buffer((8,), "float32")):
    i = T.launch_thread("threadIdx.x", 8)
    B[i + 1] = T.call_pure_extern("float32", "fabsf", A[i])
""")
    assert isinstance(found.record.case.workload, SavedFunction)
    assert repro_harness.check(found.record.case).verdict.fault == "illegal_address"


def test_topis_sort_is_compared_with_what_its_threads_compute(repro_harness, subjects):
    found, _as_a_view = subjects("""
x = te.placeholder((2, 16), name="x")
with target:
    func = te.create_prim_func([x, topi.gpu.sort(x)])
""")
    checked = repro_harness.check(found.record.case)
    assert checked.verdict.outcome == "pass"
    assert checked.kernel == checked.kernel.expecting([np.sort(checked.kernel.input_arrays()["x"])])


def test_run_names_the_sizes_that_fail_with_the_worst_first(cli, written):
    done = cli("run", written(UNGUARDED), "--json", "--executor", "cpu")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["fault"], answer["blame"]) == (1, "illegal_address", "schedule")
    rows = [(row["sizes"]["n"], row["outcome"]) for row in answer["functions"]]
    assert rows == [(1, "fault"), (7, "fault"), (31, "fault"), (33, "fault"), (32, "pass")]


def test_the_users_own_sizes_and_inputs_are_taken(repro_harness, subjects):
    (found,) = subjects(UNGUARDED, sizes={"n": [64], "by": [2]}, inputs={"A": np.arange(64)})
    checked = repro_harness.check(found.record.case)
    assert checked.verdict.outcome == "pass"
    assert checked.kernel == checked.kernel.expecting([2 * np.arange(64)])


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"functions": ["scal"]}, "no function 'scal'; there is scale"),
        ({"sizes": {"m": [1]}}, "no size 'm'; there is n, by"),
        ({"sizes": {"n": [1.5]}}, "int64 cannot hold 1.5"),
        ({"inputs": {"C": np.ones(1)}}, "no input 'C'; there is A, B"),
    ],
)
def test_a_choice_that_fits_no_function_is_refused(subjects, choices, cause):
    with pytest.raises(InputError, match=cause):
        subjects(UNGUARDED, **choices)


def test_a_reproducer_passes_each_scalar_in_its_place(repro_harness, subjects):
    (found,) = subjects(UNGUARDED, sizes={"n": [32]})
    checked = repro_harness.check(found.record.case)
    report = SimpleNamespace(shows_in_values=True, verdict=checked.verdict)
    run = run_on_same_inputs(report, checked.case.workload, checked.kernel, "np.nan")
    assert ["(32,)" in run["arguments"][0], run["arguments"][1], run["checks"][0][0]] == [True, "1.5", 2]
    assert 'n = TypeVar("n")' in listing(checked.case)


def test_every_method_of_schedule_is_a_step_or_is_known_to_be_none(written, repro_harness, tmp_path):
    found = tmp_path / "methods.json"
    load(
        written(f"""{TWO_STAGES}
import inspect, json, pathlib
own = {{n: f for n, f in vars(s_tir.Schedule).items() if n[0] != "_" and inspect.isfunction(f)}}
found = {{name: list(inspect.signature(method).parameters)[1:] for name, method in own.items()}}
pathlib.Path({str(found)!r}).write_text(json.dumps(found))
"""),
        repro_harness,
    )
    methods = json.loads(found.read_text())
    assert methods.keys() == (PRIMITIVES.keys() - EXPANDED) | NOT_STEPS
    for op in methods.keys() - NOT_STEPS:
        assert [each.name for each in PRIMITIVES[op].parameters] == [
            n for n in methods[op] if n != "func_name"
        ]


def test_primitives_that_tvm_prints_oddly_are_recorded_and_replayed(subjects):
    (found,) = subjects(
        TWO_STAGES
        + """
first = sch.get_sblock("b")
sch.sample_compute_location(first, decision=-1)
sch.decompose_padding("out", sch.get_loops("out")[0])
sch.unsafe_set_dtype(first, 0, "float16")
sch.annotate_buffer_access(first, 0, "read", lambda v: [(v, v + 1)])
sch.unsafe_hide_buffer_access(first, "read", [0])
"""
    )
    assert [step.op for step in found.record.case.steps if not step.is_lookup] == [
        *("sample_compute_location", "decompose_padding", "unsafe_set_dtype"),
        *("annotate_buffer_access", "unsafe_hide_buffer_access"),
    ]


def test_an_error_inside_a_dlight_rule_is_the_compilers(repro_harness, subjects):
    (found,) = subjects("""
x, w = te.placeholder((1, 1, 3, 10)), te.placeholder((1, 1, 1, 2))
with target:
    dlight.ApplyDefaultSchedule(dlight.gpu.GEMV())(tvm.IRModule({"f": te.create_prim_func([x, w, topi.nn.conv2d(x, w, 1, 0, 1)])}))
""")  # noqa: E501
    verdict = repro_harness.with_cause(repro_harness.check(found.record.case)).verdict
    assert (verdict.fault, verdict.blame, verdict.cause.name) == (
        "compiler_error",
        "compiler",
        "dlight.gpu.GEMV",
    )


# TuneContext imports them all, which takes half a minute.
NO_INTRINSICS = "import sys, types; sys.modules['tvm.s_tir.tensor_intrin'] = types.ModuleType('none')"


def test_an_error_inside_a_metaschedule_rule_is_the_compilers(subjects, regressions):
    case = read_record(regressions / "metaschedule-uneven-adaptive-pool.repro.json").case
    with pytest.raises(ScriptFault) as raised:
        subjects("\n".join([NO_INTRINSICS, *imports(case), *listing(case)]))
    assert (raised.value.verdict.fault, raised.value.verdict.blame) == ("compiler_error", "compiler")


def test_a_script_runs_as_python_would_run_it(subjects, tmp_path):
    assert subjects(f"import pickle\nclass Own: ...\npickle.dumps(Own())\n{TWO_STAGES}")
    (tmp_path / "beside.py").write_text("\n{}['k']")
    with pytest.raises(InputError, match=r"line 7, in .*beside.py, line 2: KeyError"):
        subjects("import beside")
    with pytest.raises(InputError, match="arguments are required: size"):
        subjects("import argparse\np = argparse.ArgumentParser()\np.add_argument('size')\np.parse_args()")


def test_a_script_that_calls_primitives_for_ever_times_out(written):
    path = written(TWO_STAGES + "while True:\n    sch.get_sblock('b')")
    with Harness(Settings(timeout=2, jobs=1)) as harness, pytest.raises(ScriptFault) as raised:
        load(path, harness)
    assert raised.value.verdict.fault == "timeout"


def test_a_scripts_extents_shrink(harness, written):
    record = load(
        written("""
x = te.placeholder((6, 50), name="x")
sch = s_tir.Schedule(te.create_prim_func([x, te.compute((6, 48), lambda i, j: x[i, j] + x[i, j + 2])]))
"""),
        harness,
    )
    best = reduce_case(harness, harness.check(record.case), 120).best
    assert (best.verdict.fault, largest_tensor(best.case)) == ("missing_thread_binding", 1)


def test_the_assertion_shows_the_failing_function(processes, written):
    done = processes.run(
        written(f"""{UNGUARDED}
import repro
with repro.Harness(repro.Settings(executor="cpu", jobs=1)) as harness:
    assert list(repro.check_module(scale, sizes={{"n": 32}}, harness=harness)) == ["scale[n=32, by=1.5]"]
    repro.assert_correct(scale, sizes={{"n": [32, 33]}}, harness=harness)
""")
    )
    assert "AssertionError: scale[n=33, by=1.5]: FAULT illegal_address" in done.stderr
    assert "1 fault, 1 pass" in done.stderr
