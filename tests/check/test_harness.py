"""Scripts and kernels through real TVM, NVRTC and workers, on whichever executor this machine has."""

import sys
import tomllib

import numpy as np
import pytest

from repro import Buffer, Case, Harness, InputError, Kernel, Launch, ScriptFault, Settings, load
from repro.check.doctor import TUNING_PACKAGES, check_nvrtc, check_tuning, check_tvm
from repro.model.cell import FORK
from repro.model.machine import Gpu
from repro.render.verdicts import details

POOL = """
from tvm import s_tir, te, topi
data = te.placeholder((1, 2, 4, 4), name="data")
pooled = topi.nn.pool2d(data, (2, 2), (2, 2), (1, 1), (0, 0, 0, 0), "avg")
sch = s_tir.Schedule(te.create_prim_func([data, pooled]))
n, c, y, x, _, _ = sch.get_loops("pool_sum")
"""
BIND_SUM = 'sch.bind(y, "blockIdx.x")\nsch.bind(x, "threadIdx.x")\n'
BIND_DIVISION = 'sch.bind(sch.fuse(*sch.get_loops("pool_avg")), "threadIdx.x")\n'


@pytest.fixture
def script(repro_harness, tmp_path):
    def case_of(text):
        path = tmp_path / "schedule.py"
        path.write_text(text)
        return load(path, repro_harness).case

    return case_of


def ready(body, launches=1):
    source = f'extern "C" __global__ void k(float* out) {{ {body} }}'
    kernel = Kernel(source, (Buffer("out", "output", "float32", (1,)),), (Launch("k", ("out",)),) * launches)
    return Case(kernel=kernel.expecting([np.ones(1)]))


def test_launches_in_a_host_loop_and_a_workspace(repro_harness, script):
    checked = repro_harness.check(script(POOL + BIND_SUM + BIND_DIVISION))
    assert (checked.verdict.outcome, checked.verdict.reference) == ("pass", "unscheduled")
    assert [(cell.start, cell.outcome) for cell in checked.verdict.cells] == [
        ("fork", "pass"),
        ("spawn", "pass"),
    ]
    assert [buffer.role for buffer in checked.kernel.buffers] == ["input", "output", "workspace"]
    assert [launch.arguments[-1].value for launch in checked.kernel.launches[:2]] == [0, 1]


@pytest.mark.parametrize(("steps", "rule"), [("", "unbound-no-kernel"), (BIND_SUM, "unbound-stage")])
def test_unbound_work_never_passes(repro_harness, script, steps, rule):
    verdict = repro_harness.check(script(POOL + steps)).verdict
    assert (verdict.fault, verdict.rule, verdict.blame) == ("missing_thread_binding", rule, "schedule")
    assert "pool_avg" in verdict.evidence.notes[0]
    assert "without complaint" in verdict.evidence.notes[1]


def test_the_example_script_is_explained(repro_harness, script, regressions):
    checked = repro_harness.confirm(script((regressions.parents[1] / "examples/padded_tile.py").read_text()))
    assert (checked.verdict.fault, checked.verdict.blame) == ("misaligned_address", "compiler")
    assert len(checked.verdict.cells) == 6
    assert any(
        " > " in line and "float4" in line for line in details(checked.verdict, checked.kernel).split("\n")
    )


def test_a_script_that_a_primitive_refuses_still_becomes_a_case(repro_harness, script):
    case = script(POOL + "sch.fuse(n, y)")
    assert case.steps[-1].op == "fuse"
    verdict = repro_harness.check(case).verdict
    assert verdict.outcome == "rejected"
    assert verdict.reason.startswith(f"step {len(case.steps)}: fuse: ")


def test_a_script_that_crashes_in_a_primitive_still_becomes_a_case(script):
    crash = (
        "import ctypes; s_tir.schedule.schedule._ffi_api.ScheduleUnroll = lambda *a: ctypes.string_at(0)\n"
    )
    assert script(POOL + crash.replace("Unroll", "Fuse") + "sch.fuse(n, y)").steps[-1].op == "fuse"
    with pytest.raises(ScriptFault):  # this step goes through when it is replayed, which is no pass
        script(POOL + BIND_SUM + crash + "sch.unroll(c)")


def test_a_crash_elsewhere_in_a_script_is_not_the_compilers(script):
    with pytest.raises(ScriptFault) as raised:
        script(POOL + "import ctypes; ctypes.string_at(0)")
    assert (raised.value.verdict.fault, raised.value.verdict.blame) == ("compiler_crash", "unknown")


def test_samples_and_index_maps_become_plain_steps(script):
    steps = script(
        POOL
        + "sch.split(x, sch.sample_perfect_tile(x, 2, decision=[1, 2]))\n"
        + "sch.transform_layout('pool_sum', ('write', 0), lambda n, c, y, x: (n * 0, n, c, x, y))"
    ).steps
    assert next(step for step in steps if step.op == "split").args["factors"] == [1, 2]
    assert steps[-1].args["index_map"] == "lambda n, c, y, x: (n * 0, n, c, x, y)"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x = 1", "Schedule in `sch`"),
        ("\nundefined", "line 2: NameError"),
        ("def (", "line 1: SyntaxError"),
        ("import os; os._exit(4)", "exit status 4"),
    ],
)
def test_a_broken_script_is_bad_input(script, text, cause):
    with pytest.raises(InputError, match=cause):
        script(text)


def test_a_kernel_that_never_ends_is_killed_and_the_next_passes():
    with Harness(Settings(timeout=4, jobs=1)) as harness:
        spins = ready("while (*(volatile float*)out != 2) {}")
        verdict = harness.check(spins, cells=[FORK]).verdict
        assert (verdict.fault, verdict.stage) == ("timeout", "launch")
        assert harness.check(ready("*out = 1;"), cells=[FORK]).verdict.outcome == "pass"


def test_an_empty_launch_plan_never_passes(repro_harness):
    assert repro_harness.check(ready("*out = 1;", launches=0)).verdict.outcome == "not_checked"


def test_source_that_does_not_compile(repro_harness):
    verdict = repro_harness.check(ready("*out = 1")).verdict
    assert (verdict.fault, verdict.stage, verdict.evidence.line) == ("invalid_source", "compile", 1)


def test_the_doctor_knows_the_extra_for_tuning(monkeypatch, regressions):
    project = tomllib.loads((regressions.parents[1] / "pyproject.toml").read_text())["project"]
    assert list(TUNING_PACKAGES) == project["optional-dependencies"]["tune"]
    monkeypatch.setitem(sys.modules, "xgboost", None)
    found = check_tuning()
    assert (found.status, found.remedy) == ("note", "pip install 'kernel-repro[tune]'")
    assert "xgboost" in found.detail


def test_the_doctor_knows_mismatched_versions():
    assert check_tvm({"tvm": "0.27.0.post1", "tvm_ffi": "0.1.14.post1"}).status == "ok"
    assert (
        check_tvm({"tvm": "0.27.0", "tvm_ffi": "0.1.16"}).remedy == "pip install apache-tvm-ffi==0.1.14.post1"
    )
    gpu = Gpu("a GPU", "sm_90", (13, 0), 1, "0")
    assert check_nvrtc((13, 0), gpu).status == "ok"
    assert "nvidia-cuda-nvrtc==13.0.*" in check_nvrtc((13, 2), gpu).remedy


TWO_KINDS_OF_SHARED = """
from tvm import s_tir, te
a, b = te.placeholder((8192,), name="a"), te.placeholder((DYNAMIC,), name="b")
c = te.compute((32,), lambda i: a[i * 264 + 7] + a[i] + b[DYNAMIC - 1 - i] + b[i], name="c")
sch = s_tir.Schedule(te.create_prim_func([a, b, c]))
block, thread = sch.split(sch.get_loops("c")[0], [1, 32])
sch.bind(block, "blockIdx.x")
sch.bind(thread, "threadIdx.x")
for index, scope in enumerate(["shared", "shared.dyn"]):
    cache = sch.cache_read("c", index, scope)
    sch.compute_at(cache, block)
    sch.bind(sch.split(sch.get_loops(cache)[-1], [None, 32])[1], "threadIdx.x")
"""


@pytest.mark.parametrize(
    ("dynamic", "rule"), [(2048, None), (6144, "shared-limit-not-raised"), (12288, None)]
)
def test_the_limit_on_shared_memory_is_raised_only_where_tvm_raises_it(repro_harness, script, dynamic, rule):
    checked = repro_harness.check(script(TWO_KINDS_OF_SHARED.replace("DYNAMIC", str(dynamic))), cells=[FORK])
    assert (checked.verdict.rule, checked.verdict.blame) == (rule, rule and "compiler")
    assert checked.kernel.launches[0].dynamic_shared_bytes == 4 * dynamic
    assert repro_harness.check(Case(kernel=checked.kernel), cells=[FORK]).verdict.outcome == "pass"


def test_a_server_with_more_cores_than_jobs_gets_the_most(monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: range(384))
    assert Settings().jobs == 256
