"""What `repro doctor --tvm-python OLD` says of a TVM from before 0.25."""

from typing import Any

from repro.check.doctor import Check
from repro.compilers.tvm.old_tvm import OldTvm
from repro.isolate.worker import WorkerLost
from repro.model.errors import HarnessError, InputError
from repro.model.settings import DEFAULT_TIMEOUT

_NAME = "old tvm"
_TARGET = "cuda -arch=sm_80"
_TENSORS = [["TENSOR", [1, 1, 2, 2], "float32"], ["TENSOR", [1, 1, 1, 1], "float32"]]
_KNOBS = [
    *([f"tile_{axis}", "sp", [-1, 1, 1, 1]] for axis in "fyx"),
    *([name, "ot", 0] for name in ("auto_unroll_max_step", "unroll_explicit")),
]
_SMALLEST_RECORDS: dict[str, dict[str, Any]] = {
    "Ansor": {
        "i": [
            ['["max_pool", 1, 1, 2, 2, 1, 1, 0]', _TARGET],
            [[], [["FU", 1, [0, 1, 2, 3]], ["SP", 1, 0, 4, [2], 1], ["AN", 1, 0, 5], ["AN", 1, 1, 6]]],
        ]
    },
    "AutoTVM": {
        "input": [_TARGET, "depthwise_conv2d_nchw.cuda", [*_TENSORS, [1, 1], [0, 0], [1, 1], "float32"]],
        "config": {"index": 0, "code_hash": None, "entity": _KNOBS},
    },
}


def examine_old_tvm(python: str, timeout: float = DEFAULT_TIMEOUT) -> list[Check]:
    """A finding for each tuner, which really lowers a record. Empty if `python` has TVM 0.25 or later."""
    with OldTvm(python, timeout) as tvm:
        try:
            found = tvm.installation
        except (HarnessError, InputError) as error:
            return [Check(_NAME, "problem", str(error), f"see whether {python} -c 'import tvm' works")]
        if "tvm" in found.missing:
            return [Check(_NAME, "problem", *(found.obstacle("tvm") or ("", None)))]
        if not found.is_old:
            return []
        detail = f"{found.version} on Python {found.python}; only `repro triage --replay` uses it"
        return [Check(_NAME, "ok", detail), *(check_tuner(tvm, tool) for tool in _SMALLEST_RECORDS)]


def check_tuner(tvm: OldTvm, tool: str) -> Check:
    name = tool.lower()
    if obstacle := tvm.installation.obstacle(tool):
        return Check(name, "problem", *obstacle)
    try:
        why = tvm.lower(tool, _SMALLEST_RECORDS[tool], "whole").error
    except InputError as error:
        why = str(error)
    except WorkerLost as lost:
        why = lost.cause
    if not why:
        return Check(name, "ok", "it lowers a record to CUDA")
    detail = f"it does not lower the smallest record: {why.strip().splitlines()[-1][:300]}"
    return Check(name, "problem", detail, "use a stock TVM from 0.8 to 0.19")
