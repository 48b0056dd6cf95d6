"""The handlers that read and write a record of a MetaSchedule database, through TVM's own loader."""

import dataclasses
import json
import tempfile
from pathlib import Path

from tvm import s_tir
from tvm.s_tir.meta_schedule.database import JSONDatabase, TuningRecord, Workload

from repro.compilers.tvm.capture.live import functions_of
from repro.compilers.tvm.capture.settings import is_cuda
from repro.compilers.tvm.ir.nodes import Node, describe_briefly
from repro.compilers.tvm.lowering import intrinsics
from repro.compilers.tvm.lowering.apply import apply_steps
from repro.compilers.tvm.messages.capture import DescribeRecord, Function, MakeRecord
from repro.model.errors import InputError


def describe_record(request: DescribeRecord) -> Function:
    record = _loaded(request.workload, request.record)
    if record.target is not None and not is_cuda(record.target):
        raise InputError(f"it was tuned for {record.target.kind.name}, not for CUDA")

    def replayed() -> Node:
        schedule = s_tir.Schedule(record.workload.mod)
        record.trace.apply_to_schedule(schedule, remove_postproc=False)
        return schedule

    try:
        schedule = intrinsics.registering_missing(replayed)
    except Exception as error:
        raise InputError(f"this TVM cannot replay it: {describe_briefly(error)}") from None
    function, *others = functions_of(schedule, record.workload.mod, record.target).functions
    if others:
        raise InputError("its workload has several functions")
    return dataclasses.replace(function, case=function.case | {"scheduled_by_tvm": True})


def make_record(request: MakeRecord) -> str:
    earlier = _loaded(request.workload, request.record)
    schedule = s_tir.Schedule(earlier.workload.mod)
    apply_steps(schedule, request.steps)
    with tempfile.TemporaryDirectory() as folder:  # `as_json` cannot write an index map, and a database can
        database = JSONDatabase(work_dir=folder)
        workload = database.commit_workload(earlier.workload.mod)
        database.commit_tuning_record(
            TuningRecord(schedule.trace, workload, [request.seconds], earlier.target, earlier.args_info)
        )
        _, record = json.loads(Path(folder, "database_tuning_record.json").read_text())
    return json.dumps([json.loads(request.record)[0], record], separators=(",", ":"))


def _loaded(workload: str, record: str) -> Node:
    try:
        loaded = Workload.from_json(json.loads(workload))
        return intrinsics.registering_missing(lambda: TuningRecord.from_json(json.loads(record)[1], loaded))
    except Exception as error:
        raise InputError(f"this TVM cannot load it: {describe_briefly(error)}") from None
