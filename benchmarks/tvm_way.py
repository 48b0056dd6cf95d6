"""The baseline of throughput.py: what a TVM user would write. It runs in workers."""

from typing import Any

import numpy as np
import tvm
from tvm import s_tir

from repro.compilers.tvm.ir.nodes import cuda_target
from repro.compilers.tvm.lowering.apply import apply_step
from repro.compilers.tvm.lowering.functions import function_for, parameters_of
from repro.compilers.tvm.lowering.pipeline import pass_context


def compile_and_run(
    workload: dict[str, Any], steps: list[dict[str, Any]], arch: str, options: list[str]
) -> None:
    """One run in one process, and no look at the output."""
    function = function_for(workload)
    schedule, handles = s_tir.Schedule(function), dict[str, Any]()
    for step in steps:
        apply_step(schedule, step, handles)
    with pass_context({"config": dict.fromkeys(options, True)}, None):
        executable = tvm.compile(schedule.mod, target=cuda_target(arch))
    device, buffers = tvm.cuda(0), parameters_of(function, workload.get("sizes", {}))
    executable(*(tvm.runtime.tensor(np.ones(each["shape"], each["dtype"]), device) for each in buffers))
    device.sync()
