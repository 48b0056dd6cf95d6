"""A Schedule over several functions."""

from repro.check.loading import load_all

SCRIPT = """
import tvm
from tvm import te

def function(name):
    a = te.placeholder((64,), name="a")
    b = te.compute(a.shape, lambda i: a[i] * 2, name="b")
    return te.create_prim_func([a, b]).with_attr("global_symbol", name)

sch = tvm.s_tir.Schedule(tvm.IRModule({name: function(name) for name in "fgh"}))
shared = sch.sample_categorical([8, 16], [0.5, 0.5], decision=1)
loops = {name: sch.get_loops(sch.get_sblock("b", func_name=name))[0] for name in "fgh"}
tiles = [sch.split(loops[name], [None, width]) for name, width in zip("fgh", (shared, 32, shared))]
for at, axis in enumerate(("blockIdx.x", "threadIdx.x")):
    for tile in tiles:
        sch.bind(tile[at], axis)

print_trace, printed = tvm.s_tir.schedule.Trace.as_python, []

def only_once(trace):
    assert not printed, "the trace is read again for each function"
    printed.append(trace)
    return print_trace(trace)

tvm.s_tir.schedule.Trace.as_python = only_once
"""


def test_each_function_gets_its_own_steps_from_one_reading_of_the_trace(repro_harness, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    steps = {it.function: it.record.case.steps for it in load_all(tmp_path / "script.py", repro_harness)}
    for name, width in zip("fgh", (16, 32, 16), strict=True):
        assert [step.op for step in steps[name]] == ["get_sblock", "get_loops", "split", "bind", "bind"]
        assert steps[name][2].args["factors"] == [None, width]
