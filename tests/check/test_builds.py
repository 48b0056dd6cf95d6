"""What is checked of a script: its builds, its own schedule, and the sizes of its model's calls."""

import json

import numpy as np
import pytest

from repro import InputError, ScriptFault
from repro.check.check_module import survey
from repro.check.loading import load_all

IMPORTS = """
import numpy as np, tvm, tvm_ffi
from tvm import relax, s_tir, te, tirx, topi
from tvm.script import ir as I, relax as R, tirx as T
target = tvm.target.Target({"kind": "cuda", "arch": "sm_80"})
"""
RELU = """
a = te.placeholder((8,), name="a")
func = te.create_prim_func([a, te.compute((8,), lambda i: te.max(a[i], 0.0), name="relu")])
def bound(axis):
    made = s_tir.Schedule(func)
    made.bind(made.get_loops("relu")[0], axis)
    return made
"""
CALLS = """
@I.ir_module(s_tir=True)
class Model:
    @T.prim_func(private=True, s_tir=True)
    def copy(a: T.handle, b: T.handle):
        T.func_attr({"tirx.is_scheduled": True})
        width = T.int64()
        A, B = T.match_buffer(a, (width,)), T.match_buffer(b, (width,))
        for i in T.thread_binding(width, thread="threadIdx.x"):
            B[i] = A[i]

    @R.function
    def main(x: R.Tensor((48,), "float32"), y: R.Tensor(("n",)), z: R.Tensor(("n * 2",), "float32")):
        R.func_attr({"tir_var_upper_bound": {"n": BOUND}})
        n = T.int64()
        first = R.call_tir(Model.copy, (x,), R.Tensor((48,), "float32"))
        return first, R.call_tir(Model.copy, (z,), R.Tensor((n * 2,), "float32"))
"""
TILES = """
from tvm.script.tirx import tile as Tx
@T.prim_func
def func(A: T.Buffer((32, 8), "float32"), B: T.Buffer((32, 8), "float32")):
    T.device_entry()
    block, lane = T.cta_id([1]), T.thread_id([32])
    row = T.alloc_buffer((8,), "float32", scope="local")
    Tx.copy(row, A[lane, :])
    Tx.mul(row, row, T.float32(3))
    Tx.copy(B[lane, :], row)
"""


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "script.py").write_text(IMPORTS + text)
        return tmp_path / "script.py"

    return write


@pytest.fixture
def subjects(repro_harness, written):
    return lambda text: load_all(written(text), repro_harness)


def axes(found):
    return [each.record.case.steps[-1].args.get("thread_axis") for each in found]


def test_a_schedule_under_any_name_is_preferred_to_dlights(subjects):
    assert axes(subjects(f'{RELU}s = bound("threadIdx.y")')) == ["threadIdx.y"]
    assert subjects(RELU)[0].scheduled_by == "dlight"
    with pytest.raises(InputError, match="defines one, other: leave one"):
        subjects(f'{RELU}one, other = bound("threadIdx.y"), bound("blockIdx.x")')


def test_each_build_is_checked_and_so_is_a_schedule_that_was_not_built(subjects):
    found = subjects(f"""{RELU}
for axis in ("threadIdx.y", "blockIdx.x"):
    tvm.compile(bound(axis).mod, target)
sch = bound("threadIdx.x")
""")
    assert [each.function for each in found] == ["main", "main_2", "main_3"]
    assert axes(found) == ["threadIdx.y", "blockIdx.x", "threadIdx.x"]


def test_what_the_scripts_own_lowering_breaks_is_the_scripts(repro_harness, subjects):
    (found,) = subjects(f"""{RELU}
tvm_ffi.register_global_func("tvm_callback_cuda_postproc", lambda code, target: code.replace("max(", "min("))
tvm.compile(bound("threadIdx.x").mod, target)
""")
    verdict = repro_harness.with_cause(repro_harness.check(found.record.case)).verdict
    assert (verdict.fault, verdict.blame) == ("wrong_result", "schedule")


def test_a_pass_that_raises_is_tvms_fault_unless_it_only_lacks_a_target(subjects):
    script = """
x = te.placeholder((8, 8), name="x")
mod = tvm.IRModule({"main": te.create_prim_func([x, %s])})
"""
    with pytest.raises(ScriptFault) as raised:
        subjects(
            script % "topi.nn.relu(topi.exp(x))" + "with target: s_tir.transform.DefaultGPUSchedule()(mod)"
        )
    assert (raised.value.verdict.blame, raised.value.verdict.cause.name) == ("compiler", "DefaultGPUSchedule")
    with pytest.raises(InputError, match="target is missing") as raised:
        subjects(script % "topi.exp(x)" + "s_tir.transform.DefaultGPUSchedule()(mod)")
    assert not isinstance(raised.value, ScriptFault)


def test_an_operator_that_is_never_legalised_has_a_row_beside_the_functions(cli, written):
    script = written("""
@I.ir_module
class Model:
    @R.function
    def main(x: R.Tensor((1, 5, 5, 4), "float32"), w: R.Tensor((4, 2, 3, 3), "float32")):
        return R.nn.relu(R.nn.conv2d_transpose(x, w, data_layout="NHWC"))
tvm.compile(Model, target)
""")
    rows = json.loads(cli("run", script, "--json", "--executor", "cpu").stdout)["functions"]
    assert [(row["name"], row["outcome"], row["blame"]) for row in rows] == [
        ("relax.nn.conv2d_transpose", "fault", "compiler"),
        ("relu", "pass", None),
    ]
    assert list(rows[1]["shapes"].values()) == ["float32[1,7,7,2]"] * 2


@pytest.mark.parametrize(("bound", "widths"), [(5, {48, 2, 10}), (9999, {48, 2, 14, 1026})])
def test_sizes_are_those_of_the_calls_within_the_bounds_up_to_a_launch_limit(subjects, bound, widths):
    assert {each.sizes["width"] for each in subjects(CALLS.replace("BOUND", str(bound)))} == widths


def test_a_script_gives_inputs_and_their_shapes_give_the_sizes(repro_harness, subjects):
    (found,) = subjects(CALLS.replace("BOUND", "5") + 'repro_inputs = {"copy.A": np.arange(3)}')
    kernel = repro_harness.check(found.record.case).kernel
    assert (found.sizes, kernel.input_arrays()["A"].tolist()) == ({"width": 3}, [0, 1, 2])


def test_a_guess_that_overruns_is_listed_as_untried_and_scalars_differ(repro_harness, subjects):
    found = subjects("""
@T.prim_func(s_tir=True)
def func(A: T.Buffer((4,)), B: T.Buffer((4,)), count: T.int32, scale: T.float32, shift: T.float32):
    for i in T.thread_binding(1, thread="threadIdx.x"):
        for k in range(count):
            B[k] = A[k] * scale + shift
""")
    (row,) = survey(repro_harness, found)
    assert row.subject.sizes["scale"] != row.subject.sizes["shift"]
    assert any("count=7" in gap and "extent is 4" in gap for gap in row.checked.verdict.unexercised)


def test_a_function_that_allows_no_guess_asks_for_sizes(repro_harness, subjects):
    found = subjects("""
@T.prim_func(s_tir=True)
def func(A: T.Buffer((4,)), B: T.Buffer((4,)), start: T.int32):
    for i in T.thread_binding(4, thread="threadIdx.x"):
        B[i] = A[start - 100_000 + i]
""")
    verdicts = [row.checked.verdict for row in survey(repro_harness, found)]
    assert {verdict.outcome for verdict in verdicts} == {"not_checked"}
    assert all(verdict.reason.endswith("Give sizes that it allows") for verdict in verdicts)


def test_tile_primitives_of_tirx_are_compared_with_their_reference(repro_harness, subjects):
    checked = repro_harness.check(subjects(TILES)[0].record.case)
    assert (checked.verdict.outcome, "ld.global" in checked.kernel.source) == ("pass", True)
    assert checked.kernel == checked.kernel.expecting([3 * checked.kernel.input_arrays()["A"]])


def test_decode_attention_gets_a_valid_page_table_and_passes(repro_harness, subjects):
    (found,) = subjects("""
from tvm.relax.frontend.nn.llm._decode_kernels import _attention_decode
small = tvm.target.Target({"kind": "cuda", "max_num_threads": 32})
func = _attention_decode(1, 1, 16, "float16", False, {}, small)
repro_sizes = {"B": 2, "nnz_pages": 3, "max_num_pages": 4, "rotary_mode": 0}
""")
    checked = repro_harness.check(found.record.case)
    assert (checked.verdict.outcome, checked.verdict.reference) == ("pass", "unscheduled")
    assert checked.kernel.input_arrays()["page_table_indptr"].tolist() == [0, 1, 3]


def test_an_overrun_at_every_scalar_is_a_fault(repro_harness, subjects):
    found = subjects("""
@T.prim_func(s_tir=True)
def func(a: T.handle, b: T.handle, first: T.int32):
    n = T.int32()
    A, B = T.match_buffer(a, (n,)), T.match_buffer(b, (n,))
    for block in T.thread_binding((n + 3) // 4, thread="blockIdx.x"):
        for i in T.thread_binding(4, thread="threadIdx.x"):
            B[block * 4 + i] = T.Select(i < first, A[block * 4 + i], T.float32(0))
""")
    found = [each for each in found if each.sizes["n"] in (4, 5)]
    rows = {(each.subject.sizes["n"], each.checked.verdict.fault) for each in survey(repro_harness, found)}
    assert rows == {(5, "illegal_address"), (4, None)}


def test_a_range_of_fractions_is_taken_and_can_be_looked_at(cli, written, tmp_path):
    script = written(f'{RELU}sch = bound("threadIdx.x")')
    done = cli(
        "run", script, "--executor", "cpu", "--input", "a=0.25..0.5", "--save-inputs", tmp_path / "seen"
    )
    (saved,) = (np.load(path) for path in (tmp_path / "seen").glob("main/*/a.npy"))
    assert done.returncode == 0
    assert 0.25 <= saved.min() < saved.max() <= 0.5


def test_a_late_pass_that_ends_a_models_build_has_a_row_beside_the_functions(subjects):
    with pytest.raises(ScriptFault) as raised:
        subjects("""
@I.ir_module
class Model:
    @R.function
    def main(x: R.Tensor((4,), "float32")):
        return R.nn.relu(x)
# As it is, this pass of TVM's needs a target on each function.
relax.transform.VMShapeLower = lambda: tirx.transform.LowerIntrin()
tvm.compile(Model, target)
""")
    assert [each.function for each in raised.value.subjects] == ["relu"]
    assert [name.rpartition(".")[2] for name in raised.value.rows] == ["LowerIntrin"]
