"""A user's tuning script for a remote device, run by test_remote.py. It prints its results last."""

import json
import signal
import sys
import time
import types
from pathlib import Path

sys.modules["torch"] = None
sys.modules["tvm.s_tir.tensor_intrin"] = types.ModuleType("tensor_intrin")  # slow to import, and not needed

import tvm  # noqa: E402
from rpc_servers import Serving, servers_at  # noqa: E402
from tvm import te  # noqa: E402
from tvm.s_tir import meta_schedule as ms  # noqa: E402

from repro.metaschedule import Builder, Runner  # noqa: E402

folder, arch = Path(sys.argv[1]), sys.argv[2]  # with no architecture, the server's CPU measures
data, k = te.placeholder((4, 64), "float32", "data"), te.reduce_axis((0, 64), "k")
row_sums = te.create_prim_func([data, te.compute((4,), lambda i: te.sum(data[i, k], k), "total")])
target = tvm.target.Target({"kind": "cuda", "arch": arch} if arch else {"kind": "llvm", "num-cores": 1})
once = ms.runner.EvaluatorConfig(number=1, min_repeat_ms=0)
builder = Builder(max_workers=1, arch=arch or None)
ENDLESS = """
@T.prim_func(s_tir=True)
def main(count: T.Buffer((1,), "float32")):
    while count[0] != T.float32(-1):
        count[0] = T.abs(count[0]) * T.float32(0.5)
"""


def space(unscheduled):
    right, wrong = unscheduled.copy(), unscheduled.copy()
    for sch in (right, wrong):
        if arch:
            sch.bind(sch.get_loops(sch.get_sblock("total"))[0], "threadIdx.x")
    wrong.loop_partition(wrong.get_loops(wrong.get_sblock("total"))[-1], [1, None])  # the sum starts twice
    return [right, wrong]


def tune(runner):
    generator = ms.space_generator.ScheduleFn(space, sch_rules=[], postprocs=[], mutator_probs={})
    options = {"strategy": "replay-trace", "cost_model": "random", "num_tuning_cores": 1, "seed": 1}
    found = ms.tune_tir(
        row_sums, target, str(folder), 4, builder=builder, runner=runner, space=generator, **options
    )
    return [
        ["loop_partition" in str(each.trace), float(each.run_secs[0])]
        for each in found.get_all_tuning_records()
    ]


def measure(runner, builder, index):
    """The error of a kernel that reads at `index`, or None."""
    sch = tvm.s_tir.Schedule(te.create_prim_func([data, te.compute((4,), lambda i: data[i, index], "read")]))
    if arch:
        sch.bind(sch.get_loops(sch.get_sblock("read"))[0], "threadIdx.x")
    return error_of(runner, builder, sch.mod, target)


def error_of(runner, builder, module, target):
    (built,) = builder.build([ms.builder.BuilderInput(module, target)])
    arguments = ms.arg_info.ArgInfo.from_entry_func(module)
    job = ms.runner.RunnerInput(
        built.artifact_path, "cuda" if target.kind.name == "cuda" else "cpu", arguments
    )
    try:
        return runner.run([job])[0].result().error_msg
    except RuntimeError as error:  # as TVM passes it on
        return f"raised: {error}"
    finally:
        ms.utils.remove_build_dir(built.artifact_path)


results = {}
with (
    Serving(folder, "tracker") as tracker,
    Serving(folder, "python_server", key="orin", tracker=tracker.port) as server,
):
    while not servers_at(tracker.address, "orin"):
        time.sleep(0.02)
    config = ms.runner.RPCConfig("127.0.0.1", tracker.port, "orin")
    runner = Runner(evaluator_config=once, rpc_config=config)
    results |= {"records": tune(runner), "symptoms": [str(each.symptom) for each in runner.failures]}
    results["sessions"] = server.sessions
    if arch:
        results["trap"] = measure(runner, builder, tvm.tirx.const(1 << 42, "int64"))
        results["after"] = measure(runner, builder, 0)
        results["other"] = measure(
            runner, Builder(max_workers=1, arch="sm_75" if arch != "sm_75" else "sm_80"), 0
        )
    server.signal(signal.SIGKILL)
    results["gone"] = measure(runner, builder, 0)
with Serving(folder, "cpp_server") as server:
    runner = Runner(evaluator_config=once, timeout_sec=3.5, rpc=server.address)
    endless = tvm.IRModule({"main": tvm.script.from_source(ENDLESS)})
    results["hung"] = error_of(runner, builder, endless, tvm.target.Target("llvm"))
    results["after_hang"] = measure(runner, builder, 0)
print(json.dumps(results))
