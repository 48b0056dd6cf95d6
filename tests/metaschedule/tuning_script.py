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
from repro.model.casefile import read_record  # noqa: E402
from repro.model.verdict import Evidence, Observation  # noqa: E402

builder = Builder(max_workers=1)
once = ms.runner.EvaluatorConfig(number=1, min_repeat_ms=0)
runner = Runner(check_output=True, evaluator_config=once, cooldown_sec=0.001)
data = te.placeholder((1, 1, 1, 2), "float32", "data")
pool = te.create_prim_func([data, topi.nn.pool2d(data, (1, 2), (1, 1), (1, 1), (0, 0, 0, 0), "avg")])


def plain(sch):
    sch.unroll(sch.get_loops(sch.get_sblock("pool_sum"))[-1])


def sum_restarts_in_each_part(sch):
    sch.loop_partition(sch.get_loops(sch.get_sblock("pool_sum"))[-1], [1, None])


def one_stage_unbound(sch):
    sch.bind(sch.get_loops(sch.get_sblock("pool_sum"))[0], "blockIdx.x")


def tune(name, target, *schedules):
    def space(unscheduled):
        copies = [unscheduled.copy() for _ in schedules]
        for schedule, copy in zip(schedules, copies, strict=True):
            schedule(copy)
        return copies

    database = ms.tune_tir(
        pool,
        target,
        f"{sys.argv[1]}/{name}",
        3 * len(schedules) - 2,
        builder=builder,
        runner=runner,
        space=ms.space_generator.ScheduleFn(space, sch_rules=[], postprocs=[], mutator_probs={}),
        strategy="replay-trace",
        cost_model="random",
        num_tuning_cores=1,
        seed=1,
    )
    return [[str(record.trace), float(record.run_secs[0])] for record in database.get_all_tuning_records()]


def crash_then_healthy():
    far = te.compute((2,), lambda i: data[0, 0, 0, tvm.tirx.const(1 << 45, "int64") + i], "far")
    modules = [tvm.IRModule({"main": function}) for function in (te.create_prim_func([data, far]), pool)]
    built = builder.build([ms.builder.BuilderInput(module, tvm.target.Target("llvm")) for module in modules])
    jobs = [
        ms.runner.RunnerInput(result.artifact_path, "cpu", ms.arg_info.ArgInfo.from_entry_func(module))
        for module, result in zip(modules, built, strict=True)
    ]
    runner._inst._references = None  # no task, so no unscheduled function; a second Runner costs an import
    errors = [future.result().error_msg for future in runner.run(jobs)]
    for result in built:
        ms.utils.remove_build_dir(result.artifact_path)
    return errors


def saved_architectures():
    """Of a candidate for sm_80 that fails at each stage."""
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
    "llvm": tune("llvm", {"kind": "llvm", "num-cores": 1}, plain, sum_restarts_in_each_part),
    "wrong": [str(failure.symptom) for failure in runner.failures],
    "cuda": tune("cuda", {"kind": "cuda", "arch": "sm_80"}, one_stage_unbound),
    "saved": [str(failure.case) for failure in builder.failures],
    "crash": crash_then_healthy(),
    "unchecked": runner.unchecked,
}
print(json.dumps(results))
