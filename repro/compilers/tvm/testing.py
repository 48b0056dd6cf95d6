"""The handler of RunTest: running a report's regression test in a process that has TVM already."""

import importlib
import os
import sys
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any

from tvm import s_tir
from tvm.s_tir import meta_schedule

from repro.compilers.tvm.ir.nodes import describe
from repro.compilers.tvm.lowering import intrinsics
from repro.compilers.tvm.messages.testing import RunTest
from repro.isolate.serving import leave_note

_INTRINSICS = "tvm.s_tir.tensor_intrin"


def run_test(request: RunTest) -> str | None:
    os.environ.update(request.environment)
    if request.on_gpu:
        os.environ.pop("TVM_COMPILE_FORCE_FALLBACK", None)
    with tempfile.TemporaryDirectory() as folder, intrinsics.on_demand():
        _register_intrinsics_when_used()
        Path(folder, "test_regression.py").write_text(request.text)  # TVMScript's parser reads the file
        sys.path.insert(0, folder)
        try:
            names = vars(importlib.import_module("test_regression"))
            (test,) = (each for name, each in names.items() if name.startswith("test_"))
            test()
        except Exception as error:
            leave_note(describe(error))  # after a trap, freeing the test's tensors may abort the process
            return describe(error)
    return None


def _register_intrinsics_when_used() -> None:
    """Spare a test the 20 seconds that importing every tensor intrinsic takes."""
    package = sys.modules.setdefault(_INTRINSICS, ModuleType(_INTRINSICS))
    vars(package).setdefault("cuda", sys.modules[f"{_INTRINSICS}.cuda"])
    tensorize, create = s_tir.Schedule.tensorize, meta_schedule.ScheduleRule.create

    def registered(schedule: Any, target: Any, name: str, *others: Any, **named: Any) -> Any:
        intrinsics.register(name)
        return tensorize(schedule, target, name, *others, **named)

    s_tir.Schedule.tensorize = registered
    meta_schedule.ScheduleRule.create = lambda kind: intrinsics.registering_missing(lambda: create(kind))
