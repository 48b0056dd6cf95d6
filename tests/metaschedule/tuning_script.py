"""A user's tuning script, run by test_tuning.py. Its last line of output says what happened."""

import inspect
import json
import sys
import types
from pathlib import Path

sys.modules["torch"] = None
# TuneContext imports this for half a minute, and a hand-written design space needs none of it.
sys.modules["tvm.s_tir.tensor_intrin"] = types.ModuleType("tensor_intrin")

import tvm  # noqa: E402
from tvm import te, topi  # noqa: E402
from tvm.s_tir import meta_schedule as ms  # noqa: E402

from repro.metaschedule import Builder, Runner  # noqa: E402
from repro.metaschedule.builder import MMA_FUNCTIONS  # noqa: E402
from repro.metaschedule.candidates import Candidate  # noqa: E402
from repro.metaschedule.failures import record_failure  # noqa: E402
from repro.metaschedule.measuring import Measure, measure  # noqa: E402
from repro.model.casefile import read_record  # noqa: E402
from repro.model.kernel import Buffer, Kernel  # noqa: E402
from repro.model.verdict import Evidence, Observation  # noqa: E402

builder = Builder(max_workers=1)
once = ms.runner.EvaluatorConfig(number=1, min_repeat_ms=0)
runner = Runner(evaluator_config=once, cooldown_sec=0.001)
data = te.placeholder((1, 1, 1, 2), "float32", "data")
pool = te.create_prim_func([data, topi.nn.pool2d(data, (1, 2), (1, 1), (1, 1), (0, 0, 0, 0), "avg")])
rows, weights = te.placeholder((4, 8), "float32", "rows"), te.placeholder((6, 8), "float32", "weights")
dense = te.create_prim_func([rows, weights, topi.nn.dense(rows, weights)])
past_the_end = te.create_prim_func([rows, te.compute((4,), lambda i: rows[i, 8], "shifted")])
best = {}


def plain(sch):
    sch.unroll(sch.get_loops(sch.get_sblock("pool_sum"))[-1])


def sum_restarts_in_each_part(sch):
    sch.loop_partition(sch.get_loops(sch.get_sblock("pool_sum"))[-1], [1, None])


def one_stage_unbound(sch):
    sch.bind(sch.get_loops(sch.get_sblock("pool_sum"))[0], "blockIdx.x")


def columns_in_threes(sch):
    _, column, k = sch.get_loops(sch.get_sblock("T_matmul_NT"))
    outer, inner = sch.split(column, [2, 3])
    sch.reorder(outer, k, inner)


def weights_transposed(sch):
    sch.transform_layout(sch.get_sblock("T_matmul_NT"), ("read", 1), lambda i, j: (j, i))


def tune(name, target, *schedules, function=pool, trials=None, postprocs=()):
    def space(unscheduled):
        copies = [unscheduled.copy() for _ in schedules]
        for schedule, copy in zip(schedules, copies, strict=True):
            schedule(copy)
        return copies

    database = ms.tune_tir(
        function,
        target,
        f"{sys.argv[1]}/{name}",
        trials or len(schedules),
        builder=builder,
        runner=runner,
        space=ms.space_generator.ScheduleFn(space, sch_rules=[], postprocs=list(postprocs), mutator_probs={}),
        strategy="replay-trace",
        cost_model="random",
        num_tuning_cores=1,
        seed=1,
    )
    records = database.get_all_tuning_records()
    best[name] = [str(each.trace) for each in database.get_top_k(records[0].workload, 1)] if records else []
    return [[str(record.trace), float(record.run_secs[0])] for record in records]


def tune_on_llvm(name, *schedules, **options):
    """The records, the trace that TVM would apply, and what the runner noted."""
    runner.failures.clear()
    runner.unchecked.clear()
    records = tune(name, {"kind": "llvm", "num-cores": 1}, *schedules, **options)
    symptoms = [str(failure.symptom) for failure in runner.failures]
    return {"records": records, "best": best[name], "symptoms": symptoms, "unchecked": dict(runner.unchecked)}


def crash_then_healthy():
    far = te.compute((2,), lambda i: data[0, 0, 0, tvm.tirx.const(1 << 45, "int64") + i], "far")
    modules = [tvm.IRModule({"main": function}) for function in (te.create_prim_func([data, far]), pool)]
    built = builder.build([ms.builder.BuilderInput(module, tvm.target.Target("llvm")) for module in modules])
    jobs = [
        ms.runner.RunnerInput(result.artifact_path, "cpu", ms.arg_info.ArgInfo.from_entry_func(module))
        for module, result in zip(modules, built, strict=True)
    ]
    runner.unchecked.clear()
    errors = [future.result().error_msg for future in runner.run(jobs)]
    for result in built:
        ms.utils.remove_build_dir(result.artifact_path)
    return {"errors": errors, "unchecked": runner.unchecked}


def maximum_that_never_starts():
    """What a trial makes of a kernel that takes whatever its output held, if that is larger."""
    function = tvm.script.from_source("""
@T.prim_func(s_tir=True)
def main(row: T.Buffer((4,), "float32"), largest: T.Buffer((1,), "float32")):
    for i in range(4):
        largest[0] = T.Select(largest[0] > row[i], largest[0], row[i])
""")
    (built,) = builder.build(
        [ms.builder.BuilderInput(tvm.IRModule({"main": function}), tvm.target.Target("llvm"))]
    )
    buffers = (Buffer("row", "input", "float32", (4,)), Buffer("largest", "output", "float32", (1,)))
    kernel = Kernel("", buffers, ())
    reference = kernel.expecting([kernel.input_arrays()["row"].max(keepdims=True)])
    arguments = [(each.dtype, list(each.shape)) for each in buffers]
    measured = measure(Measure(str(built.artifact_path), "cpu", arguments, once._asdict(), 1, {}, reference))
    ms.utils.remove_build_dir(built.artifact_path)
    return [measured.seen.rule, *measured.seen.evidence.notes]


def saved_architectures():
    """The cases of a candidate for sm_80 that fails at each stage."""
    schedule = tvm.s_tir.Schedule(pool)
    one_stage_unbound(schedule)
    target = tvm.target.Target("nvidia/nvidia-a100")
    task = types.SimpleNamespace(task_name="pool", mod=tvm.IRModule({"main": pool}), target=target)
    rules = {"lower": "unbound-stage", "compile": "compiler-crash", "compare": "wrong-values"}
    saved = {}
    for stage, rule in rules.items():
        seen = Observation("fault", stage, rule, Evidence(rule))
        failure = record_failure(seen, Candidate(task, schedule), Path(sys.argv[1], "stages"))
        saved[stage] = read_record(failure.case).case.target.arch
    return saved


def symptoms_of_errors():
    """`sys.argv[2]` has each stage and message."""
    seen = [Observation("fault", stage, evidence=Evidence(text)) for stage, text in json.loads(sys.argv[2])]
    failures = [record_failure(each, None, None) for each in seen]
    return [failure.symptom and failure.symptom.fault for failure in failures]


def arguments_not_offered():
    pairs = ((ms.builder.LocalBuilder, builder._inst), (ms.runner.LocalRunner, runner._inst))
    return sorted(
        name
        for theirs, ours in pairs
        for name in inspect.signature(getattr(theirs, "_cls", theirs).__init__).parameters
        if name != "self" and name not in inspect.signature(ours.__init__).parameters
    )


results = {
    "architectures": saved_architectures(),
    "symptoms": symptoms_of_errors(),
    "not_offered": arguments_not_offered(),
    "mma_functions": list(MMA_FUNCTIONS),
    "tvm": tvm.__path__[0],
    "llvm": tune_on_llvm("llvm", plain, sum_restarts_in_each_part, trials=4),
    "all_wrong": tune_on_llvm("all_wrong", sum_restarts_in_each_part, trials=2),
    "rewritten": tune_on_llvm(
        "rewritten", columns_in_threes, function=dense, postprocs=[ms.postproc.RewriteLayout()]
    ),
    "reshaped": tune_on_llvm("reshaped", weights_transposed, function=dense),
    "flawed": tune_on_llvm(
        "flawed", lambda sch: sch.unroll(sch.get_loops("shifted")[0]), function=past_the_end
    ),
    "cuda": tune("cuda", {"kind": "cuda", "arch": "sm_80"}, one_stage_unbound),
    "saved": [str(failure.case) for failure in builder.failures],
    "crash": crash_then_healthy(),
    "poisons": maximum_that_never_starts(),
}
print(json.dumps(results))
